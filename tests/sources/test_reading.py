import csv
import io
import json
import subprocess
import sys

import pytest
from pybtex.database import parse_string

import elcrf_allennlp
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.task import References
from elcrf_allennlp.sources import reading as sources
from tests.helpers import EXPORTED, SAVED_AS, elcrf, start, written

A, B, C = (
    "Núñez, A. (2001). Rivers. J. Geol., 3, 1-9.",
    "Li, B. (1999). Ports. London: Sage.",
    "Wu, C. (2010). Tides.",
)
LIST = f"{A}\n{B}\n{C}\n"


@pytest.fixture(scope="module")
def extract():
    return elcrf_allennlp.load(EXPORTED)


def split(text, layout="auto"):
    lines = (Line("f", n, line) for n, line in enumerate(text.split("\n"), 1))
    found = References.layouts[layout](lines)
    return [(p.line, " ".join(p.text.split())) for p in found if not p.left_out]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LIST, [(1, A), (2, B), (3, C)]),
        (f"References\n\n{A}\n{B}\n\n{C}", [(3, A), (4, B), (6, C)]),
        (f"{A.replace('Rivers. ', 'Rivers.' + chr(10))}\n\n{B}", [(1, A), (4, B)]),
        (
            "1. Li B. Small ports. London: Sage,\n2005. Second edition.\n\n2. Wu C.\n   Tides. 1999.",
            [
                (1, "1. Li B. Small ports. London: Sage, 2005. Second edition."),
                (4, "2. Wu C. Tides. 1999."),
            ],
        ),
        (
            "[1] B. Li, “Ports,” 2005.\n[Online]. Available: https://a.org/b\n[2] C. Wu, Tides, 1999.",
            [
                (1, "[1] B. Li, “Ports,” 2005. [Online]. Available: https://a.org/b"),
                (3, "[2] C. Wu, Tides, 1999."),
            ],
        ),
        (f"[1] {A}\n{B}\n{C}", [(1, f"[1] {A}"), (2, B), (3, C)]),
        (" \n\n", []),
    ],
)
def test_layouts(text, expected):
    assert split(text) == expected


def test_a_wrapped_line_that_looks_numbered_starts_no_entry():
    assert split("1. Li,\n2005. Again.\n\n2. Wu", "numbered") == [
        (1, "1. Li, 2005. Again."),
        (4, "2. Wu"),
    ]
    assert split("[1] Li\n[Online] x\n[2] Wu", "numbered") == [
        (1, "[1] Li [Online] x"),
        (3, "[2] Wu"),
    ]


@pytest.mark.parametrize("way", SAVED_AS)
def test_records_are_the_same_however_the_file_was_saved(extract, tmp_path, way):
    found = extract.files(written(tmp_path / "refs", SAVED_AS[way](LIST)))
    assert [one["record"] for one in found] == [one["record"] for one in extract(LIST)]


def test_input_is_streamed_and_its_order_kept(extract, monkeypatch, tmp_path):
    texts, read = [f"Li {'x ' * (i % 7)}{i}" for i in range(400)], []

    def lines(name, *_):
        for number, text in enumerate(texts, 1):
            read.append(number)
            yield Line(name, number, text)

    monkeypatch.setattr(sources, "read_lines", lines)
    found = extract.files(written(tmp_path / "a", ""), layout="lines")
    first = next(found)
    assert len(read) < 60
    assert [one["text"] for one in (first, *found)] == texts


