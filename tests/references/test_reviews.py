"""From a pile of papers, scans and exports to one library."""

import json
import shutil

import pytest

import elcrf_allennlp
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.finding.front_page import citing_paper
from tests.helpers import FIXTURES, elcrf, references, written

parse, SOME = elcrf_allennlp.load(), references(12)
TITLE = "Salt and credit in the ports of the northern coast"
RIS = f"""TY  - JOUR
AU  - Aalson, K.
AU  - Berg, T.
TI  - {TITLE}
T2  - Journal of Trade History
PY  - 1950
VL  - 1
SP  - 100
AB  - Salt was dear.
KW  - salt
KW  - credit
DB  - Scopus
AN  - 2-s2.0-1
ER  -
"""
NBIB = f"PMID- 77\nTI  - {TITLE}.\nFAU - Aalson, K\nDP  - 1950\nVI  - 1\nPG  - 100-20\nOT  - ports\n\nPMID- 78\nTI  - Rope.\nFAU - Li, B\nDP  - 1999\n"


def paper(path, title, cited, head="J. Trade Hist. 2021, 4(2) doi:10.1000/own", **metadata):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(str(path), (900, 700))
    for key, value in metadata.items():
        getattr(canvas, f"set{key}")(value)
    prose = "Salt was carried along the coast in small boats, and was paid for in the spring."
    pages = [
        [(head, 9), (title, 18), ("Karin Aalson1, Tove Berg2", 12), *[(prose, 10)] * 12],
        [("References", 12), *((text, 10) for text in cited)],
    ]
    for page in pages:
        for row, (text, size) in enumerate(page):
            canvas.setFont("Times-Roman", size)
            canvas.drawString(60, 660 - 24 * row, text)
        canvas.showPage()
    canvas.save()
    return path


def test_a_result_names_the_paper_that_cites_it(tmp_path):
    path = paper(
        tmp_path / "a.pdf",
        TITLE,
        SOME[1:],
        Title="Microsoft Word - draft of the paper",
        Subject="doi:10.1000/old",
    )
    expected = {
        "title": TITLE,
        "DOI": "10.1000/own",
        "issued": {"date-parts": [[2021]]},
        "author": [{"family": "Aalson", "given": "Karin"}],
    }
    assert [one["cited_in"] for one in parse.files(path)] == [expected] * 11


@pytest.mark.parametrize(
    "head",
    [
        "The original article is at https://doi.org/10.1000/other",
        "Data: https://doi.org/10.5061/dryad.x1",
        "doi:10.1000/ref",
    ],
)
def test_another_works_doi_is_not_taken_for_the_papers(tmp_path, head):
    path = paper(tmp_path / "a.pdf", TITLE, [*SOME[1:], f"{SOME[0]} doi:10.1000/ref"], head)
    assert "DOI" not in next(parse.files(path))["cited_in"]


@pytest.mark.parametrize(
    ("rows", "title"),
    [
        ([("Salt and credit in the", 1.6), ("small ports of the Baltic", 2.0)], True),
        ([("R EVI EW Open Access", 1.7)], False),
        ([("Aalson, Karin; Berg, Tove", 1.7)], False),
    ],
)
def test_a_title_is_whole_or_absent(rows, title):
    lines = [Line("a", i, text, page=1, size=size) for i, (text, size) in enumerate(rows)]
    expected = " ".join(text for text, _ in rows) if title else None
    assert citing_paper(lines, []).get("title") == expected


@pytest.fixture
def pile(tmp_path):
    return [
        paper(tmp_path / "a.pdf", "Rope & sails of the fishing fleet", SOME[:9]),
        paper(tmp_path / "b.pdf", TITLE, SOME[5:], "J. Trade Hist. 1950, 1(1) doi:10.1000/salt"),
        written(tmp_path / "scopus.ris", RIS),
        written(tmp_path / "pubmed.nbib", NBIB),
    ]


