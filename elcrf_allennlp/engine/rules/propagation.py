"""Expectation propagation between a chain and its sides, for when the joint chain is too large.

Each side is replaced by a message: a weight for each of its classes at each token. A side is run
against its cavity, the main chain's marginals less its own message, and what it makes of each
class there is its next message.

A row stops once no side would move much of its marginals. Stopping later gains nothing: small moves
mostly count the same evidence again, and lead away from the exact sums.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from elcrf_allennlp.engine.chain.sums import NumpyChain
from elcrf_allennlp.engine.rules.stack import TINY, Stack

_TOLERANCE = 0.05  # in tokens: the probability that moves to or from a class, over a whole row
_FLOOR = 1e-18  # of a message; well above the leak in the marginals that it divides
_ROUNDS = 20
_NEVER = 1e-30  # added to a marginal, so that a cavity is never all 0
_SHRINK, _GROW = 0.5, 1.5  # what a row's step is multiplied by when it turns back, and when not


def _unit(table: np.ndarray) -> np.ndarray:
    return table / table.sum(2, keepdims=True, initial=TINY)


class Approximation:
    def __init__(self, plain: NumpyChain, stack: Stack) -> None:
        """`plain` is the main chain by itself."""
        self._plain, self._stack, rows = plain, stack, np.arange(len(plain.lengths))
        self._rerun: list[tuple[np.ndarray, NumpyChain]] = []
        self.marginals = plain.marginals.copy()  # (batch, time, labels)
        believed = stack.by_class(self.marginals)
        self._messages = old = np.ones_like(believed)
        # How much more the cavities weigh under the sides than under their messages, in logs.
        self._correction = np.empty(len(rows))
        stride, last = np.ones(len(rows)), np.zeros_like(believed)
        for round in range(_ROUNDS + 1):
            cavity = (believed + _NEVER) / old
            self._correction[rows], replies = stack.sweep(cavity, rows)
            new = np.maximum(_unit(replies), _FLOOR)
            change = (_unit(cavity * new) - believed) * stack.live[:, None, None, rows]
            moving = np.abs(change).sum(0).max((0, 1)) > _TOLERANCE
            if round == _ROUNDS or not moving.any():
                break
            rows, stride = rows[moving], stride[moving]
            old, new, change, last = (table[..., moving] for table in (old, new, change, last))
            if round:  # or two fields that exclude each other flicker, and others creep
                turned = (change * last).sum((0, 1, 2)) < 0
                stride = np.minimum(stride * np.where(turned, _SHRINK, _GROW), _GROW)
            stepped = old * (new / old) ** stride
            old, last = np.maximum(_unit(stepped), _FLOOR), change
            self._messages[..., rows] = old
            tilted = plain.tilted(stack.by_label(np.log(old)), rows)
            self._rerun.append((rows, tilted))
            self.marginals[rows] = tilted.marginals
            believed = stack.by_class(tilted.marginals)

    @cached_property
    def chain(self) -> NumpyChain:
        """The main chain with every message in it."""
        return self._plain.patched(self._rerun)

    def log_messages(self, sides: Sequence[int]) -> np.ndarray:
        """(batch, time, labels): the sum over these sides."""
        chosen = np.isin(np.arange(self._messages.shape[1]), sides)[:, None, None]
        return self._stack.by_label(np.log(self._messages) * chosen)

    def cavities(self) -> Iterator[np.ndarray]:
        """For each side, (batch, time, labels) weights that add up to 1 under its message."""
        beliefs = self.marginals.astype(float) + _NEVER
        beliefs /= beliefs.sum(2, keepdims=True)
        messages = self._messages.transpose(1, 3, 0, 2)
        for message, classes in zip(messages, self._stack.classes, strict=True):
            yield beliefs / message.take(classes, 2)

    def probability(self, labels: np.ndarray) -> np.ndarray:
        """Given the labels, the sides themselves take the place of their messages."""
        in_place = self._stack.log_total(self._stack.chosen(labels) / self._messages)
        with np.errstate(divide="ignore"):
            found = np.log(self.chain.probability(labels)) + in_place - self._correction
        return np.exp(np.minimum(found, 0))
