"""What the HTML pages share. They hold no script, and everything from a user is escaped here."""

import zlib
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, NamedTuple

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 76rem; margin: 1.5rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin-top: 2rem }
table { border-collapse: collapse } img { max-width: 100% }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left;
         vertical-align: top }
section { border-top: 1px solid #ddd; padding: .5rem 0 }
.where { color: #666; font-size: .8rem }
.text { line-height: 2.1; overflow-wrap: anywhere; margin: 0 }
.field { background: hsl(var(--hue) 75% 88%); border-radius: .25rem; padding: .15rem .25rem }
.field::after { content: attr(data-name); font-size: .65rem; margin-left: .35rem; color: #444 }
.group { border-bottom: 2px solid hsl(var(--hue) 55% 60%); padding-bottom: .3rem }
.group .group { border: 0 }
.flagged { outline: 2px dashed #c0262d; outline-offset: 1px; margin: 0 4px }
.sides { display: grid; grid-template-columns: repeat(3, 1fr); gap: 1.2rem }
"""
FOOT = "</body>\n</html>\n"


class Mark(NamedTuple):
    start: int  # in characters
    end: int
    label: str
    name: str  # shown after the text
    flagged: bool = False
    note: str = ""


def head(title: str) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n"
        f"<h1>{escape(title)}</h1>\n"
    )


def element(name: str, text: Any, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(str(text))}</{name}>\n"


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = ["".join(element("th", name) for name in header)]
    lines += ["".join(element("td", cell) for cell in row) for row in rows]
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>\n"


def highlighted(text: str, marks: Sequence[Mark]) -> str:
    """`marks` are nested, and come by start with the outermost first."""
    parts: list[str] = []
    ends: list[int] = []
    position = 0

    def advance(to: int) -> None:
        nonlocal position
        while ends and ends[-1] <= to:
            parts.append(escape(text[position : ends[-1]]) + "</span>")
            position = ends.pop()
        parts.append(escape(text[position:to]))
        position = to

    for i, mark in enumerate(marks):
        advance(mark.start)
        holds_others = i + 1 < len(marks) and marks[i + 1].start < mark.end
        kind = ("group" if holds_others else "field") + (" flagged" if mark.flagged else "")
        hue = zlib.crc32(mark.name.encode("utf-8", "replace")) % 360
        parts.append(
            f'<span class="{kind}" style="--hue:{hue}" data-name="{escape(mark.name + mark.note)}" '
            f'title="{escape(mark.label + mark.note)}">'
        )
        ends.append(mark.end)
    advance(len(text))
    return f'<p class="text">{"".join(parts)}</p>\n'
