"""Takes off what stands around a pasted text: quote marks, line numbers and Markdown fences."""

import re
from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.fields import words

_QUOTED = re.compile(r"(?: ?>)+ ?")
_RULE = re.compile(r"```\w*|[=*~]{3,}")
_AT_THE_LEFT = re.compile(r"\s*(?P<number>\d{1,5})(?:\s(?P<text>.*)|$)", re.DOTALL)
_AT_THE_RIGHT = re.compile(r"(?:(?P<text>.*)\s)?(?P<number>\d{1,5})\s*$", re.DOTALL)
_OF_A_NOTE = re.compile(words.pattern("ibid", "cue", "same"))  # which opens one in lower case
_FEWEST, _MOST = 4, 200  # lines numbered in a row, that are judged together
_BROKEN_OFF = 0.2  # a larger share of lines that break off shows that they are no whole entries


def without_quote_marks(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        if quoted := _QUOTED.match(line.text):
            line = line._replace(text=line.text[quoted.end() :])
        is_a_rule = _RULE.fullmatch(line.text)
        yield line._replace(aside="a rule, or a Markdown fence") if is_a_rule else line


def without_line_numbers(lines: Iterable[Line]) -> Iterator[Line]:
    return _unnumbered(_unnumbered(lines, _AT_THE_LEFT), _AT_THE_RIGHT)


def _unnumbered(lines: Iterable[Line], form: re.Pattern[str]) -> Iterator[Line]:
    run: list[Line] = []  # lines whose numbers count up, and the empty ones among them
    wanted = 0
    for line in lines:
        numbered = None if line.is_note or line.aside else form.match(line.text)
        if run and line.is_blank and len(run) < _MOST:
            run.append(line)
            continue
        if run and (not numbered or int(numbered["number"]) != wanted or len(run) >= _MOST):
            yield from _judged(run, form)
            run = []
        if numbered:
            run.append(line)
            wanted = int(numbered["number"]) + 1
        else:
            yield line
    yield from _judged(run, form)


def _judged(run: list[Line], form: re.Pattern[str]) -> Iterator[Line]:
    """A list or some notes may be counted in the same way, but then each line is whole."""
    matches = [form.match(line.text) for line in run]
    texts = [(match["text"] or "").strip() for match in matches if match]
    broken = sum(map(_breaks_off, texts, texts[1:]))
    if len(texts) < _FEWEST or broken <= _BROKEN_OFF * len(texts):
        yield from run
        return
    for line, match in zip(run, matches, strict=True):
        if match:
            yield line._replace(text=match["number"], aside="a line number")
        yield line._replace(text=match["text"] or "") if match else line


def _breaks_off(above: str, below: str) -> bool:
    if _OF_A_NOTE.match(above) or _OF_A_NOTE.match(below):
        return False
    return below[:1].islower() or above.endswith((",", "-", "–", "&", ":")) or above[-1:].islower()