def test_every_format_keeps_hostile_text_as_text(tmp_path):
    hostile = '=cmd() <script>alert("x")</script> {50% } 😀'
    path = written(tmp_path / "refs.txt", f"{A}\n{A}\n{hostile}\n")
    out = {}
    for ending in ("jsonl", "json", "bib", "csv", "html"):
        assert (
            elcrf("extract", EXPORTED, path, "--layout=lines", "-o", tmp_path / f"out.{ending}")
            == 0
        )
        out[ending] = (tmp_path / f"out.{ending}").read_text("utf-8-sig")
    assert [json.loads(line)["text"] for line in out["jsonl"].splitlines()] == [A, A, hostile]
    keys = [item["id"] for item in json.loads(out["json"])]
    assert keys[:2] == ["nunez2001", "nunez2001-2"]
    assert list(parse_string(out["bib"], "bibtex").entries) == keys
    rows = list(csv.DictReader(io.StringIO(out["csv"])))
    assert (rows[0]["issued"], rows[2]["text"]) == ("2001", "'" + hostile)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert "<script" not in out["html"] and "&lt;script&gt;" in out["html"]
    assert " flagged" in out["html"] and "http" not in out["html"].replace("http-equiv", "")


def test_a_bad_record_is_reported_and_the_rest_are_written(monkeypatch, capsys):
    data = io.BytesIO(f"{A}\n{'x ' * 30_000}\nnul\0\n{C}".encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(data)))
    assert elcrf("extract", EXPORTED) == 1
    out, err = capsys.readouterr()
    assert [json.loads(line)["line"] for line in out.splitlines()] == [1, 4]
    assert "standard input, line 2: 30,000 tokens" in err and "line 3: the line holds a NUL" in err


def test_an_old_output_survives_a_run_that_fails(tmp_path):
    old = written(tmp_path / "out.bib", "old")
    for source in (tmp_path / "missing", written(tmp_path / "paper", "%PDF-1.7"), old):
        assert elcrf("extract", EXPORTED, source, "-o", old) == 2
        assert old.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.csv", f'id,Reference\n1,"{A}"\n\n2,"{B}"\n', []),
        ("a.csv", f'My list\n\nText;Year\n"{A}";2001\n{B};1999\n', []),
        ("a.csv", f'"{A}"\n"{B}"\n', []),
        ("a.csv", f"{A}\n{B}\n", ["--layout", "lines"]),
        ("a.txt", f"no\tcitation\n1\t{A}\n2\t{B}\n", []),
        ("a.txt", f'n,Quelle\n1,"{A}"\n2,"{B}"', ["--column", "quelle"]),
        ("a.jsonl", f'{{"text": "{A}"}}\n\n{{"raw": "{B}"}}', []),
        ("a.txt", f'{{"ref": "{A}"}}\n{{"ref": "{B}"}}', ["--column", "ref"]),
    ],
)
def test_the_text_column_is_read(tmp_path, capsys, name, content, flags):
    assert elcrf("extract", EXPORTED, written(tmp_path / name, content), *flags) == 0
    assert [json.loads(line)["text"] for line in capsys.readouterr().out.splitlines()] == [A, B]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "author,title\nLi,Ports\n", "line 1: no column is headed 'text'"),
        ("a.csv", f"id,text\n1,{A}\n", "line 2: 5 cells under 2 headings"),
        ("a.jsonl", '{"title": "x"}', "line 1: it has no 'text', only ['title']"),
        ("a.json", '[\n{"text": "x"}]', "this is JSON"),
        ("a.docs", "<title> Ports. </title>\n", "labels as tags"),
        ("a.xml", "<dataset>\n", "this is XML"),
        ("a.txt", "Li\tB-PER\nis\tO\n", "labels in columns"),
        ("a.bib", "@book{a,\n", "line 1: it can't be read"),
        (
            "a.txt",
            "Provider: a press\n\nTY  - BOOK\nER  -\n",
            "line 3: the entry has no known field",
        ),
        ("a.enw", "%0 Book\n%A Li, B.\n", "this is an EndNote export"),
        ("a.txt", "<xml><records><record>", "this is XML"),
        ("a.txt", '[\n  {\n    "title": "x"}]', "this is JSON"),
        ("a.txt", b"\x89PNG\r\n\x1a\n", "picture"),
    ],
)
def test_other_files_are_not_tagged_as_text(tmp_path, capsys, name, content, message):
    assert elcrf("extract", EXPORTED, written(tmp_path / name, content)) == 2
    assert message in capsys.readouterr().err


