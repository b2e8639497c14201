"""Pairs each dose and status with its medicine, where the sentence leaves no doubt."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

Value = dict[str, Any]
MEDICINE, DOSE, STATUS = (f"Medication_{field}" for field in ("Medicine", "Dosage", "Status"))
_SENTENCE_END = re.compile(r"[.;!?](?!\d)|\n\s*(?:\n|[-*•A-Z])")
_OF = re.compile(r"(?i)\s*(?:of\s+)?(?:(?:iv|oral|im|po)\s+)?")
_APART = re.compile(r"(?i),|\b(?:and|or|but|plus)\b")


def pairs(values: Sequence[Value], text: str) -> Iterator[tuple[Value, Value]]:
    """A dose or status, and its medicine. `values` are in the note's order."""
    some = [value for value in values if value["label"] in (MEDICINE, DOSE, STATUS)]
    sentences = [some[:1]]
    for before, value in pairwise(some):
        if _SENTENCE_END.search(text, before["end"], value["start"] + 1):
            sentences.append([])
        sentences[-1].append(value)
    for sentence in sentences:
        for i, value in enumerate(sentence):
            if value["label"] != MEDICINE and (medicine := _medicine(sentence, i, text)):
                yield value, medicine


def _medicine(sentence: list[Value], i: int, text: str) -> Value | None:
    value = sentence[i]
    before, after = (
        [v for v in side if v["label"] == MEDICINE] for side in (sentence[:i], sentence[i:])
    )
    if len(before + after) == 1:
        return (before + after)[0]
    follows = before and not _APART.search(text, before[-1]["end"], value["start"])
    gap = after and _OF.fullmatch(text, value["end"], after[0]["start"])
    if gap and ("of" in gap[0] or not follows):  # 5 mg of warfarin
        return after[0]
    if not follows:
        return None
    # In "aspirin and warfarin given", the status may be of both.
    above = sentence[: sentence.index(before[-1])][-1:]
    shared = value["label"] == STATUS and above and above[0]["label"] == MEDICINE
    return None if shared else before[-1]
