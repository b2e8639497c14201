"""Takes off what stands around a pasted text: quote marks, line numbers and Markdown fences."""

import re
from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.text.lines import Line

_QUOTED = re.compile(r"(?: ?>)+ ?")
_RULE = re.compile(r"```\w*|[=*~]{3,}")
_NUMBERED = re.compile(r"\s*(\d{1,5})(?:\s(.*)|$)", re.DOTALL)
_FEWEST, _MOST = 4, 200  # lines numbered in a row, that are judged together
_BROKEN_OFF = 0.2  # a larger share of lines that break off shows that they are no whole entries


def without_margins(lines: Iterable[Line]) -> Iterator[Line]:
    run: list[Line] = []  # lines whose numbers count up, and the empty ones among them
    wanted = 0
    for line in lines:
        if quoted := _QUOTED.match(line.text):
            line = line._replace(text=line.text[quoted.end() :])
        if _RULE.fullmatch(line.text):
            line = line._replace(aside="a rule, or a Markdown fence")
        numbered = None if line.is_note or line.aside else _NUMBERED.match(line.text)
        if run and line.is_blank and len(run) < _MOST:
            run.append(line)
            continue
        if run and (not numbered or int(numbered[1]) != wanted or len(run) >= _MOST):
            yield from _judged(run)
            run = []
        if numbered:
            run.append(line)
            wanted = int(numbered[1]) + 1
        else:
            yield line
    yield from _judged(run)


def _judged(run: list[Line]) -> Iterator[Line]:
    """A list may count its entries in the same way, but then each line is whole."""
    matches = [_NUMBERED.match(line.text) for line in run]
    texts = [(match[2] or "").strip() for match in matches if match]
    broken = sum(
        below[:1].islower() or above.endswith((",", "-", "–", "&", ":")) or above[-1:].islower()
        for above, below in zip(texts, texts[1:], strict=False)
    )
    if len(texts) < _FEWEST or broken <= _BROKEN_OFF * len(texts):
        yield from run
        return
    for line, match in zip(run, matches, strict=True):
        if match:
            yield line._replace(text=match[1], aside="a line number")
        yield line._replace(text=match[2] or "") if match else line
