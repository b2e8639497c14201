"""The best path of each row: best_t(j) = max over i of best_t-1(i) + A[i, j], plus emit_t(j)."""

import numpy as np

_CHUNK = 1 << 18  # elements in the largest temporary
_FEW = 1 << 16  # so few steps are quicker to try than to choose among
_BEAM = 8


def best_paths(
    emissions: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """(batch, time) states, and -1 past a row's end. Each row must have a path."""
    steps, states = int(lengths.max()), len(start)
    best = np.full((steps, len(lengths), states), -np.inf, emissions.dtype)
    highest, ends = transitions.max(0), set(lengths.tolist())
    live = np.flatnonzero(lengths)
    for t in range(steps):
        live = np.flatnonzero(lengths > t) if t in ends else live
        rows = slice(None) if len(live) == len(lengths) else live
        here = incoming(best[t - 1, rows], transitions, highest) if t else start
        here = here + emissions[rows, t]
        best[t, rows] = here - here.max(1, keepdims=True)
    paths = np.full(emissions.shape[:2], -1)
    ahead, backwards = np.tile(end, (len(lengths), 1)), np.ascontiguousarray(transitions.T)
    for t in reversed(range(steps)):
        if t + 1 in ends:
            ahead[lengths == t + 1] = end
        ahead = backwards.take((best[t] + ahead).argmax(1, out=paths[:, t]), 0)
    return np.where(np.arange(emissions.shape[1]) < lengths[:, None], paths, -1)


def incoming(before: np.ndarray, transitions: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """The few best sources settle most states. The others are tried only where they might win."""
    if len(before) * transitions.size <= _FEW:
        return (before[:, :, None] + transitions).max(1)
    rows = np.arange(len(before))[:, None]
    order = np.argsort(-before, 1)[:, : _BEAM + 1]
    scores = before[rows, order]
    found = (scores[:, :, None] + transitions[order]).max(1)
    row, state = np.nonzero(scores[:, -1:] + highest > found)
    size = max(1, _CHUNK // len(highest))
    for first in range(0, len(row), size):
        i, j = row[first : first + size], state[first : first + size]
        found[i, j] = (before[i] + transitions.T[j]).max(1)
    return found
