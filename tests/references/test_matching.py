"""Comparing, merging, and checking against a library."""

import csv
import itertools
import json
import shutil
import subprocess

import pytest

import elcrf_allennlp
from elcrf_allennlp.engine.text.lines import lines_of
from elcrf_allennlp.references.libraries.reading import library_records
from elcrf_allennlp.references.matching import comparison
from elcrf_allennlp.references.matching.merging import SURE
from tests.helpers import FIXTURES, SAVED_AS, cases, elcrf, references, written

parse = elcrf_allennlp.load()
APA = "Müller, K., van Dijk, T., & Okada, M. (2003). Sparse models of river flow in cold regions. Journal of Applied Hydrology, 41(3), 512-530."
BOOK = "Moreau, C. (1994). The economics of small ports (2nd ed.). London: Routledge."
OTHER = "Lindgren S, Abara TK. Sleep after cardiac surgery. J Clin Med. 2017;12(4):88-97."
LIBRARIES = {
    "a.bib": r"""% Encoding: UTF-8, from someone@example.org
@String{jah = {Journal of Applied Hydrology}}
@Article{Muller:2003,
  author = {M{\"u}ller, Karl and van Dijk, Tom and Okada, M.}, month = mar, year = 2003,
  title = {Sparse Models of {River} Flow in Cold Regions}, journal = JAH,
  volume = {41}, number = {3}, pages = {512--530}, doi = {10.5555/jah\_41},
}
@Comment{jabref-meta: databaseType:bibtex;}
""",
    "a.ris": """TY  - JOUR
ID  - Muller:2003
AU  - Müller, Karl
AU  - van Dijk, Tom
AU  - Okada, M.
TI  - Sparse Models of River Flow
in Cold Regions
T2  - Journal of Applied Hydrology
PY  - 2003/03//
VL  - 41
SP  - 512-530
DO  - https://doi.org/10.5555/jah_41
ER  -
""",
    "a.json": """[{"id": "http://example.org/items/AB", "citation-key": "Muller:2003", "volume": 41,
  "title": "Sparse models of <i>river</i> flow in cold regions", "page": "512–530", "DOI": "10.5555/jah_41",
  "author": [{"family": "Müller", "given": "Karl"}, {"family": "Dijk", "non-dropping-particle": "van"}],
  "issued": {"date-parts": [["2003", 3]]}}]
""",
}


def compared(first, second):
    return parse.compare(*parse.many([first, second]))


@pytest.mark.parametrize(
    "other",
    [
        "Mueller K, van Dijk T, Okada M. Sparse models of river flow in cold regions. J Appl Hydrol. 2003;41:512-30.",
        "K. Müller et al., J. Appl. Hydrol. 41, 512 (2003).",
        "Muller, K., et al. (2003). Sparse rnodels of river fl0w in co1d regions. J. Appl. Hydrol. 41, 512-530.",
        APA.replace("2003", "2004"),
    ],
)
def test_one_work_in_another_style(other):
    found = compared(APA, other)
    assert found["probability"] > SURE and ("issued" in found["differences"]) == ("2004" in other)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (APA.replace("regions", "regions. Part I"), APA.replace("regions", "regions. Part II").replace("512-530", "531-550")),
        (APA, APA.replace("Sparse", "Erratum: Sparse").replace("41(3), 512-530", "41(9), 1460")),
        (APA, APA.replace("cold", "tropical").replace("512-530", "77-92")),
        (BOOK, BOOK.replace("1994", "1995").replace("2nd", "3rd")),
        (APA, OTHER),
    ],
)  # fmt: skip
def test_near_relatives_stay_apart(first, second):
    assert compared(first, second)["probability"] < 0.3
    assert len(parse.merge(parse.many([first, second]))) == 2


