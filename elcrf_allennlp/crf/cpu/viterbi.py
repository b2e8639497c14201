"""Viterbi over states: best_t(j) = max over i of best_t-1(i) + A[i, j], plus emit_t(j).

There is no back-pointer table. The way back recomputes one argmax a step from the scores.
"""

import numpy as np

from elcrf_allennlp.crf.cpu import panels
from elcrf_allennlp.crf.cpu.compile import ordered_kernel
from elcrf_allennlp.crf.cpu.packing import Packing, row_max
from elcrf_allennlp.crf.cpu.simd import LANES


@ordered_kernel
def best_paths(
    emissions: np.ndarray,
    transitions: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    packing: Packing,
    layout: panels.PanelLayout,
    label_of_state: np.ndarray,
) -> tuple[np.ndarray, int]:
    """A label for each of batch * time tokens, and the first row that has no path, or -1."""
    first, tokens = packing.first, packing.tokens
    states = len(start)
    values = panels.pack(transitions, layout, False, -np.inf)
    best = np.empty((len(tokens), len(layout.columns)), emissions.dtype)
    sums = np.empty((1, states), emissions.dtype)
    for t in range(len(first) - 2):
        if t == 0:
            for slot in range(first[1]):
                for j in range(states):
                    best[slot, j] = start[j]
        else:
            count = first[t + 1] - first[t]
            panels.multiply(best, first[t - 1], count, layout, values, best, first[t], True)
        for slot in range(first[t], first[t + 1]):
            token = tokens[slot]
            for j in range(states):
                sums[0, j] = best[slot, j] + emissions[token, j]
            # Keeping the best score at 0 keeps small differences alive beside huge emissions.
            top = row_max(sums, 0)
            if top > -np.inf:
                for j in range(states):
                    best[slot, j] += emissions[token, j] - top
            else:
                best[slot] = -np.inf
    labels = np.full(len(emissions), -1, np.int64)
    return labels, _trace_back(best, values, end, packing, layout, label_of_state, labels)


@ordered_kernel
def _trace_back(
    best: np.ndarray,
    values: np.ndarray,
    end: np.ndarray,
    packing: Packing,
    layout: panels.PanelLayout,
    label_of_state: np.ndarray,
    labels: np.ndarray,
) -> int:
    """Fills in the `labels`, and gives the first row that has no path, or -1."""
    rows, lengths, first, tokens = packing
    dead_row = -1
    for rank in range(first[1]):
        slot, state, top = first[lengths[rank] - 1] + rank, 0, -np.inf
        for j in range(len(end)):
            if best[slot, j] + end[j] > top:
                state, top = j, best[slot, j] + end[j]
        if top == -np.inf:
            dead_row = rows[rank] if dead_row < 0 else min(dead_row, rows[rank])
            continue
        labels[tokens[slot]] = label_of_state[state]
        for t in range(lengths[rank] - 2, -1, -1):
            slot = first[t] + rank
            panel, lane = divmod(np.int64(layout.lane_of[state]), LANES)
            found = best.dtype.type(-np.inf)
            for k in range(layout.first[panel], layout.first[panel + 1]):
                score = best[slot, layout.sources[k]] + values[k, lane]
                if score > found:
                    state, found = int(layout.sources[k]), score
            labels[tokens[slot]] = label_of_state[state]
    return dead_row
