"""What AllenNLP offers every model must work with ours."""

import json
import re

import pytest
import torch
from allennlp.common import Params
from allennlp.data import DataLoader
from allennlp.models.archival import load_archive
from allennlp.training import GradientDescentTrainer

from elcrf_allennlp import load
from elcrf_allennlp.training import trainer
from elcrf_allennlp.training.fit import fit
from tests.helpers import FIXTURES, config, elcrf, train, written

DEV = FIXTURES / "citations/synthetic_dev.docs"
SCHEDULERS = {
    "reduce_on_plateau": "patience: 0, threshold: 9, factor: 0.5",
    "cosine": "t_initial: 4",
    "step": "step_size: 1",
    "multi_step": "milestones: [1]",
    "exponential": "gamma: 0.5",
    "noam": "model_size: 9, warmup_steps: 2",
    "slanted_triangular": "",
    "polynomial_decay": "",
    "linear_with_warmup": "warmup_steps: 2",
    "cosine_with_warmup": "num_warmup_steps: 1, num_training_steps: 9",
    "inverse_time": "",
}


def config_file(tmp_path, changes="", name="elcrf_columns"):
    return written(tmp_path / "config.json", json.dumps(config(name, changes)))


def stop_at(monkeypatch, step):
    steps, usual = [], GradientDescentTrainer.rescale_gradients

    def stopping(self):
        steps.append(None)
        if len(steps) == step:
            raise KeyboardInterrupt
        return usual(self)

    monkeypatch.setattr(GradientDescentTrainer, "rescale_gradients", stopping)


@pytest.mark.parametrize(
    "changes",
    [
        *(f"learning_rate_scheduler: {{type: '{k}', {v}}}" for k, v in SCHEDULERS.items()),
        "checkpointer+: {save_every_num_batches: 1}",
    ],
    ids=[*SCHEDULERS, "within an epoch"],
)
def test_a_recovered_run_is_the_unbroken_one(tmp_path, monkeypatch, changes):
    """An epoch is three steps."""
    path = config_file(tmp_path, f"num_epochs:: 3, trainer+: {{{changes}}}")
    assert elcrf("train", path, "-s", tmp_path / "whole") == 0
    stop_at(monkeypatch, 8)
    assert elcrf("train", path, "-s", tmp_path / "broken") == 130
    assert elcrf("train", path, "-s", tmp_path / "broken", "--recover") == 0
    found = [torch.load(tmp_path / run / "model_state_e3_b0.th") for run in ("whole", "broken")]
    torch.testing.assert_close(*found, rtol=0, atol=0)
    if "plateau" in changes:
        state = torch.load(tmp_path / "broken/training_state_e3_b0.th")
        assert state["optimizer"]["param_groups"][-1]["lr"] < 0.004


@pytest.mark.parametrize("trained", [False, True])
def test_a_kill_while_the_config_is_written(tmp_path, monkeypatch, trained):
    path, run = config_file(tmp_path, "num_epochs:: 2"), tmp_path / "run"
    if trained:
        stop_at(monkeypatch, 5)
        elcrf("train", path, "-s", run)
    written(run / "config.json", '{"dataset_rea')
    if trained:
        assert elcrf("train", path, "-s", run, "--recover", "-o", '{"model.rank": 3}') == 2
    assert elcrf("train", path, "-s", run, "--recover") == 0
    assert json.loads((run / "metrics.json").read_text())["epoch"] == 1


def test_scores_are_shown_each_epoch_and_reach_tensorboard(tmp_path, capsys):
    changes = "num_epochs:: 2, trainer+: {grad_norm: false, callbacks: ['tensorboard']}"
    assert elcrf("train", config_file(tmp_path, changes), "-s", tmp_path / "run") == 0
    last = json.loads((tmp_path / "run/metrics.json").read_text())["validation_span_f1"]
    line = capsys.readouterr().err.split("Epoch 2 of 2")[1].splitlines()[0]
    assert f"validation span_f1 {last:.4f}" in line
    assert b"span_f1" in next((tmp_path / "run/log/validation").iterdir()).read_bytes()


def test_a_key_that_the_trainer_ignores_is_named(caplog):
    fit(config("elcrf_columns", "trainer+: {epochs: 3}"))
    assert re.findall(r"no key '(\w+)'", caplog.text) == ["epochs"]


