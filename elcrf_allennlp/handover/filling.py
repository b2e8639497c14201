"""The handover form, filled from a note's spans."""

from collections.abc import Sequence
from typing import Any

from elcrf_allennlp.handover import medicines
from elcrf_allennlp.handover.form import CAUTION, FORM
from elcrf_allennlp.handover.medicines import Value
from elcrf_allennlp.handover.negation import is_negated
from elcrf_allennlp.handover.patients import introductions
from elcrf_allennlp.handover.values import typed

THRESHOLD = 0.25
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
    """The `record` is section, then field, then its values in the note's order. A span that the
    note denies gains `negated`."""
    values = [
        _value(span, before, text) for span, before in zip(spans, [None, *spans], strict=False)
    ]
    for value, medicine in medicines.pairs(values, text):
        value["medicine"] = medicine["text"]
        if value["label"] == medicines.DOSE:
            value["negated"] = medicine["negated"] = value["negated"] or medicine["negated"]
    for span, value in zip(spans, values, strict=True):
        span.update({"negated": True} if value["negated"] else {})
    merged, least = _merged(values), THRESHOLD if threshold is None else threshold
    sure = [value for value in merged if value["confidence"] >= least]
    _flag_conflicts(sure)
    for value in merged:
        value["shown"] = _shown(value)

    form: dict[str, dict[str, list[Value]]] = {
        section: {field: [] for field in fields} for section, fields in FORM.items()
    }
    for value in sure:
        section, _, field = value["label"].partition("_")
        form.setdefault(section, {}).setdefault(field or section, []).append(value)
    review = [value for value in merged if value["confidence"] < least]
    output = {"record": form, "review": review, "caution": CAUTION}
    conflicts = {value["label"] for value in sure if value["conflict"]}
    if len(conflicts & set(_SINGLE[:4])) > 1 or introductions(text):
        output["warning"] = "this seems to be about more than one patient; try --layout patients"
    return output


def _value(span: dict[str, Any], before: dict[str, Any] | None, text: str) -> Value:
    value = {key: span[key] for key in ("label", "text", "start", "end", "confidence")}
    read, listed = typed(span["label"]), before is not None and before["label"] == span["label"]
    if read:
        value["value"] = read(span["text"])
    negated = not read and is_negated(text, span["start"], span["end"], listed)
    return {
        **value,
        "negated": negated,
        "conflict": False,
        "mentions": [[span["start"], span["end"]]],
    }


def _wording(value: Value) -> str:
    return " ".join(str(value["text"] if value.get("value") is None else value["value"]).split())


def _meaning(value: Value) -> tuple[str, str, str]:
    return value["label"], _wording(value).lower(), value.get("medicine", "").lower()


def _merged(values: Sequence[Value]) -> list[Value]:
    """A repeat adds a mention to the first, which takes the higher confidence."""
    found: dict[tuple[Any, ...], Value] = {}
    for value in values:
        first = found.setdefault((_meaning(value), value["negated"]), value)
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
        rivals.setdefault(key, []).append(value)
    for group in rivals.values():
        for value in group:
            value["conflict"] = len(group) > 1


def _shown(value: Value) -> str:
    """As every output words it."""
    text = _wording(value)
    text = f"{text} (for {value['medicine']})" if "medicine" in value else text
    return "NEGATED: " * value["negated"] + text + " (CONFLICT)" * value["conflict"]
