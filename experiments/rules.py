"""Switches off each rule around the cutter in turn: `python -m experiments.rules`.

It prints F1 on the development sets with all the rules, and then the change without each one.
"""

import logging
from collections.abc import Iterator
from functools import cache
from unittest import mock

from elcrf_allennlp.outputs.tables import text_table
from elcrf_allennlp.references.finding import rules
from elcrf_allennlp.sources import pdf
from experiments.documents import SETS, total

_STAGES = ("ON_LINES", "ON_LABELS", "ON_FINDS")  # `ON_PAGES` is for scans, which take minutes


def scores() -> dict[str, float]:
    rows = (row for name, score in SETS.items() if name != "scans" for row in score("dev"))
    return {title: 100 * total(tallies).f1 for title, tallies in rows}


def changes(base: dict[str, float]) -> Iterator[list[str]]:
    for stage in _STAGES:
        for rule in (listed := getattr(rules, stage)):
            with mock.patch.object(rules, stage, [one for one in listed if one is not rule]):
                yield [rule.__name__, *(f"{f1 - base[name]:+.2f}" for name, f1 in scores().items())]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with mock.patch.object(pdf, "pdf_lines", cache(pdf.pdf_lines)):
        base = scores()
        rows = [["With all", *(f"{f1:.2f}" for f1 in base.values())], *changes(base)]
    print(text_table(["Without", *base], rows))
