"""Where the note on another patient begins."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.handover.values import NUMBER
from elcrf_allennlp.sources.layouts import as_one

_AGE = rf"\b{NUMBER}[ -]*(?:years?|yrs?)[ .-]*(?:old|of age)|\b\d+ ?(?:yo|y/o)\b|\baged {NUMBER}"
_BED = rf"\b(?:bed|room) (?:number |no\.? ?)?{NUMBER}"
_DOCTOR = r"\bunder (?:the care of )?(?:dr|doctor|prof)"
_ARRIVAL = r"\b(?:came in|admitted|presented)\b|\b(?:next|new|another) patient\b"
_SIGNS = [re.compile(sign, re.IGNORECASE) for sign in (_AGE, _BED, _DOCTOR, _ARRIVAL)]

_NO_TITLE = r"(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bdr)"
_NO_ITEM_NUMBER = r"(?<![.\n]\s\d)(?<!\n\d)"
_SENTENCE_END = re.compile(rf"{_NO_TITLE}{_NO_ITEM_NUMBER}[.!?]\s+|\n\s*\n\s*|\n(?=[A-Z])")
_CONTINUES = re.compile(r"(?i)\W*(?:he|she|his|her|they|this is a|and|who|under|came|admitted)\b")
_CLOSING_WORDS = r"that was|s?he(?: has| is in|'s in)"
_SIGNS_OFF = re.compile(rf"(?is).{{0,20}}\b(?:{_CLOSING_WORDS}) bed \w+\W*(?:\d\.\s*)?")
_NAME = re.compile(r"(?:[A-Z][\w'-]+\.? ?){2,3}\W*")
_OPENING = 140  # characters in which an introduction shows itself
_SHORTEST_NOTE = 60  # characters


def by_patient(lines: Iterable[Line]) -> Iterator[Passage]:
    for whole in as_one(lines):
        line = whole.line
        for start, end in pairwise([0, *introductions(whole.text), len(whole.text)]):
            yield whole._replace(line=line, text=whole.text[start:end])
            line += len(re.findall(r"\r\n?|\n", whole.text[start:end]))


def introductions(text: str) -> list[int]:
    """Where each patient after the first starts."""
    starts = [0, *(end.end() for end in _SENTENCE_END.finditer(text))]
    found = [0]
    for before, start, end in zip(starts, starts[1:], [*starts[2:], len(text)], strict=False):
        if start - found[-1] >= _SHORTEST_NOTE and _introduces(text, found[-1], start, end):
            after_a_name = start - before < _OPENING and _NAME.fullmatch(text, before, start)
            first = before if after_a_name or _CONTINUES.match(text, start) else start
            if first - found[-1] >= _SHORTEST_NOTE:
                found.append(first)
    return found[1:]


def _introduces(text: str, note_start: int, start: int, end: int) -> bool:
    """Whether a sentence, with its next few words, gives an age or a bed, and a second sign of an
    introduction. One of them must be a repeat within the note."""
    if not any(s.search(text, start, end) for s in _SIGNS) or _SIGNS_OFF.fullmatch(
        text, start, end
    ):
        return False
    here = [sign for sign in _SIGNS if sign.search(text, start, start + _OPENING)]
    repeats = any(sign.search(text, note_start, start) for sign in here)
    return len(here) >= 2 and here[0].pattern in (_AGE, _BED) and repeats
