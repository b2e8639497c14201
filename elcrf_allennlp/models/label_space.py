"""A model's labels, and the translation of tag strings and spans into tensors for its chain."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.labels.partial import is_partial, matches
from elcrf_allennlp.labels.schemes import Scheme, Span

logger = logging.getLogger(__name__)


class Correction(NamedTuple):
    """Tokens `start` to `end` are exactly one `label` span; or, if not `fixed`, none is in one."""

    start: int
    end: int
    label: str
    fixed: bool = True


class LabelSpace:
    def __init__(self, labels: Sequence[str], scheme: Scheme) -> None:
        self.labels, self.scheme = list(labels), scheme
        self.constraints = scheme.constraints(labels)
        self._ids = {label: i for i, label in enumerate(labels)}
        self._spellings = {label.lower(): label for label in labels}
        self.outside = self._ids.get(scheme.outside)
        self._legal = np.zeros((len(labels) + 2,) * 2, bool)
        self._legal[tuple(zip(*self.constraints, strict=True))] = True
        paths = {path[:d] for path in map(scheme.path, labels) for d in range(1, len(path) + 1)}
        self._paths = {"/".join(path): i for i, path in enumerate(sorted(paths))}
        sets = [scheme.span_sets(labels, path) for path in sorted(paths)]
        self._span_sets = np.array(sets, bool).reshape(len(paths), 3, len(labels))
        self._label_sets: dict[str, np.ndarray] = {}
        self._steps: dict[tuple[bytes, str], tuple[np.ndarray, bytes]] = {}

    def respelled(self, tags: Iterable[str]) -> list[str]:
        """A tag that differs from one of ours only in case is that one."""
        return [t if t in self._ids else self._spellings.get(t.lower(), t) for t in tags]

    def gold(self, rows: Sequence[Sequence[str]], time: int) -> Tensor:
        """(batch, time, labels): the labels that each gold tag allows. An unseen one allows all."""
        allowed = np.ones((len(rows), time, len(self.labels)), bool)
        for row, tags in zip(allowed, rows, strict=True):
            known = all(tag in self._ids for tag in tags)
            row[: len(tags)] = list(map(self._label_set, tags)) if known else self._connected(tags)
        return torch.from_numpy(allowed)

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

    def span_sets(self, spans: Iterable[Span]) -> Tensor:
        """(3, spans, labels): the `inside`, `opens` and `closes` of `Chain.span_probability`."""
        kinds = [self._paths[span.label] for span in spans]
        return torch.from_numpy(self._span_sets[kinds]).transpose(0, 1)

    def corrected(self, corrections: Iterable[Correction], time: int) -> Tensor:
        """(time, labels): what the corrections leave possible."""
        allowed = np.ones((time, len(self.labels)), bool)
        for start, end, label, fixed in corrections:
            if label == self.scheme.outside and self.outside is not None:
                allowed[start:end] &= self._label_set(label) == fixed
                continue
            if label not in self._paths:
                raise InputError(f"the model has no field {label!r}; it has {list(self._paths)}")
            inside, opens, closes = self._span_sets[self._paths[label]]
            allowed[start:end] &= inside == fixed
            if fixed:
                allowed[start + 1 : end] &= ~opens
                allowed[start : end - 1] &= ~closes
                if self.scheme.kind == "bare":
                    allowed[max(start - 1, 0) : start] &= ~inside
                else:
                    allowed[start] &= opens
                allowed[end : end + 1] &= ~inside | opens
        return torch.from_numpy(allowed)
