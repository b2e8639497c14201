"""The handover form, filled from a note's spans."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from elcrf_allennlp.handover import form, medicines, patients
from elcrf_allennlp.handover.evidence import Note
from elcrf_allennlp.handover.form import AGE, GENDER, MEDICINE
from elcrf_allennlp.handover.sentences import Sentence, starts_of_lines
from elcrf_allennlp.handover.shapes import Added, EditedSpan, Edits, Form, Quotation, Value
from elcrf_allennlp.handover.values import meaning, typed, wording

THRESHOLD = 0.25
_AGE_AND_GENDER = re.compile(r"(\d{1,3} ?(?:y/?o|y)?)[ /]?([FM])")
# What is written as one, as in ".5", "<3.0", "-ve", "5-10", "mg/kg" and "non-weight-bearing".
_WORD = re.compile(
    r"(?:[<>≤≥] ?(?=\.?\d))?(?:(?<![\w.])(?:[-−+]?\.?(?=\d)|[-−+](?=ve\b)))?"
    r"\w+(?:(?:[-/'’]|(?<=\d)[.,:–](?=\d)|(?<=\d)[-–]\.(?=\d)|(?<=\b\w)\.(?=\w\b))\w+)*"
)
_PARTED = re.compile(r"\d\W*[\d.]|\w\.\w")


class Draft(NamedTuple):
    value: Value
    edits: Edits
    sentences: list[Sentence]


def filled(
    spans: list[EditedSpan], text: str, threshold: float | None = None, added: Sequence[Added] = ()
) -> Form:
    """The `record` is section, then field, then its values in the note's order. A span that holds
    two values is divided in place, and each gains the `MARKS` of its value."""
    note, lines = Note(text), starts_of_lines(text)
    spans[:] = [part for span in _whole(spans, text) for part in _parts(span, text, lines)]
    drafts = _merged(spans, note)
    for number, one in enumerate(added):
        drafts.append(_draft(one["label"], "", one["edits"]))
        drafts[-1].value["added"] = number
    values, least = [one.value for one in drafts], THRESHOLD if threshold is None else threshold
    sure = [value for value in values if value["confidence"] >= least]
    _flag_conflicts(sure)
    others = list(_other_people(drafts, text))
    by_start = {span["start"]: span for span in spans}
    for draft in drafts:
        _finish(draft, note, others)
    for value in values:
        for (start, _), mark in product(value["mentions"], filter(value.get, form.MARKS)):
            by_start[start][mark] = True
    review = [value for value in values if value["confidence"] < least]
    output = Form(record=form.record_of(sure), review=review, unplaced=_unplaced(values, note))
    output["caution"] = form.CAUTION
    if warning := patients.warning(spans, text):
        output["warning"] = warning
    return output


def _is_loose(span: EditedSpan) -> bool:
    """A person's marks stay as they are, and a name, age or bed is read from its own words."""
    return not (span.get("corrected") or span.get("edits") or typed(span["label"]))


def _whole(spans: list[EditedSpan], text: str) -> Iterator[EditedSpan]:
    """Since ".5 mg" is not "5 mg", a span takes the rest of a word that it shares with no other.
    Two that part a number or an abbreviation become one, in the field of the longer."""
    words = (word.span() for word in _WORD.finditer(text))
    inside = {at: (start, end) for start, end in words for at in range(start + 1, end)}
    joined: list[EditedSpan] = []
    for span in spans:
        if joined and _is_loose(before := joined[-1]) and _is_loose(span):
            is_one_word = inside.get(before["end"], (0, 0))[1] > span["start"]
            if is_one_word and _PARTED.fullmatch(text, before["end"] - 1, span["start"] + 1):
                longer = max(joined.pop(), span, key=lambda one: one["end"] - one["start"])
                span = longer | {"start": before["start"], "end": span["end"]}
        joined.append(span)
    held = {at for span in joined for at in range(span["start"], span["end"])}
    for span in joined:
        start, end = span["start"], span["end"]
        if _is_loose(span):
            first, last = inside.get(start, (start, end))[0], inside.get(end, (start, end))[1]
            start = first if held.isdisjoint(range(first, start)) else start
            end = last if held.isdisjoint(range(end, last)) else end
        yield span | {"start": start, "end": end}


def _parts(span: EditedSpan, text: str, lines: list[int]) -> Iterator[EditedSpan]:
    """The labels can't say where one value ends and the next begins: in a list, or in "82F"."""
    label, start, end = span["label"], span["start"], span["end"]
    if span.get("corrected") or span.get("edits"):
        places = [(label, start, end)]
    elif label == AGE and (both := _AGE_AND_GENDER.fullmatch(text, start, end)):
        places = [(AGE, *both.span(1)), (GENDER, *both.span(2))]
    else:
        cuts = [] if typed(label) else [at for at in lines if start < at < end]
        places = [(label, *place) for place in pairwise([start, *cuts, end])]
    for label, start, end in places:
        words = text[start:end].rstrip()
        if len(places) == 1 or any(map(str.isalnum, words)):
            yield span | {"label": label, "text": words, "start": start, "end": start + len(words)}


