"""One sequence in log space and float64: slow, and exact whatever the scores.

alpha_t(j) = log sum over i of exp(alpha_t-1(i) + A[i, j]),  plus emit_t(j)
beta_t(i)  = log sum over j of exp(A[i, j] + emit_t+1(j) + beta_t+1(j))
"""

from functools import cached_property

import numpy as np

from elcrf_allennlp.engine.chain.nbest import search
from elcrf_allennlp.engine.chain.rows import Ranking, Row, peak

_SAFE = 1e-200  # a sum above this has lost nothing that shows to underflow


def _finite(scores: np.ndarray) -> np.ndarray:
    return np.nan_to_num(scores, neginf=0.0)


class _Step:
    """A product with a matrix, in log space. The few sums too small to trust are redone."""

    def __init__(self, scores: np.ndarray) -> None:
        self.scores, self._shift = scores, peak(scores)
        self._factors, self._legal = np.exp(scores - self._shift), scores > -np.inf

    def __call__(self, before: np.ndarray) -> np.ndarray:
        top = peak(before)
        sums = np.exp(before - top) @ self._factors
        found = np.log(sums, out=np.full_like(sums, -np.inf), where=sums >= _SAFE)
        found += top + self._shift
        small = np.flatnonzero(sums < _SAFE)
        redone = small[(before > -np.inf) @ self._legal[:, small]]
        found[redone] = np.logaddexp.reduce(before[:, None] + self.scores[:, redone], axis=0)
        return found


class ExactChain:
    """For a row with at least one token. `log_total` is -inf if there is no path."""

    def __init__(self, scores: Row) -> None:
        emissions = scores.emissions - peak(scores.emissions, 1)[:, None]
        self.scores = scores._replace(emissions=emissions)
        self._step = _Step(scores.transitions)
        self._alpha = self._forward(scores.start + emissions[0], emissions)
        self.log_total = float(np.logaddexp.reduce(self._alpha[-1] + scores.end))

    def _forward(self, first: np.ndarray, emissions: np.ndarray) -> np.ndarray:
        alpha = np.empty_like(emissions)
        alpha[0] = first
        for t in range(1, len(alpha)):
            alpha[t] = self._step(alpha[t - 1]) + emissions[t]
        return alpha

    @cached_property
    def _beta(self) -> np.ndarray:
        back, emissions = _Step(self.scores.transitions.T), self.scores.emissions
        beta = np.empty_like(emissions)
        beta[-1] = self.scores.end
        for t in range(len(beta) - 1, 0, -1):
            beta[t - 1] = back(emissions[t] + beta[t])
        return beta

    def log_marginals(self) -> np.ndarray:
        """(tokens, states)"""
        return self._alpha + self._beta - self.log_total

    def _through(self, start: int, allowed: np.ndarray) -> float:
        """The probability that the states from `start` on are among those `allowed`."""
        end, barred = start + len(allowed), np.where(allowed, 0, -np.inf)
        first = self._alpha[start] + barred[0]
        last = self._forward(first, self.scores.emissions[start:end] + barred)[-1]
        return float(np.exp(np.logaddexp.reduce(last + self._beta[end - 1]) - self.log_total))

    def probability(self, labels: np.ndarray) -> float:
        return self._through(0, labels[:, None] == self.scores.label_of_state)

    def span_probability(self, start: int, end: int, sets: np.ndarray) -> float:
        """By inclusion and exclusion over unbroken runs. `sets` is a row of `span_sets`."""
        inside, opens, closes = sets[:, self.scores.label_of_state]

        def run(first: int, past: int) -> float:
            if first < 0 or past > len(self._alpha):
                return 0.0
            allowed = np.tile(inside, (past - first, 1))
            allowed[1:] &= ~opens
            allowed[:-1] &= ~closes
            return self._through(first, allowed)

        return run(start, end) - run(start - 1, end) - run(start, end + 1) + run(start - 1, end + 1)

    def nbest(self, n: int, budget: int) -> Ranking:
        return search(self.scores, self.log_total, n, budget)

    def entropy(self) -> float:
        """Over state paths: log Z minus the expected score of a path."""
        emissions, transitions, start, end, _ = self.scores
        marginals, steps = np.exp(self.log_marginals()), _finite(transitions)
        expected = (marginals * _finite(emissions)).sum()
        expected += marginals[0] @ _finite(start) + marginals[-1] @ _finite(end)
        for t in range(1, len(emissions)):
            i, j = (np.flatnonzero(marginals[s] > 1e-18) for s in (t - 1, t))
            ahead = emissions[t, j] + self._beta[t, j] - self.log_total
            pairs = np.exp(self._alpha[t - 1, i, None] + transitions[np.ix_(i, j)] + ahead)
            expected += (pairs * steps[np.ix_(i, j)]).sum()
        return max(0.0, self.log_total - float(expected))

    def sample(self, n: int, rng: "np.random.Generator") -> np.ndarray:
        """(n, tokens) labels, drawn from the last token back."""
        states = np.empty((n, len(self._alpha)), np.int64)
        ahead, which = self.scores.end[None], np.zeros(n, np.int64)
        for t in reversed(range(len(self._alpha))):
            logits = self._alpha[t] + ahead
            totals = np.exp(logits - logits.max(1, keepdims=True)).cumsum(1)[which]
            states[:, t] = (totals <= rng.random((n, 1)) * totals[:, -1:]).sum(1)
            distinct, which = np.unique(states[:, t], return_inverse=True)
            ahead = self.scores.transitions.T[distinct]
        return self.scores.label_of_state[states]
