"""Whether B beats A on the same documents, by how much, and in which fields."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

import numpy as np

from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.scoring import METRICS, UNITS, Scorer, Tally
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.predictions import Tagged, score

Runs = Sequence[Sequence[Tagged]]  # one side's, each on the same documents


def compare(a: Runs, b: Runs, samples: int = 10_000, seed: int = 0) -> dict[str, Any]:
    """B minus A for each metric and field. A side's score is the mean over its runs."""
    for run in (*a[1:], *b):
        check_same_data(a[0], run)
    scorers = [[score(run) for run in side] for side in (a, b)]
    return {
        "documents": len(a[0]),
        "samples": samples,
        "metrics": paired_bootstrap(a, b, samples, seed),
        "fields": {unit: _fields(scorers, unit) for unit in ("span", "token")},
        "runs": {n: [s.metrics() for s in side] for n, side in zip("ab", scorers, strict=True)},
    }


def _fields(scorers: list[list[Scorer]], unit: str) -> list[dict[str, Any]]:
    tables = [[scorer.by_field(unit) for scorer in side] for side in scorers]
    rows: list[dict[str, Any]] = []
    for field, tally in tables[0][0].items():
        x, y = (mean(run.get(field, Tally(0, 0, 0)).f1 for run in side) for side in tables)
        if tally.gold:
            rows.append(
                {"field": field, "support": tally.gold, "a": x, "b": y, "difference": y - x}
            )
    return sorted(rows, key=lambda row: (-row["difference"], row["field"]))


def check_same_data(a: Sequence[Tagged], b: Sequence[Tagged]) -> None:
    if len(a) != len(b):
        raise InputError(f"one run has {len(a)} documents and another {len(b)}; they must agree")
    for x, y in zip(a, b, strict=True):
        if _content(x) != _content(y):
            raise InputError(
                f"the text or gold labels differ from another run's ({y.where})", x.where
            )


def _content(row: Tagged) -> tuple[str, list[tuple[int, int, tuple[str, ...]]]]:
    """Text and gold spans, in a form that neither the tokenizer nor the scheme changes."""
    ends = np.cumsum([0, *map(len, row.tokens)]).tolist()
    known = [row.outside if is_partial(tag) else tag for tag in row.gold]
    return "".join(row.tokens), [
        (ends[s], ends[e], path) for s, e, path in row.spelling.spans(known)
    ]


def paired_bootstrap(a: Runs, b: Runs, samples: int, seed: int = 0) -> dict[str, dict[str, float]]:
    """Resamples the documents, alike for both sides, and the runs within each side.

    The interval holds the middle 95% of the differences. The p-value is two-sided: twice the
    share of differences on the far side of 0.
    """
    rng, size = np.random.default_rng(seed), len(a[0])
    tables = [[_counts(run) for run in side] for side in (a, b)]

    def drawn_score(weights: np.ndarray, side: list[np.ndarray]) -> np.ndarray:
        shares = _resampled(rng, len(side), len(weights)) / len(side)
        return np.einsum("dr,rdm->dm", shares, [_metrics(weights, table) for table in side])

    differences = []
    for done in range(0, samples, 500):
        weights = _resampled(rng, size, min(500, samples - done))
        differences.append(drawn_score(weights, tables[1]) - drawn_score(weights, tables[0]))
    x, y = (np.mean([_metrics(np.ones((1, size)), t) for t in side], 0) for side in tables)
    found = {}
    for i, (name, drawn) in enumerate(zip(METRICS, np.concatenate(differences).T, strict=True)):
        beyond = min((drawn <= 0).sum(), (drawn >= 0).sum())
        values = (x[0, i], y[0, i], y[0, i] - x[0, i], *np.percentile(drawn, [2.5, 97.5]))
        found[name] = dict(
            zip(("a", "b", "difference", "low", "high"), map(float, values), strict=True)
        )
        found[name]["p_value"] = min(1.0, 2 * float(beyond + 1) / (samples + 1))
    return found


def _resampled(rng: np.random.Generator, size: int, draws: int) -> np.ndarray:
    """(draws, size): how often each of `size` things is picked, with replacement."""
    return rng.multinomial(size, np.full(size, 1 / size), draws)


def _counts(run: Sequence[Tagged]) -> np.ndarray:
    """(documents, the three units then each token label, the three counts)."""
    scorers = [score([row]) for row in run]
    labels = sorted({field for s in scorers for unit, field, _ in s.counts if unit == "token"})
    table = np.zeros((len(run), len(UNITS) + len(labels), 3))
    for row, scorer in zip(table, scorers, strict=True):
        for (unit, field, name), count in scorer.counts.items():
            row[UNITS.index(unit), Tally._fields.index(name)] += count
            if unit == "token":
                row[len(UNITS) + labels.index(field), Tally._fields.index(name)] += count
    return table


def _metrics(weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
    correct, predicted, gold = np.moveaxis(np.tensordot(weights, counts, 1), 2, 0)
    f1 = 2 * correct / np.maximum(predicted + gold, 1)
    labels = ((predicted + gold)[:, len(UNITS) :] > 0).sum(1)
    return np.column_stack(
        [f1[:, : len(UNITS)], f1[:, len(UNITS) :].sum(1) / np.maximum(labels, 1)]
    )
