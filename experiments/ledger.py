"""results.json: every published score, under the keys of the runs that gave it.

A score that runs/ lacks is taken from here, but only while its config and data are unchanged.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.evaluation.comparison import paired_bootstrap
from elcrf_allennlp.sources.files import replacing
from experiments.plan import Pair
from experiments.protocols import Experiment

Scores = dict[str, Any]


def key_of(experiments: Sequence[Experiment]) -> str:
    return " ".join(f"{e.key}/{e.stored(e.scored_on).stem}" for e in experiments)


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path, self._saved = path, json.loads(path.read_text("utf-8"))
        self.used: dict[str, Scores] = {kind: {} for kind in ("runs", "pairs")}

    def _get(self, kind: str, experiments: Sequence[Experiment], make: Callable[[], Any]) -> Any:
        if not experiments or any(e.lacking for e in experiments):
            return None
        key = key_of(experiments)
        if key not in self.used[kind]:
            here = all(e.result for e in experiments)
            if found := make() if here else self._saved.get(kind, {}).get(key):
                self.used[kind][key] = json.loads(json.dumps(found), parse_float=_rounded)
        return self.used[kind].get(key)

    def run(self, experiment: Experiment) -> Scores | None:
        return self._get(
            "runs", [experiment], lambda: {**experiment._asdict(), **experiment.result}
        )

    def pair(self, pair: Pair) -> Scores | None:
        """B minus A by a paired bootstrap."""

        def compared() -> Scores:
            a, b = ([predictions.load(e.stored(e.scored_on)) for e in side] for side in pair)
            return {"all": paired_bootstrap(a, b, 10_000)}

        return self._get("pairs", [*pair.a, *pair.b] if all(pair) else [], compared)

    def save(self) -> None:
        with replacing(self._path) as file:
            lines = (
                f'"{kind}": {{\n'
                + ",\n".join(f'"{key}": {json.dumps(one)}' for key, one in found.items())
                + "\n}"
                for kind, found in self.used.items()
            )
            file.write("{\n" + ",\n".join(lines) + "\n}\n")


def _rounded(number: str) -> float:
    return round(float(number), 7)
