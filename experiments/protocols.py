"""How a config is trained and scored on the real corpora.

A run's folder is named by a hash of its resolved config and of the contents of its data, so a
change to either is a new run, and experiments that differ only in name share one.
"""

import hashlib
import json
import shutil
import subprocess
import time
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import _jsonnet
from allennlp.commands.train import train_model
from allennlp.common import Params

import elcrf_allennlp.plugin  # noqa: F401
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.evaluation.cross_validation import cross_validate
from elcrf_allennlp.models.archives import load_archive
from elcrf_allennlp.sources.files import replacing
from elcrf_allennlp.training.fit import reader_of
from experiments import crfsuite
from experiments.corpora import BUILT, CORPORA, RUNS
from experiments.data import ROOT, data_folder, digest

NO_COMMIT = "an unknown commit"
_MEASURED = ("elcrf_allennlp", "training_config", "fixtures", "experiments/*.py")


class Experiment(NamedTuple):
    corpus: str  # a key of CORPORA
    config: str  # a file under training_config/ without its ending
    changes: str = ""  # jsonnet laid over it, as in `+ {...}`. G is GloVe.
    seed: int = 1  # 0 is AllenNLP's default seeds
    scored_on: str = "test"  # or "dev", or "folds"
    folds: int = 0
    peer: bool = False  # python-crfsuite, on this config's tokens
    added: str = ""  # rules that only scoring has, as JSON
    start: "Experiment | None" = None  # the run whose weights it goes on from

    @property
    def key(self) -> str:
        trained = [_by_content(resolved(self)[0]), self.folds, self.peer]
        return hashlib.sha256(json.dumps(trained, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def folder(self) -> Path:
        return RUNS / self.key

    @property
    def archive(self) -> Path:
        return self.folder / "model.tar.gz"

    def stored(self, part: str) -> Path:
        """The predictions on some data, with their scores beside them as `.json`."""
        data = json.dumps(_by_content(resolved(self)[1] if part == "test" else None)) + self.added
        return self.folder / f"{part}-{hashlib.sha256(data.encode()).hexdigest()[:8]}.jsonl"

    @property
    def result(self) -> dict[str, Any] | None:
        if self.lacking:
            return None
        path = self.stored(self.scored_on).with_suffix(".json")
        return json.loads(path.read_text("utf-8")) if path.exists() else None

    @property
    def ready(self) -> bool:
        """Whether its data is here, and the run that it starts from, if any."""
        return not self.lacking and (not self.start or self.start.archive.exists())

    @property
    def lacking(self) -> list[str]:
        if self.start and self.start.lacking:
            return self.start.lacking
        return [path for path in _paths(resolved(self)) if not Path(path).exists()]


@cache
def resolved(experiment: Experiment) -> list[Any]:
    """The config, and the test data."""
    corpus = CORPORA[experiment.corpus]
    seeded = ("random", "numpy", "pytorch") if experiment.seed else ()
    seeds = "".join(f"{name}_seed: {experiment.seed}," for name in seeded)
    changes = experiment.changes + corpus.changes
    if experiment.start:
        archive = json.dumps(str(experiment.start.archive))
        changes += f"+ {{vocabulary: {{type: 'from_files', directory: {archive}}},"
        changes += f"model+: {{pretrained_file: {archive}}}}}"
    snippet = (
        f"local D = {json.dumps(str(data_folder()))}, B = {json.dumps(str(BUILT))},"
        "G = D + '/glove/glove.100d.subset.txt.gz';"
        f"[(import '{experiment.config}.jsonnet') {changes} + {{ {seeds}"
        f"train_data_path: {corpus.train}, validation_data_path: {corpus.dev} }}, {corpus.test}]"
    )
    return json.loads(_jsonnet.evaluate_snippet(str(ROOT / "training_config" / "_"), snippet))


def _is_data(value: Any) -> bool:
    return isinstance(value, str) and value.startswith((str(data_folder()), str(BUILT)))


def _paths(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [path for part in parts for path in _paths(part)]
    return [value] if _is_data(value) else []


def _by_content(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _by_content(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(_by_content, value))
    if _is_data(value):
        return digest(value)
    if isinstance(value, str) and value.startswith("fixtures/"):
        return digest(ROOT / value)
    return value.removeprefix(str(RUNS)) if isinstance(value, str) else value


def current_commit() -> str:
    """It ends in `+` if the code or the configs differ from that commit's."""

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()

    try:
        is_changed = bool(git("status", "--porcelain", "--", *_MEASURED))
        return git("rev-parse", "--short", "HEAD") + "+" * is_changed
    except (OSError, subprocess.CalledProcessError):
        return NO_COMMIT


def run(experiment: Experiment) -> None:
    folder, (config, test) = experiment.folder, resolved(experiment)
    folder.mkdir(parents=True, exist_ok=True)
    began, commit = time.process_time(), current_commit()
    with open(folder / "log.txt", "a", encoding="utf-8") as log, redirect_stderr(log):
        if experiment.scored_on == "folds":
            rows = {"folds": _pooled(experiment, config)}
        else:
            data = {"dev": config["validation_data_path"]}
            data.update({"test": test} if experiment.scored_on == "test" else {})
            rows = _held_out(experiment, config, data)
    training = folder / "training" / "metrics.json"
    metrics = json.loads(training.read_text("utf-8")) if training.exists() else None
    for part, tagged in rows.items():
        if experiment._replace(scored_on=part).result:
            continue
        result: dict[str, Any] = {"commit": commit, "metrics": predictions.score(tagged).metrics()}
        result["seconds"] = round(time.process_time() - began) if part != "test" else 0
        if metrics:
            result.update(best_epoch=metrics["best_epoch"] + 1, epochs=metrics["epoch"] + 1)
            result["last_dev_token_f1"] = metrics["validation_token_f1"]
        predictions.save(tagged, experiment.stored(part))
        with replacing(experiment.stored(part).with_suffix(".json")) as file:
            json.dump(result, file, indent=1)


def _pooled(experiment: Experiment, config: dict[str, Any]) -> list[predictions.Tagged]:
    if experiment.peer:
        return crfsuite.cross_validate(config, experiment.folds)
    folder = experiment.folder / "folds"
    cross_validate(config, folder, experiment.folds)
    return predictions.load(folder / predictions.PREDICTIONS)


def _held_out(
    experiment: Experiment, config: dict[str, Any], data: dict[str, Any]
) -> dict[str, list[predictions.Tagged]]:
    reader = reader_of(config)
    if experiment.peer:
        peer = crfsuite.Baseline(reader.documents(config["train_data_path"]))
        return {part: peer.tagged(reader.documents(path)) for part, path in data.items()}
    model = load_archive(_trained(config, experiment), json.loads(experiment.added or "[]")).model
    return {
        part: predictions.predict(model, reader, reader.documents(path))
        for part, path in data.items()
    }


def _trained(config: dict[str, Any], experiment: Experiment) -> Path:
    archive, training = experiment.archive, experiment.folder / "training"
    if not archive.exists():
        resumable = any(training.glob("model_state_*"))
        params = Params(json.loads(json.dumps(config)))
        train_model(params, training, recover=resumable, force=not resumable)
        shutil.move(training / "model.tar.gz", archive)
        for weights in training.glob("*.th"):
            weights.unlink()
    return archive
