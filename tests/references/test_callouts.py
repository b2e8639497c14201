"""Where a paper cites each reference, what is never cited, and what has no entry."""

import csv
import io
import re
from xml.etree import ElementTree

import docx
import pytest

import elcrf_allennlp
from elcrf_allennlp.references.callouts.findings import findings
from elcrf_allennlp.references.writers.formats import FORMATS
from tests.helpers import elcrf, written

platypus = pytest.importorskip("reportlab.platypus")
parse = elcrf_allennlp.load()
WORKS = [
    "Abbott, R., & Lindqvist, M. (2019a). Tides of the northern ports. Marine Studies, 12, 33-47.",
    "Abbott, R., & Lindqvist, M. (2019b). Winds of the southern ports. Marine Studies, 13, 1-19.",
    "Brandt, K., Osei, P., & Ng, T. (2015). Grain prices and the weather. Economica, 82, 5-28.",
    "Li, B., & Roy, T. (2020). Small harbours in a global trade. Maritime Policy, 47, 101-118.",
    "Müller, H. (2003). Freight rates on the Rhine. Transport History, 24, 210-229.",
    "van der Berg, J. (1998). The herring fleets of Holland. Sea History, 9, 77-95.",
    "World Health Organization. (2012). Sanitation aboard ships. Geneva: WHO Press.",
    "Zhang, Y. (2011). Canals and the price of rice. Asian Studies, 70, 301-322.",
]
KEYS = ["AL19a", "AL19b", "BON15", "LR20", "Mu03", "Be98", "WHO12", "Zh11"]
PROSE = "Prices in the smaller ports followed those of the capital, with a delay of some months. "
NUMBERED = (
    "Tides decide when a ship can leave the harbour{}. Freight was dearer in winter{}. "
    "Later studies have confirmed this pattern{}. Nobody has measured the cost of delay{}. "
    "The yard covers 40 m<sup>2</sup> and the share lies in the interval [0, 1]. "
    "The price follows from Equation (8) below."
)
STYLES = {
    "square": (" [{}]", "[1, 3–5]"),
    "round": (" ({})", "(1, 3–5)"),
    "raised": ("<sup>{}</sup>", "¹, ³⁻⁵"),
}


def numbered(style="square"):
    text = NUMBERED.format(*map(STYLES[style][0].format, ("1, 3–5", "2", "3, 6, 7", "12")))
    return [text], [f"{n}. {work}" for n, work in enumerate(WORKS, 1)]


def paper(path, body, listed):
    """A PDF or a Word file. The text may hold `<sup>`."""
    head = ["Ports and prices", "Ann Kerr<sup>8</sup> and Tom Oduya<sup>2</sup>"]
    head += ["<sup>8</sup>Department of History, University of Leeds, Leeds, UK"]
    texts = [*head, PROSE * 4, *body, PROSE * 4] * bool(body) + ["References", *listed]
    if path.suffix == ".pdf":
        styled = [platypus.Paragraph(text.replace("&", "&amp;")) for text in texts]
        gaps = [part for one in styled for part in (one, platypus.Spacer(1, 8))]
        platypus.SimpleDocTemplate(str(path)).build(gaps)
        return path
    document = docx.Document()
    for text in texts:
        paragraph = document.add_paragraph()
        for i, part in enumerate(re.split("</?sup>", text)):
            paragraph.add_run(part).font.superscript = bool(i % 2)
    document.save(path)
    return path


def read(path, body, listed):
    results = list(parse.files(paper(path, body, listed)))
    assert len(results) == len(listed)
    return results, [(one["kind"], one["text"]) for one in findings(results)]


def counts(results):
    return [len(one["callouts"]) for one in results]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