MORE_PAIRS = [
    ("Ross, T. (2009). Programming in C. Leeds: Fell.", "Ross, T. (2009). Programming in C++. Leeds: Fell."),
    ("Ross T. Atypical pneumonia in children. Ward Sci. 2009.", "Ross T. Typical pneumonia in children. Ward Sci. 2009."),
    ("Ross T. Interferon α in chronic hepatitis. Ward Sci. 2009.", "Ross T. Interferon β in chronic hepatitis. Ward Sci. 2009."),
    ("Ross T. Screening for hepatitis A. Ward Sci. 2009;3:5.", "Ross T. Screening for hepatitis B. Ward Sci. 2009;3:5."),
    ("Ross T. Coffee and the risk of stroke in men. Ward Sci. 2009;3:5.", "Ross T. Coffee and the risk of stroke in women. Ward Sci. 2009;3:5."),
    ("Ross T. Coffee and the risk of stroke. Ward Sci. 2009.", "Ross T. Coffee and the risk of stroke in women. Ward Sci. 2009."),
    ("Ross, T. (2009). Small ports: trade. Leeds: Fell.", "Ross, T. (2009). Small ports: tolls. Leeds: Fell."),
    ("Ross, T. (2009). Histoire des ports. Tome II. Paris: Seuil.", "Ross, T. (2009). Histoire des ports. Tome III. Paris: Seuil."),
    ("Ross T. Book review. Ward Sci. 2009;3:5-6.", "Ross T. Book review. Ward Sci. 2009;3:81-82."),
    ("Ross T. Sleep after surgery. Ward Sci. 2009;3:5-9. doi:10.5555/a1", "Ross T. Sleep after surgery. Ward Sci. 2009;3:5-9. doi:10.5555/a2"),
    ("Ross, T. (2009). Small ports of the north. Leeds: Fell.", "Ross, T. (2009). Small ports of the north. In A. Li (Ed.), Harbours (pp. 3-20). Leeds: Fell."),
    ("Water Agency. (2019). River quality. Technical Report No. 12. Cardiff: Water Agency.", "Water Agency. (2019). River quality. Technical Report No. 13. Cardiff: Water Agency."),
]  # fmt: skip
PAIRS = cases("pairs") + [{"kind": b[-50:], "same": False, "texts": [a, b]} for a, b in MORE_PAIRS]


@pytest.mark.parametrize("case", PAIRS, ids=lambda case: case["kind"])
@pytest.mark.parametrize("order", [1, -1])
def test_only_one_work_is_merged_or_matched(tmp_path, case, order):
    ours, theirs = parse.many(case["texts"][::order])
    assert len(parse.merge([ours, theirs])) == (1 if case["same"] else 2)
    for ending in ("bib", "ris", "json"):
        parse.write([theirs], library := tmp_path / f"library.{ending}")
        (matched,) = parse.match([ours], library)
        assert (matched["match"]["status"] in ("found", "differs")) == case["same"]
        assert case["same"] or matched["record"] == ours["record"]


def test_a_near_miss_is_among_the_candidates(tmp_path):
    ours, theirs = parse.many(PAIRS[0]["texts"])
    parse.write([theirs], tmp_path / "a.bib")
    match = parse.match([ours], tmp_path / "a.bib")[0]["match"]
    assert match["status"] == "not-found" and "another title" in match["note"]
    assert [one["title"] for one in match["candidates"]] == ["Principles of macroeconomics"]


def test_an_entry_that_may_be_another_work_gives_nothing(tmp_path):
    library = written(tmp_path / "a.bib", LIBRARIES["a.bib"])
    (one,) = parse.match(parse.many([APA.replace("(3), 512-530", ", 77-92")]), library)
    assert list(one["match"]["differences"]) == ["page"]
    assert "DOI" not in one["record"] and one["record"]["id"] != "Muller:2003"


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_vague_mention_joins_no_two_works(order):
    form = "Water Agency. {}Annual report on river quality. Cardiff: Water Agency."
    texts = [form.format(year) for year in ("(2019). ", "", "(2020). ")]
    for work in parse.merge(parse.many(texts[i] for i in order)):
        assert not {texts[0], texts[2]} <= {source["text"] for source in work["sources"]}


