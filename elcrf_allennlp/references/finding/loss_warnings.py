"""Warnings that something of a list may have been lost."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.finding.line_features import marked_number, note_number

logger = logging.getLogger(__name__)

OTHER_TEXT, MAY_BE_A_REFERENCE = "other text", "other text, which may be a reference"
LISTED = "a mention of a work that is in the list"
_SHOWN, _QUOTED = 3, 80  # examples in a warning; characters of one
_CITING = 3  # notes with a work, from which a document counts as citing in its notes


class Numbers:
    """The numbers of a list's entries, as far as they fail to count up."""

    _WHOSE = "the list's own numbers"
    _IN_STEP = 0.7  # in a numbered list, at least this share of the numbers follow the one before

    def __init__(self) -> None:
        self._last, self._steps, self._faults = 0, 0, 0
        self._examples: list[str] = []

    def add(self, passage: Passage, number_of: Callable[[str], int] = marked_number) -> None:
        if not (number := number_of(passage.text)):
            return
        self._steps += bool(self._last)
        if self._last and number not in (self._last + 1, 1):
            self._faults += 1
            if self._faults <= _SHOWN:
                self._examples.append(f"{number} follows {self._last} ({_place(passage)})")
        self._last = number

    def report(self, name: str) -> None:
        if 0 < self._faults <= (1 - self._IN_STEP) * self._steps:
            more = f", and {self._faults - _SHOWN} more" if self._faults > _SHOWN else ""
            examples = "; ".join(self._examples)
            logger.warning("%s: %s skip or repeat: %s%s", name, self._WHOSE, examples, more)


class Notes(Numbers):
    """And the notes in which no work was found, in a document that cites in its notes."""

    _WHOSE, _IN_STEP = "the numbers of the notes that were found", 0.0

    def __init__(self) -> None:
        super().__init__()
        self._citing, self._barren = 0, list[str]()

    def add_note(self, parts: Sequence[Passage]) -> None:
        self.add(parts[0], note_number)
        if any(part.left_out in ("", LISTED) for part in parts):
            self._citing += 1
        else:
            self._barren.append(str(note_number(parts[0].text) or _place(parts[0])))

    def report(self, name: str) -> None:
        if self._citing >= _CITING:
            super().report(name)
            if self._barren:
                logger.warning("%s: no work was found in notes %s", name, "; ".join(self._barren))


def audited(passages: Iterable[Passage]) -> Iterator[Passage]:
    count, first = 0, None
    for passage in passages:
        if passage.left_out == MAY_BE_A_REFERENCE:
            count, first = count + 1, first or passage
        yield passage
    if first:
        warn_of(first, count - 1)


def warn_of(passage: Passage, others: int = 0) -> None:
    text, more = passage.text[:_QUOTED], f", and {others} more such lines" if others else ""
    logger.warning("%s: left out, but may be a reference: %r%s", passage.where, text, more)


def _place(passage: Passage) -> str:
    return passage.where.removeprefix(f"{passage.file}, ")
