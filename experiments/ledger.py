"""results.json: every published score, with the commit that measured it.

A score stays until a run of the same experiment replaces it, so publishing needs no corpus.
"""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.evaluation.comparison import paired_bootstrap
from elcrf_allennlp.sources.files import replacing
from experiments.plan import Pair
from experiments.protocols import NO_COMMIT, Experiment

Scores = dict[str, Any]


def name_of(*experiments: Experiment) -> str:
    """From what the plan says of them, and from nothing that is on this machine."""
    return hashlib.sha256(json.dumps(experiments).encode()).hexdigest()[:16]


def commits_of(scores: Iterable[Scores | None]) -> str:
    return ", ".join(dict.fromkeys(one.get("commit", NO_COMMIT) for one in scores if one))


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._scores = {"runs": {}, "pairs": {}, **json.loads(path.read_text("utf-8"))}

    def run(self, experiment: Experiment) -> Scores | None:
        name = name_of(experiment)
        if result := experiment.result:
            self._scores["runs"][name] = _rounded({**experiment._asdict(), **result})
        return self._scores["runs"].get(name)

    def pair(self, pair: Pair) -> Scores | None:
        """B minus A by a paired bootstrap, which takes the predictions of every run."""
        runs = [*pair.a, *pair.b]
        name, results = name_of(*runs), [run.result for run in runs]
        if all(pair) and all(results):
            a, b = ([predictions.load(e.stored(e.scored_on)) for e in side] for side in pair)
            found = {"commit": commits_of(results), "all": paired_bootstrap(a, b, 10_000)}
            self._scores["pairs"][name] = _rounded(found)
        return self._scores["pairs"].get(name)

    def save(self) -> None:
        with replacing(self._path) as file:
            lines = (
                f'"{kind}": {{\n'
                + ",\n".join(f'"{name}": {json.dumps(one)}' for name, one in found.items())
                + "\n}"
                for kind, found in self._scores.items()
            )
            file.write("{\n" + ",\n".join(lines) + "\n}\n")


def _rounded(scores: Scores) -> Scores:
    return json.loads(json.dumps(scores), parse_float=lambda number: round(float(number), 7))
