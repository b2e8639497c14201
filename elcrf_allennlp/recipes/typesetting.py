"""Labelled lines, and what they are once they have been set as a PDF and read back."""

import io
import random
import re
from typing import NamedTuple

from elcrf_allennlp.references.finding.document_features import line_tokens
from elcrf_allennlp.references.finding.labels import FURNITURE

_MARGIN, _TOP, _BOTTOM, _GUTTER = 50, 780, 60, 18  # points
_NUMBER = re.compile(r"(\[?\d+[.\])]?)[ \t]+(.*)")


class Row(NamedTuple):
    text: str  # with the white space before it
    label: str
    size: float = 0.0  # as in `Line`


Rows = list[Row]


def read_back(rows: Rows, width: int, head: str, rng: random.Random) -> Rows:
    """Each line takes the label of the row that has its letters. Any other line is unlabelled."""
    from elcrf_allennlp.sources.pdf import pdf_lines

    labels = {_letters(row.text): row.label for row in rows} | {_letters(head): FURNITURE}
    rows = [
        row._replace(text=row.text.encode("cp1252", "replace").decode("cp1252")) for row in rows
    ]
    if sum(len(row.text) for row in rows) < 200:  # which would be taken for a scan
        return rows
    lines = pdf_lines(_typeset(rows, width, head, rng), "")
    tokens = (token for _, token in line_tokens(lines) if token)
    return [Row(str(token), labels.get(_letters(token), "?"), token.size) for token in tokens]


def _letters(text: str) -> str:
    return re.sub(r"[^a-zA-Z\d]", "", text)


def _typeset(rows: Rows, width: int, head: str, rng: random.Random) -> bytes:
    """`width` is in characters, and narrow text is set in two columns."""
    from reportlab.pdfgen.canvas import Canvas

    file = io.BytesIO()
    font, size = rng.choice(["Times-Roman", "Helvetica"]), rng.choice([8, 9, 10])
    column_width = 0.56 * size * width + _GUTTER
    columns, hangs = 2 if width < 72 else 1, rng.random() < 0.5
    canvas = Canvas(file, (2 * _MARGIN + columns * column_width, 842))
    leading, bottom = size * rng.choice([1.15, 1.25, 1.4, 2]), rng.choice([_BOTTOM, 300, 500])
    column, y = 0, float(_TOP)
    for row in rows:
        text = row.text.lstrip("\n\f")
        y -= leading * (row.size or 1) * (1.5 if row.text.count("\n") > 1 else 1)
        if y < bottom or "\f" in row.text:
            column, y = 0 if "\f" in row.text else (column + 1) % columns, _TOP - leading
            if not column:
                canvas.showPage()
                canvas.setFont(font, size - 1)
                canvas.drawString(_MARGIN, _TOP + 25, f"{head} {canvas.getPageNumber()}")
        canvas.setFont(font, size * (row.size or 1))
        x = _MARGIN + column * column_width + 0.5 * size * (len(text) - len(text.lstrip()))
        if hangs and (numbered := _NUMBER.fullmatch(text)):
            canvas.drawString(x, y, numbered[1])
            x, text = x + 0.5 * size * len(numbered[1]) + size, numbered[2]
        canvas.drawString(x, y, text.strip().replace("\t", " "))
    canvas.save()
    return file.getvalue()
