"""What stands around a PDF's text stays out of its lines."""

import io
import textwrap

import pytest

from elcrf_allennlp import InputError
from elcrf_allennlp.sources import pdf
from elcrf_allennlp.sources.pdf import pdf_lines
from tests.helpers import references

canvas = pytest.importorskip("reportlab.pdfgen.canvas")
ROWS = [row for text in references(45) for row in textwrap.wrap(text, 55, break_on_hyphens=False)]
ROWS = ROWS[:90]


def read(draw, pages=3):
    """The lines of the text, and what was set aside."""
    document = canvas.Canvas(file := io.BytesIO())
    for page in range(pages):
        document.setFont("Helvetica", 9)
        draw(document, page)
        document.showPage()
    document.save()
    lines = [line for line in pdf_lines(file.getvalue(), "a.pdf") if line.text]
    return [n.text.strip() for n in lines if not n.aside], " ".join(
        n.text for n in lines if n.aside
    )


def body(document, page):
    for i, row in enumerate(ROWS[30 * page : 30 * page + 30]):
        document.drawString(90, 760 - 20 * i, row)


@pytest.mark.parametrize(
    ("x", "every", "restart"), [(50, 1, 0), (72, 1, 1), (540, 1, 0), (50, 5, 0)]
)
def test_a_manuscripts_line_numbers(x, every, restart):
    def draw(document, page):
        body(document, page)
        for i in range(every - 1, 30, every):
            document.drawString(x, 760 - 20 * i, str(1 + i + 30 * page * (not restart)))

    rows, aside = read(draw)
    assert rows == ROWS and "25" in aside.split()


@pytest.mark.parametrize(("angle", "size"), [(90, 7), (-90, 7), (45, 40), (0, 60)])
def test_stamps_and_watermarks(angle, size):
    def draw(document, page):
        body(document, page)
        document.translate(150 if size > 9 else 85, 400)
        document.rotate(angle)
        document.setFont("Helvetica", size)
        document.drawString(0, 0, "Accepted draft")

    rows, aside = read(draw)
    assert rows == ROWS and aside.count("Accepted draft") == 3


@pytest.mark.parametrize("pages", [1, 2, 3])
def test_a_large_title_is_no_watermark(pages):
    def draw(document, page):
        body(document, page)
        if page == 0:
            document.setFont("Helvetica", 34)
            document.drawString(90, 795, "Tides of the small ports")

    assert read(draw, pages) == (["Tides of the small ports", *ROWS[: 30 * pages]], "")


@pytest.mark.parametrize(("pages", "height"), [(1, 400), (3, 60)], ids=["over the text", "below"])
def test_a_watermark_lies_over_the_text_or_comes_again(pages, height):
    def draw(document, page):
        body(document, page)
        document.setFont("Helvetica", 60)
        document.drawString(150, height, "Draft")

    assert read(draw, pages) == (ROWS[: 30 * pages], " ".join(["Draft"] * pages))


def test_heads_and_feet():
    def draw(document, page):
        body(document, page)
        document.drawString(90, 800, f"Ode et al. Port Studies (2020) 4:12 Page {page + 1} of 3")
        document.drawString(300, 40, str(410 + page))

    rows, aside = read(draw)
    assert rows == ROWS and "Page 2 of 3" in aside and "412" in aside


def test_two_columns_with_hanging_numbers():
    def draw(document, page):
        for i in sorted(range(60), key=lambda i: i % 30):
            x, y = 60 + 270 * (i // 30), 760 - 11 * (i % 30)
            document.drawString(x, y, ROWS[i])
            if i % 4 == 0:
                document.drawString(x - 24, y, f"{i // 4 + 1}.")

    expected = [f"{i // 4 + 1}. " * (i % 4 == 0) + row for i, row in enumerate(ROWS[:60])]
    assert read(draw, 1) == (expected, "")


@pytest.mark.parametrize("count", [2, 8])
def test_a_short_second_column_comes_after_the_first(count):
    def draw(document, page):
        for i, row in enumerate(ROWS[: 30 + count]):
            document.drawString(60 + 270 * (i // 30), 760 - 11 * (i % 30), row)

    assert read(draw, 1) == (ROWS[: 30 + count], "")


def test_letters_beyond_the_basic_plane():
    """The font's own table says that its X is a mathematical italic x."""
    pikepdf = pytest.importorskip("pikepdf")
    document = canvas.Canvas(file := io.BytesIO())
    document.drawString(50, 700, "On the X-ray of a small port, 2001")
    document.save()
    table = b"begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <58> <D835DC65> endbfchar endcmap"
    with pikepdf.open(file) as pdf:
        pdf.pages[0].Resources.Font.F1.ToUnicode = pdf.make_stream(table)
        pdf.save(changed := io.BytesIO())
    _, line = pdf_lines(changed.getvalue(), "a.pdf")
    assert line.text == "On the \U0001d465-ray of a small port, 2001"


def test_a_scanned_page_among_others_is_named(monkeypatch):
    from PIL import Image

    monkeypatch.setenv("PATH", "")
    document = canvas.Canvas(file := io.BytesIO())
    for page in range(3):
        if page == 1:
            document.drawInlineImage(Image.new("L", (40, 60), 200), 0, 0, 595, 842)
            document.drawString(90, 20, "Downloaded from the library on 3 May")
        else:
            body(document, page)
        document.showPage()
    document.save()
    (problem,) = [line.problem for line in pdf_lines(file.getvalue(), "a.pdf") if line.problem]
    assert problem.startswith("page 2: only a picture")


def test_too_many_lines_are_refused_before_any_page_is_laid_out(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_DOCUMENT_LINES", 1000)
    monkeypatch.setattr(pdf, "runs_of", None)
    with pytest.raises(InputError, match="lines; split it"):
        read(lambda document, _: body(document, 0), pages=40)


def test_two_columns_below_a_table_that_has_other_columns():
    cells = [f"Index number {i} of the diversity" for i in range(14)]

    def draw(document, page):
        for i, cell in enumerate(cells):
            document.drawString(60, 760 - 14 * i, cell)
            document.drawString(240, 760 - 14 * i, "the total number of individuals")
        for i, row in enumerate(ROWS[:12]):
            document.drawString(60 + 270 * (i // 6), 520 - 12 * (i % 6) - 7 * (i // 6), row)

    assert read(draw, 1)[0][-12:] == ROWS[:12]
