"""The long-range rules that the paper names, as tests on a document's spans."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from elcrf_allennlp.evaluation.predictions import Tagged
from elcrf_allennlp.labels.schemes import Span


def _count(spans: Sequence[Span], name: str) -> int:
    return sum(span.path[-1] == name for span in spans)


def _adjacent_first_names(spans: Sequence[Span]) -> bool:
    firsts = [span for span in spans if span.path[-1] == "person-first"]
    return any(a.end == b.start for a, b in pairwise(firsts))


BROKEN: dict[str, dict[str, Callable[[Sequence[Span]], bool]]] = {
    "umass": {
        "More than one series": lambda s: _count(s, "series") > 1,
        "A series without a book title": lambda s: (
            _count(s, "series") > 0 == _count(s, "booktitle")
        ),
        "Two first names side by side": _adjacent_first_names,
    },
    "handover": {
        "A medicine without a dosage": (
            lambda s: _count(s, "Medication_Medicine") > 0 == _count(s, "Medication_Dosage")
        ),
        "Gender more than once": lambda s: _count(s, "PatientIntroduction_Gender") > 1,
        "Shift status more than once": lambda s: _count(s, "MyShift_Status") > 1,
    },
}


def breaches(corpus: str, rows: Sequence[Tagged], side: str) -> dict[str, int]:
    """How many documents break each rule, on the side "gold" or "predicted"."""
    spans = [row.spelling.spans(getattr(row, side)) for row in rows]
    return {rule: sum(map(broken, spans)) for rule, broken in BROKEN[corpus].items()}
