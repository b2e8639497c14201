"""Comparing, merging, and checking against a library."""

import csv
import json
import shutil
import subprocess

import pytest

import elcrf_allennlp
from elcrf_allennlp.engine.text.lines import lines_of
from elcrf_allennlp.references.matching import comparison
from elcrf_allennlp.references.matching.libraries import library_records
from elcrf_allennlp.references.matching.merging import SURE
from tests.helpers import FIXTURES, SAVED_AS, elcrf, references, written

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
    assert page.index("Cited 2 times") < page.index("Cited once")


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
        ("@book{a, title={x}}\n\n@book{b,\n title={open\n", "line 3: this entry can't be read"),
        ("TY  - JOUR\nER  - \n\nTY  - BOOK\nTI  - x\n", "line 4: this entry has no ER"),
        ('[{"title": "x"},\n {"title": }]', "line 2: this is not JSON"),
        ('[{"title": "x"}, 5]', "item 2"),
        (APA, "line 1: it holds no entry"),
    ],
)
def test_a_bad_library_stops_the_job_before_it_starts(tmp_path, capsys, text, message):
    library = written(tmp_path / "library", text)
    assert elcrf("parse", FIXTURES / "paper.pdf", "--match", library, "-o", tmp_path / "a.bib") == 2
    error = capsys.readouterr().err
    assert message in error and "found" not in error and not (tmp_path / "a.bib").exists()
