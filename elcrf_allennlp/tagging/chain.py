"""The chain in numpy, for a batch. With F = exp(A) and E_t = exp(emit_t), each at most 1:

    alpha_t  = ((alpha_t-1 F) * E_t + leak) / c_t       where c_t makes it add up to 1
    beta_t-1 = (F (E_t * beta_t) + leak * sum(beta_t)) / c_t

The leak is a tiny step from any state to any other, larger than all that float32 can lose to
underflow. So this is the exact recursion of a chain that holds ours, and the expected number of
leaks bounds the difference. A row where that is not negligible is redone by `exact.py`.
"""

from functools import cached_property

import numpy as np

from elcrf_allennlp.tagging.exact import ExactChain
from elcrf_allennlp.tagging.rows import Row, dead_end
from elcrf_allennlp.tagging.viterbi import best_paths

_LEAK, _RISK = np.float32(1e-26), 1e-7
_LOWEST = np.float32(-62)  # a lower emission, below its token's best, is within the leak


def _factors(scores: np.ndarray) -> np.ndarray:
    shifted = scores - np.nan_to_num(scores.max(), neginf=0.0)
    return np.where(shifted > _LOWEST, np.exp(shifted), 0).astype(np.float32)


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
        legal = (
            self.owns @ (steps > -np.inf) @ self.owns.T,
            *(self.owns @ (edge > -np.inf) for edge in (start, end)),
        )
        self.penalties = tuple(np.where(part > 0, 0, -np.inf).astype(np.float32) for part in legal)