def test_where_a_merged_work_appeared_comes_from_one_mention():
    online = "Amis D, Roth V. Noise and recovery after surgery. Ward Sci. 2017. doi:10.5555/n"
    printed = online.replace("2017", "2018;31(1):55-63")
    (work,) = parse.merge(parse.many([online, online, online, printed]))
    assert (work["record"]["issued"], work["record"]["volume"]) == ({"date-parts": [[2018]]}, "31")


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("cases/libraries/*.[brn]*")), ids=str)
def test_libraries_as_databases_export_them(path):
    ours = parse.files(path.with_name("reference.txt"))
    match = parse.match(ours, path)[0]["match"]
    assert (
        match["status"] == "found" and match["record"]["container-title"].lower() == "ward science"
    )
    assert [name["family"] for name in match["record"]["author"]] == ["Lindgren", "Abara"]


def test_one_bad_entry_is_named_and_the_rest_are_used(caplog):
    text = """@string{j = "Ward"}
% @book{gone, title={Commented out}}
@book{a, title={open
@book{title={No key}, year=1999}
@book{b, author={A} year={No comma}}
@article{c, title={5% of {DNA}}, journal = J # " Science"}
@article{c, title="The same key"}
"""
    records = library_records(lines_of([text], "a"), "a")
    assert [one["title"] for one in records] == ["No key", "5% of DNA", "The same key"]
    assert records[1]["container-title"] == "Ward Science"
    assert [message[:9] for message in caplog.messages] == ["a, line 3", "a, line 5"]


def test_a_library_on_one_long_line(tmp_path):
    items = [{"title": f"Study {n}", "abstract": "word " * 400} for n in range(600)]
    library = written(tmp_path / "a.json", json.dumps([*items, *json.loads(LIBRARIES["a.json"])]))
    assert parse.match(parse(APA), library)[0]["match"]["status"] == "found"


def test_merging_keeps_every_mention_and_the_best_of_each(tmp_path, capsys):
    short = "Müller K, et al. Sparse models of river flow in cold regions. J Appl Hydrol. 2003;41:512-30. doi:10.5555/jah"
    files = [
        written(tmp_path / "a.txt", f"{OTHER}\n{short}\n"),
        written(tmp_path / "b.txt", f"{APA}\n{BOOK}\n"),
    ]
    for ending in ("jsonl", "csv", "html"):
        assert elcrf("parse", *files, "--merge", "-o", tmp_path / f"out.{ending}") == 0
    assert "References: 4. Distinct works: 3." in capsys.readouterr().err
    _, work, _ = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert work["sources"] == [
        {"file": str(files[0]), "line": 2, "text": short},
        {"file": str(files[1]), "line": 1, "text": APA},
    ]
    assert (len(work["record"]["author"]), work["record"]["DOI"], work["record"]["issue"]) == (
        3,
        "10.5555/jah",
        "3",
    )
    assert "et_al" not in work
    row = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig")))[1]
    assert (row["times-cited"], row["cited-by"]) == ("2", f"{files[0]}; {files[1]}")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert page.index("Listed 2 times") < page.index("Listed once")


def test_merging_compares_few_pairs(monkeypatch):
    calls, evidence = [], comparison.evidence
    monkeypatch.setattr(comparison, "evidence", lambda a, b: calls.append(1) or evidence(a, b))
    texts = references(600)  # which share three titles
    assert [len(one["sources"]) for one in parse.merge(parse.many(texts * 2))] == [2] * 600
    assert len(calls) < 40 * 600


