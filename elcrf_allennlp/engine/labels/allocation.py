"""The arithmetic of sharing states among labels."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.schemes import Scheme


class LabelCounts:
    """What a training set says about its labels. Partly labelled tokens count for nothing."""

    def __init__(
        self, labels: Sequence[str], scheme: Scheme, sequences: Iterable[Sequence[str]]
    ) -> None:
        self.labels, self.scheme = labels, scheme
        self.tags: Counter[str] = Counter()
        self._entities: Counter[tuple[str, ...]] = Counter()  # innermost runs; () is outside
        for tags in sequences:
            for partial, group in groupby(tags, is_partial):
                if not partial:
                    self._add(list(group))

    def _add(self, known: list[str]) -> None:
        self.tags.update(known)
        self._entities.update(leaf.path for leaf in self.scheme.leaves(known))
        self._entities[()] += sum(tag == self.scheme.outside for tag, _ in groupby(known))

    def by_entity(self) -> dict[str, float]:
        """Each entity's count, split evenly among the tags that spell it."""
        paths = {label: self.scheme.path(label) for label in self.labels}
        spellings = Counter(paths.values())
        return {label: self._entities[path] / spellings[path] for label, path in paths.items()}


def apportion(weights: Mapping[str, float], total: int, least: Mapping[str, int]) -> dict[str, int]:
    """Gives each label its least, then the rest in proportion, by largest remainder."""
    spare = total - sum(least.values())
    if not any(weights.values()):
        weights = dict.fromkeys(weights, 1.0)
    whole = sum(weights.values())
    quotas = {label: spare * weight / whole for label, weight in weights.items()}
    shares = {label: int(quota) for label, quota in quotas.items()}
    by_remainder = sorted(quotas, key=lambda label: (shares[label] - quotas[label], label))
    for label in by_remainder[: spare - sum(shares.values())]:
        shares[label] += 1
    return {label: least[label] + share for label, share in shares.items()}
