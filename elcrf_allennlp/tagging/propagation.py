"""Expectation propagation between a chain and its sides, for when the joint chain is too large.

Each side is replaced by a message: a weight for each label at each token. A side is run against
its cavity, the main chain's marginals less its own message, and what it makes of each label there
is its next message. Labels that a side treats alike share a weight.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.tagging.chain import NumpyChain, Transitions
from elcrf_allennlp.tagging.sides import Side

_ROUNDS, _TOLERANCE, _FLOOR = 20, 2e-3, 1e-12


class Approximation(NamedTuple):
    marginals: np.ndarray  # (batch, time, labels)
    classes: np.ndarray  # (sides, labels): which of its weights a side gives each label
    messages: np.ndarray  # (sides, batch, time, classes)

    def log_message(self, side: int) -> np.ndarray:
        """(batch, time, labels)"""
        return np.log(self.messages[side])[..., self.classes[side]]


def _stacked(parts: Sequence[np.ndarray]) -> np.ndarray:
    """As factors, padded with 0 to one shape."""
    found = np.zeros((len(parts), *np.max([part.shape for part in parts], 0)))
    for target, part in zip(found, parts, strict=True):
        target[tuple(map(slice, part.shape))] = np.exp(part - np.nan_to_num(part.max(), neginf=0))
    return found


def _unit(weights: np.ndarray) -> np.ndarray:
    total = (weights @ np.ones(weights.shape[-1]))[..., None]
    return weights / np.maximum(total, 1e-300)


def propagate(
    plain: NumpyChain,
    emissions: np.ndarray,
    lengths: np.ndarray,
    fixed: Transitions,
    sides: Sequence[Side],
) -> Approximation:
    """`plain` is the main chain by itself. A row stops once its marginals would hardly move."""
    kinds = [np.unique(s.moves.reshape(len(s.moves), -1), True, True, axis=0)[1:] for s in sides]
    classes = np.array([of_label.ravel() for _, of_label in kinds])
    moves = _stacked([side.moves[firsts] for side, (firsts, _) in zip(sides, kinds, strict=True)])
    start, end = (_stacked([side[part] for side in sides]) for part in (1, 2))
    emitted = _stacked([s.emissions - s.emissions.max(2, keepdims=True) for s in sides])
    members = (classes[..., None] == np.arange(moves.shape[1])).astype(np.float32)

    marginals, rows = plain.marginals.copy(), np.arange(len(lengths))
    live = np.arange(marginals.shape[1]) < lengths[:, None]
    messages = np.ones((len(sides), *live.shape, moves.shape[1]))
    for round in range(_ROUNDS):
        old = messages[:, rows]
        believed = (marginals[rows].reshape(-1, classes.shape[1]) @ members).reshape(
            old.shape
        ) + 1e-30
        cavity = _unit(believed / old)
        new = np.maximum(_replies(cavity, live[rows], moves, start, end, emitted[:, rows]), _FLOOR)
        change = np.abs(_unit(cavity * new) - believed) * live[rows, :, None]
        moving = change.max((2, 3)) > _TOLERANCE
        keep = 0.5 if round else 0.3  # damping, or two fields that exclude each other flicker
        messages[:, rows] = np.where(
            moving.any(0)[:, None, None], old**keep * new ** (1 - keep), old if round else new
        )
        if not len(rows := rows[moving.any(0)]):
            break
        found = Approximation(marginals, classes, messages[:, rows])
        tilt = sum(map(found.log_message, range(len(sides))))[..., fixed.label_of_state]  # type: ignore[index]
        marginals[rows] = NumpyChain(
            (emissions[rows] + tilt).astype(np.float32), lengths[rows], fixed
        ).marginals
    return Approximation(marginals, classes, messages)


def _replies(
    cavity: np.ndarray,
    live: np.ndarray,
    moves: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    emitted: np.ndarray,
) -> np.ndarray:
    """Forward and backward through every side at once. Shapes start (sides, batch, time)."""
    count, batch, time, states = emitted.shape
    flat = moves.reshape(count, -1, states * states)
    steps = (cavity.reshape(count, batch * time, -1) @ flat).reshape(*emitted.shape, states)
    steps = np.where(live[..., None, None], steps * emitted[..., None, :], np.eye(states))
    before, after = np.empty((2, time, count, batch, states))
    before[0], after[-1] = start[:, None], end[:, None]
    for t in range(1, time):
        before[t] = _unit(np.einsum("kbi,kbij->kbj", before[t - 1], steps[:, :, t - 1]))
        after[-t - 1] = _unit(np.einsum("kbij,kbj->kbi", steps[:, :, -t], after[-t]))
    before, after = (table.transpose(1, 2, 0, 3) for table in (before, after))
    pairs = (before[..., None] * (emitted * after)[..., None, :]).reshape(count, batch * time, -1)
    return _unit((pairs @ flat.swapaxes(1, 2)).reshape(cavity.shape))
