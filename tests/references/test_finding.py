"""Cutting lists, and finding them in documents."""

import io
import json
import re
import textwrap
import zipfile
from collections import Counter
from contextlib import suppress
from unittest import mock

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elcrf_allennlp
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.finding import cutting
from elcrf_allennlp.references.finding.lists import cut, in_document
from elcrf_allennlp.references.finding.loss_warnings import LISTED
from elcrf_allennlp.references.finding.lost_notes import with_lost_notes
from elcrf_allennlp.references.rejoining import rejoined
from elcrf_allennlp.sources import pdf, word
from tests.helpers import cases, elcrf, references, written

parse = elcrf_allennlp.load()
SOME = references(60)
PROSE = (
    "The results of this study show that prices in the smaller ports followed those of the capital "
    "with a delay of some months, and that the delay grew shorter as the roads were improved. We "
    "argue that this can be explained by the cost of news, which fell throughout the period. "
) * 3


def texts(text, **options):
    return [one["text"] for one in parse(text, **options)]


def wrapped(items, width=64, indent="", end="\n"):
    lines = (
        textwrap.wrap(t, width, subsequent_indent=indent, break_on_hyphens=False) for t in items
    )
    return [line + end for some in lines for line in some]


@pytest.mark.parametrize(
    "case",
    cases("lists") + cases("lists_more") + cases("lists_third"),
    ids=lambda case: case["kind"],
)
def test_the_cases(case):
    assert texts(case["text"]) == case["references"]


@pytest.mark.parametrize("end", ["\n", "\n\n", "\r\n"])
@pytest.mark.parametrize("indent", ["", "    "])
@pytest.mark.parametrize(
    "marker",
    [
        lambda i: "",
        lambda i: f"[{i + 1}] ",
        lambda i: f"{1 + i + 4 * (i // 2)}. ",
        lambda i: f"{90 - i}. ",
        lambda i: f"[DH{chr(65 + i % 26)}+ {10 + i}] ",
    ],
)
def test_wrapped_lists(marker, indent, end):
    items = [marker(i) + text for i, text in enumerate(SOME[:25])]
    assert texts("".join(wrapped(items, 64, indent, end))) == items


def test_a_long_list_over_pages_says_what_it_left_out():
    items = references(300)
    lines = wrapped(items, 70, "    ")
    for page, at in enumerate(range(40, len(lines), 41)):
        lines[at] = f"\n{page + 101}\n\fBIBLIOGRAPHY OF THE PORTS\n\n{lines[at]}"
    rest = []
    found = parse("Bibliography\n\n" + "".join(lines), on_left_out=rest.append)
    assert [one["text"] for one in found] == items
    assert (found[0]["line"], found[-1]["page"]) == (3, page + 2)
    assert [one["text"] for one in rest[:3]] == ["Bibliography", "101", "BIBLIOGRAPHY OF THE PORTS"]
    assert rest[1]["line"] == 44 and "page number" in rest[1]["reason"]


LINES = st.one_of(
    st.sampled_from([*wrapped(SOME[:9], 50, "  ", ""), *SOME[:5], *wrapped([PROSE], 70, "", "")]),
    st.sampled_from(
        ["", "\f", "References", "12", "13 a", "2 Ibid., 5.", "> q", "• Google Scholar"]
    ),
    st.text(st.characters(categories=["L", "Nd", "P", "Zs"]), max_size=30),
)


def letters(text):
    return Counter(filter(str.isalnum, text))


