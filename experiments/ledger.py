"""results.json: every published score, under the keys of the runs that gave it.

A score that runs/ lacks is taken from here, but only while its config and data are unchanged.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.rules.survey import breaking
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.evaluation.comparison import paired_bootstrap
from elcrf_allennlp.evaluation.tagged import Tagged
from elcrf_allennlp.sources.files import replacing
from experiments import plan, speed
from experiments.plan import Pair
from experiments.protocols import Experiment

Scores = dict[str, Any]


def key_of(experiments: Sequence[Experiment]) -> str:
    return " ".join(f"{e.key}/{e.stored(e.scored_on).stem}" for e in experiments)


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path, self._saved = path, json.loads(path.read_text("utf-8"))
        self.used: dict[str, Scores] = {kind: {} for kind in ("runs", "pairs", "wholes", "speeds")}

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
        """B minus A by a paired bootstrap, and how often each side breaks the paper's rules."""

        def compared() -> Scores:
            a, b = ([predictions.load(e.stored(e.scored_on)) for e in side] for side in pair)
            found: Scores = {"all": paired_bootstrap(a, b, 10_000)}
            if rules := plan.PAPER_RULES.get(pair.a[0].corpus):
                found["gold"] = _broken(rules, a[0], "gold")
                for name, side in zip("ab", (a, b), strict=True):
                    found[name] = [_broken(rules, run, "predicted") for run in side]
            return found

        return self._get("pairs", [*pair.a, *pair.b] if all(pair) else [], compared)

    def wholes(self, experiment: Experiment) -> Scores | None:
        """The share of references with every tag right, and how many break a rule of `ONCE`."""

        def counted() -> Scores:
            rows = predictions.load(experiment.stored(experiment.scored_on))
            known = [row for row in rows if not any(map(is_partial, row.gold))]
            found = {"right": mean(row.gold == row.predicted for row in known)}
            for side in ("gold", "predicted"):
                each = _breaking(plan.ONCE[experiment.corpus.removesuffix("-dev")], rows, side)
                found[side] = sum(map(any, zip(*each, strict=True)))
            return found

        return self._get("wholes", [experiment], counted)

    def speeds(self, experiments: list[Experiment]) -> list[Scores] | None:
        return self._get("speeds", experiments, lambda: speed.rates(experiments))

    def save(self) -> None:
        with replacing(self._path) as file:
            lines = (
                f'"{kind}": {{\n'
                + ",\n".join(f'"{key}": {json.dumps(one)}' for key, one in found.items())
                + "\n}"
                for kind, found in self.used.items()
            )
            file.write("{\n" + ",\n".join(lines) + "\n}\n")


def _breaking(rules: Iterable[Any], rows: Sequence[Tagged], side: str) -> list[list[bool]]:
    fields = {
        s: [[span.label for span in row.spelling.spans(getattr(row, s))] for row in rows]
        for s in ("gold", side)
    }
    known = sorted({field for corpus in fields.values() for one in corpus for field in one})
    return [breaking(rule, fields[side], known) for rule in rules]


def _broken(rules: Mapping[str, Any], rows: Sequence[Tagged], side: str) -> dict[str, int]:
    return dict(zip(rules, map(sum, _breaking(rules.values(), rows, side)), strict=True))


def _rounded(number: str) -> float:
    return round(float(number), 7)
