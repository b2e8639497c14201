"""A text to tag, with the place that it came from."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from elcrf_allennlp.engine.text.lines import Line

logger = logging.getLogger(__name__)

T = TypeVar("T")
_FIRST_WINDOW, _WINDOW, _WINDOW_CHARACTERS = 16, 1024, 400_000


class Passage(NamedTuple):
    file: str
    line: int  # where it starts; 0 for a problem with the whole file
    text: str
    problem: str = ""
    request: dict[str, Any] | None = None  # where the file gives more than a text
    page: int = 0  # 0 if the file has none
    above: str = ""  # the reference whose authors a dash in this one stands for

    @property
    def place(self) -> dict[str, Any]:
        place = {"file": self.file, "line": self.line}
        return {**place, "page": self.page} if self.page else place

    @property
    def where(self) -> str:
        return ", ".join(
            [self.file, *(f"{k} {v}" for k, v in (("page", self.page), ("line", self.line)) if v)]
        )


def windows(items: Iterable[T]) -> Iterator[list[T]]:
    """As many texts as are held at once, to be sorted by length. The first are few, so that the
    first results come soon."""
    window, size, most = [], 0, _FIRST_WINDOW
    for item in items:
        window.append(item)
        size += len(item.text if isinstance(item, Passage) else str(item))
        if len(window) >= most or size >= _WINDOW_CHARACTERS:
            yield window
            window, size, most = [], 0, min(4 * most, _WINDOW)
    if window:
        yield window


def report_dropped(lines: Sequence[Line], what: str) -> None:
    if lines:
        listed = "; ".join(
            f"page {line.page}, " * bool(line.page)
            + f"line {line.number} {line.text.strip()[:100]!r}"
            for line in lines
        )
        logger.warning("%s: dropped as %s: %s", lines[0].path, what, listed)
