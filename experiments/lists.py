"""Scores cutting and finding: `python -m experiments.lists [dev|test]`."""

import logging
import re
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.engine.text.line_features import START
from elcrf_allennlp.engine.text.lines import Line, lines_of
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.tables import percent, text_table
from elcrf_allennlp.references.recipe.lists import sections
from elcrf_allennlp.references.task import REFERENCES
from elcrf_allennlp.sources.pdf import pdf_lines
from experiments.parser import papers

ALIKE = 0.95


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def found_in(lines: Iterable[Line], is_document: bool = False) -> list[str]:
    try:
        return [
            passage.text
            for passage in (REFERENCES.find if is_document else REFERENCES.layouts["auto"])(lines)
        ]
    except InputError:
        return []


def cut(part: str) -> Iterator[tuple[list[str], list[str]]]:
    """What was found in each of GROBID's lists, and its references."""
    for section in sections([part]):
        text = "".join(text for text, _ in section)
        text = "\n".join(filter(None, map(str.strip, text.split("\n"))))
        yield found_in(lines_of([text], "list")), [t for t, label in section if label == START]


def exactly(found: list[str], gold: list[str]) -> Tally:
    same = Counter(map(letters, found)) & Counter(map(letters, gold))
    return Tally(same.total(), len(found), len(gold))


def unmatched(found: list[str], gold: list[str]) -> list[str]:
    """The gold references that nothing found is alike enough to, each found one counting once."""
    left, missed = list(map(letters, found)), []
    for reference in gold:
        matchers = (SequenceMatcher(None, one, letters(reference), False) for one in left)
        match = next((m for m in matchers if m.quick_ratio() >= ALIKE <= m.ratio()), None)
        if match is None:
            missed.append(reference)
        else:
            left.remove(match.a)  # type: ignore[attr-defined]
    return missed


def report(part: str) -> str:
    tallies = {"GROBID's lists, cut exactly": [exactly(*pair) for pair in cut(part)]}
    pages, seconds, found = 0, 0.0, tallies.setdefault("EXCITE's PDFs, found", [])
    for paper in papers(part):
        began = time.process_time()
        lines = pdf_lines(str(paper), paper.name)
        ours = found_in(lines, is_document=True)
        pages, seconds = pages + lines[-1].page, seconds + time.process_time() - began
        gold = list(filter(str.strip, paper.with_suffix(".txt").read_text("utf-8").splitlines()))
        found.append(Tally(len(gold) - len(unmatched(ours, gold)), len(ours), len(gold)))
    totals = {name: Tally(*map(sum, zip(*each, strict=True))) for name, each in tallies.items()}
    rows = (
        [name, len(tallies[name]), t.gold, *map(percent, (t.precision, t.recall, t.f1))]
        for name, t in totals.items()
    )
    table = text_table(["", "Files", "References", "Precision", "Recall", "F1"], rows)
    return f"{table}\n{pages / seconds:.0f} pages a second, on one core."


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print(report((*sys.argv[1:], "dev")[0]))
