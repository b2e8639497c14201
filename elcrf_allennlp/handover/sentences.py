"""The sentences of a note, and the headings that they stand under."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from elcrf_allennlp.handover.cues import FOR_MEDICINES, SMALL, names
from elcrf_allennlp.handover.shapes import Quotation

_SHORTENED = ["dr", "mr", "ms", "mrs", "prof", "approx", "e.g", "i.e", "vs"]
_IN_FULL = "".join(rf"(?<!\b{re.escape(word)})" for word in _SHORTENED)
_NO_ITEM_NUMBER = r"(?<![.\n ]\s\d)(?<![\r\n]\d)(?<!^\d)"
_NO_INITIAL = r"(?<!\b[a-z]\.[a-z])(?-i:(?<![a-z] [A-Z])|(?=. (?:He|She|It|The)\b))"
_END = re.compile(rf"(?i)(?:{_IN_FULL}{_NO_ITEM_NUMBER}{_NO_INITIAL}\.|\w[!?]+)\s+(?=\S)")
_EMPTY_LINE = re.compile(r"(?:\n|\r(?!\n))[^\S\r\n]*[\r\n]")
_BULLET = re.compile(r"[-–*•·]|\d\d?[.)]\s")
_LEAD = re.compile(r"[^:]{1,40}:(?!\d)")  # as in "Withheld: aspirin"
_ANNOUNCES = re.compile(r"(?i):\W{0,3}$|\w ?-$|\b(?:the following|as follows)\b")
_TOPICS = r"^\W*(?:regular |current )?(?:med(?:s|ic\w+)|given|continue|plan|obs|vitals|pmhx?|dx)\b"
_SURE = re.compile(f"{FOR_MEDICINES.pattern}|{_TOPICS}")
_PROSE = re.compile(r"(?i)^(?:on|s?he|for)\b|\b(?:given|is|was|has)\b")
_FEW_WORDS = 3  # of a list's item
_UNSURE, _INLINE = 1000, 2000  # the depths of such headings; that of a sure one is its indent


class Sentence(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def quotation(self) -> Quotation:
        return {"text": self.text, "start": self.start, "end": self.end}


def _is_wrapped(line: str, following: str) -> bool:
    if line.endswith(":") or _LEAD.match(following) or _BULLET.match(following):
        return False
    words = line.lower().split()
    is_open = line[-1] == "," or words[-1] in SMALL or FOR_MEDICINES.fullmatch(words[-1])
    return len(words) > _FEW_WORDS and bool(names(line) and (is_open or following[0].islower()))


def starts_of_lines(text: str) -> list[int]:
    """Of those after the first that are no continuation of the line above."""
    return [
        below.start()
        for line, below in pairwise(re.finditer(r"\S(?:[^\r\n]*\S)?", text))
        if _EMPTY_LINE.search(text, line.end(), below.start()) or not _is_wrapped(line[0], below[0])
    ]


def sentences_of(text: str) -> list[Sentence]:
    """Every character but the spaces between them is in one."""
    first = len(text) - len(text.lstrip())
    starts = {first, *starts_of_lines(text), *(end.end() for end in _END.finditer(text))}
    texts = {at: text[at:end].rstrip() for at, end in pairwise(sorted({*starts, len(text)}))}
    return [Sentence(own, start, start + len(own)) for start, own in texts.items()]


def headings_of(sentences: list[Sentence], text: str) -> Iterator[list[Sentence]]:
    """For each sentence. A heading lasts to an empty line, unless its list is spaced so, or until
    another that is no deeper and has a topic or a cue. In doubt, it lasts."""
    above: dict[int, Sentence] = {}  # by depth
    done, is_first_item, is_spaced = 0, False, False
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=False):
        own, gap = sentence.text, text[done : sentence.start]
        is_item, is_apart = bool(_BULLET.match(own)), bool(_EMPTY_LINE.search(gap))
        is_spaced = is_apart if is_first_item else is_spaced
        lead = None if _ANNOUNCES.search(own) else _LEAD.match(text, *sentence[1:])
        opens_a_list = following and _BULLET.match(following.text) and not is_item
        is_bare = own[-1].isalpha() and not names(own)
        is_whole = not lead and bool(opens_a_list or is_bare or _ANNOUNCES.search(own))
        heading = Sentence(lead[0], *lead.span()) if lead else sentence
        depth = _INLINE if lead else _UNSURE if is_whole else _INLINE + (not _PROSE.search(own))
        if (lead or is_whole) and _SURE.search(heading.text):
            depth = len(re.split("[\r\n]", gap)[-1]) + is_item + is_first_item
        depth = 0 if is_apart and not (is_spaced or is_item) else depth
        above = {level: one for level, one in above.items() if level < depth}
        yield list(above.values())
        above |= {_INLINE if lead else depth: heading} if lead or is_whole else {}
        done, is_first_item = sentence.end, is_whole
