"""Sides run each by itself, under a weight for each label at each token, and all in one pass.

Labels that a side treats alike are one class. A table is (time, sides, classes or states, batch).

It is twice as quick as `joint.py` at 4,096 joint states, and its time grows only in line with the
number of sides (`benchmarks/sums.py`).
"""

from collections.abc import Sequence

import numpy as np

from elcrf_allennlp.engine.chain.rows import peak
from elcrf_allennlp.engine.rules.sides import Side

TINY = 1e-300


def _classes(moves: np.ndarray) -> list[int]:
    numbers: dict[bytes, int] = {}
    return [numbers.setdefault(of_label.tobytes(), len(numbers)) for of_label in moves]


def _shifted(scores: np.ndarray, axis: int | tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Factors of at most 1, and the log of what they were divided by."""
    top = peak(scores, axis)
    return np.exp(scores - np.expand_dims(top, axis)), top


class Stack:
    def __init__(self, sides: Sequence[Side], lengths: np.ndarray) -> None:
        self.classes = np.array([_classes(side.moves) for side in sides])  # (sides, labels)
        batch, time, _ = sides[0].emissions.shape
        self.live = np.arange(time)[:, None] < lengths
        count, width = len(sides), self.classes.max() + 1
        # (sides, classes, labels): 1 where the label is in the class
        self._members = (self.classes[:, None] == np.arange(width)[:, None]).astype(np.float32)

        states = max(len(side.start) for side in sides)
        moves = np.full((count, width + 1, states, states), -np.inf)
        edges = np.full((2, count, states), -np.inf)
        emissions = np.zeros((time, count, states, batch))
        for k, side in enumerate(sides):
            own = slice(len(side.start))
            moves[k, self.classes[k], own, own] = side.moves
            edges[:, k, own] = side.start, side.end
            emissions[:, k, own] = side.emissions.transpose(1, 2, 0)
            emissions[:, k, own.stop :] = emissions[:, k, :1]
        (moves, per_move), (self._edges, per_edge) = _shifted(moves, (1, 2, 3)), _shifted(edges, 2)
        moves[:, -1] = np.eye(states)  # the class of padding
        both_ways = np.stack([moves.swapaxes(2, 3), moves])
        self._moves = both_ways.reshape(2, count, -1, states)
        self._shift = per_edge.sum() + per_move.sum() * lengths
        self._emitted = None
        if emissions.any():  # a rule has none
            self._emitted, per_token = _shifted(np.where(self.live[:, None, None], emissions, 0), 2)
            self._shift += per_token.sum((0, 1))

    def by_class(self, chances: np.ndarray) -> np.ndarray:
        """Sums (batch, time, labels) into a table."""
        found = self._members.reshape(-1, chances.shape[2]) @ chances.transpose(1, 2, 0)
        return found.reshape(len(found), *self._members.shape[:2], -1).astype(float)

    def by_label(self, table: np.ndarray) -> np.ndarray:
        """(batch, time, labels): the sum over the sides of each label's entry."""
        flat = table.reshape(len(table), -1, table.shape[3]).transpose(2, 0, 1)
        return flat.astype(np.float32) @ self._members.reshape(flat.shape[2], -1)

    def chosen(self, labels: np.ndarray) -> np.ndarray:
        """The weights that allow only these (batch, time) labels."""
        return self._members[..., labels.T].transpose(2, 0, 1, 3)

    def log_total(self, weights: np.ndarray) -> np.ndarray:
        """For each row, the sum over the sides of their log Z under a table of weights."""
        return self._run(weights, slice(None), ways=1)[0]

    def sweep(self, weights: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`log_total` of some rows, and how the rest of a row weighs each class at a token."""
        log_total, reached = self._run(weights, rows, ways=2)
        before, after = reached[:-1, 0], reached[-2::-1, 1]
        (time, count, width, batch), states = weights.shape, before.shape[2]
        ahead = (self._moves[1, :, : width * states] @ after).reshape(time, count, width, -1, batch)
        return log_total, np.einsum("tkcqb,tkqb->tkcb", ahead, before)

    def _run(
        self, weights: np.ndarray, rows: np.ndarray | slice, ways: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Forward, and with two ways backward too. The second axis of each table is the way."""
        (time, count, width, batch), states = weights.shape, self._edges.shape[2]
        live, moves = self.live[:, None, None, rows], self._moves[:ways]
        given = np.empty((time, ways, count, width + 1, 1, batch))
        given[:, 0, :, :-1, 0], given[:, 0, :, -1:, 0] = weights * live, ~live
        given[:, 1:] = given[::-1, :1]
        emitted = None if self._emitted is None else self._emitted[..., rows]
        reached = np.empty((time + 1, ways, count, states, batch))
        reached[0], sums = self._edges[:ways, ..., None], np.empty((time, ways, count, 1, batch))
        for t, (weight, here, total) in enumerate(zip(given, reached[1:], sums, strict=True)):
            if emitted is not None:
                reached[t, 1:] *= emitted[~t]
            moved = (moves @ reached[t]).reshape(ways, count, -1, states, batch)
            moved *= weight
            np.add.reduce(moved, 2, out=here)
            if emitted is not None:
                here[0] *= emitted[t]
            here /= np.add.reduce(here, 2, out=total, keepdims=True, initial=TINY)
        closing = (reached[-1, 0] * self._edges[1, ..., None]).sum(1)
        with np.errstate(divide="ignore"):
            by_side = np.log(sums[:, 0, :, 0]).sum(0) + np.log(closing)
        return by_side.sum(0) + self._shift[rows], reached
