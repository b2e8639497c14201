"""Word files: notes, equations, symbols, reading lists, and the records in field codes."""

import io
import json
from xml.sax.saxutils import escape

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import elcrf_allennlp
from elcrf_allennlp.sources.word import word_lines
from tests.helpers import references, written

parse = elcrf_allennlp.load()
SOME = references(6)
PROSE = (
    "Prices in the smaller ports followed those of the capital, with a delay of some months. " * 4
)
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def field(code, shown):
    """Word breaks a long code over several runs."""
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    halves = (
        f"<w:r><w:instrText>{escape(half)}</w:instrText></w:r>" for half in (code[:70], code[70:])
    )
    return begin + "".join(halves) + separate + run(shown) + end


def as_word(paragraphs, notes=(), kind="footnote"):
    """A paragraph is text, or XML. Each note is cited from a paragraph of its own."""
    document = docx.Document()
    marks = [run(PROSE) + f'<w:r><w:{kind}Reference w:id="{i}"/></w:r>' for i in range(len(notes))]
    for text in (*marks, *paragraphs):
        xml = text if text.startswith("<") else run(text)
        document.element.body.append(parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
    held = "".join(
        f'<w:{kind} w:id="{i}"><w:p>{run(t)}</w:p></w:{kind}>' for i, t in enumerate(notes)
    )
    blob = f"<w:{kind}s {nsdecls('w')}>{held}</w:{kind}s>".encode()
    part = Part(PackURI(f"/word/{kind}s.xml"), "application/xml", blob, document.part.package)
    document.part.relate_to(part, f"{RELATIONS}/{kind}s")
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def parsed(tmp_path):
    return lambda *given: list(parse.files(written(tmp_path / "a.docx", as_word(*given))))


def test_equations_and_symbols_are_text():
    equation = "<m:oMath><m:sSub><m:e><m:r><m:t>CO</m:t></m:r></m:e><m:sub><m:r><m:t>2</m:t></m:r></m:sub></m:sSub></m:oMath>"
    symbol = '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>'
    in_the_font = '<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>b</w:t></w:r>'
    data = as_word([run("50 ") + symbol + run("g of ") + equation + run(" and IL-1") + in_the_font])
    assert [line.text for line in word_lines(data, "a")] == ["50 µg of CO2 and IL-1β"]


@pytest.mark.parametrize(
    "paragraphs",
    [
        [PROSE, "References", *SOME[:3], "Further reading", *SOME[3:]],
        ["Chapter 1", *SOME[:3], "Chapter 2", *SOME[3:]],
        ["Annotated bibliography", *(text for one in SOME for text in (one, PROSE))],
    ],
    ids=["further reading", "chapters", "annotated"],
)
def test_reading_lists(parsed, paragraphs):
    assert [one["text"] for one in parsed(paragraphs)] == SOME


def test_a_law_and_a_link_at_the_ends_are_kept(parsed):
    items = ["Aliens Act 1905, c. 13.", *SOME, "https://example.org/ports/prices"]
    assert [one["text"] for one in parsed([PROSE, "References", *items])] == items


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_notes_give_their_works_and_not_their_prose(parsed, kind):
    notes = [
        "Vgl. Karl Hauser: Salz und Kredit, München 1987, S. 12; Ute Brandt: Die Häfen, Kiel 2001.",
        "Ebd., S. 40.",
        "I am grateful to the archivist for pointing this out to me.",
    ]
    found = parsed([], notes, kind)
    assert [one["record"]["title"] for one in found] == ["Salz und Kredit", *["Die Häfen"] * 2]
    assert "Vgl" not in found[0]["text"] and found[2]["locator"] == "40"


ITEM = {
    "type": "report",
    "title": "Tides. A history",
    "author": [{"family": "Berg", "given": "Tomas Henrik", "non-dropping-particle": "van"}],
    "issued": {"date-parts": [["2001", 5]]},
}
ZOTERO = "ADDIN ZOTERO_ITEM CSL_CITATION " + json.dumps({"citationItems": [{"itemData": ITEM}]})
ENDNOTE = """ADDIN EN.CITE <EndNote><Cite><record><ref-type name="Report">27</ref-type><contributors>
<authors><author>van Berg, Tomas Henrik</author></authors></contributors><titles>
<title>Tides. A history</title></titles><dates><year>2001</year></dates></record></Cite></EndNote>"""


@pytest.mark.parametrize("code", [ZOTERO, ENDNOTE], ids=["zotero", "endnote"])
@pytest.mark.parametrize("listed", [True, False])
def test_a_field_codes_record_is_used(parsed, code, listed):
    entry = ["van Berg, T. H. (2001). Tides. A history."] * listed
    *others, last = parsed([run(PROSE) + field(code, "(Berg 2001)"), "References", *SOME, *entry])
    assert [one["text"] for one in others] == SOME and last["embedded"]
    assert (last["record"]["type"], last["record"]["title"]) == ("report", "Tides. A history")
    assert last["record"]["author"] == [{"family": "van Berg", "given": "Tomas Henrik"}]


def test_a_damaged_field_code_is_named(parsed, caplog):
    assert len(parsed([run(PROSE) + field(ZOTERO[:-9], "[1]"), "References", *SOME])) == 6
    assert "line 1: a citation's field code is damaged" in caplog.text
