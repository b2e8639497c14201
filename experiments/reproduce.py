"""Runs what runs/reproduce/ lacks, then rewrites results.json and the tables of docs/results.md.

    python -m experiments.reproduce [--only PATTERN] [--jobs N] [--tables]

results.json holds scores only. Predictions quote the corpora, so they stay under runs/.
"""

import argparse
import json
import os
import re
import shutil
import sys
from importlib import import_module
from typing import Any

import joblib
from tqdm import tqdm

from elcrf_allennlp.dataset_readers.formats.table import parse_table
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.evaluation.comparison import paired_bootstrap
from elcrf_allennlp.evaluation.scoring import Scorer
from elcrf_allennlp.labels.handover import OUTSIDE
from elcrf_allennlp.labels.schemes import Scheme
from elcrf_allennlp.text.files import find_files, read_lines, replacing
from experiments import plan, protocols, rules
from experiments.data import ROOT, data_folder
from experiments.tables import write_tables

RESULTS = ROOT / "experiments" / "results.json"


def _result(experiment: protocols.Experiment) -> dict[str, Any] | None:
    """The finished run's result, unless the plan has changed since."""
    path = experiment.folder / "result.json"
    result = json.loads(path.read_text("utf-8")) if path.exists() else None
    return result if result and result["experiment"] == experiment._asdict() else None


def _run(experiment: protocols.Experiment) -> None:
    import_module("elcrf_allennlp.plugin")
    if (experiment.folder / "result.json").exists():
        shutil.rmtree(experiment.folder)
    protocols.run(experiment)


def _lacking(experiment: protocols.Experiment) -> list[str]:
    text = json.dumps(experiment.resolved(str(data_folder())))
    needed = ("handover/documents", "glove/glove.100d.subset.txt.gz")
    return [
        str(data_folder() / p) for p in needed if p in text and not (data_folder() / p).exists()
    ]


def _pair(corpus: str, names: tuple[list[str], list[str]]) -> dict[str, Any] | None:
    paths = [[protocols.RUNS / name / predictions.PREDICTIONS for name in side] for side in names]
    if not all(path.exists() for side in paths for path in side):
        return None
    crf, elcrf = ([predictions.load(path) for path in side] for side in paths)
    found = {
        "all": paired_bootstrap(crf, elcrf, 10_000),
        "gold": rules.breaches(corpus, crf[0], "gold"),
        "crf": [rules.breaches(corpus, run, "predicted") for run in crf],
        "elcrf": [rules.breaches(corpus, run, "predicted") for run in elcrf],
    }
    if corpus == "handover":
        found["late"] = paired_bootstrap([crf[0][50:]], [elcrf[0][50:]], 10_000)
    return found


def _organisers() -> dict[str, Any]:
    pairs = []
    for path in find_files(data_folder() / "handover" / "documents"):
        rows = [row.cells for sentence in parse_table(read_lines(path)) for row in sentence]
        pairs.append(([row[-2] for row in rows], [row[-1] for row in rows]))
    scheme = Scheme("bare", OUTSIDE)
    return {
        "metrics": Scorer.of(pairs, scheme).metrics(),
        "late": Scorer.of(pairs[50:], scheme).metrics(),
    }


def gather(saved: dict[str, Any]) -> dict[str, Any]:
    """The saved results, with whatever has been run here in their place."""
    for experiment in plan.everything():
        if result := _result(experiment):
            saved["runs"][experiment.name] = {k: v for k, v in result.items() if k != "experiment"}
    for title, (corpus, *names) in plan.PAIRS.items():
        if found := _pair(corpus, tuple(names)):
            saved["pairs"][title] = found
    if (data_folder() / "handover" / "documents").exists():
        saved["runs"]["handover-organisers"] = _organisers()
    return saved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run only experiments whose names match")
    parser.add_argument("--jobs", type=int, default=-1, help="experiments at once, one core each")
    parser.add_argument("--tables", action="store_true", help="run nothing; rewrite the tables")
    arguments = parser.parse_args()
    os.environ.setdefault("ELCRF_CACHE", str(ROOT / "runs" / "cache"))
    chosen = [] if arguments.tables else plan.everything()
    waiting = [e for e in chosen if re.search(arguments.only, e.name) and not _result(e)]
    lacking = {e.name: _lacking(e) for e in waiting}
    ready = [e for e in waiting if not lacking[e.name]]
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(arguments.jobs, return_as="generator_unordered", batch_size=1)
        for _ in tqdm(parallel(map(joblib.delayed(_run), ready)), "experiments", len(ready)):
            pass
    results = gather(json.loads(RESULTS.read_text("utf-8")))
    with replacing(RESULTS) as file:
        rounded = json.loads(json.dumps(results), parse_float=lambda x: round(float(x), 7))
        file.write(json.dumps(rounded, indent=1, sort_keys=True) + "\n")
    write_tables(rounded, ROOT / "docs" / "results.md")
    if paths := sorted({path for paths in lacking.values() for path in paths}):
        skipped = len(waiting) - len(ready)
        sys.exit(f"{skipped} experiments were not run, for lack of {paths}; see docs/data.md")


if __name__ == "__main__":
    main()
