"""Databases' exports: what is read from them, and that nothing of them is lost."""

import csv
import io
import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import elcrf_allennlp
from elcrf_allennlp.engine.text.lines import lines_of
from elcrf_allennlp.references.fields.kinds import KINDS
from elcrf_allennlp.references.libraries.exports import of_export
from tests.helpers import FIXTURES, SAVED_AS, cases, elcrf, written

parse = elcrf_allennlp.load()
EXPORTS = FIXTURES / "cases/exports"
TITLE = "Seasickness in ferry crews"


def read(text):
    """Each entry's record and `et_al`, with no model."""
    lines = list(lines_of([text], "a"))
    found = [one for one in of_export(lines)(lines) if not one.left_out]
    assert [one.problem for one in found] == [""] * len(found)
    return [(one.known, one.about.get("et_al", [])) for one in found]


def output(results, format):
    file = io.StringIO(newline="")
    parse.write(results, file, format)
    return file.getvalue()


def ris(*lines, kind="JOUR"):
    rows = (f"TY {kind}", f"TI {TITLE}", *lines, "ER ")
    return "".join(f"{row[:2]}  - {row[3:]}\n" for row in rows)


def date(*parts):
    return {"date-parts": [list(parts)]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ris("AB dose <LOQ and weight >70 kg, <i>in vivo</i> &amp; a <b and c> d"), {"abstract": "dose <LOQ and weight >70 kg, in vivo & a <b and c> d"}),
        (ris("UR https://x.org/?a=1&section=2&copy=3"), {"URL": "https://x.org/?a=1&section=2&copy=3"}),
        (ris("L3 10.5555/a1", "SP N.PAG", "EP N.PAG", "SN 16066359", "Y1 2011/12//", "LA eng"), {"DOI": "10.5555/a1", "page": None, "ISSN": "16066359", "issued": date(2011, 12), "language": "eng"}),
        (ris("DB Scopus", "C2 99000001", "C7 107538"), {"PMID": "99000001", "page": "107538"}),
        (ris("C2 3456789", "ET 2011/05/11", "KW a\nb c", "DA Mar 1", "PY 2012"), {"PMID": None, "edition": None, "keyword": "a; b c", "issued": date(2012, 3, 1)}),
        (ris("DB Embase", "U2 L1", "C5 99000001", "A1 Abara T.K."), {"PMID": "99000001", "archive_location": "L1", "author": [{"family": "Abara", "given": "T.K."}]}),
        (ris("U1 99000001 [PMID]", "U1 PMC9000001 [PMCID]"), {"PMID": "99000001", "PMCID": "PMC9000001"}),
        (ris("AU Obi, N", "A1 IEEE", "T2 OCEANS", "C3 University of Leeds", "PU IEEE", "WE IndexAN  - WOS:1", kind="CPAPER"), {"container-title": "OCEANS", "author": [{"family": "Obi", "given": "N"}], "publisher": "IEEE", "archive_location": "WOS:1"}),
        (ris("T2 A meeting", "C3 Its proceedings", kind="CONF"), {"container-title": "Its proceedings"}),
        (ris("BT Ships and Spines", "SN 978-1-4799-3646-5", kind="ECHAP"), {"type": "chapter", "container-title": "Ships and Spines", "ISBN": "978-1-4799-3646-5"}),
        (ris("JF Ward", "A2 Amre, Barnes", "SP No", "EP Specified", "L2 http://ovidsp.ovid.com/x"), {"editor": None, "page": None}),
        (ris().replace("crews", "crews. [Review] [53 refs]"), {"title": TITLE, "note": "[Review]; [53 refs]"}),
        ((EXPORTS / "other_title.ris").read_text(), {"container-title": "Coastal Engineer"}),
        ('title,author,year\nx,"De Luca, Maria Grazia and Li, B. and others",1999', {"author": [{"family": "De Luca", "given": "Maria Grazia"}, {"family": "Li", "given": "B."}]}),
        ('[{"title": "x", "issued": {"date-parts": [[2011, 12]]}}]', {"issued": date(2011, 12)}),
        ("@misc{a, title={Costs of $5 and $10}, howpublished={\\url{https://x.org/~a}}}", {"title": "Costs of $5 and $10", "URL": "https://x.org/~a"}),
    ],
)  # fmt: skip
def test_each_habit_is_read_rightly(text, expected):
    ((record, _),) = read(text)
    assert {name: record.get(name) for name in expected} == expected


