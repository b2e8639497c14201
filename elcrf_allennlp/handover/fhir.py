"""The handover form as a FHIR R4 Questionnaire, and a filled one as a QuestionnaireResponse."""

import uuid
from collections.abc import Mapping
from html import escape
from typing import Any

from elcrf_allennlp.handover.form import (
    CAUTION,
    FORM,
    REVIEW,
    SENTENCES,
    TITLES,
    UNPLACED,
    full_title,
    quotations,
)

URL = f"urn:uuid:{uuid.uuid5(uuid.NAMESPACE_OID, 'elcrf nursing handover form 1')}"
_AGE, _GENDER = "PatientIntroduction_Ageinyears", "PatientIntroduction_Gender"
_GENDERS = "http://hl7.org/fhir/administrative-gender"
_NOTES = {"review": REVIEW, "sentences": SENTENCES, "unplaced": UNPLACED}


def _narrative(source: str = "") -> dict[str, str]:
    text = f"{CAUTION} Its source is {source}." if source else CAUTION
    return {
        "status": "additional",
        "div": f'<div xmlns="http://www.w3.org/1999/xhtml">{escape(text)}</div>',
    }


def _named(label: str) -> dict[str, str]:
    return {"linkId": label, "text": TITLES[label]}


def _question(label: str) -> dict[str, Any]:
    if label == _GENDER:
        options = [
            {"valueCoding": {"system": _GENDERS, "code": code}} for code in ("female", "male")
        ]
        return {**_named(label), "type": "choice", "answerOption": options}
    return {
        **_named(label),
        **({"type": "integer"} if label == _AGE else {"type": "string", "repeats": True}),
    }


def questionnaire() -> dict[str, Any]:
    sections = [
        {**_named(section), "type": "group", "item": [_question(f"{section}_{f}") for f in fields]}
        for section, fields in FORM.items()
    ]
    return {
        "resourceType": "Questionnaire",
        "text": _narrative(),
        "url": URL,
        "name": "NursingHandover",
        "title": "Nursing handover form",
        "status": "active",
        "description": f"After the NICTA form (Suominen et al., 2015). {CAUTION}",
        "item": [
            *sections,
            *(
                {"linkId": link, "text": text, "type": "string", "repeats": True}
                for link, text in _NOTES.items()
            ),
        ],
    }


def _answer(value: Mapping[str, Any]) -> dict[str, Any] | None:
    """None where the question can't take it: an unclear age or gender, or a strange label."""
    if value["label"] not in (_AGE, _GENDER):
        return {"valueString": value["shown"]} if value["label"] in TITLES else None
    if value["conflict"] or value["check"]:
        return None
    if value["label"] == _AGE:
        return {"valueInteger": value["value"]} if isinstance(value["value"], int) else None
    if value["value"] not in ("female", "male"):
        return None
    return {"valueCoding": {"system": _GENDERS, "code": value["value"]}}


def response(one: Mapping[str, Any]) -> dict[str, Any]:
    items, doubts = [], list(one["review"])
    for section, fields in one["record"].items():
        answered = []
        for values in fields.values():
            doubts += [value for value in values if not _answer(value)]
            if answers := list(filter(None, map(_answer, values))):
                answered.append({**_named(values[0]["label"]), "answer": answers})
        items += [{**_named(section), "item": answered}] if answered else []
    notes = [one["warning"]] if "warning" in one else []
    notes += [f"{full_title(value['label'])}: {value['shown']}" for value in doubts]
    unplaced = [sentence["text"] for sentence in one.get("unplaced", ())]
    for (link, title), texts in zip(
        _NOTES.items(), (notes, quotations(one), unplaced), strict=True
    ):
        answers = [{"valueString": text} for text in texts]
        items += [{"linkId": link, "text": title, "answer": answers}] if answers else []
    source = str(one.get("id") or ":".join(str(one[key]) for key in ("file", "line") if key in one))
    return {
        "resourceType": "QuestionnaireResponse",
        "text": _narrative(source),
        "identifier": {"system": "urn:ietf:rfc:3986", "value": uuid.uuid4().urn},
        "questionnaire": URL,
        "status": "in-progress",
        **({"item": items} if items else {}),
    }
