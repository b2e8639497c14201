"""What a release stored must open in every later one. These fixtures are never rebuilt."""

import json
import shutil
from pathlib import Path

import pytest
import torch

import elcrf_allennlp
from elcrf_allennlp.models.archives import FORMAT_VERSION
from tests.engine.test_runtime import assert_pinned
from tests.helpers import FIXTURES, elcrf


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path, monkeypatch):
    folder = shutil.copytree(FIXTURES / f"released/format_{request.param}", tmp_path / "stored")
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("task", ["citation", "handover"])
@pytest.mark.parametrize("model", ["{}.tar.gz", "{}.elcrf"])
def test_an_archive_and_its_export_predict_what_it_did(stored, task, model):
    if model.endswith("elcrf"):
        assert elcrf("export", f"{task}.tar.gz", "-o", model.format(task)) == 0
    assert_pinned(elcrf_allennlp.load(model.format(task)), stored / f"{task}.jsonl")


def test_a_checkpoint_resumes(stored):
    """It was stopped before the last of 12 epochs."""
    assert elcrf("train", "checkpoint/config.json", "-s", "checkpoint", "--recover") == 0
    assert [path.name for path in stored.glob("checkpoint/metrics_*")] == ["metrics_epoch_11.json"]
    state = torch.load("checkpoint/training_state_e12_b0.th")
    assert {int(weight["step"]) for weight in state["optimizer"]["state"].values()} == {12 * 4}


def test_a_cross_validation_is_compared_and_resumed(stored, capsys):
    folder = stored / "cross_validation"
    expected = json.loads((folder / "metrics.json").read_text("utf-8"))
    assert elcrf("compare", folder, folder, "--json") == 0
    compared = json.loads(capsys.readouterr().out)["metrics"]
    assert compared["span_f1"]["a"] == expected["span_f1"] > 0
    (folder / "predictions.jsonl").unlink()
    assert elcrf("cross-validate", "folds.json", "-s", folder, "-k", 2, "--json") == 0
    assert json.loads(capsys.readouterr().out) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("name", ["frozen", "tuned"])
def test_an_archive_with_an_encoder_predicts_what_it_did(name, monkeypatch, tmp_path):
    pytest.importorskip("safetensors", reason="transformers 4.20 never read the sample encoder")
    monkeypatch.chdir(FIXTURES / "released/encoders_1")
    assert_pinned(elcrf_allennlp.load(f"{name}.tar.gz"), Path(f"{name}.jsonl"))
    if name == "tuned":
        assert elcrf("export", "tuned.tar.gz", "-o", tmp_path / "a.elcrf") == 0
        assert_pinned(elcrf_allennlp.load(tmp_path / "a.elcrf"), Path("tuned.jsonl"))


@pytest.mark.parametrize("name", ["frozen", "tuned"])
def test_an_archive_of_the_pretrained_embedder_predicts_what_it_did(name, monkeypatch):
    pytest.importorskip("tokenizers", "0.20")  # older ones can't read the stored tokenizer
    monkeypatch.chdir(FIXTURES / "released/encoders_2")
    assert_pinned(elcrf_allennlp.load(f"{name}.tar.gz"), Path(f"{name}.jsonl"))


@pytest.mark.parametrize("name", ["frozen", "fitted", "unrounded"])
def test_an_exported_encoder_predicts_what_it_did(name, monkeypatch):
    pytest.importorskip("tokenizers", "0.20")  # older ones can't read the stored tokenizer
    monkeypatch.chdir(FIXTURES / "released/encoders_2")
    assert_pinned(elcrf_allennlp.load(f"{name}.elcrf"), Path(f"{name}.elcrf.jsonl"))
