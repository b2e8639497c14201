"""k-fold cross-validation by document, resumable and in parallel.

A run's folder holds `plan.json`, one `fold_<k>.jsonl` for each finished fold, and at the end the
pooled `predictions.jsonl` and `metrics.json`.
"""

import hashlib
import json
import logging
import random
import sys
import warnings
from pathlib import Path
from typing import Any

import joblib
from allennlp.common import Params
from tqdm import tqdm

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.sources.files import replacing
from elcrf_allennlp.training.fit import fit, reader_of

FORMAT_VERSION = 1
_VALIDATION_SHARE = 0.1


def fold_config(config: dict[str, Any], fold: int, folds: int, size: int) -> dict[str, Any]:
    """Document i is held out in fold i mod k, and the config's own validation and test data are
    left out. A config with `patience` stops on a tenth of the fold's training documents."""
    data = config["train_data_path"]
    training = [i for i in range(size) if i % folds != fold]
    kept = {k: v for k, v in config.items() if k not in ("validation_data_path", "test_data_path")}
    if config["trainer"].get("patience"):
        if len(training) < 2:
            raise InputError("there are too few documents to set some aside for early stopping")
        count = max(1, round(_VALIDATION_SHARE * len(training)))
        stopping = sorted(random.Random(fold).sample(training, count))
        training = sorted(set(training) - set(stopping))
        kept["validation_data_path"] = {"path": data, "documents": stopping}
    train_data = {"path": data, "documents": training}
    return {**kept, "train_data_path": train_data, "datasets_for_vocab_creation": ["train"]}


def run_fold(
    config: dict[str, Any], fold: int, folds: int, packages: tuple[str, ...]
) -> tuple[int, list[predictions.Tagged]]:
    """Runs on a worker, perhaps on another machine. It writes nothing that lasts."""
    load_plugin(packages)
    logging.getLogger("allennlp").setLevel(logging.ERROR)
    reader = reader_of(config)
    documents = reader.documents(config["train_data_path"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        model, _ = fit(fold_config(config, fold, folds, len(documents)))
    return fold, predictions.predict(model, reader, documents[fold::folds])


def cross_validate(
    config: dict[str, Any],
    folder: Path,
    folds: int | None,
    jobs: int = 1,
    packages: tuple[str, ...] = (),
) -> dict[str, float]:
    """Pools every fold's predictions, then scores them. `folds=None` is leave-one-out.

    The folds run on whichever joblib back end is active.
    """
    documents = reader_of(config).documents(config["train_data_path"])
    predictions.require_labels(documents)
    folds = len(documents) if folds is None else folds
    if not 2 <= folds <= len(documents):
        raise InputError(f"{len(documents)} documents can't make {folds} folds")
    content = json.dumps([(document.text, document.tags) for document in documents])
    digest = hashlib.sha256(content.encode()).hexdigest()
    _claim(folder, {"format": FORMAT_VERSION, "folds": folds, "data": digest, "config": config})

    paths = [folder / f"fold_{fold}.jsonl" for fold in range(folds)]
    waiting = [fold for fold, path in enumerate(paths) if not path.exists()]
    if jobs != 1 and config["trainer"].get("cuda_device") is None:  # or each would take GPU 0
        config = {**config, "trainer": {**config["trainer"], "cuda_device": -1}}
    finished = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)(
        joblib.delayed(run_fold)(config, fold, folds, packages) for fold in waiting
    )
    done = folds - len(waiting)
    for fold, rows in tqdm(finished, "folds", total=folds, initial=done, disable=None):
        predictions.save(rows, paths[fold])
        if not sys.stderr.isatty():
            print(f"Fold {fold + 1} of {folds} is done", file=sys.stderr)

    by_fold = [predictions.load(path) for path in paths]
    pooled = [by_fold[i % folds][i // folds] for i in range(len(documents))]
    predictions.save(pooled, folder / predictions.PREDICTIONS)
    metrics = predictions.score(pooled).metrics(per_field=True)
    with replacing(folder / "metrics.json") as file:
        json.dump(metrics, file, indent=2)
    return metrics


def _claim(folder: Path, plan: dict[str, object]) -> None:
    """Starts a run in the folder, or checks that the one there is the same."""
    path = folder / "plan.json"
    if not path.exists():
        if any(not entry.name.startswith(".") for entry in folder.glob("*")):
            raise InputError("the folder is not empty, and holds no cross-validation", str(folder))
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            json.dump(plan, file, indent=2)
        return
    try:
        saved = json.loads(path.read_text("utf-8"))
        newer = saved["format"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"the plan is damaged ({error})", str(path)) from error
    if newer:
        raise InputError("a newer release wrote this run; upgrade elcrf_allennlp", str(path))
    old, new = (Params(json.loads(json.dumps(one))).as_flat_dict() for one in (saved, plan))
    for one in (old, new):  # the default trainer is the resumable one
        one.setdefault("config.trainer.type", "resumable")
    if changed := sorted(key for key in {*old, *new} if old.get(key) != new.get(key)):
        raise InputError(
            f"the run here differs in {', '.join(changed)}; choose another folder", str(folder)
        )
