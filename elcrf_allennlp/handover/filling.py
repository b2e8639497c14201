"""The handover form, filled from a note's spans."""

import re
from collections.abc import Sequence
from typing import Any

from elcrf_allennlp.handover import medicines
from elcrf_allennlp.handover.form import CAUTION, FORM
from elcrf_allennlp.handover.medicines import Value
from elcrf_allennlp.handover.negation import is_negated
from elcrf_allennlp.handover.orders import Verdict, verdict
from elcrf_allennlp.handover.patients import introductions
from elcrf_allennlp.handover.values import typed

THRESHOLD = 0.25
MARKS = ("negated", "check", "conflict")
_NOT_TO_GIVE = re.compile(
    r"(?i)(?:\b(?:do|must|should|is|are) ?n[o'’]t|\bnever) (?:to )?(?:be )?"
    r"(?:give|administer|stop|cease)\w*([^.;!?\n]{0,80})"
)
_OF_DRUGS = (medicines.MEDICINE, medicines.DOSE)
_BESIDE = 20  # characters before an order, in which its medicine may stand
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
    values = _values(spans, text)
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
    output = {"record": form, "review": review, "caution": CAUTION}
    conflicts = {value["label"] for value in sure if value["conflict"]}
    warnings = [f"the order “{order}” is in no field" for order in _missed_orders(spans, text)]
    if len(conflicts & set(_SINGLE[:4])) > 1 or introductions(text):
        warnings.insert(0, "this seems to be about more than one patient; try --layout patients")
    return output | ({"warning": ". Also, ".join(warnings)} if warnings else {})


def _missed_orders(spans: list[dict[str, Any]], text: str) -> list[str]:
    return [
        order[0].strip()
        for order in _NOT_TO_GIVE.finditer(text)
        if not any(order.start() - _BESIDE < s["end"] and s["start"] < order.end() for s in spans)
    ]


def _values(spans: list[dict[str, Any]], text: str) -> list[Value]:
    """One for each span."""
    drugs = [(s["start"], s["end"]) for s in spans if s["label"] in _OF_DRUGS]
    befores = [None, *spans]
    values = [_value(*both, text, drugs) for both in zip(spans, befores, strict=False)]
    edits = {id(value): span.get("edits", {}) for span, value in zip(spans, values, strict=True)}
    for value in values:
        _edit(value, edits[id(value)])
    for value, medicine in medicines.pairs(values, text):
        if "medicine" not in edits[id(value)]:
            value["medicine"] = _wording(medicine)
            is_open = "negated" not in edits[id(value)]
            is_set = medicine["negated"] or medicine["check"] or "negated" in edits[id(medicine)]
            if value["label"] == medicines.DOSE and is_open and is_set:
                value.update(negated=medicine["negated"], check=medicine["check"])
    return values


def _value(
    span: dict[str, Any], before: dict[str, Any] | None, text: str, drugs: list[tuple[int, int]]
) -> Value:
    value = {key: span[key] for key in ("label", "text", "start", "end", "confidence")}
    label, place, said = span["label"], (span["start"], span["end"]), Verdict.STATED
    if read := typed(label):
        value["value"] = read(span["text"])
    elif label in _OF_DRUGS:
        said = verdict(text, place, [other for other in drugs if other != place])
    elif is_negated(text, *place, bool(before and before["label"] == label), "Allergy" in label):
        said = Verdict.DENIED
    marks = {"negated": said is Verdict.DENIED, "check": said is Verdict.UNSURE, "conflict": False}
    return {**value, **marks, "mentions": [list(place)]}


def _edit(value: Value, edits: dict[str, Any]) -> None:
    if "wording" in edits:
        read = typed(value["label"])
        value["text"] = edits["wording"]
        value.update({"value": read(edits["wording"])} if read else {})
    value.update({"negated": edits["negated"], "check": False} if "negated" in edits else {})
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
            first["confidence"] = max(first["confidence"], value["confidence"])
    return list(found.values())


def _flag_conflicts(values: Sequence[Value]) -> None:
    """Two values of a field that has one, or the same value both stated and denied."""
    rivals: dict[tuple[str, ...], list[Value]] = {}
    for value in values:
        single = value["label"] in _SINGLE and value.get("value") is not None
        key = (value["label"],) if single else _meaning(value)
        rivals.setdefault(key, []).extend([] if value["check"] else [value])
    for group in rivals.values():
        for value in group:
            value["conflict"] = len(group) > 1


def _shown(value: Value) -> str:
    """As every output words it."""
    text = _wording(value)
    text = f"{text} (for {value['medicine']})" if "medicine" in value else text
    text += " (CHECK: may be negated)" * value["check"] + " (CONFLICT)" * value["conflict"]
    return "NEGATED: " * value["negated"] + text