def test_find_lr(tmp_path):
    assert elcrf("find-lr", config_file(tmp_path), "-s", tmp_path / "lr", "--num-batches", 12) == 0
    assert (tmp_path / "lr/lr-losses.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_takes_a_batch_size_and_new_labels(citation_archive, tmp_path, capsys):
    data, scores = written(tmp_path / "a", "<title> Walks. </title> <shelf> 1 </shelf>\n" * 5), []
    for flags in ([], ["--batch-size", 2], ["--extend-vocab"]):
        assert elcrf("evaluate", citation_archive, data, *flags) == 0
        scores.append(json.loads(capsys.readouterr().out)["span_recall"])
    assert scores[0] == scores[1] and max(scores) <= 0.5


def test_a_batch_size_replaces_the_samplers():
    settings = config("elcrf_citation")
    params = Params({**settings["validation_data_loader"], "batch_size": 7})
    reader = load_archive(FIXTURES / "released/format_1/citation.tar.gz").dataset_reader
    assert len(DataLoader.from_params(params, reader=reader, data_path=DEV)) == -(-150 // 7)


def test_from_archive_learns_a_new_label(citation_archive, tmp_path):
    data = written(tmp_path / "a", "<title> Walks. </title> <shelf> B 12 </shelf>\n" * 16)
    changes = f"""
        train_data_path: '{data}', validation_data_path: null, learning_rate:: 0.03, num_epochs:: 8,
        model: {{type: 'from_archive', archive_file: '{citation_archive}'}}"""
    parser = load(train(config("elcrf_citation", changes), tmp_path / "run"))
    assert parser("Walks. B 12")[0]["tags"][-2:] == ["B-shelf", "I-shelf"]


def test_token_min_padding_length(tmp_path):
    data = written(tmp_path / "a", "a B-X\n")
    changes = f"""
        train_data_path: '{data}', validation_data_path: '{data}',
        dataset_reader+: {{token_indexers+: {{tokens: {{type: 'single_id', token_min_padding_length: 5}}}}}}"""
    parser = load(train(config("elcrf_columns", changes), tmp_path / "run"))
    assert parser("a", fixed=[{"label": "X", "start": 0, "end": 1}])[0]["tags"] == ["B-X"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ('{"dataset_reader.label_column": [1, 2]}', "under dataset_reader: Expected label_column"),
        ('{"model.ranks": 3}', "ranks"),
        ('{"dataset_reader.columns": 3}', "columns"),
        ('{"model.encoder.hidden_size": "big"}', "under model.encoder"),
        ('{"epochs": 3}', "epochs"),
        ("{model", "in the config"),
    ],
)
def test_a_mistake_in_a_config_is_one_line(tmp_path, capsys, overrides, message):
    assert elcrf("train", config_file(tmp_path), "-s", tmp_path / "run", "-o", overrides) == 2
    assert message in capsys.readouterr().err.rpartition("error: ")[2]


@pytest.mark.parametrize("name", ["elcrf_columns", "baselines/ldcrf_citation", "window_citation"])
def test_num_states_is_heeded(name):
    assert fit(config(name, "num_states:: 151"))[0].crf.num_states == 151


def test_the_papers_recipe_takes_another_optimiser(tmp_path):
    vectors = written(tmp_path / "vectors.txt", "the" + " 0.5" * 100)
    changes = f"vectors:: '{vectors}', trainer+: {{optimizer: {{type: 'adam'}}}}"
    assert fit(config("paper/crf_citation", changes))[1]["training_loss"] > 0


def test_an_unusable_gpu_is_passed_over(monkeypatch, caplog):
    if torch.cuda.is_available():
        pytest.skip("needs a machine with no usable GPU")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    model, _ = fit(config("elcrf_columns", "trainer+: {cuda_device: null}"))
    assert model.crf.start_scores.device.type == "cpu" and "GPU 0 is unusable" in caplog.text


def test_an_idle_workers_batch_can_be_sent_to_a_gpu(monkeypatch):
    utilities = pytest.importorskip("torch.distributed.utils")
    others = iter([1, 0])
    monkeypatch.setattr(trainer.dist, "all_reduce", lambda busy: busy.add_(next(others)))
    (batch,) = trainer._EvenShard([], torch.device("cpu"))
    assert utilities._to_kwargs((), batch, torch.device("cuda:0"), False)[1][0] == batch
