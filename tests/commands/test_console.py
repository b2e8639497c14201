"""AllenNLP's own command line, with none of our log settings, read as a new user would."""

import json
import os
import subprocess
import sys

import pytest
from allennlp.training import GradientDescentTrainer

from elcrf_allennlp.training.fit import fit
from tests.helpers import FIXTURES, config, elcrf, written

DEV = FIXTURES / "citations/synthetic_dev.docs"
ARCHIVE = FIXTURES / "released/format_1/citation.tar.gz"
METRICS = {"span_f1", "token_f1", "macro_f1", "span_precision", "span_recall"}


def python(*words, cwd):
    environment = {k: v for k, v in os.environ.items() if k != "ALLENNLP_LOG_LEVEL"}
    done = subprocess.run(
        [sys.executable, *map(str, words)], env=environment, cwd=cwd, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(), done.stderr.decode()


def allennlp(*words, cwd):
    out, err = python("-m", "allennlp", *words, "--include-package", "elcrf_allennlp", cwd=cwd)
    assert "\r" not in err and "already been registered" not in out + err
    return out, err


def test_train_has_a_line_an_epoch_and_no_bars(tmp_path):
    path = written(tmp_path / "a.json", json.dumps(config("elcrf_citation", "num_epochs:: 2")))
    out, err = allennlp("train", path, "-s", tmp_path / "run", cwd=tmp_path)
    assert "Epoch 2 of 2: training loss" in err and "WARNING" not in out + err


@pytest.mark.release
def test_evaluate_ends_with_the_metrics(tmp_path, capsys):
    out, err = allennlp("evaluate", ARCHIVE, DEV, "--batch-size", 7, cwd=tmp_path)
    assert elcrf("evaluate", ARCHIVE, DEV, "--batch-size", 7) == 0
    ours = capsys.readouterr()
    expected = json.loads(ours.out)
    expected["loss"] = pytest.approx(expected["loss"])  # two processes round it apart
    assert json.loads(out) == expected
    assert json.loads(out).keys() >= METRICS
    assert all("| venue/date/year " in text and "Recall" in text for text in (err, ours.err))


def test_importing_the_plugin_replaces_nothing_of_allennlps(tmp_path):
    script = """if True:
        import allennlp.commands
        from allennlp.common import Registrable, plugins, util
        plugins.import_plugins()
        before = {base: dict(names) for base, names in Registrable._registry.items()}
        util.import_module_and_submodules("elcrf_allennlp")
        print([n for b, names in before.items() for n in names if Registrable._registry[b][n] != names[n]])
    """
    assert python("-c", script, cwd=tmp_path)[0] == "[]\n"


def test_another_model_gets_the_stock_trainer(monkeypatch):
    used = []
    monkeypatch.setattr(GradientDescentTrainer, "train", lambda self: used.append(type(self)) or {})
    settings = config("elcrf_columns")
    parts = {key: settings["model"][key] for key in ("text_field_embedder", "encoder")}
    fit({**settings, "model": {"type": "simple_tagger", **parts}})
    assert used == [GradientDescentTrainer]
