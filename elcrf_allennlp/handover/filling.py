"""The handover form, filled from a note's spans."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from elcrf_allennlp.handover import assertions, medicines
from elcrf_allennlp.handover.assertions import Kind, Place, State
from elcrf_allennlp.handover.evidence import Note
from elcrf_allennlp.handover.form import CAUTION, FORM, MARKS
from elcrf_allennlp.handover.medicines import Value
from elcrf_allennlp.handover.patients import introductions
from elcrf_allennlp.handover.values import typed

THRESHOLD = 0.25
_GENDER = "PatientIntroduction_Gender"
_KINDS = {
    medicines.MEDICINE: assertions.MEDICINE,
    medicines.DOSE: assertions.MEDICINE,
    "PatientIntroduction_Allergy": assertions.CONDITION,
    "PatientIntroduction_AdmissionReason/Diagnosis": assertions.CONDITION,
    "PatientIntroduction_ChronicCondition": assertions.CONDITION,
    "PatientIntroduction_Disease/ProblemHistory": assertions.HISTORY,
}
# The fields that a patient has one of.
_SINGLE = tuple(
    f"PatientIntroduction_{field}"
    for field in (
        "Lastname",
        "Ageinyears",
        "CurrentBed",
        "Gender",
        "CurrentRoom",
        "UnderDr_Lastname",
    )
)


def filled(
    spans: list[dict[str, Any]], text: str, threshold: float | None = None
) -> dict[str, Any]:
    """The `record` is section, then field, then its values in the note's order. A span gains the
    `MARKS` of its value. What a person set in a span's `edits` overrules what the note seems to
    say: `wording`, `negated`, `conflict`, `medicine`, and `accepted` to take it out of review."""
    note = Note(text)
    values = _values(spans, text, note)
    merged, least = _merged(values), THRESHOLD if threshold is None else threshold
    sure = [value for value in merged if value["confidence"] >= least]
    _flag_conflicts(sure)
    by_place = {(span["start"], span["end"]): span for span in spans}
    for value in merged:
        mentions = [by_place[start, end] for start, end in value["mentions"]]
        value["conflict"] = mentions[0].get("edits", {}).get("conflict", value["conflict"])
        value["shown"] = _shown(value)
        for span in mentions:
            span.update({mark: True for mark in MARKS if value[mark]})

    form: dict[str, dict[str, list[Value]]] = {
        section: {field: [] for field in fields} for section, fields in FORM.items()
    }
    for value in sure:
        section, _, field = value["label"].partition("_")
        form.setdefault(section, {}).setdefault(field or section, []).append(value)
    review = [value for value in merged if value["confidence"] < least]
    places = [place for one in merged if one["label"] != _GENDER for place in one["mentions"]]
    marked = (value for value in merged if value["negated"] or value["check"])
    doubted = {sentence["start"] for value in marked for sentence in value.get("sentences", ())}
    unplaced = note.unplaced(places, doubted)
    output = {"record": form, "review": review, "unplaced": unplaced, "caution": CAUTION}
    conflicts = {value["label"] for value in sure if value["conflict"]}
    if len(conflicts & set(_SINGLE[:4])) > 1 or introductions(text):
        output["warning"] = "this seems to be about more than one patient"
    return output


def _kind(label: str) -> Kind:
    return _KINDS.get(label, assertions.PARTICULAR if typed(label) else assertions.OBSERVATION)


def _values(spans: list[dict[str, Any]], text: str, note: Note) -> list[Value]:
    """One for each span."""
    peers: dict[Kind | str, list[Place]] = defaultdict(list)
    for span in spans:
        peers[_KINDS.get(span["label"], span["label"])].append((span["start"], span["end"]))
    values = [_value(span, note, peers[_KINDS.get(span["label"], span["label"])]) for span in spans]
    edits = {id(value): span.get("edits", {}) for span, value in zip(spans, values, strict=True)}
    for value in values:
        _edit(value, edits[id(value)])
    for value, medicine in medicines.pairs(values, text):
        if "medicine" in edits[id(value)]:
            continue
        value["medicine"] = _wording(medicine)
        if value["label"] == medicines.DOSE:
            value["sentences"] = _together(value["sentences"], medicine["sentences"])
            is_set = medicine["negated"] or medicine["check"] or "negated" in edits[id(medicine)]
            if is_set and "negated" not in edits[id(value)]:
                value.update(negated=medicine["negated"], check=medicine["check"])
    return values


def _value(span: dict[str, Any], note: Note, peers: Sequence[Place]) -> Value:
    value = {key: span[key] for key in ("label", "text", "start", "end", "confidence")}
    label, place = span["label"], (span["start"], span["end"])
    value |= dict.fromkeys(MARKS, False) | {"mentions": [list(place)]}
    if read := typed(label):
        value["value"] = read(span["text"])
    if label == _GENDER and value["value"]:
        return value
    own, others, sentences = note.finding(place, _kind(label), peers)
    is_contested = own is State.STATED and bool(others - {State.STATED})
    return value | {
        "negated": own is State.NEGATED,
        "check": own is State.CHECK or is_contested,
        "conflict": {State.STATED, State.NEGATED} <= {own, *others} and own is not State.STATED,
        "sentences": [sentence._asdict() for sentence in sentences],
    }


def _together(some: list[Value], others: list[Value]) -> list[Value]:
    by_start = {sentence["start"]: sentence for sentence in (*some, *others)}
    return [by_start[start] for start in sorted(by_start)]


def _edit(value: Value, edits: dict[str, Any]) -> None:
    if "wording" in edits:  # it stands as it was typed
        text = value["text"] = edits["wording"]
        is_a_number = text.isascii() and text.isdecimal() and text[0] != "0" and len(text) < 5
        value.update({"value": int(text) if is_a_number else text} if "value" in value else {})
    if "negated" in edits:
        value.update(negated=edits["negated"], check=False, conflict=False)
    value.update({"medicine": edits["medicine"]} if edits.get("medicine") else {})
    value.update({"confidence": 1.0} if edits else {})


def _wording(value: Value) -> str:
    return " ".join(str(value["text"] if value.get("value") is None else value["value"]).split())


def _meaning(value: Value) -> tuple[str, str, str]:
    return value["label"], _wording(value).lower(), value.get("medicine", "").lower()


def _merged(values: Sequence[Value]) -> list[Value]:
    """A repeat adds a mention to the first, which takes the higher confidence."""
    found: dict[tuple[Any, ...], Value] = {}
    for value in values:
        first = found.setdefault((_meaning(value), value["negated"], value["check"]), value)
        if first is not value:
            first["mentions"] += value["mentions"]
            if "sentences" in value:
                first["sentences"] = _together(first.get("sentences", []), value["sentences"])
            first["confidence"] = max(first["confidence"], value["confidence"])
    return list(found.values())


def _flag_conflicts(values: Sequence[Value]) -> None:
    """Two values of a field that has one, or the same value both stated and denied."""
    rivals: dict[tuple[str, ...], list[Value]] = {}
    for value in values:
        single = value["label"] in _SINGLE and value.get("value") is not None
        key = (value["label"],) if single else _meaning(value)
        rivals.setdefault(key, []).append(value)
    for group in rivals.values():
        for value in group:
            value["conflict"] |= len({(_meaning(one), one["negated"]) for one in group}) > 1


def _shown(value: Value) -> str:
    """As every output words it."""
    text = _wording(value)
    text = f"{text} (for {value['medicine']})" if "medicine" in value else text
    text += " (CHECK)" * value["check"] + " (CONFLICT)" * value["conflict"]
    return "NEGATED: " * value["negated"] + text
