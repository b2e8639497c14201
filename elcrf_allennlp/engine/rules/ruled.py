"""Every query on a chain with rules and latent chains beside it: exact where the joint chain is
small enough, and else by expectation propagation. Hard rules hold in every sequence it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from elcrf_allennlp.engine.chain.rows import ChainError, Ranking
from elcrf_allennlp.engine.chain.sums import NumpyChain
from elcrf_allennlp.engine.rules.automata import Automaton
from elcrf_allennlp.engine.rules.joint import JointChain
from elcrf_allennlp.engine.rules.propagation import Approximation
from elcrf_allennlp.engine.rules.sides import Side, joint_size
from elcrf_allennlp.engine.rules.stack import Stack

_MAX_DECODED_STATES = 1 << 20
_FLOOR = 1e-37  # just within float32; it leaves a chance to any label that the rules may need
_MOSTLY_REFUSED = 0.7  # past this share of draws, heeding a rule is quicker than drawing again


@dataclass
class RuledChain:
    plain: NumpyChain  # the label's own chain
    sides: Sequence[Side]  # one for each rule, and then the latent chains
    rules: Sequence[Automaton]
    exact_states: int

    def _size(self, sides: Sequence[Side]) -> int:
        return joint_size(len(self.plain.fixed.start), sides)

    @property
    def approximate(self) -> bool:
        return self._size(self.sides) > self.exact_states

    def constrained(self, allowed: np.ndarray) -> "RuledChain":
        return replace(self, plain=self.plain.constrained(allowed))

    def of_row(self, row: int) -> "RuledChain":
        one = np.s_[row : row + 1, : self.plain.lengths[row]]
        plain = NumpyChain(self.plain.emissions[one], self.plain.lengths[one[0]], self.plain.fixed)
        return replace(self, plain=plain, sides=[side.rows(one) for side in self.sides])

    @cached_property
    def _stack(self) -> Stack:
        return Stack(self.sides, self.plain.lengths)

    @cached_property
    def approximation(self) -> Approximation:
        return Approximation(self.plain, self._stack)

    def _with_messages(self, sides: Sequence[int]) -> "RuledChain":
        if not sides:
            return self
        return replace(self, plain=self.plain.tilted(self.approximation.log_messages(sides)))

    @cached_property
    def _sums(self) -> JointChain | NumpyChain:
        return self.approximation.chain if self.approximate else self._joint(range(len(self.sides)))

    @property
    def marginals(self) -> np.ndarray:
        return self.approximation.marginals if self.approximate else self._sums.marginals

    @property
    def state_marginals(self) -> np.ndarray:
        return self._sums.state_marginals

    def span_probability(self, spans: np.ndarray, sets: np.ndarray) -> np.ndarray:
        return self._sums.span_probability(spans, sets)

    def probability(self, labels: np.ndarray) -> np.ndarray:
        """Given the labels, the chains are independent."""
        if self.approximate:
            return self.approximation.probability(labels)
        beside = self._stack.log_total(self._stack.chosen(labels))
        with np.errstate(divide="ignore"):
            own = np.log(self.plain.probability(labels)) + self.plain.log_total
        return np.exp(np.minimum(own + beside - self._sums.log_total, 0))

    def viterbi(self) -> np.ndarray:
        """Exact, unless the latent chains alone are past the limit; then their messages serve."""
        chains = list(range(len(self.rules), len(self.sides)))
        fit = self._size(self.sides[len(self.rules) :]) <= self.exact_states
        base, heeded = (self, chains) if fit else (self._with_messages(chains), [])
        chain = base._joint(heeded) if heeded else base.plain
        return base._mended(chain.viterbi(), range(len(self.rules)), heeded)

    def posterior_decode(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Of the sequences that obey the hard rules, that with the largest product of marginals."""
        emissions, lengths, fixed = self.plain.emissions, self.plain.lengths, self.plain.fixed
        marginals = np.maximum(self.marginals * (1 if weights is None else weights), _FLOOR)
        if emissions.min() == -np.inf:
            marginals *= (emissions > -np.inf) @ fixed.owns.T > 0
        labels = fixed.likeliest(marginals, lengths)
        if not self._broken(labels, self._hard).any():
            return labels
        with np.errstate(divide="ignore"):
            by_label = NumpyChain(np.log(marginals), lengths, fixed.of_labels, marginals)
        return replace(self, plain=by_label)._mended(labels, self._hard, [])

    @property
    def _hard(self) -> list[int]:
        return [k for k, rule in enumerate(self.rules) if rule.is_hard]

    def _joint(self, heeded: Sequence[int]) -> JointChain:
        sides = [self.sides[k] for k in heeded]
        if self._size(sides) > max(_MAX_DECODED_STATES, self.exact_states):
            raise ChainError(
                f"it breaks so many rules that it needs over {_MAX_DECODED_STATES:,} states"
            )
        return JointChain(self.plain.emissions, self.plain.lengths, self.plain.fixed, sides)

    def _broken(self, labels: np.ndarray, rules: Sequence[int]) -> np.ndarray:
        """(rules, batch)"""
        breaches = np.array([self.rules[k].breaches_in(labels) for k in rules])
        return breaches.reshape(-1, len(labels)) > 0

    def _mended(self, labels: np.ndarray, rules: Sequence[int], heeded: list[int]) -> np.ndarray:
        """A best path is still the best once the rules that it obeys are added."""
        for row in np.flatnonzero(self._broken(labels, rules).any(0)).tolist():
            one, found = self.of_row(row), labels[row : row + 1]
            try:
                path = one._obeying(JointChain.viterbi, rules, heeded, found)
            except ChainError as error:
                raise ChainError(error.cause, row) from error
            labels[row, : path.shape[1]] = path[0]
        return labels

    def _obeying(
        self,
        query: Callable[[JointChain], np.ndarray],
        rules: Sequence[int],
        heeded: list[int],
        found: np.ndarray,
    ) -> np.ndarray:
        """Asks again, heeding the rules that the answer broke, until it breaks no other."""
        while more := [
            k
            for k, b in zip(rules, self._broken(found, rules), strict=True)
            if b.any() and k not in heeded
        ]:
            heeded = [*heeded, more[0]]
            found = query(self._joint(heeded))
        return found

    # The rest is for a chain of one row.

    @cached_property
    def _without_hard_rules(self) -> "RuledChain":
        return self._with_messages([k for k in range(len(self.sides)) if k not in self._hard])

    def nbest(self, n: int, budget: int) -> Ranking:
        if isinstance(self._sums, JointChain):
            return self._sums.nbest(n, budget)

        def best(chain: JointChain) -> np.ndarray:
            return chain.nbest(n, budget).labels

        base = self._without_hard_rules
        found = base._obeying(best, self._hard, [], best(base._joint([])))
        with np.errstate(divide="ignore"):
            log_probs = np.log([self.probability(labels[None])[0] for labels in found])
        order = np.argsort(-log_probs, kind="stable")
        return Ranking(found[order], log_probs[order], False)

    def sample(self, n: int, generator: "np.random.Generator") -> np.ndarray:
        """Past the limit, a draw that breaks a hard rule is refused; if many do, it is heeded."""
        if isinstance(self._sums, JointChain):
            return self._sums.sample(n, generator)
        heeded: list[int] = []
        base, found = self._without_hard_rules, np.zeros((0, self.plain.lengths[0]), int)
        while len(found) < n:
            drawn = base._joint(heeded).sample(max(n - len(found), 8), generator)
            broken = self._broken(drawn, self._hard)
            found = np.vstack([found, drawn[~broken.any(0)]])
            if broken.any(0).mean() > _MOSTLY_REFUSED:
                heeded.append(self._hard[broken.sum(1).argmax()])
        return found[:n]

    def entropy(self) -> float:
        if isinstance(self._sums, JointChain):
            return self._sums.entropy()
        return self._sums.of_row(0).entropy()
