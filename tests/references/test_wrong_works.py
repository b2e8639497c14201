"""What is no reference, which work a short form means, and what a paper says of itself."""

import pikepdf
import pytest

import elcrf_allennlp
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.finding.disowned import NO_LIST, without_disowned
from elcrf_allennlp.references.finding.front_page import citing_paper
from elcrf_allennlp.references.finding.scan_heads import without_scan_heads
from tests.helpers import elcrf
from tests.references.test_reviews import SOME, TITLE, paper

parse = elcrf_allennlp.load()
TOWNS = ["Dessau", "Halle a. S.", "Gera", "Bad Ems", "Plauen i. V.", "Ulm", "Hof", "Jena"]
ROWS = [
    f"{n + 1} {TOWNS[n % 8]} {['V b', 'IV', 'II a'][n % 3]} {n % 7 + 3},{n * 7 % 89 + 10}"
    for n in range(20)
]
CODE = ["std::vector<double> w(n, 0.0);", "Mesh.Refine(Cell, 2);", "w[i] = Solver::step(w[i]);"]
TERSE = [f"A. Li and B. Roy, Phys. Rev. D {n}, {n}12 (19{n})." for n in range(71, 77)]


@pytest.mark.parametrize("others", [ROWS, CODE])
@pytest.mark.parametrize("listed", [SOME[:5], TERSE])
def test_the_disowned_go_with_their_like_and_the_list_beside_them_stays(others, listed):
    found = without_disowned([Passage("a", 1, text, page=1) for text in (*listed, *others)], [])
    assert [one.left_out for one in found] == [""] * len(listed) + [NO_LIST] * len(others)


@pytest.mark.parametrize("others", [ROWS, CODE])
def test_an_appendix_is_left_out(tmp_path, others):
    left = []
    found = parse.files(
        paper(tmp_path / "a.pdf", TITLE, SOME[:5] + others), on_left_out=left.append
    )
    assert [one["text"] for one in found] == SOME[:5]
    assert {one["text"] for one in left} >= set(others)


@pytest.mark.parametrize(
    ("top", "is_a_head"),
    [
        ("J. Nan et al. Heliyon 10 (2024) e31208", True),
        ("K. Aalson et al. / Journal of Trade History 41 (2013) 112-130", True),
        ("312 Karin Aalson: Salt and credit", True),
        ("Journal of Trade History 41 (2013) 112-130.", False),
        ("[7] K. Aalson et al., Phys. Rev. D 41, 112 (2013)", False),
    ],
)
def test_one_scanned_page_shows_its_running_head(top, is_a_head):
    lines = [Line("a", i, text, page=1, is_ocr=True) for i, text in enumerate([top, "", *SOME])]
    assert [one.text for one in without_scan_heads(lines) if one.aside] == [top] * is_a_head


NOTES = [
    "1 John Smith, The Roads of Italy (London: Routledge, 1994), 12.",
    "2 John Smith, Canals and Rivers of France: A History (Oxford: Blackwell, 1999), 40.",
]


@pytest.mark.parametrize(
    ("short", "meant"),
    [
        ("Smith, Canals of Italy, 33.", None),
        ("Smith, Rivers and Canals, 33.", None),
        ("Smith, Oxford, 33.", None),
        ("Smith and Jones, Roads of Italy, 33.", None),
        ("Smith, Roads of Italy, 33.", 0),
        ("Smith, Canals, 33.", 1),
        ("Smith (n 1) 33.", 0),
        ("Smith, op. cit., 33.", 1),
    ],
)
def test_a_short_title_fits_the_title_that_it_stands_for(short, meant):
    *_, last = parse("\n".join([*NOTES, f"3 {short}"]))
    if meant is None:
        assert "refers_to" not in last and "not found" in last["warning"]
        assert "publisher" not in last["record"]
    else:
        assert (last["refers_to"], last["locator"]) == (NOTES[meant], "33")
        assert "page" not in last["record"]


def front(*rows, codes=(), aside=""):
    lines = [Line("a", 0, "", page=1, codes=codes), Line("a", 1, TITLE, page=1, size=1.8)]
    lines += [Line("a", i, text, page=1, size=1.0) for i, text in enumerate(rows, 2)]
    return citing_paper([*lines, Line("a", 99, aside, page=1, aside="in the margin")], [])


