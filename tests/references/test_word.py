"""Word files: notes, equations, symbols, reading lists, and the records in field codes."""

import io
import json
import sys
import zipfile
from functools import partial
from xml.sax.saxutils import escape

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import elcrf_allennlp
from elcrf_allennlp.sources.word import word_lines
from tests.helpers import references, start, written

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


def repacked(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        members = {name: change(old.read(name)) for name in old.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in members.items():
            new.writestr(name, content)
    return file.getvalue()


def strict(xml):
    for part in (b"wordprocessingml", b"officeDocument"):
        usual = b"schemas.openxmlformats.org/%s/2006/" % part
        xml = xml.replace(usual, b"purl.oclc.org/ooxml/%s/" % part)
    return xml


def with_macros(xml):
    usual = b"openxmlformats-officedocument.wordprocessingml.document"
    return xml.replace(usual, b"ms-word.document.macroEnabled")


@pytest.mark.parametrize(("name", "change"), [("a.docx", strict), ("a.docm", with_macros)])
def test_strict_files_and_those_with_macros(tmp_path, name, change):
    data = repacked(as_word(["References", *SOME[1:]], SOME[:1]), change)
    assert len(list(parse.files(written(tmp_path / name, data)))) == 6


def test_an_opendocument_file_gets_advice(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.odt", "w") as package:
        package.writestr("content.xml", "<a/>")
    with pytest.raises(elcrf_allennlp.InputError, match="OpenDocument file; save it as .docx"):
        list(parse.files(tmp_path / "a.odt"))


def test_a_deleted_paragraph_mark_divides_nothing():
    deleted = '<w:pPr><w:rPr><w:del w:id="1" w:author="a"/></w:rPr></w:pPr>'
    data = as_word([deleted + run("Li, B. Sm"), "all ports.", "Next"])
    assert [line.text for line in word_lines(data, "a")] == ["Li, B. Small ports.", "Next"]


def test_endnotes_fields_for_a_book(parsed):
    more = "<secondary-title>Sea Studies</secondary-title></titles><pages>312</pages><isbn>0-306-40615-2</isbn>"
    editors = "</authors><secondary-authors><author>Series, Ed</author></secondary-authors>"
    code = ENDNOTE.replace("Report", "Edited Book").replace("</titles>", more)
    record = parsed([run(PROSE) + field(code.replace("</authors>", editors), "[1]")])[-1]["record"]
    assert (record["collection-title"], record["ISBN"]) == ("Sea Studies", "0-306-40615-2")
    assert [name["family"] for name in record["editor"]] == ["van Berg"]
    assert not {"author", "page", "container-title"} & set(record)


def test_ibid_after_a_note_with_no_work_has_none(parsed):
    notes = [SOME[0], "I am grateful to the archivist for pointing this out to me.", "Ibid., 57."]
    _, ibid = parsed([], notes)
    assert "title" not in ibid["record"] and "was not found" in ibid["warning"]


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize(
    ("paragraph", "count", "message"),
    [(b"<w:p/>", 16_000_000, "unpacks to over"), (b"<w:r/>", 8_000_000, "tags"), (b"<w:p/>", 200_001, "200,000 lines")],
)  # fmt: skip
def test_a_file_past_a_limit_is_refused_in_little_memory(tmp_path, paragraph, count, message):
    import resource

    data = repacked(
        as_word([]), lambda xml: xml.replace(b"<w:body>", b"<w:body>" + paragraph * count)
    )
    cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (500_000_000,) * 2)
    process = start("parse", written(tmp_path / "a.docx", data), preexec_fn=cap)
    assert message in process.communicate(timeout=100)[1] and process.returncode == 2