@pytest.mark.parametrize("name", LIBRARIES)
@pytest.mark.parametrize("way", ["no final newline", "bom", "utf-16", "windows", "cr"])
def test_a_library_in_each_format(tmp_path, name, way):
    library = written(tmp_path / name, SAVED_AS[way](LIBRARIES[name]))
    wrong = APA.replace("41(3)", "14(3)")
    found, differs, absent = parse.match(parse.many([APA, wrong, OTHER]), library)
    assert [one["match"]["status"] for one in (found, differs, absent)] == [
        "found",
        "differs",
        "not-found",
    ]
    assert (found["record"]["id"], found["record"]["DOI"]) == ("Muller:2003", "10.5555/jah_41")
    assert found["match"]["added"] == ["DOI"]
    assert differs["match"]["differences"] == {"volume": {"ours": "14", "theirs": "41"}}
    assert differs["record"]["volume"] == "14"


@pytest.mark.parametrize(
    "text",
    [
        "TY  - BOOK\nAU  - Li, B.\nTI  – Ports\nPY  - 1999\nER  -",
        '[{"title": "Ports", "issued": {"date-parts": [[1999.0]]}}]',
    ],
)
def test_a_library_that_an_editor_or_a_spreadsheet_has_touched(text):
    (record,) = library_records(lines_of([text], "a"), "a")
    assert (record["title"], record["issued"]) == ("Ports", {"date-parts": [[1999]]})


@pytest.mark.parametrize("format", ["bibtex", "biblatex", "csljson", "bib", "ris"])
def test_libraries_that_pandoc_and_we_write(tmp_path, format):
    results, path = list(parse.many([APA, BOOK, OTHER])), tmp_path / f"a.{format}"
    if format in ("bib", "ris"):
        parse.write(results, path)
    elif shutil.which("pandoc"):
        parse.write(results, tmp_path / "a.json")
        subprocess.run(
            ["pandoc", tmp_path / "a.json", "-f", "csljson", "-t", format, "-o", path], check=True
        )
    else:
        pytest.skip("pandoc is not installed")
    matches = [one["match"] for one in parse.match(results, path)]
    assert [(m["status"], m["record"]["id"]) for m in matches] == [
        ("found", k) for k in ("muller2003", "moreau1994", "lindgren2017")
    ]


def test_the_command_takes_the_keys_and_puts_trouble_first(tmp_path):
    twice = LIBRARIES["a.bib"] + "".join(
        f"@book{{m{n}, author={{C. Moreau}}, title={{The economics of small ports}}, edition=2, year=1994}}"
        for n in (1, 2)
    )
    arguments = (
        written(tmp_path / "a.txt", f"{APA}\n{BOOK}\n{OTHER}"),
        "--match",
        written(tmp_path / "a.bib", twice),
    )
    for ending in ("bib", "jats", "html"):
        assert elcrf("parse", *arguments, "-o", tmp_path / f"out.{ending}") == 0
    assert "@article{Muller:2003," in (tmp_path / "out.bib").read_text("utf-8")
    assert 'id="Muller_2003"' in (tmp_path / "out.jats").read_text("utf-8")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert (
        page.index("not found")
        < page.index("Several entries fit it. See m1, m2")
        < page.index("It was found.")
    )
    assert elcrf("parse", *arguments, "-o", tmp_path / "a.bib") == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n@book{b,\n title={open\n", "line 3: it can't be read"),
        ("\nTY  - JOUR\nER  - \n", "line 2: it has no known field"),
        ('[{"title": "x"},\n {"title": }]', "line 2: this is not JSON"),
        ("[5]", "item 1"),
        (APA, "line 1: it holds no entry"),
    ],
)
def test_a_bad_library_stops_the_job_before_it_starts(tmp_path, capsys, text, message):
    library = written(tmp_path / "library", text)
    assert elcrf("parse", FIXTURES / "paper.pdf", "--match", library, "-o", tmp_path / "a.bib") == 2
    error = capsys.readouterr().err
    assert message in error and "found" not in error and not (tmp_path / "a.bib").exists()
