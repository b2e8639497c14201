"""Products with the transition matrix that skip what the constraints forbid.

The matrix is cut into panels of LANES columns, and a panel keeps only the rows in which some entry
is legal. Columns with the same legal rows are put side by side first, so little else is kept.
"""

from typing import Any, NamedTuple

import numpy as np

from elcrf_allennlp.crf.cpu import simd
from elcrf_allennlp.crf.cpu.compile import kernel
from elcrf_allennlp.crf.cpu.simd import LANES


class PanelLayout(NamedTuple):
    columns: np.ndarray  # (padded states,): the state in each lane; padding follows the real ones
    lane_of: np.ndarray  # (padded states,): the inverse
    first: np.ndarray  # (panels + 1,): where each panel's rows begin in `sources`
    sources: np.ndarray  # (kept rows,)
    in_order: bool  # `columns` is 0, 1, 2, ...


def panel_layout(steps: np.ndarray, label_of_state: np.ndarray) -> PanelLayout:
    """`steps[a, b]` says that label b may follow label a."""
    states = len(label_of_state)
    _, group = np.unique(steps.T, axis=0, return_inverse=True)
    # Columns that few states reach go last, where they don't dilute the full panels.
    sparse = steps[label_of_state].sum(0) < states / 8
    columns = np.lexsort((group.reshape(-1)[label_of_state], sparse[label_of_state]))
    kept = [
        np.flatnonzero(steps[np.ix_(label_of_state, label_of_state[columns[i : i + LANES]])].any(1))
        for i in range(0, states, LANES)
    ]
    columns = np.concatenate([columns, np.arange(states, simd.padded(states))])
    return PanelLayout(
        columns.astype(np.uint32),
        np.argsort(columns).astype(np.uint32),
        np.cumsum([0, *map(len, kept)]).astype(np.uint32),
        np.concatenate(kept).astype(np.uint32),
        bool((columns == np.arange(len(columns))).all()),
    )


@kernel
def pack(matrix: np.ndarray, layout: PanelLayout, transposed: bool, nothing: float) -> np.ndarray:
    """The kept entries of a matrix, or of its transpose, as (kept rows, LANES)."""
    columns, _, first, sources, in_order = layout
    values = np.empty((len(sources), LANES), matrix.dtype)
    for panel in range(len(first) - 1):
        left = panel * LANES
        width = min(LANES, len(matrix) - left)
        if in_order and width == LANES and not transposed:
            for k in range(first[panel], first[panel + 1]):
                simd.store(values, k, 0, simd.load(matrix, sources[k], left))
            continue
        for k in range(first[panel], first[panel + 1]):
            simd.store(values, k, 0, simd.full(values, nothing))
            for lane in range(width):
                i, j = sources[k], columns[np.uint32(left + lane)]
                values[k, lane] = matrix[j, i] if transposed else matrix[i, j]
    return values


@kernel
def _multiply_by_eights(
    table: np.ndarray, layout: PanelLayout, values: np.ndarray, out: np.ndarray
) -> None:
    first, sources = layout.first, layout.sources
    for panel in range(len(first) - 1):
        for row in range(0, len(table), 8):
            rows = table[row : row + 8]
            a: Any = simd.full(values, 0.0)
            b = c = d = e = f = g = h = a
            for k in range(first[panel], first[panel + 1]):
                i, entries = sources[k], simd.load(values, k, 0)
                a = simd.sum_product(a, rows[0, i], entries)
                b = simd.sum_product(b, rows[1, i], entries)
                c = simd.sum_product(c, rows[2, i], entries)
                d = simd.sum_product(d, rows[3, i], entries)
                e = simd.sum_product(e, rows[4, i], entries)
                f = simd.sum_product(f, rows[5, i], entries)
                g = simd.sum_product(g, rows[6, i], entries)
                h = simd.sum_product(h, rows[7, i], entries)
            for offset, total in enumerate((a, b, c, d, e, f, g, h)):
                simd.store(out, row + offset, panel * LANES, total)


@kernel
def _multiply_one(
    row: np.ndarray, layout: PanelLayout, values: np.ndarray, out: np.ndarray, out_row: int
) -> None:
    """Four partial sums, so that no addition waits for the one before."""
    first, sources = layout.first, layout.sources
    for panel in range(len(first) - 1):
        a: Any = simd.full(values, 0.0)
        b = c = d = a
        past = np.int64(first[panel + 1])
        rest = past - (past - first[panel]) % 4
        for k in range(np.int64(first[panel]), rest, 4):
            a = simd.sum_product(a, row[sources[np.uint64(k)]], simd.load(values, k, 0))
            b = simd.sum_product(b, row[sources[np.uint64(k + 1)]], simd.load(values, k + 1, 0))
            c = simd.sum_product(c, row[sources[np.uint64(k + 2)]], simd.load(values, k + 2, 0))
            d = simd.sum_product(d, row[sources[np.uint64(k + 3)]], simd.load(values, k + 3, 0))
        for k in range(rest, past):
            a = simd.sum_product(a, row[sources[k]], simd.load(values, k, 0))
        a = simd.sum_product(simd.sum_product(a, 1, b), 1, simd.sum_product(c, 1, d))
        simd.store(out, out_row, panel * LANES, a)


@kernel
def multiply(
    table: np.ndarray,
    top: int,
    rows: int,
    layout: PanelLayout,
    values: np.ndarray,
    out: np.ndarray,
    out_top: int,
    maximise: bool,
) -> None:
    """out[out_top:][:rows] = table[top:][:rows] times the packed matrix, four rows at a time.

    With `maximise`, "times" is max-plus.
    """
    _, lane_of, first, sources, in_order = layout
    eights = rows // 8 * 8 if simd.WIDE and not maximise else 0
    if eights:
        _multiply_by_eights(table[top : top + eights], layout, values, out[out_top:])
    if rows == 1 and not maximise:
        _multiply_one(table[top], layout, values, out, out_top)
        eights = 1
    for panel in range(len(first) - 1):
        for row in range(eights, rows, 4):
            # Past the last row, it is computed again.
            r1, r2, r3 = min(row + 1, rows - 1), min(row + 2, rows - 1), min(row + 3, rows - 1)
            a: Any = simd.full(values, -np.inf if maximise else 0.0)
            b = c = d = a
            if maximise:
                for k in range(first[panel], first[panel + 1]):
                    i, entries = sources[k], simd.load(values, k, 0)
                    a = simd.max_sum(a, table[top + row, i], entries)
                    b = simd.max_sum(b, table[top + r1, i], entries)
                    c = simd.max_sum(c, table[top + r2, i], entries)
                    d = simd.max_sum(d, table[top + r3, i], entries)
            else:
                for k in range(first[panel], first[panel + 1]):
                    i, entries = sources[k], simd.load(values, k, 0)
                    a = simd.sum_product(a, table[top + row, i], entries)
                    b = simd.sum_product(b, table[top + r1, i], entries)
                    c = simd.sum_product(c, table[top + r2, i], entries)
                    d = simd.sum_product(d, table[top + r3, i], entries)
            simd.store(out, out_top + row, panel * LANES, a)
            simd.store(out, out_top + r1, panel * LANES, b)
            simd.store(out, out_top + r2, panel * LANES, c)
            simd.store(out, out_top + r3, panel * LANES, d)
    if not in_order:
        lanes = np.empty(len(lane_of), out.dtype)
        for row in range(out_top, out_top + rows):
            for j in range(len(lanes)):
                lanes[j] = out[row, j]
            for j in range(len(lanes)):
                out[row, j] = lanes[lane_of[j]]
