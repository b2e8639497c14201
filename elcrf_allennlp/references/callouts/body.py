"""A paper's text as one string, and the sentence and page of a place in it."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, pairwise

from elcrf_allennlp.engine.text.lines import DOWN, UP, Line
from elcrf_allennlp.references.rejoining import rejoined
from elcrf_allennlp.references.shapes import Callout

_PARAGRAPH = "\f"  # as a line feed ends any other line
_OTHER_TYPE = 0.12  # a change of size that starts a heading or a caption
_SHORT = 30  # characters; such a line is a heading, or ends its paragraph
_PLAIN, _SMALL = "0123456789-–−+()[]", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺⁽⁾[]"
_RAISE, _LOWER = str.maketrans(_PLAIN, _SMALL), str.maketrans(_SMALL, _PLAIN.replace("-–−", "---"))
_TYPED = re.compile("[⁰¹²³⁴-⁹⁻⁽][⁰¹²³⁴-⁹⁻⁾]*(?:[,˒–-][⁰¹²³⁴-⁹⁾]+)*")
_SUPERSCRIPT = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")
_OPENING = re.compile(rf"^{UP}(\d+){DOWN} ?(?=[^\W\d]{{2}})")
_EQUATION = re.compile(r"^(?!.*[a-z]{4})(.*=.*)\(\d+\)$")  # with no words, and with its number
_SHORTENED = "al e.g i.e cf vs p pp sp spp ca no Fig Figs Eq Eqs ref Ref refs Refs Dr St vgl Vgl"
_FULL_STOP = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _SHORTENED.split())
_END = re.compile(
    rf"{_PARAGRAPH}|[.!?]{_FULL_STOP}(?<![\s(.][A-Z]\.)[”’\")]?(?: ?{UP}[^{DOWN}]*{DOWN})*"
    r"(?: ?\[[\d\s,–-]+\])?(?=\s+[“‘\"(]?[^\W\da-zà-ÿ])"
)
_STOP = re.compile(r"(?<! al)[.:!?]$")
_REACH = 500  # characters each way. Where no sentence ends so near, as in a table, the line serves.


class Body:
    def __init__(self, lines: Sequence[Line], words: Container[str]) -> None:
        """`words` show how one that a line end broke is spelt."""
        lines = list(_uninterrupted(lines))
        texts = [_marked(a) + _ending(a, b) for a, b in pairwise([*lines, Line("", 0, "")])]
        self._whole = re.sub(rf"(?<=[,–-]){DOWN}\s{UP}", " \n ", "".join(texts))  # one that wraps
        self._lines, self._words = lines, words
        self._starts = [0, *accumulate(map(len, texts))]
        self.text = self._whole.replace("\n", " ").replace(_PARAGRAPH, " ")

    def callout(self, start: int, end: int) -> Callout:
        first, last = (bisect_right(self._starts, place) - 1 for place in (start, end - 1))
        near = _END.finditer(self._whole, max(start - _REACH, 0), end + _REACH)
        stops = [0] * (start < _REACH) + [stop.end() for stop in near]
        opening = max((stop for stop in stops if stop <= start), default=self._starts[first])
        closing = min((stop for stop in stops if stop >= end), default=self._starts[last + 1])
        found = Callout(text=self._shown(start, end), sentence=self._shown(opening, closing))
        if page := self._lines[first].page:
            found["page"] = page
        return found

    def _shown(self, start: int, end: int) -> str:
        text = _SUPERSCRIPT.sub(lambda one: one[1].translate(_RAISE), self._whole[start:end])
        return rejoined(re.sub(f"[{UP}{DOWN}]", "", text).splitlines(), self._words)


def _uninterrupted(lines: Sequence[Line]) -> Iterator[Line]:
    """A caption or a note in the middle of a sentence is put after it."""
    held, breaks_off = list[Line](), False
    for line in lines:
        is_running = abs(line.size - 1) < _OTHER_TYPE
        if breaks_off and not is_running:
            held.append(line)
            continue
        yield line
        breaks_off = is_running and len(line.text) > _SHORT and not _STOP.search(line.text[-4:])
        while held and not breaks_off:
            yield held.pop(0)
    yield from held


def _marked(line: Line) -> str:
    """Some type a superscript in Unicode's own digits. One that opens a line marks a note."""
    text = _OPENING.sub(r"\1 ", _EQUATION.sub(r"\1", line.marked.strip() or line.text.strip()))
    return _TYPED.sub(lambda one: UP + one[0].translate(_LOWER).replace("˒", ",") + DOWN, text)


def _ending(line: Line, below: Line) -> str:
    """A line of a Word file is a paragraph."""
    is_apart = abs(line.size - below.size) > _OTHER_TYPE or len(line.text) < _SHORT
    opening = below.text.lstrip()[:1]
    return "\n" if line.page and opening and (opening.islower() or not is_apart) else _PARAGRAPH