@pytest.mark.parametrize("style", STYLES)
def test_numbers_are_linked_and_units_marks_and_equations_are_not(tmp_path, style, name):
    results, said = read(tmp_path / name, *numbered(style))
    assert counts(results) == [1, 1, 2, 1, 1, 1, 1, 0]
    assert [kind for kind, _ in said] == ["never cited", "no entry"] and "Zhang" in said[0][1]
    text, page = STYLES[style][1], {"page": 1} if name == "a.pdf" else {}
    sentence = f"Tides decide when a ship can leave the harbour{' ' * (style != 'raised')}{text}."
    assert results[3]["callouts"] == [{"text": text, "sentence": sentence, **page}]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_names_and_years(tmp_path, name):
    body = (
        "Tides matter (Abbott and Lindqvist, 2019a; Li and Roy 2020). Brandt et al. (2015) agree. "
        "Freight was dearer in winter (Muller, 2003, p. 7; van der Berg, 1998). "
        "Ships were unclean (WHO, 2012). The winds are known too (Abbott & Lindqvist, 2019). "
        "Nobody has measured the cost of delay (Li and Okafor, 2020). The dock closed in May 2011."
    )
    results, said = read(tmp_path / name, [body], WORKS)
    assert counts(results) == [1, 0, 1, 1, 1, 1, 1, 0]
    assert results[2]["callouts"][0]["sentence"] == "Brandt et al. (2015) agree."
    assert said == [
        ("never cited", WORKS[7]),
        ("no entry", "Li and Okafor, 2020"),
        ("ambiguous", "Abbott & Lindqvist, 2019"),
    ]
    assert findings(results)[2]["positions"] == [0, 1]


def test_like_names_are_told_apart(tmp_path):
    works = [WORKS[2].replace("Brandt, K.", name) for name in ("Wang, K.", "Wang, W.", "Zheng, T.")]
    body = "Tides matter (Wang W. et al., 2015). Winds do too (Zhang et al., 2015; Müller 2003). "
    results, said = read(
        tmp_path / "a.pdf",
        [PROSE + body + "Rice was dear, as Zhang (2011, p. 4) shows."],
        works + WORKS[4::3],
    )
    assert counts(results) == [0, 1, 0, 1, 1] and said[2:] == [("no entry", "Zhang et al., 2015")]
    assert results[4]["callouts"][0]["text"] == "Zhang (2011, p. 4)"


@pytest.mark.parametrize(
    ("sentence", "year"),
    [
        ("Zhang's seminal study (2011) began it.", "2011"),
        ("In 2011, Zhang showed the same.", "2011"),
        ("Rice was dear (Zhang, 1900/2011).", "2011"),
        ("Rice was dear (Zhang, 2011/1900).", "2011/1900"),
        ("Rice was dear (Zhang 2011).", "20112"),
    ],
)
def test_names_and_years_in_looser_forms(tmp_path, sentence, year):
    body = f"{sentence} {PROSE}Freight was dear (Müller, 2003; van der Berg, 1998)."
    works = [*WORKS[4:6], WORKS[7].replace("2011", year)]
    results, said = read(tmp_path / "a.docx", [body], works)
    assert counts(results) == [1, 1, 1] and not said


def test_prose_needs_no_entry_and_hides_no_callout_that_does(tmp_path):
    body = (
        "So ist es (Müller 2003). Dies zeigen Daten für Norwegen und Li und Roy (2020). "
        "Carlos Menem Anwalt; Peronist; Gouverneur der Provinz la Rioja; Ex-Präsident (1989-1999). "
        "Müller agrees (Jones, 2003). Rice was dear (Okafor et al., 2016 and others)."
    )
    results, said = read(tmp_path / "a.docx", [body], WORKS[3:5])
    assert counts(results) == [1, 1]
    assert said == [("no entry", "Jones, 2003"), ("no entry", "Okafor et al., 2016")]


def test_an_equation_cites_nothing(tmp_path):
    body, listed = numbered("round")
    results, _ = read(tmp_path / "a.docx", [*body, "Then we have", "y = ax + b (8)"], listed)
    assert counts(results)[7] == 0


@pytest.mark.parametrize(
    ("sentence", "count"),
    [
        ("The element x[8] is read last.", 0),
        ("We read row_sums[8] last.", 0),
        ("Ages were scaled to [2, 8] first.", 0),
        ("The mean was 5 (95% CI [2, 8]).", 0),
        ("Ages were normalised to [10, 20] first.", 0),
        ("This was shown before[8].", 1),
        ("The quay is longer by 5 m[8].", 1),
        ("The ships carried a wide range [2, 8].", 1),
        ("We give a confidence interval [8].", 1),
    ],
)
def test_an_index_or_an_interval_cites_nothing(tmp_path, sentence, count):
    (body,), listed = numbered()
    results, said = read(tmp_path / "a.docx", [f"{body} {sentence}"], listed)
    assert counts(results)[7] == count
    assert [text for kind, text in said if kind == "no entry"] == ["[12]"]


