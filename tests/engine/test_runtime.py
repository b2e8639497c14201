"""Exported models and the Python interface."""

import io
import itertools
import json
import os
import pickle
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from elcrf_allennlp import InputError, load
from tests.helpers import EXPORTED, FIXTURES, ROOT, written

REFERENCES = (FIXTURES / "references.txt").read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def parser():
    return load(EXPORTED)


def assert_pinned(parser, path):
    """Records are left free to be corrected."""
    for line in path.read_text("utf-8").splitlines():
        expected = json.loads(line, parse_float=lambda x: pytest.approx(float(x), abs=1e-3))
        (found,) = parser(expected["text"])
        for key in ("tokens", "tags", "spans"):
            assert found[key] == expected[key]


def test_a_released_export_predicts_what_it_did(parser):
    assert_pinned(parser, FIXTURES / "released/format_1/citation.jsonl")


def test_many_gives_one_result_for_each_item(parser):
    items = [
        REFERENCES[0],
        "",
        {"id": 3, "text": "a\nb"},
        None,
        {"id": [4], "text": 5},
        "x " * 30_000,
    ]
    found = list(parser.many(items))
    assert [one.get("text") for one in found] == [REFERENCES[0], "", "a\nb", None, None, None]
    assert [one.get("id") for one in found] == [None, None, 3, None, [4], None]
    assert ["error" in one for one in found] == [False] * 3 + [True] * 3
    assert (found[1]["spans"], found[1]["record"]) == ([], {})
    assert parser(items) == found
    with pytest.raises(TypeError, match="several"):
        parser.many("text")


def test_many_is_lazy(parser):
    numbers = itertools.count()
    found = parser.many(f"Li {n}" for n in numbers)
    assert [one["text"] for one in itertools.islice(found, 3)] == ["Li 0", "Li 1", "Li 2"]
    assert next(numbers) < 50


def test_options_from_python(parser):
    span = {"label": "title", "start": 0, "end": REFERENCES[0].index(" ")}
    (fixed,) = parser(REFERENCES[0], fixed=[span], nbest=3)
    assert fixed["spans"][0] == {
        **span,
        "text": REFERENCES[0].split()[0],
        "corrected": 1,
        "confidence": pytest.approx(1, abs=1e-4),
    }
    assert len(fixed["nbest"]) == 3
    (barred,) = parser.many(REFERENCES[:1], forbidden=[{**span, "label": "authors"}])
    assert "authors" not in barred["tags"][0]
    with pytest.raises(TypeError, match="nbset"):
        parser.many([], nbset=2)


@pytest.mark.parametrize("format", ["jsonl", "records", "csl", "bibtex", "csv", "html", "conll"])
def test_results_can_be_written_in_any_format(parser, caplog, format):
    text = io.StringIO()
    parser.write(parser.many([REFERENCES[0], None, REFERENCES[1]]), text, format)
    for one in parser.many(REFERENCES[:2]):
        assert one["record"]["author"][0]["family"] in text.getvalue()
    assert "must be a string" in (text.getvalue() if format == "jsonl" else caplog.text)


def test_threads_and_pickles_agree(parser):
    batches = [REFERENCES[i:] for i in range(len(REFERENCES))] * 4
    expected = list(map(parser, batches))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(pickle.loads(pickle.dumps(parser)), batches)) == expected


class Trap:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def saved(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        (
            "manifest.json",
            lambda old: old.replace(b'"format": 1', b'"format": 99'),
            "version 99.*upgrade",
        ),
        ("manifest.json", lambda old: b"[]", "damaged"),
        ("manifest.json", lambda old: old.replace(b'"spelling"', b'"os.system"'), "damaged"),
        ("emissions.onnx", lambda old: old[:999], "damaged"),
        ("start.npy", lambda old: saved(np.zeros(3)), "don't fit"),
        ("start.npy", lambda old: saved(np.array([Trap()])), "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, monkeypatch, member, change, message):
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile(EXPORTED) as old, zipfile.ZipFile("model", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    with pytest.raises(InputError, match=f"model: .*{message}"):
        load("model")
    assert os.listdir() == ["model"]


@pytest.mark.parametrize(
    "harm", [lambda b: b[:5000], lambda b: b"", lambda b: b[:9000] + b"x" + b[9001:]]
)
def test_a_file_that_is_cut_short_or_altered(tmp_path, harm):
    with pytest.raises(InputError, match="damaged"):
        load(written(tmp_path / "a.elcrf", harm(EXPORTED.read_bytes())))


@pytest.mark.parametrize(
    "words",
    [["--help"], ["init", "new"], ["extract", str(EXPORTED), "in.txt", "-f", "html"]],
    ids=lambda words: words[0],
)
def test_light_commands_import_nothing_heavy_and_leave_no_file(tmp_path, words):
    written(tmp_path / "in.txt", REFERENCES[0])
    command = [sys.executable, "-X", "importtime", "-m", "elcrf_allennlp", *words]
    (tmp_path / "home").mkdir()
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "HOME": str(tmp_path / "home")}
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "elcrf_allennlp" in imported and not imported & {"torch", "allennlp", "numba"}
    assert not list((tmp_path / "home").iterdir())
