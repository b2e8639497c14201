"""Warnings that something of a list may have been lost."""

import logging
from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.finding.line_features import marked_number

logger = logging.getLogger(__name__)

MAY_BE_A_REFERENCE = "other text, which may be a reference"
_SHOWN = 3  # examples in a warning
_IN_STEP = 0.7  # in a numbered list, at least this share of the numbers follow the one before


class Numbers:
    """The numbers of a list's entries, as far as they fail to count up."""

    def __init__(self) -> None:
        self._last, self._steps, self._faults = 0, 0, 0
        self._examples: list[str] = []

    def add(self, passage: Passage) -> None:
        if not (number := marked_number(passage.text)):
            return
        self._steps += bool(self._last)
        if self._last and number not in (self._last + 1, 1):
            self._faults += 1
            if self._faults <= _SHOWN:
                self._examples.append(f"{number} follows {self._last} ({_place(passage)})")
        self._last = number

    def report(self, name: str) -> None:
        if 0 < self._faults <= (1 - _IN_STEP) * self._steps:
            more = f", and {self._faults - _SHOWN} more" if self._faults > _SHOWN else ""
            examples = "; ".join(self._examples)
            logger.warning("%s: the list's own numbers skip or repeat: %s%s", name, examples, more)


def audited(passages: Iterable[Passage]) -> Iterator[Passage]:
    count, first = 0, None
    for passage in passages:
        if passage.left_out == MAY_BE_A_REFERENCE:
            count, first = count + 1, first or passage
        yield passage
    if first:
        logger.warning(
            "%s: left out, but may be a reference: %r%s",
            first.where,
            first.text[:80],
            f", and {count - 1} more such lines" if count > 1 else "",
        )


def _place(passage: Passage) -> str:
    return passage.where.removeprefix(f"{passage.file}, ")
