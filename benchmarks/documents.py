"""Time and memory of `elcrf parse` on synthetic PDFs: `python -m benchmarks.documents`.

A tenth of the pages are references.
"""

import sys
import tempfile
import textwrap
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

from benchmarks.timing import invented_texts, table, whole_run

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


if __name__ == "__main__":
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (3, 30, 300):
            write(paper := Path(folder, "paper.pdf"), count)
            rows.append(
                [count, *whole_run([sys.executable, "-m", "elcrf_allennlp", "parse", paper])]
            )
    table("A whole run, on one core", ["Pages", "Seconds", "Peak MB"], rows)