@given(st.lists(LINES, max_size=40), st.integers(1, 50), st.booleans())
def test_every_letter_is_in_one_result_or_left_out(lines, chunk, paged):
    """With `paged`, the numbers of the lines start again and again, as they do in a PDF."""
    given = [
        Line("a", 1 + i % 7 if paged else i + 1, text, page=1 + i // 7 if paged else 0)
        for i, text in enumerate(lines)
    ]
    passages = []
    with mock.patch.object(cutting, "CHUNK", chunk), suppress(elcrf_allennlp.InputError):
        for passage in (in_document if paged else cut)(given):
            passages.append(passage)
    assert letters("".join(one.text for one in passages)) == letters("".join(lines))
    assert {(p.page, p.line) for p in passages} <= {(line.page, line.number) for line in given}


@pytest.mark.parametrize("chunk", [7, 100])
def test_the_size_of_a_chunk_changes_nothing(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(cutting, "CHUNK", chunk)
    path = written(tmp_path / "a.pdf", as_pdf(["References", *references(120)], 2))
    assert [one["text"] for one in parse.files(path)] == references(120)


def test_the_console_gets_one_line_and_the_rest_goes_to_a_file(tmp_path, capsys):
    path, rest = written(tmp_path / "a.pdf", as_pdf(thesis()[:34])), tmp_path / "rest.jsonl"
    assert elcrf("parse", path, "-o", tmp_path / "a.bib", "--left-out", rest) == 0
    (line,) = capsys.readouterr().err.splitlines()
    left = list(map(json.loads, rest.read_text("utf-8").splitlines()))
    assert "a.pdf: found 30;" in line and f" {len(left)} " in line
    heading = next(one for one in left if one["text"] == "References")
    assert heading.keys() == {"file", "page", "line", "text", "reason"}


def test_a_markdown_fence_is_no_reference():
    assert texts("\n".join(["```text", *SOME[:3], "```"])) == SOME[:3]


def test_a_numbered_note_among_the_references_keeps_its_place():
    note = [
        "We use a cylindrical coordinate system along the direction of the beam, in which the",
        "polar angle is measured from the axis. We define the other quantities in the usual way,",
        "and we take it that the errors are small where the detector has no gaps.",
    ]
    lines = [f"[{n}] {text}" for n, text in enumerate([SOME[0], "\n".join(note), *SOME[1:9]], 1)]
    assert texts("\n".join(lines)) == [line.replace("\n", " ") for line in lines]


def test_numbers_that_skip_are_reported(caplog):
    items = [f"[{i + 1}] {text}" for i, text in enumerate(SOME[:12])]
    assert texts("\n".join(items)) == items and not caplog.text
    texts("\n".join(items[:5] + items[6:]))
    assert "7 follows 5 (line 6)" in caplog.text


def test_short_forms_get_the_work_that_they_mean():
    notes = [
        "1 See Clara Moreau, The Economics of Small Ports (London: Routledge, 1994), 12.",
        "2 Ibid., 57.",
        "3 Cf. John Lisle, “Wages in Kind,” Parish Studies 12 (1982): 30–52.",
        "4 Moreau, Small Ports, 101–3.",
        "5 Lisle, op. cit., p. 33.",
    ]
    found = parse("\n".join(notes))
    ports, wages = "The Economics of Small Ports", "Wages in Kind"
    assert [one["record"]["title"] for one in found] == [ports, ports, wages, ports, wages]
    assert [one.get("locator") for one in found] == [None, "57", None, "101-3", "33"]
    assert found[0]["record"]["author"] == [{"family": "Moreau", "given": "Clara"}]


def test_whole_lines_are_never_merged():
    items = [f"{i + 1}. {t}" for i, t in enumerate(references(200))] + references(300)
    items[250:250] = ["Anon. Notes on salt", "van Berg, Tides, Leiden", "Smith 2001"]
    assert texts("\n".join(items)) == items


def test_an_odd_entry_at_the_end_of_a_pasted_list_stays():
    items = [*SOME[:8], "R. Berg, A. Gaid, and J. R. Ode, In prepara-tion."]
    assert texts("\n".join(items)) == items


def test_an_annotation_in_an_entrys_own_line_is_left_out():
    remark = (
        "The author argues that prices in the smaller ports followed those of the capital with a "
        "delay of some months. She shows that the delay grew shorter as the roads were improved, "
        "and that the cost of news fell. This source is useful for my essay because it gives a "
        "long series of prices and a clear method."
    )
    assert texts("\n".join([SOME[0], f"{SOME[1]} {remark}", *SOME[2:4]])) == SOME[:4]


def test_a_list_on_one_line_and_several_works_under_one_number():
    assert texts(" ".join(SOME[:6])) == SOME[:6]
    numbered = [f"[{i + 1}] {text}" for i, text in enumerate(references(650))]
    assert texts(" ".join(numbered)) == numbered
    works = ["[3] T. Ode, Phys. Rev. D 63, 72 (2001);", "F. Abe, Phys. Lett. B 81, 13 (1998)."]
    assert texts(" ".join(works)) == works
    assert texts(" ".join(works), layout="lines") == [" ".join(works)]


@pytest.mark.parametrize("layout", ["auto", "numbered"])
def test_an_unreadable_line_fails_alone(tmp_path, capsys, layout):
    data = (
        f"[1] {SOME[0]}\n[2] B".encode() + b"\xff" + f"rg, Tides, 2001.\n[7] {SOME[2]}\n".encode()
    )
    assert (
        elcrf("parse", written(tmp_path / "a", data), "--encoding", "utf-8", "--layout", layout)
        == 1
    )
    out, err = capsys.readouterr()
    assert [json.loads(line)["line"] for line in out.splitlines()] == [1, 3] and "line 2" in err


def test_the_numbered_layout_takes_gaps():
    items = [f"{n}. {text}" for n, text in zip((1, 2, 9, 30, 4), SOME, strict=False)]
    assert texts("".join(wrapped(items, 30)), layout="numbered") == items


@pytest.mark.parametrize("mark", ["———.", "______.", "---,", "Ders.", "idem,"])
def test_a_repeated_author_is_filled_in(mark):
    entries = ["Ellery, Tom (1987). Weighbridges. Boston: Millbrook Press."]
    entries += [
        f"{mark} ({year}). Salt and the towns. Leeds: Fellside Press." for year in (1990, 1993)
    ]
    found = [one["record"]["author"] for one in parse("\n".join(entries))]
    assert found == [[{"family": "Ellery", "given": "Tom"}]] * 3


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("hydra-|tion", "hydration"),
        (
            "long-|itudinal, long-|term, end-|to-end, end-to-|end",
            "longitudinal, long-term, end-to-end, end-to-end",
        ),
        (
            "Self-|reported, evidence-|based, DNA-|repair",
            "Self-reported, evidence-based, DNA-repair",
        ),
        ("Osgood-|Harker, 114–|131, COVID-|19", "Osgood-Harker, 114–131, COVID-19"),
        ("Sozial-|und Wirtschaftspolitik", "Sozial- und Wirtschaftspolitik"),
        ("Ports -|a history", "Ports - a history"),
        ("soft\xad|ware", "software"),
        ("https://a.org/b-|c/|d.pdf", "https://a.org/b-c/d.pdf"),
        ("https://a.org/|Accessed 2 May", "https://a.org/ Accessed 2 May"),
        ("doi:10.5555/j.2015.|03.008.|PMID: 12", "doi:10.5555/j.2015.03.008. PMID: 12"),
        ("山区公路|边坡", "山区公路边坡"),
    ],
)
def test_rejoining(broken, whole):
    assert rejoined(broken.split("|")) == whole


