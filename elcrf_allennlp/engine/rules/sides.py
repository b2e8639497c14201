"""Chains beside the label's own: a rule's automaton, or a small latent chain.

    T[(z, c1..cK), (z', c1'..cK')] = T0[z, z'] * product over k of Tk[label(z'), ck, ck']

What is here works on numpy arrays and on torch tensors alike.
"""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from elcrf_allennlp.engine.rules.automata import Automaton

EXACT_STATES = 4096  # by default, sums are exact up to this many joint states
_BLOCK = 16  # a product this small is quicker to apply at once than in its parts


class Side(NamedTuple):
    """Log-potentials; -inf is impossible."""

    moves: Any  # (labels, from, to), by the label that is entered
    start: Any  # (states,): before the first token
    end: Any  # (states,)
    emissions: Any  # (batch, time, states)

    def rows(self, rows: Any) -> "Side":
        return self._replace(emissions=self.emissions[rows])


def rule_tables(rule: Automaton) -> tuple[np.ndarray, ...]:
    """A side's moves, start and end if no breach is paid for; then the breaches of each."""
    states = np.arange(len(rule.owed))
    leads = rule.targets[..., None] == states
    breaches = leads * rule.breaches[..., None], rule.owed
    moves = np.where(leads & ~(rule.is_hard & (breaches[0] > 0)), 0, -np.inf)
    end = np.where(rule.is_hard & (rule.owed > 0), -np.inf, 0)
    return moves, np.where(states == 0, 0, -np.inf), end, *(b.astype(float) for b in breaches)


def rule_side(tables: Sequence[Any], penalty: Any, no_emissions: Any) -> Side:
    """`penalty` is 0 for a hard rule, whose tables forbid a breach."""
    moves, start, end, on_the_way, owed = tables
    return Side(moves - penalty * on_the_way, start, end - penalty * owed, no_emissions)


def joint_size(states: int, sides: Sequence[Side]) -> int:
    return states * prod(len(side.start) for side in sides)


def outer(a: Any, b: Any) -> Any:
    """Each sum of an entry of one's last axis and one of the other's."""
    return (a[..., :, None] + b[..., None, :]).reshape(*a.shape[:-1], a.shape[-1] * b.shape[-1])


def in_blocks(sides: Sequence[Side]) -> list[Side]:
    blocks: list[Side] = []
    for side in sides:
        if blocks and (size := len(blocks[-1].start) * len(side.start)) <= _BLOCK:
            last = blocks.pop()
            moves = last.moves[:, :, None, :, None] + side.moves[:, None, :, None, :]
            side = Side(moves.reshape(-1, size, size), *map(outer, last[1:], side[1:]))
        blocks.append(side)
    return blocks


def moved(weights: Any, factors: Sequence[Any]) -> Any:
    """Applies each (states, from, to) factor to its own axis of (states, batch, c1 x .. x cK).

    The last axis is moved and then turned to the front, so the order comes round in the end.
    """
    states, batch, size = weights.shape
    for factor in reversed(factors):
        weights = weights.reshape(states, -1, factor.shape[1]) @ factor
        weights = weights.reshape(states, batch, -1, factor.shape[1]).swapaxes(2, 3)
    return weights.reshape(states, batch, size)


def across(matrix: Any, weights: Any) -> Any:
    """Applies a (to, from) matrix to the label's own states."""
    return (matrix @ weights.reshape(len(weights), -1)).reshape(-1, *weights.shape[1:])
