"""A text to tag, with the place that it came from."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from elcrf_allennlp.engine.shapes import LeftOut, Place
from elcrf_allennlp.engine.text.lines import Line

T = TypeVar("T")
OnLeftOut = Callable[[LeftOut], object] | None
_FIRST_WINDOW, _WINDOW, _WINDOW_CHARACTERS = 16, 1024, 400_000


class Passage(NamedTuple):
    file: str
    line: int  # where it starts; 0 for a problem with the whole file
    text: str
    problem: str = ""
    request: Mapping[str, object] | None = None  # where the file gives more than a text
    page: int = 0  # 0 if the file has none
    above: str = ""  # an earlier text that this one leans on, as a dash does for its authors
    is_repeat: bool = False  # it stands for an earlier text as a whole, as "Ibid." does
    known: Mapping[str, object] | None = None  # its record, where the file itself holds that
    left_out: str = ""  # why this text is in no result; then it is not tagged
    columns: Mapping[str, object] | None = None  # its whole row, if that is to be kept
    about: dict[str, Any] | None = None  # more keys for its result
    may_be_several: bool = False  # the task may divide it, by what the model finds in it

    def with_keys(self, **keys: object) -> "Passage":
        return self._replace(about={**(self.about or {}), **keys})

    @property
    def place(self) -> Place:
        place: Place = {"file": self.file, "line": self.line}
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


def surveyed(items: Iterable[T], look: Callable[[T], object]) -> Iterator[T]:
    """The same items, once `look` has seen them all. Meanwhile they wait on the disk."""
    file, count = tempfile.TemporaryFile(), 0  # noqa: SIM115
    for item in items:
        look(item)
        pickle.dump(item, file)
        count += 1

    def again() -> Iterator[T]:
        with file:
            file.seek(0)
            yield from (pickle.load(file) for _ in range(count))

    return again()


def left_out(line: Line, why: str, text: str | None = None) -> Passage:
    """Of a whole line, or of the `text` in it."""
    text = line.text if text is None else text
    return Passage(line.path, line.number, text.strip(), page=line.page, left_out=why)


def without_asides(
    lines: Sequence[Line], layout: Callable[[Iterable[Line]], Iterator[Passage]]
) -> Iterator[Passage]:
    """What a document's reader has set aside, such as a running head, is left out."""
    yield from (left_out(line, line.aside) for line in lines if line.aside)
    yield from layout([line for line in lines if not line.aside])


def kept(passages: Iterable[Passage], on_left_out: OnLeftOut) -> Iterator[Passage]:
    """Those to tag. The others are handed over as their place, `text` and `reason`."""
    for passage in passages:
        if not passage.left_out:
            yield passage
        elif on_left_out:
            on_left_out({**passage.place, "text": passage.text, "reason": passage.left_out})