def _draft(label: str, text: str, edits: Edits, confidence: float = 1.0) -> Draft:
    """What a person typed stands as typed, and is sure."""
    own = edits.get("wording", "").strip()
    value: Value = {
        "label": label,
        "text": own or text,
        "start": None,
        "end": None,
        "confidence": 1.0 if edits else confidence,
        "mentions": [],
        "conflict": False,
    }
    if read := typed(label, is_by_hand=bool(own)):
        value["value"] = read(value["text"])
    if edits.get("medicine"):
        value["medicine"] = edits["medicine"]
    return Draft(value, edits.copy(), [])


def _merged(spans: list[EditedSpan], note: Note) -> list[Draft]:
    """A repeat adds a mention to the first, which takes the higher confidence."""
    drafts = {
        one["start"]: _draft(one["label"], one["text"], one.get("edits") or {}, one["confidence"])
        for one in spans
    }
    of_medicine = {span["start"]: one["start"] for span, one in medicines.pairs(spans, note)}
    found: dict[Hashable, int] = {}  # where each value is first mentioned
    for start, end in ((span["start"], span["end"]) for span in spans):
        value, edits, _ = drafts[start]
        if start in of_medicine and "medicine" not in edits:
            _take_from(drafts[of_medicine[start]], drafts[start])
        key = value["label"], meaning(value), value.get("medicine"), edits.get("negated")
        first = drafts[found.setdefault(key, start)].value
        value["start"], value["end"], value["mentions"] = start, end, first["mentions"]
        first["mentions"].append([start, end])
        first["confidence"] = max(first["confidence"], value["confidence"])
    strays = note.strays([one.value for one in drafts.values() if one.value["label"] == MEDICINE])
    for start in found.values():
        place = of_medicine.get(start, start)  # a dose is as doubtful as its medicine
        named = drafts[place].value
        own = note.about(named["label"], [*named["mentions"], *drafts[start].value["mentions"]])
        if named["label"] == MEDICINE:
            own += [one for one in strays if one.start > place and one not in own]
        drafts[start].sentences.extend(sorted(own, key=lambda one: one.start))
    return [drafts[start] for start in found.values()]


def _take_from(medicine: Draft, dose: Draft) -> None:
    """A person's answer about a medicine holds for its dose too, unless that has its own."""
    dose.value["medicine"] = wording(medicine.value)
    if "negated" in medicine.edits:
        dose.edits.setdefault("negated", medicine.edits["negated"])
    if "seen" in medicine.edits:
        dose.edits.setdefault("seen", medicine.edits["seen"])


def _flag_conflicts(values: Sequence[Value]) -> None:
    """Two values of a field that a patient has one of."""
    meanings = defaultdict(set)
    rivals = [one for one in values if one["label"] in form.SINGLE and one["value"] is not None]
    for value in rivals:
        meanings[value["label"]].add(meaning(value))
    for value in rivals:
        value["conflict"] = len(meanings[value["label"]]) > 1


def _other_people(drafts: Sequence[Draft], text: str) -> Iterator[Sentence]:
    """The mentions of each last name, age, gender or bed that is in conflict with the first."""
    for label in (form.LAST, AGE, GENDER, form.BED):
        own = (one for one in drafts if one.value["label"] == label and one.value["conflict"])
        for value in [one.value for one in own if one.edits.get("conflict", True)][1:]:
            yield from (Sentence(text[start:end], start, end) for start, end in value["mentions"])


def _finish(draft: Draft, note: Note, others: Sequence[Sentence]) -> None:
    """A person's answer settles the cues of the sentences that they had `seen`, and no others."""
    value, edits, sentences = draft
    said = [sentence.text for sentence in sentences]
    is_settled = "negated" in edits and edits.get("seen", said) == said
    is_settled |= "value" in value and "wording" in edits  # a typed name or age is their own word
    cues = [] if is_settled else note.cues(value, sentences, others)
    value["negated"] = bool(edits.get("negated"))
    value["check"] = bool(cues) or (value["negated"] and not is_settled)
    value["conflict"] = edits.get("conflict", value["conflict"])
    value["cues"] = [cue.quotation for cue in cues]
    value["sentences"] = [sentence.quotation for sentence in sentences]
    shown = value["text"] if edits.get("wording") else wording(value)
    shown += f" (for {value['medicine']})" if "medicine" in value else ""
    shown += " (CHECK)" * value["check"] + " (CONFLICT)" * value["conflict"]
    value["shown"] = "NEGATED: " * value["negated"] + shown


def _unplaced(values: Sequence[Value], note: Note) -> list[Quotation]:
    """Nobody looks for news beside a pronoun, or beside a name that has been given already."""
    shown = {
        (one["start"], one["end"])
        for value in values
        for one in value["sentences"]
        if value["label"] != GENDER
        and ("value" not in value or one["start"] <= value["mentions"][0][0])
    }
    return [sentence.quotation for sentence in note.sentences if sentence[1:] not in shown]
