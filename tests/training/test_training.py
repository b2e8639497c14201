import json

import pytest
import torch
from allennlp.training.optimizers import SgdOptimizer

from elcrf_allennlp.training.checkpointer import AtomicCheckpointer
from elcrf_allennlp.training.schedulers import InverseTimeDecay
from tests.helpers import FIXTURES, TRAPS, config, elcrf, start, train, written


class Killed(BaseException):
    pass


def weights(path):
    return torch.load(path, map_location="cpu")


@pytest.mark.parametrize("fatal_write", range(1, 9))
def test_a_run_killed_while_writing_any_file_resumes(tmp_path, monkeypatch, fatal_write):
    """Each epoch writes a training state, a model state and best.th."""
    settings = config(
        "elcrf_columns", "num_epochs:: 3, validation_data_path: null, learning_rate:: 0.02"
    )
    save, writes = torch.save, []

    def dying_save(value, file):
        writes.append(file)
        if len(writes) == fatal_write:
            file.write(b"half a file")
            raise Killed
        save(value, file)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(torch, "save", dying_save)
        train(settings, tmp_path)
    left_by_sigkill = written(tmp_path / ".best.th.77.partial", "half a file")
    assert train(settings, tmp_path, recover=True).exists()
    assert not left_by_sigkill.exists()
    assert json.loads((tmp_path / "metrics.json").read_text())["epoch"] == 2
    # So few steps in, the average trails the live weights closely, unless it follows a stale copy.
    name = "head.by_label.weight"
    live, best = (
        weights(tmp_path / "model_state_e3_b0.th")[name],
        weights(tmp_path / "best.th")[name],
    )
    assert 0 < (live - best).abs().mean() < 0.01


def test_a_kill_between_the_last_checkpoint_and_the_best_weights(tmp_path):
    settings = config("elcrf_columns")
    train(settings, tmp_path)
    expected = weights(tmp_path / "best.th")
    (tmp_path / "best.th").unlink()
    train(settings, tmp_path, recover=True)
    torch.testing.assert_close(weights(tmp_path / "best.th"), expected)


def test_clearing_batch_one_spares_batch_ten(tmp_path):
    for batch in (1, 10):
        written(tmp_path / f"model_state_e0_b{batch}.th", "")
    AtomicCheckpointer(tmp_path)._remove_checkpoint(0, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["model_state_e0_b10.th"]


def test_the_papers_decay():
    optimizer = SgdOptimizer([("w", torch.nn.Parameter(torch.zeros(1)))], lr=0.01)
    scheduler, rates = InverseTimeDecay(optimizer, 0.05), []
    for _ in range(3):
        rates.append(optimizer.param_groups[0]["lr"])
        scheduler.step()
    assert rates == pytest.approx([0.01, 0.01 / 1.05, 0.01 / 1.1])


@pytest.mark.release
def test_two_workers_drop_nothing_and_sum_their_metrics(tmp_path, capsys):
    """Five documents in batches of one, and a validation set that leaves one worker idle."""
    data = written(tmp_path / "train", "".join(f"a B-L{i}\nb O\n\n" for i in range(5)))
    dev = written(tmp_path / "dev", "a B-L0\nb B-L1\n")
    changes = f"""
        train_data_path: '{data}', validation_data_path: '{dev}', batch_size:: 1, num_epochs:: 2,
        distributed: {{cuda_devices: [-1, -1]}},
        model+: {{decode_in_training: true, per_field_metrics: true}},
    """
    path = written(tmp_path / "config.json", json.dumps(config("elcrf_columns", changes)))
    for name in TRAPS:
        written(tmp_path / f"{name}.py", "open('ran', 'a').write(__name__)")
    said, complaints = start("train", path, "-s", tmp_path / "run", cwd=tmp_path).communicate(
        timeout=400
    )
    assert not (tmp_path / "ran").exists() and "Traceback" not in complaints
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert f"best_validation_span_f1: {metrics['best_validation_span_f1']:.4f}" in said
    assert [metrics[f"training_span_support/L{i}"] for i in range(5)] == [1] * 5
    assert [metrics[f"validation_span_support/L{i}"] for i in range(2)] == [1] * 2
    assert elcrf("evaluate", tmp_path / "run/model.tar.gz", dev) == 0
    assert json.loads(capsys.readouterr().out)["loss"] == pytest.approx(
        metrics["best_validation_loss"], rel=1e-4
    )


@pytest.mark.parametrize(
    "loader",
    [
        "type: 'field_swapping', copies: 2",
        "type: 'with_extra', extra: ['fixtures/addresses/synthetic_train.jsonl']",
    ],
)
def test_what_a_loader_adds_is_never_scored(tmp_path, capsys, loader):
    changes = (
        f"swapped_copies:: 0, data_loader+: {{ {loader} }}, model+: {{ per_field_metrics: true }}"
    )
    settings = config("elcrf_spans", changes)
    del settings["validation_data_loader"], settings["dataset_reader"]["max_instances"]
    dev = FIXTURES / "addresses/synthetic_dev.jsonl"
    cities = dev.read_text("utf-8").count('"CITY"')
    archive = train(settings | {"train_data_path": str(dev)}, tmp_path)
    metrics = json.loads((tmp_path / "metrics.json").read_text("utf-8"))
    capsys.readouterr()
    assert elcrf("evaluate", archive, dev) == 0
    assert json.loads(capsys.readouterr().out)["span_support/CITY"] == cities
    assert metrics["validation_span_support/CITY"] == cities
