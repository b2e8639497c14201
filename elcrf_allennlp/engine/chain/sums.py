"""The chain in numpy, for a batch. With F = exp(A) and E_t = exp(emit_t), each at most 1:

    alpha_t  = ((alpha_t-1 F) * E_t + leak) / c_t       where c_t makes it add up to 1
    beta_t-1 = (F (E_t * beta_t) + leak * sum(beta_t)) / c_t

The leak is a tiny step from any state to any other, larger than all that float32 can lose to
underflow. So this is the exact recursion of a chain that holds ours, and the expected number of
leaks bounds the difference. A row where that is not negligible is redone by `exact.py`.

It is about 40 times as quick as `exact.py` (`benchmarks/sums.py`).
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.chain.exact import ExactChain
from elcrf_allennlp.engine.chain.rows import Row, dead_end, peak
from elcrf_allennlp.engine.chain.viterbi import best_paths

_LEAK = np.float32(1e-26)
_RISK = 1e-7  # the expected number of leaks that a row may have: float32's own precision
# Of spans times states. For so few, a call to numpy costs more than the states of other fields do.
_FEW_CELLS = 1 << 17
_LOWEST = -62  # a score this far below the best is within the leak


def _factors(scores: np.ndarray, axis: int | None = None) -> np.ndarray:
    with np.errstate(over="ignore"):
        shifted = scores - np.nan_to_num(scores.max(axis, keepdims=True), neginf=0.0)
    return np.where(shifted > _LOWEST, np.exp(shifted), 0).astype(np.float32)


class _Tables(NamedTuple):
    alpha: np.ndarray  # (time, batch, states)
    beta: np.ndarray  # (time, batch, states)
    scales: np.ndarray  # (time, batch, 1): 1 / c
    weights: np.ndarray  # (time, batch, states): E / c
    redone: dict[int, ExactChain]  # by row; those rows of the tables hold 0


class Transitions:
    """The part of a chain that no input changes."""

    def __init__(
        self, steps: np.ndarray, start: np.ndarray, end: np.ndarray, sizes: np.ndarray
    ) -> None:
        self.scores, self.sizes = (steps, start, end), sizes
        self.factors, self.start, self.end = map(_factors, self.scores)
        self.backwards = np.ascontiguousarray(self.factors.T)
        self.label_of_state = np.repeat(np.arange(len(sizes)), sizes)
        # (labels, states): 1 where the label owns the state
        self.owns = (np.arange(len(sizes))[:, None] == self.label_of_state).astype(np.float32)
        # (labels, the most that one has): each label's states, padded with repeats of its last
        ranks = np.arange(sizes.max())
        self.listed = (np.cumsum(sizes) - sizes)[:, None] + np.minimum(ranks, sizes[:, None] - 1)
        self.unpadded = (ranks < sizes[:, None]).astype(np.float32)
        self._runs: dict[bytes, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        legal = (
            self.owns @ (steps > -np.inf) @ self.owns.T,
            *(self.owns @ (edge > -np.inf) for edge in (start, end)),
        )
        self.penalties = tuple(np.where(part > 0, 0, -np.inf).astype(np.float32) for part in legal)

    @cached_property
    def of_labels(self) -> "Transitions":
        """What is legal, with one state a label."""
        steps, start, end = self.penalties
        return Transitions(steps, start, end, np.ones_like(self.sizes))

    def likeliest(self, marginals: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The legal labels with the largest product of (batch, time, labels) marginals."""
        (steps, start, end), live = self.penalties, np.arange(marginals.shape[1]) < lengths[:, None]
        labels = marginals.argmax(2)
        last = labels[np.arange(len(labels)), lengths - 1]
        inner = np.where(live[:, 1:], steps[labels[:, :-1], labels[:, 1:]], 0).sum(1)
        illegal = np.flatnonzero(start[labels[:, 0]] + inner + end[last] < 0)
        if len(illegal):
            with np.errstate(divide="ignore"):
                scores = np.log(marginals[illegal])
            labels[illegal] = best_paths(scores, steps, start, end, lengths[illegal])
        return np.where(live, labels, -1)

    def blocks(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """F between the listed states of each distinct pair of labels, and each pair's place."""
        distinct, n = np.array(sorted(set(pairs.ravel().tolist())), np.int64), len(self.sizes)
        cells = (
            self.listed[distinct // n, :, None] * len(self.start) + self.listed[distinct % n, None]
        )
        return self.factors.take(cells).astype(np.float64), distinct.searchsorted(pairs)

    def unbroken(self, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For some fields of one depth: their states, which of those each field has, and F between
        them where the step stays within one span."""
        if (key := sets.tobytes()) not in self._runs:
            inside, opens, closes = sets[..., self.label_of_state].transpose(1, 0, 2)
            states = np.flatnonzero(inside.any(0))
            owned = inside[:, states].astype(np.float32)
            within = (owned.T @ owned) * ~closes[0, states, None] * ~opens[0, states]
            self._runs[key] = states, owned, self.factors[np.ix_(states, states)] * within
        return self._runs[key]


class NumpyChain:
    approximate = False

    def __init__(
        self,
        emissions: np.ndarray,
        lengths: np.ndarray,
        fixed: Transitions,
        factors: np.ndarray | None = None,
    ) -> None:
        """`emissions` is (batch, time, states), and each row has at least one token. `factors` is
        E, if the caller has it already."""
        self.emissions, self.lengths, self.fixed = emissions, lengths, fixed
        self._factors = (_factors(emissions, 2) if factors is None else factors).transpose(1, 0, 2)
        self._live = np.arange(emissions.shape[1]) < lengths[:, None]
        self._allowed: np.ndarray | None = None

    def constrained(self, allowed: np.ndarray) -> "NumpyChain":
        kept = allowed[..., self.fixed.label_of_state]
        chain = NumpyChain(np.where(kept, self.emissions, -np.inf), self.lengths, self.fixed)
        chain._allowed = allowed
        return chain

    def tilted(self, scores: np.ndarray, rows: np.ndarray | slice = slice(None)) -> "NumpyChain":
        """Some rows, with (rows, time, labels) scores added to their emissions."""
        by_state = scores.astype(np.float32).repeat(self.fixed.sizes, 2)
        return NumpyChain(self.emissions[rows] + by_state, self.lengths[rows], self.fixed)

    def patched(self, parts: Sequence[tuple[np.ndarray, "NumpyChain"]]) -> "NumpyChain":
        """With each chain in turn put in place of its rows. No sum is run again."""
        emissions, redone = self.emissions.copy(), dict(self._tables.redone)
        tables = [table.copy() for table in (self._factors, *self._tables[:4])]
        for rows, part in parts:
            emissions[rows] = part.emissions
            for table, new in zip(tables, (part._factors, *part._tables[:4]), strict=True):
                table[:, rows] = new
            redone = {row: exact for row, exact in redone.items() if row not in rows}
            redone.update({int(rows[i]): exact for i, exact in part._tables.redone.items()})
        factors, alpha, beta, scales, weights = tables
        whole = NumpyChain(emissions, self.lengths, self.fixed, factors.transpose(1, 0, 2))
        whole._tables = _Tables(alpha, beta, scales, weights, redone)
        return whole

    def row(self, row: int) -> Row:
        parts = (self.emissions[row, : self.lengths[row]], *self.fixed.scores)
        emissions, transitions, start, end = (part.astype(np.float64) for part in parts)
        return Row(emissions, transitions, start, end, self.fixed.sizes)

    def of_row(self, row: int) -> ExactChain:
        return ExactChain(self.row(row))

    @cached_property
    def _tables(self) -> _Tables:
        fixed, factors, lengths = self.fixed, self._factors, self.lengths
        alpha, beta = np.empty((2, *factors.shape), np.float32)
        scales = np.empty((*factors.shape[:2], 1), np.float32)
        ones, incoming = np.ones((factors.shape[2], 1), np.float32), fixed.start
        dot, multiply = np.dot, np.multiply  # for one row, the calls are nearly all of the time
        with np.errstate(all="ignore"):  # a row that overflows, or has no path, is redone
            for factor, here, scale in zip(factors, alpha, scales, strict=True):
                multiply(incoming, factor, here)
                here += _LEAK
                here *= np.reciprocal(dot(here, ones), scale)
                incoming = dot(here, fixed.factors)
            closing = (alpha[lengths - 1, np.arange(len(lengths))] @ fixed.end)[:, None]
            endings, leaks = (fixed.end + _LEAK) / closing, scales * _LEAK
            ends, here, weights = set(lengths.tolist()), beta[-1], np.empty_like(beta)
            multiply(factors, scales, weights)
            here.fill(0)
            for t in range(len(beta) - 1, -1, -1):
                if t + 1 in ends:
                    np.copyto(here, endings, where=(lengths == t + 1)[:, None])
                leak = leaks[t]
                leak *= dot(here, ones)
                if t:
                    here = dot(here * weights[t], fixed.backwards, beta[t - 1])
                    here += leak
            risk = leaks.sum(0) + _LEAK / closing
        doubtful = np.flatnonzero(~(risk <= _RISK)).tolist()
        for table in (alpha, beta, scales, weights) if doubtful else ():
            table[:, doubtful] = 0
        return _Tables(alpha, beta, scales, weights, {row: self._exact(row) for row in doubtful})

    def _exact(self, row: int) -> ExactChain:
        exact = self.of_row(row)
        if not exact.log_total > -np.inf:
            positions = range(self.lengths[row])
            raise dead_end(self.row(row), "there is no legal path", row, positions)
        return exact

    @cached_property
    def log_total(self) -> np.ndarray:
        (alpha, _, scales, _, redone), fixed = self._tables, self.fixed
        steps, start, end = map(peak, fixed.scores)
        with np.errstate(all="ignore"):
            rescaled_peaks = self._factors.max(2).T * scales[..., 0].T
            per_token = self.emissions.max(2).astype(float) - np.log(rescaled_peaks)
            closing = np.log(alpha[self.lengths - 1, np.arange(len(per_token))] @ fixed.end)
        found = np.where(self._live, per_token, 0).sum(1) + closing
        found = found + steps * (self.lengths - 1) + start + end
        found[list(redone)] = [exact.log_total for exact in redone.values()]
        return found

    @property
    def state_marginals(self) -> np.ndarray:
        alpha, beta, _, _, redone = self._tables
        found = alpha * beta
        for row, exact in redone.items():
            found[: self.lengths[row], row] = np.exp(exact.log_marginals())
        return found.transpose(1, 0, 2)

    @cached_property
    def marginals(self) -> np.ndarray:
        """(batch, time, labels); 0 past a row's end."""
        by_state, owners = self.state_marginals.transpose(1, 0, 2), self.fixed.owns.T
        found = (by_state.reshape(-1, len(owners)) @ owners).reshape(*by_state.shape[:2], -1)
        return found.transpose(1, 0, 2)

    def viterbi(self) -> np.ndarray:
        """The labels of the likeliest state path, as (batch, time); -1 past a row's end."""
        _ = self._tables  # which finds any row that has no path
        states = best_paths(self.emissions, *self.fixed.scores, self.lengths)
        return np.where(self._live, self.fixed.label_of_state[states], -1)

    def posterior_decode(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The legal sequence with the largest product of label marginals."""
        marginals = self.marginals if weights is None else self.marginals * weights
        if self._allowed is not None:
            marginals = marginals * self._allowed
        return self.fixed.likeliest(marginals, self.lengths)

    def probability(self, labels: np.ndarray) -> np.ndarray:
        """(batch,): of each row's whole sequence of labels. Only their own states are visited."""
        _, beta, _, every_weight, redone = self._tables
        fixed, labels, rows = self.fixed, np.maximum(labels.T, 0), np.arange(len(labels))
        states, n = fixed.listed[labels], len(fixed.sizes)  # (time, batch, states of a label)
        cells = states + beta.shape[2] * np.arange(labels.size).reshape(*labels.shape, 1)
        weights = every_weight.take(cells) * fixed.unpadded[labels]
        carried = np.empty((*labels.shape, 1, states.shape[2]))
        before = np.multiply(fixed.start[states[0]], weights[0], carried[0, :, 0])[:, None]
        blocks, which = fixed.blocks(labels[:-1] * n + labels[1:])
        if states.shape[2] == 1:  # as in a plain CRF
            carried[1:] = before * (blocks[which] * weights[1:, :, None]).cumprod(0)
        else:
            for here, pair, weight in zip(carried[1:], which, weights[1:, :, None], strict=True):
                before = np.matmul(before, blocks.take(pair, 0), here)
                here *= weight
        last = self.lengths - 1, rows
        found = (carried[last][:, 0] * beta.take(cells[last])).sum(1)
        for row, exact in redone.items():
            found[row] = exact.probability(labels[: self.lengths[row], row])
        return found

    def span_probability(self, spans: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """`spans` is (spans, 4): row, start, end, and the field, which picks from `sets`."""
        found = np.zeros(len(spans))
        longest_first = np.argsort(spans[:, 1] - spans[:, 2], kind="stable")
        field = spans[longest_first, 3]
        is_few = len(spans) * len(self.fixed.start) <= _FEW_CELLS
        for group in _by_depth(sets.tobytes(), sets.shape) if is_few else np.unique(field)[:, None]:
            place = group.searchsorted(field)
            mine = group.take(place, mode="clip") == field
            if (chosen := longest_first[mine]).size:
                rows, starts, ends = spans[chosen, :3].T
                found[chosen] = self._of_fields(rows, starts, ends, place[mine], sets[group])
        for row, exact in self._tables.redone.items():
            for i in np.flatnonzero(spans[:, 0] == row):
                found[i] = exact.span_probability(spans[i, 1], spans[i, 2], sets[spans[i, 3]])
        return found

    def _of_fields(
        self,
        row: np.ndarray,
        start: np.ndarray,
        end: np.ndarray,
        kind: np.ndarray,
        sets: np.ndarray,
    ) -> np.ndarray:
        """Carries alpha through the field's own states, less what enters or leaves unbroken."""
        states, owned, unbroken = self.fixed.unbroken(sets)
        alpha, beta, _, weights, _ = self._tables
        (time, batch, width), held = alpha.shape, slice(states[0], states[-1] + 1)
        columns = states - states[0]

        def at(table: np.ndarray, cell: np.ndarray) -> np.ndarray:
            return table.reshape(-1, width)[cell, held].take(columns, 1)

        first, last = start * batch + row, (end - 1) * batch + row
        arriving = (at(alpha, first - batch) @ unbroken) * at(weights, first) * (start > 0)[:, None]
        carried = np.maximum(at(alpha, first) - arriving, 0) * owned[kind]
        # The spans are longest first, so those that reach a k-th token are a prefix.
        reach = np.arange(1, end[0] - start[0])[:, None] < end - start
        k, which = np.nonzero(reach)
        inner, done = at(weights, first[which] + (k + 1) * batch), 0
        for n in reach.sum(1).tolist():
            going_on = carried[:n]
            np.multiply(np.dot(going_on, unbroken), inner[done : done + n], going_on)
            done += n
        past = np.minimum(end, time - 1) * batch + row
        ahead = at(weights, past) * at(beta, past) * (end < self.lengths[row])[:, None]
        return (carried * (at(beta, last) - ahead @ unbroken.T)).sum(1)


@lru_cache(maxsize=16)
def _by_depth(sets: bytes, shape: tuple[int, ...]) -> list[np.ndarray]:
    """Groups of fields that share no label, and are opened and closed by the same ones."""
    groups: list[list[int]] = []
    table = np.frombuffer(sets, bool).reshape(shape)
    for field, own in enumerate(table):
        alike = (g for g in groups if (table[g[0], 1:] == own[1:]).all())
        group = next((g for g in alike if not (table[g, 0] & own[0]).any()), None)
        if group is None:
            groups.append(group := [])
        group.append(field)
    return list(map(np.array, groups))
