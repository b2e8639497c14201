"""What the HTML pages share. They hold no script, and Jinja escapes all that goes into them."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from jinja2 import Environment


class Mark(NamedTuple):
    start: int  # in characters
    end: int
    label: str
    name: str  # shown after the text
    flagged: bool = False
    note: str = ""

    @property
    def hue(self) -> int:
        return zlib.crc32(self.name.encode("utf-8", "replace")) % 360


Piece = str | tuple[Mark, list["Piece"]]  # text, or a mark and the pieces inside it


@cache
def environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def render(template: str, **values: object) -> str:
    return environment().get_template(template).render(values)


def pieces(text: str, marks: Sequence[Mark]) -> list[Piece]:
    """`marks` are nested, and come by start with the outermost first."""
    top: list[Piece] = []
    unfinished, position = [(len(text) + 1, top)], 0
    for mark in (*marks, Mark(len(text), len(text), "", "")):
        while True:
            end, inner = unfinished[-1]
            inner += filter(None, [text[position : min(end, mark.start)]])
            position = min(end, mark.start)
            if end > mark.start:
                break
            unfinished.pop()
        unfinished.append((mark.end, []))
        inner.append((mark, unfinished[-1][1]))
    return top[:-1]
