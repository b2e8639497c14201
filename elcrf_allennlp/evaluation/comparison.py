"""Whether B beats A on the same documents, by how much, and in which fields."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.predictions import Tagged, score
from elcrf_allennlp.evaluation.scoring import METRICS, UNITS, Tally
from elcrf_allennlp.labels.partial import is_partial


def compare(
    a: Sequence[Tagged], b: Sequence[Tagged], samples: int = 10_000, seed: int = 0
) -> dict[str, Any]:
    """B minus A for each metric and field."""
    check_same_data(a, b)
    scorers, fields = (score(a), score(b)), {}
    for unit in ("span", "token"):
        before, after = (scorer.by_field(unit) for scorer in scorers)
        rows: list[dict[str, Any]] = []
        for field in {*before, *after}:
            x, y = before.get(field, Tally(0, 0, 0)), after.get(field, Tally(0, 0, 0))
            if x.gold:
                rows.append(
                    {
                        "field": field,
                        "support": x.gold,
                        "a": x.f1,
                        "b": y.f1,
                        "difference": y.f1 - x.f1,
                    }
                )
        fields[unit] = sorted(rows, key=lambda row: (-row["difference"], row["field"]))
    metrics = paired_bootstrap([a], [b], samples, seed)
    return {"documents": len(a), "samples": samples, "metrics": metrics, "fields": fields}


def check_same_data(a: Sequence[Tagged], b: Sequence[Tagged]) -> None:
    if len(a) != len(b):
        raise InputError(f"A has {len(a)} documents and B has {len(b)}; they must be the same")
    for x, y in zip(a, b, strict=True):
        if _content(x) != _content(y):
            raise InputError(f"A's text or gold labels differ from B's ({y.where})", x.where)


def _content(row: Tagged) -> tuple[str, list[tuple[int, int, tuple[str, ...]]]]:
    """Text and gold spans, in a form that neither the tokenizer nor the scheme changes."""
    ends = np.cumsum([0, *map(len, row.tokens)]).tolist()
    known = [row.outside if is_partial(tag) else tag for tag in row.gold]
    return "".join(row.tokens), [
        (ends[s], ends[e], path) for s, e, path in row.spelling.spans(known)
    ]


def paired_bootstrap(
    a: Sequence[Sequence[Tagged]], b: Sequence[Sequence[Tagged]], samples: int, seed: int = 0
) -> dict[str, dict[str, float]]:
    """Resamples documents, alike for both sides. A side's score is the mean over its runs.

    The interval holds the middle 95% of the differences. The p-value is two-sided: twice the
    share of differences on the far side of 0.
    """
    rng, size = np.random.default_rng(seed), len(a[0])
    tables = [[_counts(run) for run in side] for side in (a, b)]

    def scores(weights: np.ndarray) -> list[np.ndarray]:
        return [np.mean([_metrics(weights, t) for t in side], 0) for side in tables]

    differences = []
    for done in range(0, samples, 500):
        x, y = scores(rng.multinomial(size, np.full(size, 1 / size), min(500, samples - done)))
        differences.append(y - x)
    x, y = scores(np.ones((1, size)))
    found = {}
    for i, (name, drawn) in enumerate(zip(METRICS, np.concatenate(differences).T, strict=True)):
        beyond = min((drawn <= 0).sum(), (drawn >= 0).sum())
        values = (x[0, i], y[0, i], y[0, i] - x[0, i], *np.percentile(drawn, [2.5, 97.5]))
        found[name] = dict(
            zip(("a", "b", "difference", "low", "high"), map(float, values), strict=True)
        )
        found[name]["p_value"] = min(1.0, 2 * float(beyond + 1) / (samples + 1))
    return found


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
