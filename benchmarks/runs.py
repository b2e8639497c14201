"""Whether a long run of one mark takes more than linear time: `python -m benchmarks.runs`.

Each run is put before, inside and after a reference, and in a handover note. Four times the length
should take about four times as long, where a pattern that backtracks takes sixteen.
"""

import io
import logging
import string
import time
from collections.abc import Callable
from contextlib import suppress

import elcrf_allennlp
from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.parser import Parser

MARKS = [
    *string.punctuation,
    *" \t\n\f\xa0\xad–—―“”«•´¨\u0301aA1é中",
    *("a ", "A ", "1 ", "A.", "1.", ". ", ", ", "- ", "_ ", "a-", "()", "Aa ", "1999 ", "no "),
    "meds ",
]
PLACES = [
    "{}Li, B. (1999). Small ports. London: Sage.",
    "Li, B.{} (1999). Small ports. London: Sage.",
    "Li, B. (1999). Small{}ports. J. Trade 3{}(2), 1-9.",
    "Li, B. (1999). Small ports. https://doi.org/10.1000/a{}",
]
SHORT, FACTOR = 3000, 4
_NOTICEABLE = 0.1  # seconds
_LABELS = ("PatientIntroduction_Lastname", "PatientIntroduction_CurrentBed", "Medication_Medicine")


def as_references(parser: Parser, text: str) -> None:
    with suppress(elcrf_allennlp.InputError):  # it may be past the limit on tokens
        results = parser(text)
        for name in parser.task.formats:
            parser.write(results, io.StringIO(), name)


def as_note(run: str) -> None:
    text = f"Ann Lee, 80 years old, in bed 3. No {run} aspirin {run}. Aa{run}. Bed 4, under Dr Wu."
    places = [(0, 7), (33, 36 + len(run)), (37 + len(run), 44 + len(run))]
    for label in _LABELS:
        spans = [
            {"label": label, "start": a, "end": b, "text": text[a:b], "confidence": 1.0}
            for a, b in places
        ]
        filled(spans, text)


def seconds(work: Callable[[str], None], mark: str, length: int) -> float:
    began = time.process_time()
    work(mark * (length // len(mark)))
    return time.process_time() - began


def main() -> None:
    logging.disable(logging.WARNING)
    parser = elcrf_allennlp.load()
    tasks = {
        place: lambda run, place=place: as_references(parser, place.format(run, run))
        for place in PLACES
    }
    worst = 0.0
    for mark in MARKS:
        for name, work in {**tasks, "a handover note": as_note}.items():
            if (long := seconds(work, mark, FACTOR * SHORT)) > _NOTICEABLE:
                growth = long / seconds(work, mark, SHORT)
                worst = max(worst, growth)
                if growth > 2 * FACTOR:
                    print(f"{mark!r} in {name!r}: {growth:.0f}x, {long:.1f} s", flush=True)
    print(f"{FACTOR} times the length took at most {worst:.1f} times as long.")


if __name__ == "__main__":
    main()