def test_the_text_around_shows_whether_a_hyphen_is_true():
    assert rejoined(["by-", "catch"], {"by-catch"}) == "by-catch"
    assert rejoined(["well-", "being"], {"wellbeing"}) == "wellbeing"


def thesis():
    """Paragraphs. Two chapters have references, and the appendix cites one more."""
    return [
        *("Chapter 1", PROSE, PROSE, "References", *SOME[:30]),
        *("Chapter 2", PROSE, PROSE, "References", *SOME[30:59]),
        *("Appendix A", PROSE, SOME[59]),
    ]


def as_pdf(paragraphs, columns=1, **options):
    """The rows of both columns are drawn in turn, so the file's own order is no help."""
    canvas = pytest.importorskip("reportlab.pdfgen.canvas")
    file, lines = io.BytesIO(), wrapped(paragraphs, 110 // columns, "    ", "")
    document = canvas.Canvas(file, **options)
    for page, first in enumerate(range(0, len(lines), 50 * columns), 1):
        document.setFont("Helvetica", 9)
        document.drawString(200, 810, "Studies in the History of Ports")
        document.drawString(290, 30, str(page))
        for i, line in sorted(
            enumerate(lines[first : first + 50 * columns]), key=lambda p: p[0] % 50
        ):
            document.drawString(
                40 + 270 * (i // 50) + 12 * line.startswith(" "), 770 - 14 * (i % 50), line.strip()
            )
        document.showPage()
    document.save()
    return file.getvalue()


def as_word(paragraphs):
    document, file = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [as_pdf, lambda p: as_pdf(p, 2), as_word, lambda p: "".join(wrapped(p, 80)), "\n".join],
    ids=["pdf", "two columns", "word", "wrapped text", "text"],
)
def test_the_references_of_a_thesis_are_found(tmp_path, saved):
    data = saved(thesis())
    found = list(parse.files(written(tmp_path / "thesis", data)))
    assert [one["text"] for one in found] == SOME
    assert ("page" in found[-1]) == (data[:4] == b"%PDF")


def test_a_document_that_is_only_a_list(tmp_path):
    for count in (2, 20):
        assert [
            one["text"] for one in parse.files(written(tmp_path / "a", as_word(SOME[:count])))
        ] == SOME[:count]


def test_bad_documents_are_named_and_the_rest_go_on(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 5)
    monkeypatch.setattr(word, "MAX_WORD_BYTES", 1_000_000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as package:
        whole = zipfile.ZipFile(io.BytesIO(as_word(SOME)))
        for name in whole.namelist():
            package.writestr(name, whole.read(name) + b" " * 2_000_000 * ("document.xml" in name))
    blank = io.BytesIO()
    empty = pytest.importorskip("pypdfium2").PdfDocument.new()
    empty.new_page(500, 700)
    empty.save(blank)
    files = {
        "is encrypted": as_pdf(SOME, encrypt="secret"),
        "PDF is damaged": as_pdf(SOME)[:300],
        "has no text": blank.getvalue(),
        "no references were found": as_pdf([PROSE] * 4),
        "over the limit of 5": as_pdf([PROSE] * 60),
        "unpacks to over": packed.getvalue(),
        "no Word file": as_word(SOME)[:900],
        "": as_pdf(["References", *SOME[:4]]),
    }
    paths = [written(tmp_path / str(i), data) for i, data in enumerate(files.values())]
    assert elcrf("parse", *paths) == 1
    out, err = capsys.readouterr()
    assert len(out.splitlines()) == 4
    errors = [line for line in err.splitlines() if line.startswith("error")]
    for path, cause, line in zip(paths[:-1], list(files)[:-1], errors, strict=True):
        assert str(path) in line and cause in line


def test_a_pdf_may_have_some_bytes_before_it(tmp_path):
    path = written(tmp_path / "a", b"\xef\xbb\xbf\r\n<!-- x -->" + as_pdf(["References", *SOME]))
    assert [one["text"] for one in parse.files(path)] == SOME


@pytest.mark.parametrize("compressed", [0, 1])
def test_the_damaged_pages_of_a_pdf_are_named(tmp_path, capsys, compressed):
    data = bytearray(as_pdf(["References", *references(100)], pageCompression=compressed))
    _, second, third, *_ = (found.end() for found in re.finditer(rb"\nstream\r?\n", data))
    data[second + 50 : third + 600] = bytes(third + 550 - second)
    assert elcrf("parse", written(tmp_path / "a.pdf", bytes(data))) == 1
    out, err = capsys.readouterr()
    assert "a.pdf: the PDF is damaged: pages 2 to 3 could not be read" in err
    assert json.loads(out.splitlines()[0])["text"] == SOME[0]


@pytest.mark.parametrize(
    "box",
    [
        "doi:10.1186/1471-0000-10-12\nCite this article as: Ross et al.: Sleep on the\nward. BMC Ward Science 2010 10:12.",
        "How to cite this article: Ross T. Sleep on the ward.\nWard Sci. 2010;10:12-19. https://doi.org/10.1186/1471-0000-10-12",
        "Cite this article as:\n\nRoss T, Kerr A. Sleep on the ward. Ward Sci. 2010;10:12-19.",
        "**Cite this article as:** Ross T, Kerr A. Sleep on the ward. Ward Sci. 2010;10:12-19.",
        "Cite this article as: Ross, T. and Kerr, A. 2010.\nSleep on the ward. Ward Science 10:12-19.",
        "Cite this article as: Ross T. Sleep on the ward. Ward Sci. 2010;10:12.\nhttps://doi.org/10.1186/1471-0000-10-12",
        "This article should be cited as: Ross T, Kerr A. Sleep on the ward. Ward Sci. 2010;10:12-19.",
        "Cite this article as: Ross T. Sleep on the ward (2010)",
    ],
)
@pytest.mark.parametrize("is_above", [False, True])
def test_a_papers_own_citation_is_in_no_reference(box, is_above):
    listed, rest = [f"{n}. {text}" for n, text in enumerate(SOME[:9], 1)], []
    text = "".join(wrapped(listed))
    assert texts(f"{box}\n{text}" if is_above else text + box, on_left_out=rest.append) == listed
    assert [one["text"] for one in rest] == list(filter(None, box.splitlines()))


@pytest.mark.parametrize("doi", ["", "\ndoi:10.1186/1471-0000-10-12"])
def test_a_papers_own_citation_may_start_within_a_line(doi):
    box = "Cite this article as: Ross T. Sleep on the ward. Ward Sci. 2010;10:12."
    listed, rest = [f"{n}. {text}" for n, text in enumerate(SOME[:9], 1)], []
    assert texts("\n".join(listed) + f"{doi} {box}", on_left_out=rest.append) == listed
    assert [one["text"] for one in rest] == [*doi.split(), box]


def with_notes(pages, listed=()):
    """A PDF with prose on each page, and below it that page's notes in small type."""
    canvas = pytest.importorskip("reportlab.pdfgen.canvas")
    document = canvas.Canvas(file := io.BytesIO())
    for number, notes in enumerate(pages):
        document.setFont("Helvetica", 11)
        for i, line in enumerate(textwrap.wrap("So " * number + PROSE * 3, 90)):
            document.drawString(50, 780 - 15 * i, line)
        document.setFont("Helvetica", 8)
        for i, line in enumerate(wrapped(notes, 120, "", "")):
            document.drawString(50, 300 - 10 * i, line)
        document.showPage()
    if listed:
        document.setFont("Helvetica", 11)
        for i, line in enumerate(["References", *wrapped(listed, 90, "    ", "")]):
            document.drawString(50 + 14 * line.startswith(" "), 780 - 15 * i, line.strip())
    document.save()
    return file.getvalue()


BOOKS = [
    "Clara Moreau, Die Ökonomie kleiner Häfen, Hamburg 1994, S. 12.",
    "Jonas Albrecht, Salz und Getreide im Ostseeraum, Kiel 2003, S. 77.",
    "Petra Vogt, Der Preis der Nachricht, Frankfurt a. M. 2010, S. 140.",
]
TERSE = ["ebenda", "ebenda", "ebenda, S. 141", "ebenda", "Clara Moreau, a. a. O., S. 30", "ebenda"]


@pytest.mark.parametrize("is_pdf", [True, False])
def test_a_run_of_terse_notes_keeps_its_numbers_and_its_works(tmp_path, is_pdf):
    notes = [f"{number} {text}" for number, text in enumerate(BOOKS + TERSE, 1)]
    data = with_notes([notes[:3], notes[3:]]) if is_pdf else "\n".join(notes)
    found = list(parse.files(written(tmp_path / "a", data)))
    assert [one["text"] for one in found] == notes
    families = [one["record"]["author"][0]["family"] for one in found[2:]]
    assert families == ["Vogt"] * 5 + ["Moreau"] * 2


def test_lost_notes_are_found_by_their_numbers_and_their_type():
    rows = [  # page, size, text, the cutter's label, and the right one
        *((1, 0.8, f"{n} A Work, 1990.", "note", "note") for n in (1, 2, 3)),
        (2, 1.0, "4 Results", "body", "body"),
        (2, 0.8, "Source: the author", "body", "body"),
        (2, 1.0, "More prose.", "body", "body"),
        (2, 0.8, "4 Much has been said of", "body", "note"),
        (2, 0.8, "this, and it goes", "body", "note-more"),
        (3, 1.0, "More prose.", "body", "body"),
        (3, 0.8, "on overleaf.", "body", "note-more"),
        (3, 0.8, "5 Another.", "note", "note"),
        (4, 0.8, "40 Tons of salt", "body", "body"),
    ]
    given = [
        cutting.Tagged(Line("a", i, text, page=page, size=size), label)
        for i, (page, size, text, label, _) in enumerate(rows)
    ]
    assert [one.label for one in with_lost_notes(given)] == [row[-1] for row in rows]


def test_a_note_that_only_names_a_listed_work_is_left_out(tmp_path):
    listed = [*SOME[:12], "Zander, K. (2004). The salt trade. Kiel: Baltic Press."]
    other = "Zander (2004b): Die Preise der Ostseehäfen, Kiel."
    cited = [*BOOKS, *BOOKS[:2], other, "Vgl. Zander 2004: 17."]
    notes = [f"{n} {text}" for n, text in enumerate(cited, 1)]
    left, path = [], written(tmp_path / "a.pdf", with_notes([notes[:3], notes[3:]], listed))
    found = [one["text"] for one in parse.files(path, on_left_out=left.append)]
    assert found == notes[:6] + listed
    assert [one["reason"] for one in left if "Zander" in one["text"]] == [LISTED]


def test_a_note_that_lists_places_cites_nothing():
    places = "Kiel, Lübeck, Wismar, Rostock, Stralsund, Greifswald, Stettin, Kolberg und Danzig"
    notes = [f"{n} {text}" for n, text in enumerate(BOOKS, 1)]
    assert texts("\n".join([*notes, f"4 Die Linie verläuft über die Städte {places}."])) == notes


def test_lawyers_notes(tmp_path, caplog):
    notes = [
        "1 BGH, Urt. v. 12.3.2015 – III ZR 36/14, NJW 2015, 2336.",
        "2 Albrecht/Vogt, Lehrbuch des Seerechts, 3. Aufl. 1995, S. 141 ff.",
        "3 Ebd., Rn. 14.",
        "4 42 U.S.C. § 1983 (2012).",
        "5 Dazu näher unten III. 2.",
        "6 Alb, a.a.O., S. 3.",
    ]
    found = list(parse.files(written(tmp_path / "a.pdf", with_notes([notes[:3], notes[3:]]))))
    assert [one["text"] for one in found] == [*notes[:4], notes[5]]
    assert [one.get("refers_to") for one in found] == [None, None, notes[1], None, None]
    assert "skip" not in caplog.text and "no work was found in notes 5" in caplog.text


def test_a_short_form_means_no_work_of_another_year():
    notes = [f"1 {BOOKS[0]}", "2 Moreau 1994, a.a.O., S. 1988.", "3 Moreau 2001, a.a.O., S. 5."]
    _, same, other = parse("\n".join(notes))
    assert same["refers_to"] == notes[0] and "refers_to" not in other


def test_a_link_goes_on_in_a_line_that_starts_with_a_low_line():
    entry = "Port Office, 2013, Yearbook. Online: http://www.example.org/press/2013/The_Ports"
    lines = [*SOME[:3], entry, "_and_their_Trade. (Stand: 01.12.2014)", *SOME[3:6]]
    assert entry + lines[4] in texts("\n".join(lines))
