"""A model's labels, and the translation of tag strings and spans into arrays for its chain."""

import logging
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.labels.partial import is_partial, matches
from elcrf_allennlp.engine.labels.schemes import Scheme, continuing
from elcrf_allennlp.errors import InputError

logger = logging.getLogger(__name__)


class Correction(NamedTuple):
    """Tokens `start` to `end` are one `label` span; or, if not `fixed`, none is in one."""

    start: int
    end: int
    label: str
    fixed: bool = True


class LabelSpace:
    def __init__(self, labels: Sequence[str], scheme: Scheme, keeps_order: bool = False) -> None:
        self.labels, self.scheme = list(labels), scheme
        self._ids = {label: i for i, label in enumerate(labels)}
        self._spellings = {label.lower(): label for label in labels}
        self.outside = self._ids.get(scheme.outside)
        given = [p[:d] for p in map(scheme.path, labels) for d in range(1, len(p) + 1)]
        paths = sorted(set(given))
        self.fields = ["/".join(path) for path in paths]
        # As a person sees them. Only an order that they chose is kept.
        self.listed = list(map("/".join, dict.fromkeys(given))) if keeps_order else self.fields
        sets = [scheme.span_sets(labels, path) for path in paths]
        # (fields, 3, labels): which labels lie inside such a span, open one, and close one.
        self.span_sets = np.array(sets, bool).reshape(len(paths), 3, len(labels))

        levels = [*map(scheme.levels, labels), ()]  # the last stands for padding, whose id is -1
        self._kept = np.array([[continuing(a, b) for b in levels] for a in levels], np.int8)
        self._field_at = np.full((len(levels), max(map(len, levels))), -1)  # by label and depth
        for field, path in enumerate(paths):
            self._field_at[np.flatnonzero(self.span_sets[field, 0]), len(path) - 1] = field
        self._label_sets: dict[str, np.ndarray] = {}
        self._steps: dict[tuple[bytes, str], tuple[np.ndarray, bytes]] = {}

    @cached_property
    def constraints(self) -> list[tuple[int, int]]:
        return self.scheme.constraints(self.labels)

    @cached_property
    def _legal(self) -> np.ndarray:
        legal = np.zeros((len(self.labels) + 2,) * 2, bool)
        legal[tuple(zip(*self.constraints, strict=True))] = True
        return legal

    def names(self, labels: np.ndarray) -> list[list[str]]:
        """Each row of (batch, time) ids, less its padding."""
        rows, lengths = np.array(self.labels, object)[labels].tolist(), (labels >= 0).sum(1)
        return [row[:length] for row, length in zip(rows, lengths.tolist(), strict=True)]

    def spans(self, labels: np.ndarray) -> np.ndarray:
        """What `Scheme.spans` finds in (batch, time) ids, as (spans, 4): row, start, end, field."""
        padded = np.full((len(labels), labels.shape[1] + 2), -1)
        padded[:, 1:-1] = labels
        kept = self._kept[padded[:, :-1], padded[:, 1:]]
        found = [np.empty((0, 4), np.int64)]
        for depth, field_of in enumerate(self._field_at.T):
            field, broken = field_of[labels], kept <= depth
            row, start = np.nonzero((field >= 0) & broken[:, :-1])
            _, last = np.nonzero((field >= 0) & broken[:, 1:])
            found.append(np.array([row, start, last + 1, field[row, start]]).T)
        spans = np.concatenate(found)
        return spans[np.lexsort((spans[:, 1], spans[:, 0]))]

    def respelled(self, tags: Iterable[str]) -> list[str]:
        """A tag that differs from one of ours only in case is that one."""
        return [t if t in self._ids else self._spellings.get(t.lower(), t) for t in tags]

    def gold(self, rows: Sequence[Sequence[str]], time: int) -> np.ndarray:
        """(batch, time, labels): the labels that each gold tag allows. An unseen one allows all."""
        allowed = np.ones((len(rows), time, len(self.labels)), bool)
        for row, tags in zip(allowed, rows, strict=True):
            known = all(tag in self._ids for tag in tags)
            row[: len(tags)] = list(map(self._label_set, tags)) if known else self._connected(tags)
        return allowed

    def _label_set(self, tag: str) -> np.ndarray:
        if tag not in self._label_sets:
            test = matches if is_partial(tag) else lambda a, b, _: a == b
            found = np.array([test(tag, label, self.scheme) for label in self.labels])
            if not found.any():
                logger.info("%r is no training label: unknown to the loss, a miss in metrics", tag)
            self._label_sets[tag] = found if found.any() else ~found
        return self._label_sets[tag]

    def _connected(self, tags: Sequence[str]) -> list[np.ndarray] | bool:
        """Frees tokens that no legal path reaches: the only way in may be an unseen label."""
        n, sets = len(self.labels), []
        reached = self._legal[n].tobytes()
        for tag in tags:
            if (reached, tag) not in self._steps:
                here, open_now = self._label_set(tag), np.frombuffer(reached, bool)[:n]
                here = here if (here & open_now).any() else np.ones(n, bool)
                self._steps[reached, tag] = here, self._legal[:n][here & open_now].any(0).tobytes()
            here, reached = self._steps[reached, tag]
            sets.append(here)
        return sets if reached[n + 1] else True

    def corrected(self, corrections: Iterable[Correction], time: int) -> np.ndarray:
        """(time, labels): what the corrections leave possible."""
        allowed = np.ones((time, len(self.labels)), bool)
        for start, end, label, fixed in corrections:
            if label == self.scheme.outside and self.outside is not None:
                allowed[start:end] &= self._label_set(label) == fixed
                continue
            if label not in self.fields:
                raise InputError(f"the model has no field {label!r}; it has {self.fields}")
            inside, opens, closes = self.span_sets[self.fields.index(label)]
            allowed[start:end] &= inside == fixed
            if fixed and self.scheme.kind != "bare":  # a bare run may go on past its ends
                allowed[start + 1 : end] &= ~opens
                allowed[start : end - 1] &= ~closes
                allowed[start] &= opens
                allowed[end : end + 1] &= ~inside | opens
        return allowed
