"""Pairs each dose and status with its medicine, where the sentence leaves no doubt."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from elcrf_allennlp.handover.cues import COMMON
from elcrf_allennlp.handover.evidence import Note
from elcrf_allennlp.handover.form import DOSE, MEDICINE, STATUS
from elcrf_allennlp.handover.shapes import EditedSpan

_OF = re.compile(r"(?i)\s*(of\s+)?(?:(?:iv|oral|im|po|sc|the|her|his)\s+)*")
_OF_A_DOSE = "dosage increased reduced decreased changed not which up down"
_PARTING = "and or but then also with for from"
_JOINING = COMMON.union(_OF_A_DOSE.split()).difference(_PARTING.split())
_ENDS_ITS_PHRASE = re.compile(r"(?i)\s*(?:[^\w\s]|$|(?:daily|twice|bd|tds|prn|at|for|every)\b)")


def pairs(values: Sequence[EditedSpan], note: Note) -> Iterator[tuple[EditedSpan, EditedSpan]]:
    """A dose or status, and its medicine. `values` are in the note's order."""
    some = [value for value in values if value["label"] in (MEDICINE, DOSE, STATUS)]
    for _, group in groupby(some, lambda one: note.around(one["start"], one["end"]).start):
        sentence = list(group)
        for i, value in enumerate(sentence):
            find = {DOSE: _of_dose, STATUS: _of_status}.get(value["label"])
            if find and (medicine := find(sentence, i, note.text)):
                yield value, medicine


def _gap(left: EditedSpan, right: EditedSpan, text: str, without: Sequence[EditedSpan] = ()) -> str:
    gap = text[left["end"] : right["start"]]
    for value in (value for value in without if left["end"] <= value["start"] < right["start"]):
        gap = gap.replace(value["text"], " ")
    return gap


def _joins(gap: str) -> bool:
    """Any other word between a medicine and a dose may be a medicine that the model missed."""
    return _JOINING.issuperset(re.findall(r"\w+|[,;]", gap.lower()))


def _of_dose(sentence: list[EditedSpan], i: int, text: str) -> EditedSpan | None:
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


def _follows(medicine: EditedSpan, dose: EditedSpan, sentence: list[EditedSpan], text: str) -> bool:
    gap = _gap(medicine, dose, text, [value for value in sentence if value["label"] == STATUS])
    is_closed = "," not in gap or bool(_ENDS_ITS_PHRASE.match(text, dose["end"]))
    return _joins(gap.replace(",", " ")) and is_closed


def _of_status(sentence: list[EditedSpan], i: int, text: str) -> EditedSpan | None:
    """Only a sentence's one medicine. In "given aspirin warfarin withheld", either may be meant."""
    found = [value for value in sentence if value["label"] == MEDICINE]
    if len(found) != 1:
        return None
    left, right = sorted((found[0], sentence[i]), key=lambda value: value["start"])
    return found[0] if _joins(_gap(left, right, text, sentence)) else None
