"""Each format, read by the real program. A test skips where that is absent."""

import io
import json
import os
import re
import shutil
import subprocess
from itertools import pairwise

import pytest
from lxml import etree

import elcrf_allennlp
from elcrf_allennlp.references.writers.bibtex import bibtex_entry, citation_key
from elcrf_allennlp.references.writers.ris import ris_entry
from tests.helpers import cases, elcrf, written

parse = elcrf_allennlp.load()
ARTICLE = "Łukasiewicz É, Brandt K, et al. DNA repair in Escherichia coli & β-cells. J Mol Biol. 2001 Mar;12(3):45-52. doi:10.5555/a_b"
BOOK = "Faure, Michel. Prisons and Parks. Translated by Alan Sheridan. New York: Vintage, 1977."
ODD = "Ødegård, N. (2004). Ne\u0301e 50% {x} <i>$</i> ~ ^ # \\ ≤ Ω ∞ þ ą ễ « → 😀 Иванов 研究 \x0b. Oslo: Pax."
RUSSIAN = "Иванов И.П. Анализ данных. М.: Наука, 2005."
TEXTS = [
    ARTICLE,
    BOOK,
    ODD,
    *(case["text"] for case in cases("citations") + cases("reported")),
    RUSSIAN,
]


def output(format, texts=TEXTS):
    file = io.StringIO(newline="")
    parse.write(parse.many(texts), file, format)
    return file.getvalue()