def test_exports_are_merged_with_papers_and_counted(pile, capsys):
    assert elcrf("parse", *pile, "--merge") == 0
    out, err = capsys.readouterr()
    work = json.loads(out.splitlines()[0])
    assert [one["file"] for one in work["sources"]] == [str(pile[i]) for i in (0, 2, 3)]
    kept = [work["record"][key] for key in ("abstract", "keyword", "archive_location")]
    assert kept == ["Salt was dear.", "salt; credit; ports", "2-s2.0-1; 77"]
    assert "pubmed.nbib: 2" in err and "19. Distinct works: 13. Repeats removed: 6." in err


@pytest.mark.parametrize(
    "format", ["ris", "bibtex", "csl", "tei", "jats", "csv", "html", "records"]
)
def test_every_format_says_who_cites_a_work_and_keeps_the_abstract(pile, capsys, format):
    assert elcrf("parse", *pile, "--merge", "-f", format) == 0
    out = capsys.readouterr().out
    assert "sails of the fishing fleet" in out and (format == "html" or "Salt was dear" in out)


def test_an_export_comes_back_as_it_went_in(tmp_path):
    (first,) = parse.files(written(tmp_path / "a.ris", RIS))
    for name, format in (("b.ris", None), ("b.bib", None), ("b.json", "csl")):
        parse.write([first], tmp_path / name, format)
        (again,) = parse.files(tmp_path / name)
        assert {**again["record"], "id": ""} == {**first["record"], "id": ""}


def test_only_the_new_works_are_written(pile, capsys):
    assert elcrf("parse", pile[3], "--match", pile[2], "--only", "new") == 0
    assert [
        json.loads(line)["record"]["title"] for line in capsys.readouterr().out.splitlines()
    ] == ["Rope"]
    assert elcrf("parse", pile[3], "--only", "new") == 2


def test_a_paper_that_is_given_and_cited_is_one_node(pile, tmp_path):
    networkx = pytest.importorskip("networkx")
    assert elcrf("parse", *pile, "-o", tmp_path / "a.graphml") == 0
    graph = networkx.read_graphml(tmp_path / "a.graphml")
    given = {data["label"]: node for node, data in graph.nodes(data=True) if data["given"]}
    rope, salt = given["Rope & sails of the fishing fleet"], given[TITLE]
    assert (len(graph), graph.out_degree(rope), graph.out_degree(salt)) == (14, 9, 7)
    assert graph.has_edge(rope, salt) and graph.nodes[salt]["times_cited"] == 1


def scan(tmp_path, name):
    import pypdfium2

    picture = pypdfium2.PdfDocument(FIXTURES / "paper.pdf")[0].render(200 / 72).to_pil()
    picture.crop((0, 0, picture.width, 900)).convert("L").save(tmp_path / name, resolution=200)
    return tmp_path / name


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
@pytest.mark.parametrize("name", ["scan.pdf", "scan.png"])
def test_a_scan_is_read(tmp_path, name):
    found, expected = (
        list(parse.files(one)) for one in (scan(tmp_path, name), FIXTURES / "paper.pdf")
    )
    assert [one["record"]["title"] for one in found] == [one["record"]["title"] for one in expected]
    assert all(one["ocr"] for one in found) and not any("ocr" in one for one in expected)


@pytest.mark.parametrize("name", ["scan.pdf", "scan.png"])
def test_without_tesseract_the_message_names_the_step(tmp_path, monkeypatch, name):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(elcrf_allennlp.InputError, match="apt install tesseract-ocr"):
        list(parse.files(scan(tmp_path, name)))


def test_notes_are_accounted_for_by_their_numbers(tmp_path, caplog):
    notes = [f"{n} See {text}" for n, text in zip((1, 2, 3, 5), SOME, strict=False)]
    parse(
        "\n".join(
            ["Notes", *notes, "6 See the remarks above on this point, which we owe to a reader."]
        )
    )
    assert "5 follows 3" in caplog.text and "no work was found in notes 6" in caplog.text


@pytest.mark.parametrize(
    "text", ["@book{a,\n year=1999, seen in May\n title={Rope}\n}", "PMID- 7\nTI  – Rope.\n"]
)
def test_a_slip_beside_a_field_does_not_lose_it(tmp_path, text):
    assert next(parse.files(written(tmp_path / "a", text)))["record"]["title"] == "Rope"
