"""How a config is trained and scored on the real corpora."""

import copy
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import _jsonnet
from allennlp.commands.train import train_model
from allennlp.common import Params

from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.evaluation.cross_validation import cross_validate, fold_config
from elcrf_allennlp.text.files import replacing
from elcrf_allennlp.training.fit import fit, reader_of
from experiments import crfsuite
from experiments.data import ROOT, data_folder

RUNS = ROOT / "runs" / "reproduce"

_UMASS = "train_data_path: D + '/umass/training.docs', validation_data_path: D + '/umass/dev.docs'"
_HANDOVER = "train_data_path: { path: D + '/handover/documents' }"
_EARLY = "train_data_path: { path: D + '/handover/documents', documents: std.range(0, 49) }"
DATA = {
    "dev": _UMASS,
    "test": _UMASS,
    "early": _EARLY,
    "split": _EARLY,
    "5-fold": _HANDOVER,
    "loo": _HANDOVER,
}


class Experiment(NamedTuple):
    """The protocols on UMass are `dev` and `test`. On handover they are `5-fold`, `loo`, `early`
    (5-fold within documents 0 to 49) and `split` (the same, starting from each fold's CRF)."""

    name: str
    protocol: str
    config: str  # a file under training_config/ without its ending, or "crfsuite"
    changes: str = ""  # jsonnet fields laid over it. D is the data folder, and G the GloVe file.
    seed: int = 0  # 0 is AllenNLP's default seeds

    @property
    def folder(self) -> Path:
        return RUNS / self.name

    def resolved(self, data: str) -> dict[str, Any]:
        base = self.config
        if base == "crfsuite":
            base = "crf_citation" if self.protocol in ("dev", "test") else "crf_handover"
        seeds = "".join(
            f"{n}_seed: {self.seed}," for n in ("random", "numpy", "pytorch") if self.seed
        )
        snippet = (
            f"local D = {json.dumps(data)}, G = D + '/glove/glove.100d.subset.txt.gz';"
            f"(import '{base}.jsonnet') + {{ {seeds} {DATA[self.protocol]} }}"
            f" + {{ {self.changes} }}"
        )
        return json.loads(_jsonnet.evaluate_snippet(str(ROOT / "training_config" / "_"), snippet))


def run(experiment: Experiment) -> None:
    """Leaves `predictions.jsonl`, for the set that the protocol reports, and then `result.json`."""
    folder, config = experiment.folder, experiment.resolved(str(data_folder()))
    began, began_working = time.time(), time.process_time()
    result: dict[str, Any] = {"experiment": experiment._asdict()}
    if experiment.protocol in ("dev", "test"):
        rows = _held_out(experiment, config, result)
    elif experiment.config == "crfsuite":
        rows = crfsuite.cross_validate(config, 5 if experiment.protocol != "loo" else None)
    elif experiment.protocol == "split":
        rows = _from_split_crfs(experiment, config)
    else:
        cross_validate(config, folder, 5 if experiment.protocol != "loo" else None)
        rows = predictions.load(folder / predictions.PREDICTIONS)
    folder.mkdir(parents=True, exist_ok=True)
    predictions.save(rows, folder / predictions.PREDICTIONS)
    result["metrics"] = predictions.score(rows).metrics()
    if experiment.protocol in ("5-fold", "loo"):
        result["late"] = predictions.score(rows[50:]).metrics()
    result["wall_seconds"] = round(time.time() - began)
    result["cpu_seconds"] = round(time.process_time() - began_working)
    with replacing(folder / "result.json") as file:
        json.dump(result, file, indent=1)


def _held_out(
    experiment: Experiment, config: dict[str, Any], result: dict[str, Any]
) -> list[predictions.Tagged]:
    reader = reader_of(config)
    tag: Callable[[Any], list[predictions.Tagged]]
    if experiment.config == "crfsuite":
        tag = crfsuite.Baseline(reader.documents(config["train_data_path"])).tagged
    else:
        model, metrics = fit(config)
        result["best_epoch"], result["epochs"] = metrics["best_epoch"] + 1, metrics["epoch"] + 1

        def tag(documents: Any) -> list[predictions.Tagged]:
            return predictions.predict(model, reader, documents)

    rows = tag(reader.documents(config["validation_data_path"]))
    if experiment.protocol == "dev":
        return rows
    result["dev"] = predictions.score(rows).metrics()
    return tag(reader.documents(data_folder() / "umass" / "testing.docs"))


def _from_split_crfs(experiment: Experiment, config: dict[str, Any]) -> list[predictions.Tagged]:
    crf = experiment._replace(changes=experiment.changes + "} + {latent:: false")
    reader, rows = reader_of(config), []
    documents = reader.documents(config["train_data_path"])
    for fold in range(5):
        first, second = (
            fold_config(one, fold, 5, len(documents))
            for one in (crf.resolved(str(data_folder())), copy.deepcopy(config))
        )
        with tempfile.TemporaryDirectory() as folder:
            train_model(Params(first), folder)
            second["vocabulary"]["extend"] = second["model"]["pretrained_file"] = folder
            rows += predictions.predict(fit(second)[0], reader, documents[fold::5])
    return rows
