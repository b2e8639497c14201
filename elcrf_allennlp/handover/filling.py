"""The handover form, filled from a note's spans."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from elcrf_allennlp.handover import medicines, patients
from elcrf_allennlp.handover.evidence import Note
from elcrf_allennlp.handover.form import (
    AGE,
    BED,
    CAUTION,
    FORM,
    GENDER,
    LAST,
    MARKS,
    MEDICINE,
    SINGLE,
    Value,
)
from elcrf_allennlp.handover.sentences import Sentence, starts_of_lines
from elcrf_allennlp.handover.values import meaning, typed, wording

THRESHOLD = 0.25
_AN_ANSWER = ("negated", "seen")  # the edits of a medicine that hold for its dose too
_AGE_AND_GENDER = re.compile(r"(\d{1,3} ?(?:y/?o|y)?)[ /]?([FM])")
# What is written as one, as in ".5", "<3.0", "-ve", "5-10", "mg/kg" and "non-weight-bearing".
_WORD = re.compile(
    r"(?:[<>≤≥] ?(?=\.?\d))?(?:(?<![\w.])(?:[-−+]?\.?(?=\d)|[-−+](?=ve\b)))?"
    r"\w+(?:(?:[-/'’]|(?<=\d)[.,:–](?=\d)|(?<=\d)[-–]\.(?=\d)|(?<=\b\w)\.(?=\w\b))\w+)*"
)
_PARTED = re.compile(r"\d\W*[\d.]|\w\.\w")


def filled(
    spans: list[Value], text: str, threshold: float | None = None, added: Sequence[Value] = ()
) -> dict[str, Any]:
    """The `record` is section, then field, then its values in the note's order. A span that holds
    two values is divided in place, and each gains the `MARKS` of its value. `added` values are not
    in the note, and have only a `label` and a person's `edits`."""
    note, lines = Note(text), starts_of_lines(text)
    spans[:] = [part for span in _whole(spans, text) for part in _parts(span, text, lines)]
    values = _merged(spans, note)
    blank: Value = {"text": "", "start": None, "end": None, "mentions": [], "sentences": []}
    values += [_value(blank | one | {"added": number}) for number, one in enumerate(added)]
    least = THRESHOLD if threshold is None else threshold
    sure = [value for value in values if value["confidence"] >= least]
    _flag_conflicts(sure)
    others = list(_other_people(sure, text))
    by_start = {span["start"]: span for span in spans}
    for value in values:
        _finish(value, note, others)
        for start, _ in value["mentions"]:
            by_start[start].update({mark: True for mark in MARKS if value[mark]})

    form: dict[str, dict[str, list[Value]]] = {
        section: {field: [] for field in fields} for section, fields in FORM.items()
    }
    for value in sure:
        section, _, field = value["label"].partition("_")
        form.setdefault(section, {}).setdefault(field or section, []).append(value)
    review = [value for value in values if value["confidence"] < least]
    output = {"record": form, "review": review, "unplaced": _unplaced(values, note)}
    warning = patients.warning(spans, text)
    return output | {"caution": CAUTION} | ({"warning": warning} if warning else {})


def _is_loose(span: Value) -> bool:
    """A person's marks stay as they are, and a name, age or bed is read from its own words."""
    return not (span.get("corrected") or span.get("edits") or typed(span["label"]))


def _whole(spans: list[Value], text: str) -> Iterator[Value]:
    """Since ".5 mg" is not "5 mg", a span takes the rest of a word that it shares with no other.
    Two that part a number or an abbreviation become one, in the field of the longer."""
    words = (word.span() for word in _WORD.finditer(text))
    inside = {at: (start, end) for start, end in words for at in range(start + 1, end)}
    joined: list[Value] = []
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


def _parts(span: Value, text: str, lines: list[int]) -> Iterator[Value]:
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


def _value(given: Value) -> Value:
    """What a person typed stands as typed, and is sure."""
    edits = given.get("edits") or {}
    own = edits.get("wording", "").strip()
    value: Value = given | {"edits": edits, "text": own or given["text"]}
    if read := typed(value["label"], is_by_hand=bool(own)):
        value["value"] = read(value["text"])
    value |= {"medicine": edits["medicine"]} if edits.get("medicine") else {}
    return value | {"conflict": False} | ({"confidence": 1.0} if edits else {})


