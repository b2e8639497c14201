"""Exact inference over a chain and its sides, with no joint matrix.

A table is (time, states, batch, side states). `step` is the product in `sides.py`.
"""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from elcrf_allennlp.engine.chain.rows import ChainError, Ranking, peak
from elcrf_allennlp.engine.chain.sums import Transitions
from elcrf_allennlp.engine.chain.viterbi import incoming
from elcrf_allennlp.engine.rules.sides import Side, across, in_blocks, moved, outer

NO_PATH = "no legal sequence of labels obeys the rules"
_CHUNK = 1 << 21  # elements in the largest temporary
_STEP = 1e-5  # of a central difference; in float64 its error is about 1e-10


class JointChain:
    def __init__(
        self,
        emissions: np.ndarray,
        lengths: np.ndarray,
        fixed: Transitions,
        sides: Sequence[Side],
        dtype: type = np.float64,
    ) -> None:
        """As for `NumpyChain`."""
        self._given = emissions, lengths, fixed, sides
        idle = Side(
            np.zeros((len(fixed.sizes), 1, 1)),
            np.zeros(1),
            np.zeros(1),
            np.zeros((*emissions.shape[:2], 1)),
        )
        blocks = in_blocks([idle, *sides])
        self._dtype = dtype
        self._lengths, self._label = lengths, fixed.label_of_state
        self._owns = fixed.owns.astype(float)
        self._steps, self._start, self._end = (part.astype(float) for part in fixed.scores)
        self._moves = [block.moves[self._label] for block in blocks]
        self._side_start, self._side_end, beside = (
            reduce(outer, p) for p in list(zip(*blocks, strict=True))[1:]
        )
        self._emissions = emissions.astype(float).transpose(1, 2, 0)  # (time, states, batch)
        self._beside = beside.transpose(1, 0, 2)  # (time, batch, side states)
        self._live = np.arange(emissions.shape[1]) < lengths[:, None]

    def _factor(self, scores: np.ndarray, axis: int | None = None) -> np.ndarray:
        """At most 1."""
        shifted = scores - np.expand_dims(peak(scores, axis), () if axis is None else axis)
        return np.exp(np.ascontiguousarray(shifted, self._dtype))

    @cached_property
    def _factors(self) -> tuple[np.ndarray, list[np.ndarray]]:
        return self._factor(self._steps), list(map(self._factor, self._moves))

    @cached_property
    def _emitted(self) -> tuple[np.ndarray, np.ndarray]:
        return self._factor(self._emissions, 1), self._factor(self._beside, 2)

    @cached_property
    def _first(self) -> np.ndarray:
        return self._factor(self._start)[:, None, None] * self._factor(self._side_start)

    def _weights(
        self, t: np.ndarray | int, rows: np.ndarray, scale: np.ndarray | float = 1
    ) -> np.ndarray:
        own, beside = self._emitted
        return np.einsum("bs,bq->sbq", own[t, :, rows], (beside[t, rows].T * scale).T, order="C")

    def _step(self, before: np.ndarray | None, t: np.ndarray | int, rows: np.ndarray) -> np.ndarray:
        """From the weights before token t, or from the start, to those at it."""
        steps, moves = self._factors
        weights = self._weights(t, rows)
        weights *= moved(self._first if before is None else across(steps.T, before), moves)
        return weights

    @cached_property
    def _forward(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """alpha, whose columns add up to 1; the sums taken out of it; and the final weights."""
        rows = np.arange(len(self._lengths))
        alpha: np.ndarray = np.empty((*self._emissions.shape, len(self._side_start)), self._dtype)
        sums: np.ndarray = np.ones(self._live.T.shape, self._dtype)
        for t, live in enumerate(self._live.T):
            here = self._step(alpha[t - 1] if t else None, t, rows)
            np.copyto(sums[t], here.sum(0).sum(1), where=live)
            self._refuse(sums[t] > 0)
            np.multiply(here, (live / sums[t])[:, None], out=alpha[t])
        ending = self._factor(self._end)[:, None, None] * self._factor(self._side_end)
        closing = (alpha[self._lengths - 1, :, rows] * ending[:, 0]).sum((1, 2))
        self._refuse(closing > 0)
        return alpha, np.vstack([sums, closing]), ending / closing[:, None]

    @staticmethod
    def _refuse(alive: np.ndarray) -> None:
        if not alive.all():
            raise ChainError(NO_PATH, int(alive.argmin()))

    @cached_property
    def log_total(self) -> np.ndarray:
        """The sums that were taken out of alpha, and the peaks taken out of the scores."""
        per_token = peak(self._emissions, 1) + peak(self._beside, 2) + sum(map(peak, self._moves))
        edges = sum(map(peak, (self._start, self._end, self._side_start, self._side_end)))
        steps = peak(self._steps) * (self._lengths - 1)
        sums = np.log(self._forward[1], dtype=float).sum(0)
        return sums + (per_token * self._live.T).sum(0) + edges + steps

    @cached_property
    def _beta(self) -> np.ndarray:
        (alpha, sums, ending), (steps, moves) = self._forward, self._factors
        beta, rows = np.zeros_like(alpha), np.arange(len(self._lengths))
        backwards = [np.ascontiguousarray(one.swapaxes(1, 2)) for one in moves]
        for t in reversed(range(len(beta))):
            np.copyto(beta[t], ending, where=(self._lengths == t + 1)[:, None])
            if t:
                after = beta[t] * self._weights(t, rows, 1 / sums[t])
                beta[t - 1] = across(steps, moved(after, backwards)) * (alpha[t - 1] > 0)
        return beta

    @cached_property
    def state_marginals(self) -> np.ndarray:
        """(batch, time, states)"""
        return np.einsum("tsbq,tsbq->bts", self._forward[0], self._beta)

    @property
    def marginals(self) -> np.ndarray:
        return self.state_marginals @ self._owns.T

    def span_probability(self, spans: np.ndarray, sets: np.ndarray) -> np.ndarray:
        parts = 1 + len(spans) * len(self._start) * len(self._side_start) // _CHUNK
        return np.concatenate([self._of_spans(one, sets) for one in np.array_split(spans, parts)])

    def _of_spans(self, spans: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """Alpha carried through the span, less what enters or leaves unbroken."""
        (alpha, sums, _), beta = self._forward, self._beta
        row, start, end, field = spans.T
        inside, opens, closes = sets[field][..., self._label].transpose(1, 2, 0)[..., None]

        def at(table: np.ndarray, t: np.ndarray, which: np.ndarray | slice) -> np.ndarray:
            return table[t[which], :, row[which]].swapaxes(0, 1)

        def unbroken(before: np.ndarray, t: np.ndarray, which: np.ndarray) -> np.ndarray:
            here = self._step(before * (inside & ~closes)[:, which], t[which], row[which])
            return here * (inside & ~opens)[:, which] / sums[t[which], row[which], None]

        every, late, early = slice(None), start > 0, end < self._lengths[row]
        carried = at(alpha, start, every) * inside
        if late.any():
            carried[:, late] -= unbroken(at(alpha, start - 1, late), start, late)
        for k in range(1, (end - start).max(initial=0)):
            long = end - start > k
            carried[:, long] = unbroken(carried[:, long], start + k, long)
        found = (carried * at(beta, end - 1, every)).sum((0, 2))
        if early.any():
            beyond = unbroken(carried[:, early], end, early) * at(beta, end, early)
            found[early] -= beyond.sum((0, 2))
        return found

    def _into(self, state: int, beside: int) -> np.ndarray:
        """(states, side states): the log-potential of a step to this joint state."""
        targets = np.unravel_index(beside, [moves.shape[1] for moves in self._moves])
        columns = [moves[state, :, to] for moves, to in zip(self._moves, targets, strict=True)]
        return self._steps[:, state, None] + reduce(outer, columns)

    def _traced(
        self, table: Sequence[np.ndarray], noise: "np.random.Generator | None" = None
    ) -> list[int]:
        """The labels of a path, from its end: the best one, or with Gumbel noise a sample."""
        labels, ahead = [], self._end[:, None] + self._side_end
        for here in reversed(table):
            scores = here + ahead + (noise.gumbel(size=here.shape) if noise else 0)
            state, beside = divmod(int(scores.argmax()), here.shape[1])
            if scores[state, beside] == -np.inf:
                return []
            labels.append(self._label[state])
            ahead = self._into(state, beside)
        return labels[::-1]

    def viterbi(self) -> np.ndarray:
        labels, states = np.full(self._live.shape, -1), len(self._label)
        highest = self._steps.max(0)
        for row, length in enumerate(self._lengths):
            table: list[np.ndarray] = []
            for t in range(length):
                best = (
                    incoming(table[-1].T, self._steps, highest).T
                    if t
                    else self._start[:, None] + self._side_start
                )
                for moves in reversed(self._moves):  # as in `moved`
                    options = best.reshape(states, -1, moves.shape[1], 1) + moves[:, None]
                    best = options.max(2).swapaxes(1, 2)
                best = best.reshape(states, -1) + self._emissions[t, :, row, None]
                table.append(best + self._beside[t, row])
            if not (path := self._traced(table)):
                raise ChainError(NO_PATH, row)
            labels[row, :length] = path
        return labels

    # The rest is for a chain of one row.

    def sample(self, n: int, generator: "np.random.Generator") -> np.ndarray:
        with np.errstate(divide="ignore"):
            table = list(np.log(self._forward[0][: self._lengths[0], :, 0]))
        return np.array([self._traced(table, generator) for _ in range(n)])

    def nbest(self, n: int, budget: int) -> Ranking:
        """A beam over label prefixes, whose exact probability bounds what follows."""
        sums, prefixes, carried = self._forward[1], np.zeros((1, 0), int), None
        log_probs, pruned = np.zeros(1), -np.inf
        for t in range(self._lengths[0]):
            here = self._step(carried, t, np.zeros(len(prefixes), int)) / sums[t, 0]
            # As a share of the likeliest prefix before, or a long row would underflow.
            shares = (self._owns @ (here * self._beta[t]).sum(2)).ravel()
            order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
            kept = order[: max(n, budget // 4)]
            log_probs = log_probs[0] + np.log(shares[order])
            pruned = log_probs[len(kept) :].max(initial=pruned)
            label, source = np.divmod(kept, len(prefixes))
            carried = here[:, source] * self._owns[label].T[..., None] / shares[order[0]]
            prefixes = np.column_stack([prefixes[source], label])
        last = log_probs[n - 1] if len(prefixes) >= n else -np.inf
        return Ranking(prefixes[:n], log_probs[:n], bool(pruned <= last))

    def entropy(self) -> float:
        """log Z less the expected score, which is the slope of log Z as all scores are scaled."""
        emissions, lengths, fixed, sides = self._given

        def total(scale: float) -> float:
            steps, start, end = (scale * part.astype(float) for part in fixed.scores)
            scaled = [Side(*(scale * part for part in side)) for side in sides]
            transitions = Transitions(steps, start, end, fixed.sizes)
            chain = JointChain(scale * emissions.astype(float), lengths, transitions, scaled)
            return chain.log_total[0]

        return max(0.0, self.log_total[0] - (total(1 + _STEP) - total(1 - _STEP)) / (2 * _STEP))
