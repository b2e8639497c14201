"""Where the note on another patient begins."""

import re
from itertools import pairwise

from elcrf_allennlp.handover.values import NUMBER

_SIGNS = tuple(
    re.compile(rf"(?i){sign}")
    for sign in (
        rf"\b{NUMBER}[ -]*(?:years?|yrs?)[ .-]*(?:old|of age)|\b\d+ ?(?:yo|y/o)\b|\baged {NUMBER}",
        rf"\b(?:bed|room) (?:number |no\.? ?)?{NUMBER}",
        r"\bunder (?:the care of )?(?:dr|doctor|prof)",
        r"\b(?:came in|admitted|presented)\b|\b(?:next|new|another) patient\b",
    )
)
_SENTENCE = re.compile(
    r"(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bdr)(?<![.\n]\s\d)(?<!\n\d)[.!?]\s+|\n\s*\n\s*|\n(?=[A-Z])"
)
_CONTINUES = re.compile(r"(?i)\W*(?:he|she|his|her|they|this is a|and|who|under|came|admitted)\b")
_SIGNS_OFF = re.compile(
    r"(?is).{0,20}\b(?:that was|s?he(?: has| is in|'s in)) bed \w+\W*(?:\d\.\s*)?"
)
_NAME = re.compile(r"(?:[A-Z][\w'-]+\.? ?){2,3}\W*")
_OPENING = 140  # characters in which an introduction shows itself


def introductions(text: str) -> list[int]:
    """Where each patient after the first starts: at a sentence that, with its next few words, gives
    an age or a bed, and a second sign of an introduction. One of them must be a repeat."""
    starts = [0, *(end.end() for end in _SENTENCE.finditer(text))]
    found = [0]
    for i, (start, end) in enumerate(pairwise([*starts[1:], len(text)])):
        if start - found[-1] < 60 or not any(sign.search(text, start, end) for sign in _SIGNS):
            continue
        if _SIGNS_OFF.fullmatch(text, start, end):
            continue
        here = [bool(sign.search(text, start, start + _OPENING)) for sign in _SIGNS]
        again = (
            h and sign.search(text, found[-1], start) for h, sign in zip(here, _SIGNS, strict=True)
        )
        if sum(here) >= 2 and any(here[:2]) and any(again):
            is_name = start - starts[i] < _OPENING and _NAME.fullmatch(text, starts[i], start)
            led = is_name or _CONTINUES.match(text, start)
            if not led or starts[i] - found[-1] >= 60:
                found.append(starts[i] if led else start)
    return found[1:]
