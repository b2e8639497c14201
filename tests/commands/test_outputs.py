"""No command destroys a file."""

import os
import shutil
import subprocess
import tempfile

import pytest

import elcrf_allennlp
from tests.helpers import FIXTURES, elcrf, references, written

LIST, PDF = FIXTURES / "references.txt", FIXTURES / "paper.pdf"
LIBRARY = "@book{mine, title={Small ports}}\n"


@pytest.mark.parametrize("flag", ["-o", "--left-out"])
@pytest.mark.parametrize("source", [PDF, LIST, FIXTURES / "addresses/synthetic_orders.csv"])
def test_a_forgotten_output_name_costs_no_input(tmp_path, capsys, flag, source):
    first, second = (shutil.copy(source, tmp_path / f"{n}{source.suffix}") for n in "ab")
    assert elcrf("parse", flag, first, second) == 2
    assert first.read_bytes() == source.read_bytes()
    assert "would be replaced by" in capsys.readouterr().err


@pytest.mark.parametrize("format", elcrf_allennlp.load().task.formats)
def test_an_earlier_output_is_replaced_whatever_its_name(tmp_path, format):
    target, sizes = tmp_path / "out.txt", []
    for count in (1, 3):
        source = written(tmp_path / f"{'in' * count}.txt", "\n".join(references(count)))
        assert elcrf("parse", source, "-f", format, "-o", target) == 0
        sizes.append(target.stat().st_size)
    assert sizes[0] < sizes[1]


@pytest.mark.parametrize("text", ["", "Thank you for your letter, which I read with pleasure."])
@pytest.mark.parametrize("flags", [[], ["--merge"]])
def test_a_job_with_no_result_leaves_the_old_file(tmp_path, text, flags):
    library = written(tmp_path / "library.bib", LIBRARY)
    assert elcrf("parse", written(tmp_path / "a.txt", text), "-o", library, *flags) == 2
    assert library.read_text() == LIBRARY
    assert {path.name for path in tmp_path.iterdir()} == {"a.txt", "library.bib"}


def test_python_writes_in_the_same_way(tmp_path):
    parser, pdf = elcrf_allennlp.load(), shutil.copy(PDF, tmp_path / "a.pdf")
    library = written(tmp_path / "library.bib", LIBRARY)
    for write in (
        lambda: parser.write([], library),
        lambda: parser.write(parser.files(LIST), pdf),
        lambda: parser.save(library),
    ):
        with pytest.raises(elcrf_allennlp.InputError):
            write()
    assert library.read_text() == LIBRARY and pdf.read_bytes() == PDF.read_bytes()


ARCHIVE = FIXTURES / "released/format_1/citation.tar.gz"
COMMANDS = [
    ("parse", LIST, "-o"),
    ("synthesize", "--invent", 1, "-o"),
    ("questionnaire", "-o"),
    ("export", ARCHIVE, "-o"),
    ("finetune", "missing.docs", "-o"),
    ("fit", FIXTURES / "addresses/synthetic_dev.jsonl", "-o"),
    ("compare", "a", "b", "--html"),
    ("inspect-states", ARCHIVE, "--plot"),
    ("predict", ARCHIVE, LIST, "--output-file"),
    ("evaluate", ARCHIVE, "missing.docs", "--output-file"),
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_every_command_checks_before_it_works(tmp_path, capsys, command):
    locked, pdf = written(tmp_path / "locked", ""), shutil.copy(PDF, tmp_path / "a.pdf")
    locked.chmod(0o444)
    (tmp_path / "closed").mkdir(0o555)
    for target, cause in (
        (locked, "read-only"),
        (tmp_path / "closed/a", "read-only"),
        (pdf, "a PDF"),
    ):
        assert elcrf(*command, target) == 2
        assert cause in capsys.readouterr().err.splitlines()[-1]
    assert pdf.read_bytes() == PDF.read_bytes() and not locked.read_bytes()


def test_force_deletes_only_a_run(tmp_path):
    thesis = written(tmp_path / "work/thesis.txt", "mine")
    assert elcrf("train", "a.jsonnet", "-s", thesis.parent, "--force") == 2
    assert thesis.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "gold"),
    [
        ("gold.conll", "Ada\tB-PER\nleft\tO\n"),
        ("gold.docs", "<title> Rivers </title>\n"),
        ("gold.jsonl", '{"id": 1, "text": "Ada left", "label": [[0, 3, "PER"]]}\n'),
        ("gold.jsonl", '{"text": "Ada left", "answer": "accept"}\n'),
        ("gold.json", '[\n {"data": {"text": "Ada"}, "annotations": []}]'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_persons_labels_are_never_replaced(tmp_path, capsys, name, gold, encoding):
    path = written(tmp_path / name, gold.encode(encoding))
    assert elcrf("parse", FIXTURES / "references.txt", "-o", path) == 2
    assert path.read_text(encoding) == gold and "remove it first" in capsys.readouterr().err


@pytest.mark.parametrize("format", ["conll", "doccano"])
def test_our_own_labels_are_replaced_until_they_are_corrected(tmp_path, format):
    command = "parse", FIXTURES / "references.txt", "-f", format, "-o", tmp_path / "out"
    assert elcrf(*command) == elcrf(*command) == 0
    written(command[-1], command[-1].read_text("utf-8").replace("title", "note", 1))
    assert elcrf(*command) == 2


def test_what_a_killed_export_left_is_removed_by_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with subprocess.Popen(["true"]) as ended:
        pass
    left = [f".m.elcrf.{ended.pid}.partial", f"elcrf-scratch.{ended.pid}.x/weights.th"]
    for name in (*left, running := f".m.elcrf.{os.getppid()}.partial"):
        written(tmp_path / name, "x")
    archive = FIXTURES / "released/format_1/citation.tar.gz"
    assert elcrf("export", archive, "-o", tmp_path / "m.elcrf") == 0
    assert {path.name for path in tmp_path.glob("*elcrf*")} == {"m.elcrf", running}
