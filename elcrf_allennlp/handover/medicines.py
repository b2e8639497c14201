"""Pairs each dose and status with its medicine, where the sentence leaves no doubt."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

Value = dict[str, Any]
MEDICINE, DOSE, STATUS = (f"Medication_{field}" for field in ("Medicine", "Dosage", "Status"))
_SENTENCE_END = re.compile(r"[.;!?](?!\d)|\n\s*(?:\n|[-*•A-Z])")
_OF = re.compile(r"(?i)\s*(of\s+)?(?:(?:iv|oral|im|po|sc|the|her|his)\s+)*")
_AND = re.compile(r"(?i)\s*(?:,|,?\s*\b(?:and|or|plus)\b)\s*")
_APART = re.compile(r"(?i),|\b(?:and|or|but|plus)\b")
# Any other word between a medicine and a dose may be a medicine that the model missed.
_JOINING = """a an the at to of is was has been be now dose dosage doses iv im po sc oral orally prn
    daily twice bd tds qid mane nocte increased reduced decreased changed given not still which up
    down infusion tablet tablets"""
_JOINING_WORDS = frozenset(_JOINING.split())
_ENDS_ITS_PHRASE = re.compile(r"(?i)\s*(?:[^\w\s]|$|(?:daily|twice|bd|tds|prn|at|for|every)\b)")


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
            find = {DOSE: _of_dose, STATUS: _of_status}.get(value["label"])
            if find and (medicine := find(sentence, i, text)):
                yield value, medicine


def _gap(left: Value, right: Value, text: str) -> str:
    return text[left["end"] : right["start"]]


def _of_dose(sentence: list[Value], i: int, text: str) -> Value | None:
    dose, row = sentence[i], [value for value in sentence if value["label"] != STATUS]
    i = row.index(dose)
    before, after = (row[j] if 0 <= j < len(row) else None for j in (i - 1, i + 1))
    leads = after and after["label"] == MEDICINE and _OF.fullmatch(_gap(dose, after, text))
    if leads and leads[1]:  # 5 mg of warfarin
        return after
    if not (before and before["label"] == MEDICINE and _follows(before, dose, sentence, text)):
        return after if leads else None
    if leads:  # between two medicines, it goes as the sentence's first and last do
        ends = row[0]["label"], row[-1]["label"]
        return {(DOSE, MEDICINE): after, (MEDICINE, DOSE): before}.get(ends)
    has_a_dose = i > 1 and row[0]["label"] == row[i - 2]["label"] == DOSE
    has_a_dose = has_a_dose and bool(_OF.fullmatch(_gap(row[i - 2], before, text)))
    in_two_lists = i > 1 and row[i - 2]["label"] == MEDICINE and after and after["label"] == DOSE
    is_of_another = text[dose["end"] :].lstrip().startswith("of ")
    return None if has_a_dose or in_two_lists or is_of_another else before


def _follows(medicine: Value, dose: Value, sentence: list[Value], text: str) -> bool:
    gap = _gap(medicine, dose, text)
    for value in sentence:
        gap = gap.replace(value["text"], " ") if value["label"] == STATUS else gap
    is_joined = _JOINING_WORDS.issuperset(re.findall(r"\w+", gap.lower()))
    return is_joined and ("," not in gap or bool(_ENDS_ITS_PHRASE.match(text, dose["end"])))


def _of_status(sentence: list[Value], i: int, text: str) -> Value | None:
    status = sentence[i]
    before, after = (
        [v for v in side if v["label"] == MEDICINE] for side in (sentence[:i], sentence[i:])
    )
    if before and not _APART.search(_gap(before[-1], status, text)):
        # In "aspirin and warfarin given", the status may be of both.
        is_shared = len(before) > 1 and _AND.fullmatch(_gap(before[-2], before[-1], text))
        return None if is_shared else before[-1]
    if after and not _APART.search(_gap(status, after[0], text)):
        is_shared = len(after) > 1 and _AND.fullmatch(_gap(after[0], after[1], text))
        return None if is_shared else after[0]
    return None