class NumpyChain:
    def __init__(self, emissions: np.ndarray, lengths: np.ndarray, fixed: Transitions) -> None:
        """`emissions` is (batch, time, states), and each row has at least one token."""
        self._emissions, self._lengths, self._fixed = emissions, lengths, fixed
        self._live = np.arange(emissions.shape[1]) < lengths[:, None]
        self._allowed: np.ndarray | None = None

    def constrained(self, allowed: np.ndarray) -> "NumpyChain":
        kept = allowed[..., self._fixed.label_of_state]
        chain = NumpyChain(np.where(kept, self._emissions, -np.inf), self._lengths, self._fixed)
        chain._allowed = allowed
        return chain

    def row(self, row: int) -> Row:
        parts = (self._emissions[row, : self._lengths[row]], *self._fixed.scores)
        emissions, transitions, start, end = (part.astype(np.float64) for part in parts)
        return Row(emissions, transitions, start, end, self._fixed.sizes)

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[int, ExactChain]]:
        """E / c, alpha and beta, each (time, batch, states), and the rows that were redone."""
        fixed, emissions = self._fixed, self._emissions.transpose(1, 0, 2)
        weights, alpha, beta = np.empty((3, *emissions.shape), np.float32)
        scales = np.empty((*emissions.shape[:2], 1), np.float32)
        ones = np.ones((emissions.shape[2], 1), np.float32)
        with np.errstate(all="ignore"):  # a row that overflows, or has no path, is redone
            np.subtract(emissions, emissions.max(2, keepdims=True), out=weights)
            weights[~self._live.T] = 0
            incoming = fixed.start
            for weight, here, scale in zip(weights, alpha, scales, strict=True):
                np.exp(np.maximum(weight, _LOWEST, out=weight), out=weight)
                np.multiply(incoming, weight, out=here)
                here += _LEAK
                np.divide(1, here @ ones, out=scale)
                here *= scale
                weight *= scale
                incoming = here @ fixed.factors
            scales *= _LEAK
            closing = alpha[self._lengths - 1, np.arange(len(self._lengths))] @ fixed.end
            risk = _LEAK / closing[:, None]
            endings = fixed.end / closing[:, None] + risk
            beta[-1] = 0
            for t in reversed(range(len(beta))):
                ending = np.flatnonzero(self._lengths == t + 1)
                beta[t, ending] = endings[ending]
                leaks = (beta[t] @ ones) * scales[t]
                risk = risk + leaks
                if t:
                    np.matmul(beta[t] * weights[t], fixed.backwards, out=beta[t - 1])
                    beta[t - 1] += leaks
        redone = {row: self._exact(row) for row in np.flatnonzero(~(risk <= _RISK)).tolist()}
        for table in (weights, alpha, beta):
            table[:, list(redone)] = 0
        return weights, alpha, beta, redone

    def _exact(self, row: int) -> ExactChain:
        exact = ExactChain(self.row(row))
        if not exact.log_total > -np.inf:
            positions = range(self._lengths[row])
            raise dead_end(self.row(row), "there is no legal path", row, positions)
        return exact

    @cached_property
    def marginals(self) -> np.ndarray:
        """(batch, time, labels); 0 past a row's end."""
        _, alpha, beta, redone = self._tables
        owners = self._fixed.owns.T
        found = ((alpha * beta).reshape(-1, len(owners)) @ owners).reshape(*alpha.shape[:2], -1)
        for row, exact in redone.items():
            found[: self._lengths[row], row] = np.exp(exact.log_marginals()) @ owners
        return found.transpose(1, 0, 2)

    def viterbi(self) -> np.ndarray:
        """The labels of the likeliest state path, as (batch, time); -1 past a row's end."""
        _ = self._tables  # which finds any row that has no path
        states = best_paths(self._emissions, *self._fixed.scores, self._lengths)
        return np.where(self._live, self._fixed.label_of_state[states], -1)

    def posterior_decode(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The legal sequence with the largest product of label marginals."""
        marginals = self.marginals if weights is None else self.marginals * weights
        if self._allowed is not None:
            marginals = marginals * self._allowed
        steps, start, end = self._fixed.penalties
        labels = marginals.argmax(2)
        last = labels[np.arange(len(labels)), self._lengths - 1]
        inner = np.where(self._live[:, 1:], steps[labels[:, :-1], labels[:, 1:]], 0).sum(1)
        illegal = np.flatnonzero(start[labels[:, 0]] + inner + end[last] < 0)
        if len(illegal):
            with np.errstate(divide="ignore"):
                scores = np.log(marginals[illegal])
            labels[illegal] = best_paths(scores, steps, start, end, self._lengths[illegal])
        return np.where(self._live, labels, -1)

    def probability(self, labels: np.ndarray) -> np.ndarray:
        """(batch,): of each row's whole sequence of labels."""
        weights, alpha, beta, redone = self._tables
        fixed, rows = self._fixed, np.arange(len(labels))
        carried, totals = alpha[0] * fixed.owns[labels[:, 0]], np.ones((len(alpha), len(rows)))
        found, ones = np.zeros(len(rows)), np.ones(alpha.shape[2], np.float32)
        for t in range(len(alpha)):
            if t:
                carried = carried @ fixed.factors
                carried *= weights[t]
                carried *= fixed.owns[labels[:, t]]
            totals[t] = total = carried @ ones + np.float32(1e-37)
            carried /= total[:, None]
            ending = np.flatnonzero(self._lengths == t + 1)
            if len(ending):
                found[ending] = (carried[ending] * beta[t, ending]).sum(1)
        found *= np.exp((np.log(totals) * self._live.T).sum(0))
        for row, exact in redone.items():
            found[row] = exact.probability(labels[row, : self._lengths[row]])
        return found

    def span_probability(self, spans: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """`spans` is (spans, 4): row, start, end, and the field, which picks from `sets`."""
        found = np.zeros(len(spans))
        order = np.lexsort((spans[:, 1] - spans[:, 2], spans[:, 3]))  # by field, longest first
        fields, firsts = np.unique(spans[order, 3], return_index=True)
        for field, chosen in zip(fields, np.split(order, firsts[1:]), strict=False):
            row, start, end, _ = spans[chosen].T
            found[chosen] = self._of_field(row, start, end, sets[field])
        for row, exact in self._tables[3].items():
            for i in np.flatnonzero(spans[:, 0] == row):
                found[i] = exact.span_probability(spans[i, 1], spans[i, 2], sets[spans[i, 3]])
        return found

    def _of_field(
        self, row: np.ndarray, start: np.ndarray, end: np.ndarray, sets: np.ndarray
    ) -> np.ndarray:
        """Carries alpha through the field's own states, less what enters or leaves unbroken."""
        weights, alpha, beta, _ = self._tables
        inside, opens, closes = sets[:, self._fixed.label_of_state]
        states = np.flatnonzero(inside)
        unbroken = self._fixed.factors[states][:, states] * ~closes[states, None] * ~opens[states]

        def at(table: np.ndarray, t: np.ndarray, rows: np.ndarray = row) -> np.ndarray:
            return table[t, rows].take(states, 1)

        arriving = (at(alpha, start - 1) @ unbroken) * at(weights, start) * (start > 0)[:, None]
        carried = np.maximum(at(alpha, start) - arriving, 0)
        # The spans are longest first, so those that reach a k-th token are a prefix.
        reach = np.arange(1, end[0] - start[0])[:, None] < end - start
        k, which = np.nonzero(reach)
        inner, done = at(weights, start[which] + k + 1, row[which]), 0
        for n in reach.sum(1).tolist():
            np.multiply(carried[:n] @ unbroken, inner[done : done + n], out=carried[:n])
            done += n
        past = np.minimum(end, len(alpha) - 1)
        ahead = at(weights, past) * at(beta, past) * (end < self._lengths[row])[:, None]
        return (carried * (at(beta, end - 1) - ahead @ unbroken.T)).sum(1)
