"""The handover form as a FHIR R4 Questionnaire, and a filled one as a QuestionnaireResponse."""

import uuid
from html import escape

from elcrf_allennlp.handover import form
from elcrf_allennlp.handover.form import AGE, CAUTION, FORM, GENDER, TITLES
from elcrf_allennlp.handover.shapes import Form, Value

URL = f"urn:uuid:{uuid.uuid5(uuid.NAMESPACE_OID, 'elcrf nursing handover form 1')}"
_GENDERS = "http://hl7.org/fhir/administrative-gender"
_STRINGS = {"type": "string", "repeats": True}
_NOTES = {"review": form.REVIEW, "sentences": form.SENTENCES, "unplaced": form.UNPLACED}


def _narrative(text: str) -> dict[str, str]:
    div = f'<div xmlns="http://www.w3.org/1999/xhtml">{escape(text)}</div>'
    return {"status": "additional", "div": div}


def _named(label: str) -> dict[str, str]:
    return {"linkId": label, "text": TITLES[label]}


def _question(label: str) -> dict[str, object]:
    if label == GENDER:
        options = [
            {"valueCoding": {"system": _GENDERS, "code": code}} for code in ("female", "male")
        ]
        return {**_named(label), "type": "choice", "answerOption": options}
    return {**_named(label), **({"type": "integer"} if label == AGE else _STRINGS)}


def questionnaire() -> dict[str, object]:
    sections = [
        {**_named(section), "type": "group", "item": [_question(f"{section}_{f}") for f in fields]}
        for section, fields in FORM.items()
    ]
    return {
        "resourceType": "Questionnaire",
        "text": _narrative(CAUTION),
        "url": URL,
        "name": "NursingHandover",
        "title": "Nursing handover form",
        "status": "active",
        "description": f"After the NICTA form (Suominen et al., 2015). {CAUTION}",
        "item": sections + [{"linkId": link, "text": _NOTES[link], **_STRINGS} for link in _NOTES],
    }


def _answers(values: list[Value]) -> list[dict[str, object]]:
    """Of one field. A strange label has none, and nor has an age or a gender that is in doubt."""
    label, found = values[0]["label"], values[0].get("value")
    if label not in (AGE, GENDER):
        return [{"valueString": form.answer(value)} for value in values if label in TITLES]
    if any(one["value"] != found or any(map(one.get, form.MARKS)) for one in values):
        return []
    if label == AGE:
        return [{"valueInteger": found}] if isinstance(found, int) else []
    is_coded = found in ("female", "male")
    return [{"valueCoding": {"system": _GENDERS, "code": found}}] if is_coded else []


def response(one: Form) -> dict[str, object]:
    items, doubts = [], list(one["review"])
    for section, fields in one["record"].items():
        answered = []
        for values in filter(None, fields.values()):
            if answers := _answers(values):
                answered.append({**_named(values[0]["label"]), "answer": answers})
            else:
                doubts += values
        items += [{**_named(section), "item": answered}] if answered else []
    notes = [one["warning"]] if "warning" in one else []
    opening = "".join(f"Warning: {warning}. " for warning in notes)
    notes += map(form.with_its_field, doubts)
    unplaced = [sentence["text"] for sentence in one.get("unplaced", ())]
    for link, texts in zip(_NOTES, (notes, form.quotations(one), unplaced), strict=True):
        answers = [{"valueString": text} for text in texts]
        items += [{"linkId": link, "text": _NOTES[link], "answer": answers}] if answers else []
    place = ":".join(str(one.get(key)) for key in ("file", "line") if key in one)
    source = one.get("id") or place
    return {
        "resourceType": "QuestionnaireResponse",
        "text": _narrative(opening + CAUTION + f" Its source is {source}." * bool(source)),
        "identifier": {"system": "urn:ietf:rfc:3986", "value": uuid.uuid4().urn},
        "questionnaire": URL,
        "status": "in-progress",
        **({"item": items} if items else {}),
    }
