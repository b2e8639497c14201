"""A text as numbered lines."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from elcrf_allennlp.errors import MAX_LINE_BYTES

UP, DOWN = "⌜", "⌝"
_UNDECODED = re.compile("[\udc80-\udcff]")  # what a decoder leaves for a byte that doesn't fit


class Line(NamedTuple):
    path: str
    number: int
    text: str  # without its line ending
    ending: str = "\n"
    problem: str = ""  # why the line could not be read
    page: int = 0  # 0 if the file has none
    size: float = 0.0  # of its type, where the running text has 1; 0 if the file doesn't say
    aside: str = ""  # why it is no part of the text, as for a stamp in a PDF's margin
    is_note: bool = False  # the file itself says that it is a footnote or an endnote
    codes: tuple[str, ...] = ()  # of the Word fields in it; or a PDF's metadata, as "Title: ..."
    is_ocr: bool = False  # it was read from a picture
    marked: str = ""  # if it has a superscript, its text with UP and DOWN around each

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.number}"

    @property
    def is_blank(self) -> bool:
        return not self.problem and not self.text.replace("\u200b", "").strip()


def paged(lines: Iterable[Line]) -> Iterator[Line]:
    """A form feed starts a page, as in what `pdftotext` writes. The first page can't know that."""
    page = 1
    for line in lines:
        page += line.text.count("\f")
        yield line._replace(page=page) if page > 1 else line


def lines_of(texts: Iterable[str], name: str, longest: int = MAX_LINE_BYTES) -> Iterator[Line]:
    """Any line ending counts. Of a line past the limit, only enough is kept to show that."""
    number, unfinished = 0, ""
    for text in texts:
        raws = io.StringIO(unfinished + text, newline="").readlines()
        unfinished = raws.pop() if raws and not raws[-1].endswith("\n") else ""
        if len(unfinished) > longest + 2:
            unfinished = unfinished[: longest + 1] + unfinished[-1]
        for raw in raws:
            number += 1
            yield _line(name, number, raw, longest)
    if unfinished:
        yield _line(name, number + 1, unfinished, longest)


def _line(name: str, number: int, raw: str, longest: int) -> Line:
    text, problem = raw.rstrip("\r\n"), ""
    ending = raw[len(text) :]
    if len(text) > longest:
        problem = f"the line is over {longest:,} characters"
    elif "\0" in text:
        problem = "the line holds a NUL byte; is this a text file?"
    elif not text.isascii() and _UNDECODED.search(text):
        problem = "a byte doesn't fit the file's encoding; mend it, or give the right --encoding"
    return Line(name, number, "" if problem else text.removeprefix("\ufeff"), ending, problem)