ITEM = {
    "type": "article-journal",
    "title": TITLE,
    "author": [{"family": "Keverne", "given": "A."}, {"family": "Obi", "given": "N."}],
    "container-title": "Maritime Health",
    "volume": "8",
    "issue": "3",
    "page": "101-109",
    "issued": date(2014),
}
ENDNOTE = f"""<?xml version="1.0" encoding="UTF-8" ?><xml><records><record><ref-type name="Journal Article">17</ref-type><contributors><authors><author><style face="normal">Keverne, A.</style></author><author>Obi, N.</author></authors></contributors><titles><title><style>Seasickness in </style><style face="italic">ferry</style><style> crews</style></title><secondary-title>Maritime Health</secondary-title></titles><volume>8</volume><number>3</number><pages>101-109</pages><dates><year>2014</year></dates><notes>{"x" * 9}</notes></record></records></xml>"""
FILES = {
    "endnote.xml": ENDNOTE,
    "wos.txt": "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Keverne, A.\n   Obi, N.\nTI Seasickness in\n   ferry crews\nSO Maritime Health\nVL 8\nIS 3\nBP 101\nEP 109\nPY 2014\nER\n\nEF",
    "wos.tsv": f"PT\tAU\tTI\tSO\tVL\tIS\tBP\tEP\tPY\nJ\tKeverne, A.; Obi, N.\t{TITLE}\tMaritime Health\t8\t3\t101\t109\t2014\n",
    "scopus.csv": (EXPORTS / "scopus.csv").read_text("utf-8-sig"),
    "pubmed.csv": (EXPORTS / "pubmed.csv").read_text("utf-8-sig"),
    "embase.csv": f'Title,Author Names,Source\n{TITLE},"Keverne A., Obi N.",Maritime Health (2014) 8:3 (101-109). Date of Publication: 2014\n',
    "zotero.csv": f'Key,Item Type,Publication Year,Author,Title,Publication Title,Pages,Issue,Volume,References\nK,journalArticle,2014,"Keverne, A.; Obi, N.",{TITLE},Maritime Health,101–109,3,8,\n',
    "rayyan.csv": f'key,title,year,month,journal,volume,issue,pages,authors\nr-1,{TITLE},2014,,Maritime Health,8,3,101-109,"Keverne, A. and Obi, N."\n',
    "own.csv": f'My search\n\nYear;Authors;Title;Source;Volume;Number;Pages\n2014;"A. Keverne, N. Obi";{TITLE};Maritime Health;8.0;3;101-109\n',
    "line.json": json.dumps(ITEM),
    "items.json": json.dumps({"items": [ITEM]}),
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", ["bom", "utf-16", "windows"])
def test_each_format_gives_the_same_record(tmp_path, name, way):
    first, *_ = parse.files(written(tmp_path / name, SAVED_AS[way](FILES[name])))
    assert {key: first["record"].get(key) for key in ITEM} == ITEM
    assert (first["imported"], first["entry"]) == (True, 1)


@pytest.mark.parametrize("text", [ENDNOTE, json.dumps([ITEM | {"note": "x" * 9}])], ids=len)
def test_an_export_may_be_one_long_line(tmp_path, text):
    (one,) = parse.files(written(tmp_path / "a", text.replace("x" * 9, "x " * 600_000)))
    assert one["record"]["title"] == TITLE


def test_a_named_column_is_still_tagged():
    (one, _) = parse.files(EXPORTS / "scopus.csv", column="References")
    assert "imported" not in one and one["text"].startswith("Rendle K.")


def test_an_entry_keeps_its_number_past_a_bad_one(tmp_path):
    errors, text = [], ris() + "TY  - JOUR\nER  - \n" + ris()
    found = parse.files(written(tmp_path / "a.ris", text), on_error=errors.append)
    assert [one["entry"] for one in found] == [1, 3] and "(entry 2)" in str(errors[0])


def test_ris_comes_out_with_every_tag(tmp_path):
    entry = ris("ZZ unknown", "ID 7", "KW a\nb", "SN 1234-5679 (Print)", "M3 Article", "SP N.PAG")
    source = written(
        tmp_path / "a.ris", f"1.\n{entry}NL  - Marit Health\n\nLink to it\n\n2.\n{entry}"
    )
    first, second = results = list(parse.files(source))
    assert first["original"][2:4] == [["ZZ", "unknown"], ["ID", "7"]]
    assert first["original"] == [*second["original"], ["NL", "Marit Health"]]
    assert output(results[1:], "ris").replace("\r", "") == entry + "\n"


def test_bibtex_csl_and_a_table_come_out_with_every_field(tmp_path):
    entry = "@article{k,\n  Author = {Obi, N. and others},\n  title = {{DNA} at $5\\%$},\n  month = dec,\n  Odd-Field_1 = {x}\n}\n"
    (one,) = parse.files(written(tmp_path / "a.bib", entry.replace("_1", "\xa01")))
    assert (output([one], "bibtex").strip(), one["et_al"]) == (entry.strip(), ["author"])
    item = ITEM | {"id": "http://x.org/1", "citation-key": "k", "title": "<i>A</i>", "odd": [1]}
    results = parse.files(written(tmp_path / "a.json", json.dumps([item])))
    assert json.loads(output(results, "csl")) == [item]
    assert elcrf("parse", EXPORTS / "scopus.csv", "-o", tmp_path / "out.csv") == 0
    before, after = (
        next(csv.DictReader(path.open(encoding="utf-8-sig")))
        for path in (EXPORTS / "scopus.csv", tmp_path / "out.csv")
    )
    assert before.items() <= (after | {"DOI": after["DOI (2)"]}).items()


def test_our_table_of_a_table_gives_the_same_record(tmp_path):
    headings = (
        "Item Type,Title,Authors,Year,Journal,Pages,Art. No.,Abstract,Keywords,Embase Accession ID"
    )
    cells = f"journalArticle,{TITLE},Obi N.,2014,Ward,1-9,77,Crews were ill.,ships;nausea,L63"
    (one,) = parse.files(written(tmp_path / "a.csv", f"{headings}\n{cells}\n"))
    assert (one["record"]["keyword"], one["record"]["archive_location"]) == ("ships; nausea", "L63")
    parse.write([one], tmp_path / "out.csv")
    assert [again["record"] for again in parse.files(tmp_path / "out.csv")] == [one["record"]]


@pytest.mark.parametrize("format", ["ris", "bibtex", "csl"])
def test_a_value_that_changed_replaces_only_its_own_tags(tmp_path, format):
    texts = {
        "ris": ris("Y1 2013/01//", "SP 5", "JF Ward", "ZZ kept"),
        "bibtex": "@article{k, title={x}, date={2013-01}, pages=5, journaltitle={Ward}, zz={kept}}",
        "csl": json.dumps([ITEM | {"issued": date(2013, 1), "page": 5, "zz": "kept"}]),
    }
    (one,) = parse.files(written(tmp_path / "a", texts[format]))
    one["record"] |= ITEM | {"DOI": "10.5555/a"}
    del one["record"]["page"]
    text = output([one], format)
    assert "kept" in text and read(text)[0][0] | {"id": ""} == one["record"] | {"id": ""}


WORDS = st.sampled_from(
    [
        "a",
        "of",
        "DNA",
        "Ships",
        "and",
        "Müller",
        "Łódź",
        "ø",
        "ß",
        "Иванов",
        "研究",
        "β",
        "≤",
        "50%",
        "$5",
        "$6",
        "#1",
        "a_b",
        "&",
        "R&D",
        "<LOQ",
        ">70",
        "{x}",
        "}",
        "\\",
        "~",
        "^",
        "|",
        '"so"',
        "“so”",
        "it's",
        "''",
        "--",
        "-",
        "–",
        "—",
        "x-ray",
        "(y)",
        "[z]",
        "1.5",
        "@home",
        "=1",
        "a,b",
        "end.",
        "é",
    ]
)
TEXT = st.lists(WORDS, min_size=1, max_size=5).map(" ".join)
NUMBER = st.sampled_from(["7", "12", "S2", "3-4"])
FAMILY = st.sampled_from(["Li", "van Dijk", "O'Neil", "García Márquez", "Иванов", "Łoś-Nowak"])
GIVEN = st.sampled_from(["J.R.", "J. R.", "Jean-Paul", "É.", "Mary Ann", "И.П."])
BODY = st.sampled_from(["WHO", "IBM UK", "Food, Land and Sea", "Water Agency", "Google"])
PEOPLE = st.lists(
    st.fixed_dictionaries({"family": FAMILY}, optional={"given": GIVEN, "suffix": st.just("Jr.")})
    | st.fixed_dictionaries({"literal": BODY}),
    min_size=1,
    max_size=3,
)
DATE = st.sampled_from([date(1850), date(2011, 12), date(2020, 2, 29)])
IN_WORDS = [
    "container-title",
    "collection-title",
    "publisher",
    "publisher-place",
    "genre",
    "status",
    "medium",
    "source",
    "note",
    "authority",
    "version",
    "abstract",
    "keyword",
    "archive",
    "archive_location",
    "language",
]
RECORDS = st.fixed_dictionaries(
    {"type": st.sampled_from([*KINDS, "document", "manuscript", "map"]), "title": TEXT},
    optional={
        **dict.fromkeys(("author", "editor", "translator", "director"), PEOPLE),
        **dict.fromkeys(("issued", "accessed", "original-date"), DATE),
        **dict.fromkeys(("volume", "issue", "edition"), NUMBER),
        **dict.fromkeys(IN_WORDS, TEXT),
        "page": st.sampled_from(["5", "1245-49", "S3-S9", "e1001", "3-5, 9", "xi-xx"]),
        "number": st.sampled_from(["TR-7", "arXiv:2101.00001v2", "12"]),
        "year-suffix": st.just("b"),
        "DOI": st.sampled_from(["10.5555/a_b", "10.1002/(SICI)1-2(19)3:4<5::AID-X>3.0.CO;2-#"]),
        "URL": st.just("https://x.org/~a_b?c=%20&section=1#d"),
        "ISBN": st.just("978-1-4799-3646-5"),
        "ISSN": st.just("1234-5679"),
        "PMID": st.just("99000001"),
        "PMCID": st.just("PMC9000001"),
    },
)


def assert_it_comes_back(result, format):
    ((again, shortened),) = read(output([result], format))
    of_a_list = {"id": "", "citation-number": ""}
    assert (again | of_a_list, shortened) == (result["record"] | of_a_list, result.get("et_al", []))


@pytest.mark.parametrize("format", ["ris", "bibtex", "csl"])
@settings(
    derandomize=True, deadline=None, max_examples=int(os.environ.get("EXAMPLES", 60)), database=None
)
@given(RECORDS, st.booleans())
def test_our_own_files_give_the_same_records(format, record, is_short):
    shortened = {"et_al": ["author"]} if is_short and "author" in record else {}
    assert_it_comes_back({"record": record, **shortened}, format)


def test_and_so_do_those_of_parsed_references():
    for one in parse.many(case["text"] for case in cases("citations") + cases("reported")):
        for format in ("ris", "bibtex") if one["is_reference"] else ():
            assert_it_comes_back(one, format)


def test_real_exports_keep_every_line():
    paths = sorted(Path(os.environ.get("ELCRF_DATA", "data"), "exports").glob("*.ris"))
    if not paths:
        pytest.skip("$ELCRF_DATA holds no exports")
    for path in paths:
        before, after = (
            Counter(line.strip() for line in re.findall(r"(?m)^\w\w  - .*", text))
            for text in (path.read_text("utf-8-sig"), output(parse.files(path), "ris"))
        )
        assert not before - after, path.name
