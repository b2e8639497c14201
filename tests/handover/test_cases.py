"""From raw text to forms, for the invented notes of `fixtures/cases/`."""

import re

import pytest

from elcrf_allennlp import load
from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.handover.form import MARKS, values_of
from tests.helpers import FIXTURES, ROOT, cases, config, train

CASES = cases("handover")
MADE = ROOT / "runs/handover/handover.elcrf"


def each(some):
    return pytest.mark.parametrize("case", some, ids=lambda case: case["kind"])


def check(case, form):
    word = case["word"].lower()
    every = [*values_of(form), *form["review"]]
    shown = [*form["unplaced"], *(one for value in every for one in value["sentences"])]
    assert any(word in one["text"].lower() for one in shown)
    assert not any(value["negated"] for value in every)
    naming = [value for value in values_of(form) if word in value["text"].lower()]
    plain = [value for value in naming if not any(map(value.get, MARKS))]
    if case["expect"] != "not negated":
        assert bool(plain) == (case["expect"] == "plainly stated")


@pytest.fixture(scope="module", params=["small", pytest.param("made", marks=pytest.mark.release)])
def model(request, tmp_path_factory):
    """The model of `make handover`, or a small one that learns only from its synthetic notes."""
    if request.param == "made":
        return load(MADE) if MADE.exists() else pytest.skip("`make handover` has not been run")
    pytest.importorskip("allennlp")
    small = "} + (import 'window.libsonnet') + { latent:: false, reach:: 7, num_epochs:: 6,"
    small += "batch_size:: 8, hidden_size:: 64, word_dim:: 32, validation_data_path: null"
    settings = config("elcrf_handover", small, tiny=False)
    settings["train_data_path"] = [
        str(FIXTURES / f"handover/synthetic_{one}") for one in ("wards", "orders")
    ]
    return load(train(settings, tmp_path_factory.mktemp("cases")))


@each(CASES)
def test_with_a_trained_model(case, model, request):
    forms = model(case["text"])
    assert "".join(form["text"] for form in forms) == case["text"]
    may_warn = case["expect"] == "two forms" and "small" in request.node.name  # it knows few names
    if case["expect"] == "two forms or a warning" or may_warn:
        assert len(forms) == 2 or "warning" in forms[0]
    else:
        assert len(forms) == 1 + (case["expect"] == "two forms")
    if "word" in case:
        check(case, forms[0])


@each([case for case in CASES if case["expect"] == "plainly stated"])
def test_a_plain_value_that_is_not_found_fails(case):
    with pytest.raises(AssertionError):
        check(case, filled([], case["text"]))


@each(CASES)
def test_with_a_model_that_finds_nothing(case):
    unplaced = filled([], case["text"])["unplaced"]
    assert " ".join(one["text"] for one in unplaced).split() == case["text"].split()


@each([case for case in CASES if "word" in case])
def test_whichever_words_a_model_takes_and_for_whatever_field(case):
    text = case["text"]
    mention = re.search(case["word"], text, re.IGNORECASE)
    words = list(re.finditer(r"\w+", text))
    starts = [word.start() for word in words if word.start() <= mention.start()][-3:]
    ends = [word.end() for word in words if word.end() >= mention.end()][:3]
    labels = ["Medication_Medicine", "PatientIntroduction_Allergy", "MyShift_Status"]
    needs_the_next = "pronoun" in case["kind"] or "next sentence" in case["kind"]
    for label in labels[: 2 if needs_the_next else 3]:
        for start, end in ((a, b) for a in starts for b in ends if "." not in text[a:b]):
            span = {"label": label, "text": text[start:end], "start": start, "end": end}
            check(case, filled([span | {"confidence": 0.9}], text))
