"""The four metrics, from tag strings. Pure Python."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.schemes import Scheme

UNITS = ("span", "leaf", "token")
METRICS = ("span_f1", "leaf_f1", "token_f1", "macro_f1")


class Tally(NamedTuple):
    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


class Scorer:
    """Counts by unit and field. A field is a whole path, such as `venue/date/year`."""

    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        self.counts: Counter[tuple[str, str, str]] = Counter()  # unit, field, a name in Tally

    @classmethod
    def of(cls, pairs: Iterable[tuple[Sequence[str], Sequence[str]]], scheme: Scheme) -> "Scorer":
        scorer = cls(scheme)
        for gold, predicted in pairs:
            scorer.add(gold, predicted)
        return scorer

    def add(self, gold: Sequence[str], predicted: Sequence[str]) -> None:
        """A token whose gold tag is partial counts as outside on both sides, so for nothing."""
        outside = self._scheme.outside
        pairs = zip(gold, predicted, strict=True)
        kept = [(outside, outside) if is_partial(pair[0]) else pair for pair in pairs]
        right, given = [pair[0] for pair in kept], [pair[1] for pair in kept]
        wanted = self._units(right)
        found = wanted if given == right else self._units(given)
        for name, units in (("gold", wanted), ("predicted", found), ("correct", wanted & found)):
            self.counts.update((unit, "/".join(path), name) for unit, _, _, path in units)

    def _units(self, tags: list[str]) -> set[tuple[str, int, int, tuple[str, ...]]]:
        leaves = self._scheme.leaves(tags)
        return {
            *(("span", *span) for span in self._scheme.spans(tags)),
            *(("leaf", *leaf) for leaf in leaves),
            *(("token", t, t + 1, path) for start, end, path in leaves for t in range(start, end)),
        }

    def by_field(self, unit: str) -> dict[str, Tally]:
        fields = sorted({field for kind, field, _ in self.counts if kind == unit})
        return {f: Tally(*(self.counts[unit, f, name] for name in Tally._fields)) for f in fields}

    def metrics(self, per_field: bool = False) -> dict[str, float]:
        tables = {unit: self.by_field(unit) for unit in UNITS}
        span, leaf, token = (
            Tally(*(sum(tally[i] for tally in tables[unit].values()) for i in range(3)))
            for unit in UNITS
        )
        by_label = [tally.f1 for tally in tables["token"].values()]
        metrics = {
            "span_f1": span.f1,
            "span_precision": span.precision,
            "span_recall": span.recall,
            "leaf_f1": leaf.f1,
            "token_f1": token.f1,
            "macro_f1": sum(by_label) / len(by_label) if by_label else 0.0,
        }
        for unit in ("span", "token") if per_field else ():
            for field, tally in tables[unit].items():
                metrics[f"{unit}_f1/{field}"] = tally.f1
                metrics[f"{unit}_precision/{field}"] = tally.precision
                metrics[f"{unit}_recall/{field}"] = tally.recall
                metrics[f"{unit}_support/{field}"] = tally.gold
        return metrics
