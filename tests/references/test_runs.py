"""A long run of any mark is read, or refused, and holds nothing up. `benchmarks/runs.py` has the
growth. At these lengths a pattern that backtracks would run for minutes."""

import signal
import string

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import elcrf_allennlp
from elcrf_allennlp.handover.filling import filled

parse = elcrf_allennlp.load()
REFERENCE = "Li, B. (1999). Small ports. London: Sage. https://doi.org/10.1000/a"
MARKS = st.sampled_from(string.punctuation + " \t\xa0\xad–—“•´aA1")
LENGTH = 150_000


@pytest.fixture(autouse=True)
def no_hang():
    def give_up(*_):
        pytest.fail("it hangs")

    usual = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 120)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, usual)


@settings(max_examples=40)
@given(mark=MARKS, place=st.sampled_from([0, 6, 20, len(REFERENCE)]))
@example(mark="_", place=0)
@example(mark=" ", place=0)
@example(mark=")", place=len(REFERENCE))
@pytest.mark.release
def test_a_run_in_a_reference(mark, place):
    text = REFERENCE[:place] + mark * LENGTH + REFERENCE[place:]
    try:
        found = parse(text)
    except elcrf_allennlp.InputError as error:
        assert "tokens in one sequence are over the limit" in str(error)
    else:
        assert "London: Sage" in " ".join(one["text"] for one in found)


@settings(max_examples=40)
@given(mark=MARKS)
def test_a_run_in_a_note(mark):
    text = f"Ann Lee, 80 years old, in bed 3. No aspirin{mark * LENGTH}. Bed 4, under Dr Wu."
    span = {"label": "Medication_Medicine", "text": "aspirin", "start": 36, "end": 43}
    (value,) = filled([{**span, "confidence": 1.0}], text)["record"]["Medication"]["Medicine"]
    assert value["check"]
