"""Runs what runs/reproduce/ lacks, then rewrites results.json and the tables of the results page.

    python -m experiments.reproduce [--only PATTERN] [--jobs N]

results.json holds scores only. Predictions quote the corpora, so they stay under runs/.
"""

import argparse
import os
import re
import sys

import joblib
from tqdm import tqdm

from experiments import corpora, plan, protocols
from experiments.data import ROOT
from experiments.publish import publish


def chosen(pattern: str) -> list[protocols.Experiment]:
    return [e for e in plan.everything() if re.search(pattern, " ".join(map(str, e)))]


def waiting(pattern: str = "") -> list[protocols.Experiment]:
    """One experiment for each run that is unfinished, and whose data is here."""
    return list({e.key: e for e in chosen(pattern) if e.ready and not e.result}.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run only those whose corpus or config match")
    parser.add_argument("--jobs", type=int, default=-1, help="experiments at once, one core each")
    arguments = parser.parse_args()
    os.environ.setdefault("ELCRF_CACHE", str(ROOT / "runs" / "cache"))
    corpora.build()
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        while ready := waiting(arguments.only):
            work = joblib.Parallel(arguments.jobs, return_as="generator_unordered", batch_size=1)
            jobs = map(joblib.delayed(protocols.run), ready)
            for _ in tqdm(work(jobs), "experiments", len(ready)):
                pass
    publish(ROOT)
    if paths := sorted({path for e in chosen(arguments.only) for path in e.lacking}):
        sys.exit(
            f"Some experiments were not run, and keep their published scores, for lack of {paths}; "
            "see docs/reference/data.md"
        )


if __name__ == "__main__":
    main()