@pytest.mark.parametrize(
    "byline",
    [
        ["Karin Aalson∗ Tove Berg†"],
        ["Karin Aalson⋆, Tove Berg"],
        ["Karin Aalson¹² and Tove Berg³"],
        ["Karin Aalson a,b, Tove Berg a"],
        ["Karin Aalson, Ole Dahl,", "Tove Berg"],
        ["A Study of Four Towns", "Karin Aalson and Tove Berg"],
        ["Aalson, Karin"],
    ],
)
@pytest.mark.parametrize("stated", ["Tove Berg", "Karin Aalson∗", "Word User"])
def test_the_first_author_is_the_pages(byline, stated):
    found = front(*byline, codes=(f"Author: {stated}",))
    assert found["author"] == [{"family": "Aalson", "given": "Karin"}]


@pytest.mark.parametrize(
    ("row", "year"),
    [
        ("Received: 31-08-2016, Accepted: 28-12-2016, Published online: 27-01-2017", 2017),
        ("Bonn, Juli 2011", 2011),
        ("Discussion Paper 1/2008", 2008),
        ("(Dated: March 3, 2021)", 2021),
        ("Suggested citation: Aalson, K. (2004). Salt. Port Studies, 3(1), 4-19.", 2004),
        ("Downloaded on 3 May 2021", None),
        ("as the trade had been since the law of 1977", None),
    ],
)
def test_the_year_is_that_of_its_appearing(row, year):
    found = front("Karin Aalson", "Abstract", "Salt was dear.", row)
    assert found.get("issued") == (year and {"date-parts": [[year]]})


@pytest.mark.parametrize("foot", ["Statistisches Monatsheft 4/2012", "GENDER 1 | 2012"])
def test_an_issues_year_outweighs_one_in_a_chart(foot):
    found = front("Karin Aalson", "Abstract", "Salt was dear.", "Rechnungsjahr 1953", aside=foot)
    assert found["issued"] == {"date-parts": [[2012]]}


def test_the_byline_may_have_the_largest_type_that_is_left():
    lines = [
        Line("a", 0, "", page=1, codes=(f"Title: {TITLE}", "Author: Karin Aalson")),
        Line("a", 1, "Karin Aalson1*, Tove Berg2 and Ole Dahl1", page=1, size=1.5),
        Line("a", 2, TITLE, page=1, aside="a watermark"),
    ]
    assert citing_paper(lines, [])["author"] == [{"family": "Aalson", "given": "Karin"}]


def test_arxivs_stamp_is_read():
    found = front("Karin Aalson", aside="arXiv:2101.01234v2 [cs.CL] 3 Mar 2021")
    assert (found["number"], found["issued"]) == ("arXiv:2101.01234", {"date-parts": [[2021]]})


@pytest.mark.parametrize("is_in_xmp", [True, False])
def test_a_doi_may_be_only_in_the_metadata(tmp_path, is_in_xmp):
    with pikepdf.open(paper(tmp_path / "a.pdf", TITLE, SOME, "Trade History")) as document:
        with document.open_metadata() as xmp:
            xmp["dc:title"], xmp["dc:identifier"] = TITLE, "doi:10.1000/own" * is_in_xmp
        document.docinfo["/doi"] = "" if is_in_xmp else "10.1000/own"
        document.save(tmp_path / "b.pdf")
    assert next(parse.files(tmp_path / "b.pdf"))["cited_in"]["DOI"] == "10.1000/own"


@pytest.mark.parametrize("foot", ["https://doi.org/10.1000/own", "DOI: 10.1000/own"])
def test_no_reference_takes_the_papers_own_doi(tmp_path, foot):
    found = list(parse.files(paper(tmp_path / "a.pdf", TITLE, [*SOME[1:], foot])))
    assert [one["text"] for one in found] == SOME[1:]
    assert found[-1]["cited_in"]["DOI"] == "10.1000/own"


def test_the_nodes_come_before_the_edges(tmp_path):
    assert elcrf("parse", paper(tmp_path / "a.pdf", TITLE, SOME), "-o", tmp_path / "a.graphml") == 0
    text = (tmp_path / "a.graphml").read_text("utf-8")
    assert text.rindex("<node ") < text.index("<edge ")
