"""Speed and memory on PDFs: `python -m benchmarks.documents`.

In the synthetic ones, a tenth of the pages are references. The peer is PDFium, which only reads the
text. The real ones are those of `articles/` in the data folder, timed together.
"""

import logging
import re
import sys
import tempfile
import textwrap
import timeit
from pathlib import Path
from time import process_time
from unittest.mock import patch

import pypdfium2
from reportlab.pdfgen.canvas import Canvas

import elcrf_allennlp
from benchmarks.timing import invented_texts, table, whole_run
from elcrf_allennlp.references.callouts import papers
from elcrf_allennlp.sources import pdf_words
from experiments.data import data_folder

_PROSE = "The prices of the smaller ports followed those of the capital after some months. "


def write(path: Path, pages: int) -> None:
    texts = invented_texts(5 * pages)
    listed = [line for text in texts for line in textwrap.wrap(text, 100, subsequent_indent="    ")]
    lines = [*textwrap.wrap(_PROSE * 60 * pages, 100)[: 45 * pages], "References", *listed]
    document = Canvas(str(path))
    for page in range(pages):
        for row, line in enumerate(lines[50 * page : 50 * page + 50]):
            document.setFont("Helvetica", 9)
            document.drawString(50 + 12 * line.startswith(" "), 780 - 14 * row, line.strip())
        document.showPage()
    document.save()


def rates(paths: list[Path]) -> list[float]:
    """Pages; then pages a second, warm, for us and for PDFium alone; and the ratio of the times."""
    parser = elcrf_allennlp.load()

    def only_the_text() -> int:
        pages = (page for path in paths for page in pypdfium2.PdfDocument(path))
        return len([page.get_textpage().get_text_range() for page in pages])

    count, rounds = only_the_text(), 1 if len(paths) > 1 else 2
    ours = min(timeit.repeat(lambda: list(parser.files(*paths)), number=1, repeat=rounds))
    peers = min(timeit.repeat(only_the_text, number=1, repeat=rounds))
    return [count, count / ours, count / peers, ours / peers]


def cost_of_callouts(paths: list[Path]) -> float:
    """Processor time, over that with no search for superscripts and callouts. They take turns."""
    parser, times = elcrf_allennlp.load(), [0.0, 0.0]

    def seconds(path: Path) -> float:
        return min(
            timeit.repeat(lambda: list(parser.files(path)), timer=process_time, number=1, repeat=2)
        )

    for path in paths:
        times[0] += seconds(path)
        with (
            patch.object(papers, "with_callouts", None),
            patch.object(pdf_words, "_NUMBER", re.compile("^(?!)")),
        ):
            times[1] += seconds(path)
    return times[0] / times[1]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (20, 2000):
            write(paper := Path(folder, "paper.pdf"), count)
            whole = whole_run([sys.executable, "-m", "elcrf_allennlp", "parse", paper])
            rows.append(["Synthetic", *rates([paper]), *whole])
    if real := sorted(data_folder().glob("articles/*.pdf")):
        rows.append(["Real journal articles", *rates(real), "", ""])
        print(f"Callouts make the time of the real PDFs {cost_of_callouts(real):.2f}x")
    columns = ["PDFs", "Pages", "A second", "PDFium's", "Ratio", "A whole run, seconds", "Peak MB"]
    table("On one core", columns, rows)