def test_a_superscript_in_a_word_footnote(tmp_path):
    document = docx.Document(paper(tmp_path / "a.docx", *numbered("raised")))
    w = docx.oxml.ns.nsdecls("w")
    mark = docx.oxml.parse_xml(f'<w:footnoteReference {w} w:id="2"/>')
    document.paragraphs[3].add_run().element.append(mark)
    notes = (
        f'<w:footnotes {w}><w:footnote w:id="2"><w:p><w:r><w:t>Canals were cheaper</w:t></w:r>'
        '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>8</w:t></w:r>'
        "<w:r><w:t>.</w:t></w:r></w:p></w:footnote></w:footnotes>"
    )
    name, kinds = docx.opc.packuri.PackURI("/word/footnotes.xml"), docx.opc.constants
    part = docx.opc.part.Part(name, kinds.CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
    document.part.relate_to(part, kinds.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(tmp_path / "a.docx")
    assert counts(parse.files(tmp_path / "a.docx"))[7] == 1


def test_keys(tmp_path):
    body = (
        "Tides matter [AL19a, AL19b, BON15]. So does freight [LR20], as others show [Mu03, Be98]."
    )
    body += " Ships were unclean [WHO12]. Sorting is slow [Kn84]."
    listed = [f"[{key}] {work}" for key, work in zip(KEYS, WORKS, strict=True)]
    results, said = read(tmp_path / "a.pdf", [body], listed)
    assert counts(results) == [1] * 7 + [0] and said[1:] == [("no entry", "[Kn84]")]


def test_word_may_number_the_list_itself_and_raise_by_a_style(tmp_path):
    document = docx.Document(paper(tmp_path / "a.docx", numbered("raised")[0], WORKS))
    style = document.styles.add_style("Cite", docx.enum.style.WD_STYLE_TYPE.CHARACTER)
    style.font.superscript = True
    for run in (run for one in document.paragraphs for run in one.runs):
        run.style, run.font.superscript = style if run.font.superscript else None, None
    document.save(tmp_path / "a.docx")
    assert counts(parse.files(tmp_path / "a.docx")) == [1, 1, 2, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ([], "no body"),
        (["Tides matter {Abbott}. The yard covers 40 m<sup>2</sup>."], "not understood"),
        (["Tides decide when ships leave [1, 2]. Freight was dear [3]."], "only 3 of 8"),
        (["Tides decide when ships leave [1, 2]. Freight was dear [3]."], "Check: 4. Li, B."),
    ],
)
def test_no_false_alarm(tmp_path, body, words):
    results, said = read(tmp_path / "a.pdf", body, numbered()[1])
    assert [kind for kind, _ in said] == ["not checked"] and words in said[0][1]
    assert all(one.get("callouts") != [] for one in results)


def output(tmp_path, format, *flags):
    path = paper(tmp_path / "a.pdf", *numbered())
    assert elcrf("parse", path, *flags, "-f", format, "-o", tmp_path / format) == 0
    return (tmp_path / format).read_text("utf-8-sig")


@pytest.mark.parametrize("flags", [[], ["--merge"]])
def test_the_table(tmp_path, flags):
    text = written(tmp_path / "b.txt", "\n".join(WORKS))
    rows = list(csv.DictReader(io.StringIO(output(tmp_path, "callouts", text, *flags))))
    statuses = [row["status"] for row in rows]
    assert statuses == ["never cited", "no entry", *["cited"] * 8, "not checked"]
    assert "Zhang" in rows[0]["reference"] and rows[-1]["file"].endswith("b.txt")
    assert (rows[1]["callout"], rows[1]["page"], rows[1]["reference"]) == ("[12]", "1", "")
    assert int(rows[0]["line"]) > int(rows[-2]["line"])
    assert rows[3]["sentence"] == "Freight was dearer in winter [2]."


def test_the_report_leads_with_what_is_amiss(tmp_path):
    page = output(tmp_path, "html")
    order = ["never cited", "Zhang", "have no entry", "cost of delay", "<section", "Cited 2 times"]
    assert sorted(order, key=page.index) == order


def test_an_edge_has_its_count(tmp_path):
    edges = ElementTree.fromstring(output(tmp_path, "graphml")).iterfind(".//{*}edge/{*}data")
    assert sorted(edge.text for edge in edges) == list("01111112")


def test_no_bibliographic_format_has_the_sentences(tmp_path):
    results = parse.merge(read(tmp_path / "a.pdf", *numbered())[0])
    for format in FORMATS:
        parse.write(results, file := io.StringIO(), format)
        assert ("dearer" in file.getvalue()) == (format in ("jsonl", "json", "html", "callouts"))