def _merged(spans: list[Value], note: Note) -> list[Value]:
    """A repeat adds a mention to the first, which takes the higher confidence."""
    keys = ("label", "text", "start", "end", "confidence", "edits")
    values = [_value({key: span.get(key) for key in keys}) for span in spans]
    of_medicine = {value["start"]: one for value, one in medicines.pairs(values, note)}
    found: dict[tuple[Any, ...], Value] = {}
    for value in values:
        if (medicine := of_medicine.get(value["start"])) and "medicine" not in value["edits"]:
            answer = {key: said for key, said in medicine["edits"].items() if key in _AN_ANSWER}
            value |= {"medicine": wording(medicine), "edits": answer | value["edits"]}
        key = value["label"], meaning(value), value.get("medicine"), value["edits"].get("negated")
        first = found.setdefault(key, value)
        value["mentions"] = first.setdefault("mentions", [])
        first["mentions"].append([value["start"], value["end"]])
        first["confidence"] = max(first["confidence"], value["confidence"])
    strays = note.strays([value for value in values if value["label"] == MEDICINE])
    for value in found.values():
        named = of_medicine.get(value["start"], value)  # a dose is as doubtful as its medicine
        own = note.about(named["label"], [*named["mentions"], *value["mentions"]])
        if named["label"] == MEDICINE:
            own += [one for one in strays if one.start > named["start"] and one not in own]
        value["sentences"] = sorted(own, key=lambda one: one.start)
    return list(found.values())


def _flag_conflicts(values: Sequence[Value]) -> None:
    """Two values of a field that a patient has one of."""
    meanings = defaultdict(set)
    rivals = [one for one in values if one["label"] in SINGLE and one["value"] is not None]
    for value in rivals:
        meanings[value["label"]].add(meaning(value))
    for value in rivals:
        value["conflict"] = len(meanings[value["label"]]) > 1


def _other_people(values: Sequence[Value], text: str) -> Iterator[Sentence]:
    """The mentions of each last name, age, gender or bed that is in conflict with the first."""
    for label in (LAST, AGE, GENDER, BED):
        own = (one for one in values if one["label"] == label and one["conflict"])
        for value in [one for one in own if one["edits"].get("conflict", True)][1:]:
            yield from (Sentence(text[start:end], start, end) for start, end in value["mentions"])


def _finish(value: Value, note: Note, others: Sequence[Sentence]) -> None:
    """A person's answer settles the cues of the sentences that they had `seen`, and no others."""
    edits: Value = value.pop("edits")
    sentences: list[Sentence] = value["sentences"]
    said = [sentence.text for sentence in sentences]
    is_settled = "negated" in edits and edits.get("seen", said) == said
    is_settled |= "value" in value and "wording" in edits  # a typed name or age is their own word
    cues = [] if is_settled else note.cues(value, others)
    value["negated"] = bool(edits.get("negated"))
    value["check"] = bool(cues) or (value["negated"] and not is_settled)
    value["conflict"] = edits.get("conflict", value["conflict"])
    value["cues"] = [cue._asdict() for cue in cues]
    value["sentences"] = [sentence._asdict() for sentence in sentences]
    shown = value["text"] if edits.get("wording") else wording(value)
    shown += f" (for {value['medicine']})" if "medicine" in value else ""
    shown += " (CHECK)" * value["check"] + " (CONFLICT)" * value["conflict"]
    value["shown"] = "NEGATED: " * value["negated"] + shown


def _unplaced(values: Sequence[Value], note: Note) -> list[Value]:
    """Nobody looks for news beside a pronoun, or beside a name that has been given already."""
    shown = {
        (one["start"], one["end"])
        for value in values
        for one in value["sentences"]
        if value["label"] != GENDER and ("value" not in value or one["start"] <= value["start"])
    }
    return [sentence._asdict() for sentence in note.sentences if sentence[1:] not in shown]
