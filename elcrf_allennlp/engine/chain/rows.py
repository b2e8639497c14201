"""One sequence's scores, and the error for a sequence that has no path."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np


def peak(scores: np.ndarray, axis: int | tuple[int, ...] | None = None) -> np.ndarray:
    """The largest score, or 0 if all are impossible: what to take out before exponentiating."""
    return np.nan_to_num(scores.max(axis), neginf=0.0)


class Row(NamedTuple):
    """Log-potentials in float64; -inf is impossible. States are numbered in label order."""

    emissions: np.ndarray  # (tokens, states)
    transitions: np.ndarray  # (from state, to state)
    start: np.ndarray  # (states,)
    end: np.ndarray  # (states,)
    sizes: np.ndarray  # (labels,): how many states each owns

    @property
    def label_of_state(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


class Ranking(NamedTuple):
    """Distinct label sequences, likeliest first."""

    labels: np.ndarray  # (sequences, tokens)
    log_probs: np.ndarray  # (sequences,)
    proven: bool  # no sequence left out is likelier than one listed


class Alternatives(Protocol):
    """The chain of one sequence."""

    def nbest(self, n: int, budget: int) -> Ranking: ...

    def sample(self, n: int, generator: "np.random.Generator") -> np.ndarray: ...

    def entropy(self) -> float: ...


class ChainError(ValueError):
    """Bad input to a chain. `row` and `position` are set where the cause has a place.

    `labels` holds each group of label ids that the cause mentions.
    """

    def __init__(
        self,
        cause: str,
        row: int | None = None,
        position: int | None = None,
        labels: Sequence[Sequence[int]] = (),
    ) -> None:
        self._template, self.row, self.position, self.labels = cause, row, position, labels
        self.cause = self.named()
        place = f"row {row}" + ("" if position is None else f", position {position}")
        super().__init__(self.cause if row is None else f"{place}: {self.cause}")

    def named(self, names: Sequence[str] = ()) -> str:
        """The cause, with these names in place of the label ids."""
        groups = [
            ("label " if len(ids) == 1 else "labels ")
            + ", ".join(names[i] if names else str(i) for i in ids[:8])
            + (", ..." if len(ids) > 8 else "")
            for ids in self.labels
        ]
        return self._template.format(*groups) if groups else self._template


def dead_end(scores: Row, subject: str, row: int, positions: Sequence[int]) -> ChainError:
    """Finds where the last path ends. `positions` gives each token's place in its padded row."""
    label, step = scores.label_of_state, scores.transitions > -np.inf
    reached = scores.start > -np.inf
    before: list[list[int]] = []
    for position, here in zip(positions, scores.emissions > -np.inf, strict=True):
        if not here.any():
            return ChainError(f"{subject}: every candidate has an emission of -inf", row, position)
        alive = here & reached
        if not alive.any():
            after = "{}" if before else "the start"
            cause = f"{subject}: the constraints forbid {{}} after {after}"
            return ChainError(cause, row, position, [np.unique(label[here]).tolist(), *before])
        reached, before = step[alive].any(0), [np.unique(label[alive]).tolist()]
    return ChainError(f"{subject}: the constraints forbid ending on {{}}", row, position, before)