def run(folder, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


@pytest.mark.parametrize("style", ["plain", "abbrv"])
@pytest.mark.release
def test_latex_compiles_and_keeps_the_meaning(tmp_path, style):
    from pypdfium2 import PdfDocument

    written(tmp_path / "refs.bib", output("bibtex"))
    body = rf"\nocite{{*}}\bibliographystyle{{{style}}}\bibliography{{refs}}"
    written(
        tmp_path / "a.tex",
        rf"\documentclass{{article}}\textwidth=60cm\pdfpagewidth=80cm\begin{{document}}{body}\end{{document}}",
    )
    latex = ("pdflatex", "-halt-on-error", "-no-shell-escape", "a")
    for command in (latex, ("bibtex", "a"), latex):
        run(tmp_path, *command)
    text = " ".join(
        page.get_textpage().get_text_range() for page in PdfDocument(tmp_path / "a.pdf")
    )
    assert "et al. DNA repair in Escherichia coli & β-cells" in text.replace("´ ", "")
    assert ("March 2001" if style == "plain" else "Mar. 2001") in text
    assert r"{\'E}.~{\L}ukasiewicz" in (tmp_path / "a.bbl").read_text("utf-8", "replace")
    assert f"{'I. P.' if style == 'plain' else '?. ?.'} Ivanov. Analiz dannykh" in text


@pytest.mark.parametrize(("format", "reader"), [("bibtex", "biblatex"), ("csl", "csljson")])
def test_pandoc_reads_the_same_records(tmp_path, format, reader):
    written(tmp_path / "refs", output(format))
    article, book, *rest = json.loads(
        run(tmp_path, "pandoc", "refs", "-f", reader, "-t", "csljson")
    )
    assert len(rest) == len(TEXTS) - 2 and article["id"] == "lukasiewicz2001"
    assert article["author"][0] == {"family": "Łukasiewicz", "given": "É."}
    assert (article["issued"]["date-parts"], article["DOI"]) == ([[2001, 3]], "10.5555/a_b")
    assert (rest[-1]["title"], rest[-1]["author"][0]["given"][:2]) == ("Анализ данных", "И.")
    assert book["translator"] == [{"family": "Sheridan", "given": "Alan"}]


def test_the_fields_of_bibtex():
    def entry(**record):
        return bibtex_entry(record, "k")

    assert entry(type="thesis", genre="Master's thesis").startswith("@mastersthesis")
    assert entry(type="thesis", genre="PhD thesis").startswith("@phdthesis")
    assert "number = {TR-7}" in entry(type="report", number="TR-7")
    assert "eprint = {2104.01234},\n  eprinttype = {arxiv}" in entry(number="arXiv:2104.01234")
    assert citation_key({"author": [{"family": "Иванов"}]}) == "ivanov"


def test_ris():
    article, book, *rest = pytest.importorskip("rispy").loads(output("ris").replace("\r\n", "\n"))
    assert len(rest) == len(TEXTS) - 2
    assert article["authors"] == ["Łukasiewicz, É.", "Brandt, K."]
    wanted = {
        "type_of_reference": "JOUR",
        "secondary_title": "J Mol Biol",
        "start_page": "45",
        "end_page": "52",
        "year": "2001",
    }
    assert wanted.items() <= article.items() and book["publisher"] == "Vintage"


def test_pandoc_reads_jats(tmp_path):
    body = output("jats").partition("?>")[2]
    written(tmp_path / "a.xml", f"<article><back>{body}</back></article>")
    article, book, *rest = json.loads(
        run(tmp_path, "pandoc", "a.xml", "-f", "jats", "-t", "csljson")
    )
    assert len(rest) == len(TEXTS) - 2 and article["type"] == "article-journal"
    assert article["author"][0] == {"family": "Łukasiewicz", "given": "É."}
    assert (article["title"][:10], article["volume"], article["page"]) == (
        "DNA repair",
        "12",
        "45–52",
    )
    assert (book["type"], book["publisher"]) == ("book", "Vintage")


@pytest.mark.parametrize(
    ("record", "lines"),
    [
        ({"type": "article", "number": "arXiv:2101.00001"}, ["TY  - UNPD", "M2  - arXiv: 2101.00001"]),
        ({"type": "report", "number": "TR-7"}, ["TY  - RPRT", "SN  - TR-7"]),
        ({"type": "legal_case", "container-title": "U.S."}, ["TY  - CASE", "A2  - U.S."]),
        ({"type": "chapter", "PMCID": "PMC123"}, ["M2  - PMCID: PMC123"]),
        ({"type": "paper-conference", "container-title": "Proc. X"}, ["TY  - CPAPER", "C3  - Proc. X"]),
        ({"type": "book", "editor": [{"family": "Li", "given": "B."}]}, ["A3  - Li, B."]),
        ({"type": "dataset", "author": [{"literal": "Food, Land and Sea"}]}, ["AU  - Food‚ Land and Sea"]),
        ({"type": "article-journal", "page": "1245-49"}, ["SP  - 1245", "EP  - 1249"]),
    ],
)  # fmt: skip
def test_ris_has_the_tags_that_zotero_reads_for_each_type(record, lines):
    assert set(lines) <= set(ris_entry(record, "k").split("\r\n"))


def test_et_al_status_and_a_years_letter_reach_every_format():
    texts = [
        ARTICLE,
        "Li, B. (2019a). Small ports. London: Sage.",
        "Wu, C. (in press). Tides. Marine Policy.",
    ]
    marks = {
        "bibtex": "and others",
        "ris": "et al.",
        "jats": "<etal",
        "csv": "; et al.",
        "csl": "et-al",
    }
    for format, mark in marks.items():
        assert mark in (text := output(format, texts)) and "in press" in text
    assert "{li2019a," in output("bibtex", texts)


def test_tei():
    reader = pytest.importorskip("grobid_tei_xml")
    article, book, odd, *rest = reader.parse_citation_list_xml(output("tei"))
    assert len(rest) == len(TEXTS) - 3 and odd.unstructured == ODD.replace("\x0b", "\ufffd")
    assert (article.authors[0].surname, article.journal, article.pages) == (
        "Łukasiewicz",
        "J Mol Biol",
        "45-52",
    )
    assert (article.date, article.doi, book.title) == (
        "2001-03",
        "10.5555/a_b",
        "Prisons and Parks",
    )


def test_csv_tells_excel_its_encoding():
    assert output("csv", [ARTICLE]).encode().startswith(b"\xef\xbb\xbffile,line")


@pytest.mark.parametrize("flags", [[], ["-f", "csv"]])
def test_an_ending_that_we_do_not_write_gets_a_warning(tmp_path, caplog, flags):
    assert elcrf("parse", written(tmp_path / "a", BOOK), "-o", tmp_path / "a.xlsx", *flags) == 0
    assert f"a.xlsx: written as {'csv' if flags else 'JSONL'}" in caplog.text


def test_bibtex_has_nothing_that_zotero_skips_or_garbles():
    assert not re.search(r"\\(?:relax|ensuremath|textless)", output("bibtex"))
    for kind in ("dataset", "standard"):
        assert bibtex_entry({"type": kind}, "k").startswith("@misc")


@pytest.mark.parametrize(("format", "variable"), [("tei", "TEI_SCHEMA"), ("jats", "JATS_SCHEMA")])
def test_xml_is_valid(format, variable):
    """The variables name tei_all.rng and JATS-journalpublishing1.dtd."""
    root = etree.fromstring(output(format).encode())
    assert (
        "xlink" not in root.nsmap and len(root.xpath("//*[local-name()='body']/*|/ref-list")) == 1
    )
    order = [etree.QName(one).localname for one in root.iterfind(".//{*}monogr/*")]
    assert not {("author", "idno"), ("author", "ptr")} & set(pairwise(order))
    if path := os.environ.get(variable):
        (etree.RelaxNG(file=path) if format == "tei" else etree.DTD(path)).assertValid(root)