def test_conll_and_records_only(extract, tmp_path, capsys):
    path, found = written(tmp_path / "a.csv", f'id,text\nx1,"{A}"\n'), extract(A)[0]
    assert elcrf("extract", EXPORTED, path, "-f", "records") == 0
    assert json.loads(capsys.readouterr().out) == {**found["record"], "id": "x1"}
    assert elcrf("extract", EXPORTED, path, "-o", tmp_path / "out.conll") == 0
    rows = [line.split("\t") for line in (tmp_path / "out.conll").read_text("utf-8").splitlines()]
    assert rows == [*map(list, zip(found["tokens"], found["tags"], strict=True)), [""]]


def test_no_input_is_overwritten_under_another_name(tmp_path, monkeypatch):
    path = written(tmp_path / "in.txt", LIST)
    (tmp_path / "link").hardlink_to(path)
    assert elcrf("extract", EXPORTED, path, "-o", tmp_path / "link") == 2
    with path.open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert elcrf("extract", EXPORTED, "-o", path) == 2
    assert path.read_text("utf-8") == LIST


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (f'id\ttext\n1\t"{A}\n2\t{B}\n3\t{C}\n', [f'"{A}', B, C]),
        (f'id\ttext\n1\t"{A}\n2\t{B}"\n3\t{C}\n', [f'"{A}', f'{B}"', C]),
        (f'id\ttext\n1\t"Ports." {A}\n2\t"{B}\n{C}"\n', [f'"Ports." {A}', f"{B}\n{C}"]),
    ],
    ids=["unclosed", "two strays", "a quoted title, and a cell of two lines"],
)
def test_a_stray_quote_between_tabs_is_text(extract, tmp_path, content, texts):
    assert [one["text"] for one in extract.files(written(tmp_path / "a.tsv", content))] == texts


def test_a_stray_quote_in_a_csv_costs_only_its_row(tmp_path, capsys):
    path = written(tmp_path / "a.csv", f'id,text\n1,"{A}\n2,"{B}"\n3,"{C}"\n')
    assert elcrf("extract", EXPORTED, path) == 1
    out, err = capsys.readouterr()
    assert [json.loads(line)["text"] for line in out.splitlines()] == [B, C]
    assert "line 2: a quote is not closed" in err


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
@pytest.mark.parametrize("content", ["", "Not found"])
def test_a_file_that_is_not_what_its_name_says_keeps_the_old_output(
    tmp_path, capsys, name, content
):
    old = written(tmp_path / "out.bib", "old")
    assert elcrf("extract", EXPORTED, written(tmp_path / name, content), "-o", old) == 2
    assert name in capsys.readouterr().err and old.read_text() == "old"


@pytest.mark.parametrize(
    "name", [n for n, one in References.formats.items() if not one.is_of_works and n != "callouts"]
)
def test_one_bad_record_never_stops_a_job(tmp_path, capsys, monkeypatch, name):
    usual = References.formats[name]

    def entry(one, *rest):
        return usual.entry(one, *rest) if one["text"] != A else 1 / 0

    monkeypatch.setitem(References.formats, name, usual._replace(entry=entry))
    rows = (json.dumps({"text": text}) for text in (A, f"{C} http://x.org/a\ud83d", B))
    path, target = written(tmp_path / "a.jsonl", "\n".join(rows)), tmp_path / "out"
    assert elcrf("extract", EXPORTED, path, "-f", name, "-o", target) == 1
    err = capsys.readouterr().err
    assert "line 1: it can't be written" in err and "line 2: the text holds '\\ud83d'" in err
    assert "Ports" in target.read_text("utf-8")


def test_a_limit_on_size_names_the_file(tmp_path):
    resource = pytest.importorskip("resource")
    source = written(tmp_path / "in.txt", LIST * 50)
    for words, piped in (([source], ""), ([], LIST * 50)):
        process = start(
            *("extract", EXPORTED, *words, "-o", tmp_path / "out.jsonl"),
            stdin=subprocess.PIPE,
            env={"PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
        )
        assert "out.jsonl: File too large" in process.communicate(piped, timeout=60)[1]
