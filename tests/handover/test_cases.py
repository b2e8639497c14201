"""From raw text to forms. What a form may say holds however little the model finds."""

import re

import pytest

from elcrf_allennlp import load
from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.handover.form import MARKS, values_of
from elcrf_allennlp.handover.patients import introductions
from tests.helpers import cases

CASES = cases("handover")
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])


def check(case, form):
    word = case["word"].lower()
    every = [*values_of(form), *form["review"]]
    shown = [
        *every,
        *form["unplaced"],
        *(one for value in every for one in value.get("sentences", ())),
    ]
    assert any(word in one["text"].lower() for one in shown)
    naming = [value for value in values_of(form) if word in value["text"].lower()]
    plain = [value for value in naming if not any(map(value.get, MARKS))]
    if case["expect"] == "not negated":
        assert not any(value["negated"] for value in naming)
    elif case["expect"] == "plainly stated":
        assert plain or not naming
    else:
        assert not plain


@pytest.fixture(scope="module")
def model(request):
    pytest.importorskip("allennlp")
    return load(request.getfixturevalue("handover_archive"))


@each_case
def test_with_a_small_model(case, model):
    forms = model(case["text"])
    assert len(forms) == 1 + (case["expect"] == "two forms")
    if "word" in case:
        check(case, forms[0])


@each_case
def test_with_a_model_that_finds_nothing(case):
    form = filled([], case["text"])
    assert " ".join(one["text"] for one in form["unplaced"]) == case["text"]
    assert len(introductions(case["text"])) == (case["expect"] == "two forms")


@pytest.mark.parametrize(
    "case", [case for case in CASES if "word" in case], ids=lambda c: c["kind"]
)
def test_whichever_words_a_model_takes_and_for_whatever_field(case):
    text = case["text"]
    mention = re.search(case["word"], text, re.IGNORECASE)
    words = list(re.finditer(r"\w+", text))
    starts = [word.start() for word in words if word.start() <= mention.start()][-3:]
    ends = [word.end() for word in words if word.end() >= mention.end()][:3]
    labels = ["Medication_Medicine", "PatientIntroduction_Allergy", "MyShift_Status"]
    for label in labels[: 1 if case["expect"] == "plainly stated" else 3]:
        for start, end in ((a, b) for a in starts for b in ends if "." not in text[a:b]):
            span = {"label": label, "text": text[start:end], "start": start, "end": end}
            check(case, filled([span | {"confidence": 0.9}], text))
