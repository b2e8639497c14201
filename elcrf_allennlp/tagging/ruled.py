"""Every query on a chain with rules and latent chains beside it: exact where the joint chain is
small enough, and else by expectation propagation. Hard rules hold in every sequence it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from elcrf_allennlp.labels.automata import Automaton
from elcrf_allennlp.tagging.chain import NumpyChain, Transitions
from elcrf_allennlp.tagging.joint import JointChain
from elcrf_allennlp.tagging.propagation import Approximation, propagate
from elcrf_allennlp.tagging.rows import ChainError
from elcrf_allennlp.tagging.sides import Side, joint_size

_MAX_DECODED_STATES = 1 << 20


@dataclass
class RuledChain:
    emissions: np.ndarray  # (batch, time, states)
    lengths: np.ndarray
    fixed: Transitions
    sides: Sequence[Side]  # one for each rule, and then the latent chains
    rules: Sequence[Automaton]
    exact_states: int

    @property
    def approximate(self) -> bool:
        return joint_size(self.emissions.shape[2], self.sides) > self.exact_states

    def constrained(self, allowed: np.ndarray) -> "RuledChain":
        kept = allowed[..., self.fixed.label_of_state]
        return replace(self, emissions=np.where(kept, self.emissions, -np.inf))

    def of_row(self, row: int) -> "RuledChain":
        one = np.s_[row : row + 1, : self.lengths[row]]
        sides = [side.rows(one) for side in self.sides]
        return replace(
            self, emissions=self.emissions[one], lengths=self.lengths[one[0]], sides=sides
        )

    @cached_property
    def _plain(self) -> NumpyChain:
        return NumpyChain(self.emissions, self.lengths, self.fixed)

    @cached_property
    def approximation(self) -> Approximation:
        return propagate(self._plain, self.emissions, self.lengths, self.fixed, self.sides)

    def _tilted(self, sides: Sequence[int]) -> np.ndarray:
        """The emissions, with these sides' messages in them."""
        if not sides:
            return self.emissions
        tilt: Any = sum(map(self.approximation.log_message, sides))
        return (self.emissions + tilt[..., self.fixed.label_of_state]).astype(np.float32)

    @cached_property
    def _sums(self) -> JointChain | NumpyChain:
        if self.approximate:
            return NumpyChain(self._tilted(range(len(self.sides))), self.lengths, self.fixed)
        return JointChain(self.emissions, self.lengths, self.fixed, self.sides)

    @property
    def marginals(self) -> np.ndarray:
        return self.approximation.marginals if self.approximate else self._sums.marginals

    @property
    def state_marginals(self) -> np.ndarray:
        return self._sums.state_marginals

    def span_probability(self, spans: np.ndarray, sets: np.ndarray) -> np.ndarray:
        return self._sums.span_probability(spans, sets)

    @cached_property
    def _log_total(self) -> np.ndarray:
        """Past the limit: the main chain's with the messages, and for each side, how much more
        its cavity weighs under the side itself than under its message."""
        total = self._sums.log_total.copy()
        for k, side in enumerate(self.sides if self.approximate else ()):
            cavity = self.cavity(k)
            total += _side_total(side, np.exp(cavity), self.lengths)
        return total

    def cavity(self, side: int) -> np.ndarray:
        """(batch, time, labels), in logs, such that it adds up to 1 under the side's message."""
        beliefs = self.marginals.astype(float) + 1e-30
        return np.log(beliefs / beliefs.sum(2, keepdims=True)) - self.approximation.log_message(
            side
        )

    def probability(self, labels: np.ndarray) -> np.ndarray:
        """Given the labels, the chains are independent."""
        chosen = labels[..., None] == np.arange(len(self.fixed.sizes))
        with np.errstate(divide="ignore"):
            own = np.log(self._plain.probability(labels)) + self._plain.log_total
        total = own + sum(_side_total(side, chosen, self.lengths) for side in self.sides)
        return np.exp(np.minimum(total - self._log_total, 0))

    def viterbi(self) -> np.ndarray:
        """Exact, unless the latent chains alone are past the limit; then their messages serve."""
        chains = list(range(len(self.rules), len(self.sides)))
        fit = (
            joint_size(self.emissions.shape[2], self.sides[len(self.rules) :]) <= self.exact_states
        )
        base = replace(self, emissions=self._tilted([] if fit else chains))
        heeded = chains if fit else []
        chain = base._joint(heeded) if heeded else base._plain
        return base._mended(chain.viterbi(), range(len(self.rules)), heeded)

    def posterior_decode(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Of the sequences that obey the hard rules, that with the largest product of marginals."""
        possible = (self.emissions > -np.inf) @ self.fixed.owns.T > 0
        marginals = (
            np.maximum(self.marginals * (1 if weights is None else weights), 1e-37) * possible
        )
        with np.errstate(divide="ignore"):
            by_label = replace(self, emissions=np.log(marginals), fixed=self.fixed.of_labels)
        return by_label._mended(self.fixed.likeliest(marginals, self.lengths), self._hard, [])

    @property
    def _hard(self) -> list[int]:
        return [k for k, rule in enumerate(self.rules) if rule.is_hard]

    def _joint(self, heeded: Sequence[int]) -> JointChain:
        sides = [self.sides[k] for k in heeded]
        if joint_size(self.emissions.shape[2], sides) > max(_MAX_DECODED_STATES, self.exact_states):
            raise ChainError(
                f"it breaks so many rules that it needs over {_MAX_DECODED_STATES:,} states"
            )
        return JointChain(self.emissions, self.lengths, self.fixed, sides)

    def _broken(self, labels: np.ndarray, rules: Sequence[int]) -> np.ndarray:
        """(rules, batch)"""
        return np.array([self.rules[k].breaches_in(labels) > 0 for k in rules], bool).reshape(
            -1, len(labels)
        )

    def _mended(self, labels: np.ndarray, rules: Sequence[int], heeded: list[int]) -> np.ndarray:
        """A best path is still the best once the rules that it obeys are added."""
        for row in np.flatnonzero(self._broken(labels, rules).any(0)).tolist():
            try:
                path = self.of_row(row)._obeying(
                    JointChain.viterbi, rules, heeded, labels[row : row + 1]
                )
            except ChainError as error:
                raise ChainError(error.cause, row) from error
            labels[row, : self.lengths[row]] = path[0, : self.lengths[row]]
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
        others = [k for k in range(len(self.sides)) if k not in self._hard]
        return replace(self, emissions=self._tilted(others))

    def nbest(self, n: int, budget: int) -> tuple[np.ndarray, np.ndarray, bool]:
        if isinstance(self._sums, JointChain):
            return self._sums.nbest(n, budget)
        base = self._without_hard_rules
        found = base._obeying(
            lambda c: c.nbest(n, budget)[0], self._hard, [], base._joint([]).nbest(n, budget)[0]
        )
        chances = np.array([self.probability(labels[None])[0] for labels in found])
        order = np.argsort(-chances, kind="stable")
        return found[order], chances[order], False

    def sample(self, n: int, generator: np.random.Generator) -> np.ndarray:
        """Past the limit, a draw that breaks a hard rule is refused; if many do, it is heeded."""
        if isinstance(self._sums, JointChain):
            return self._sums.sample(n, generator)
        heeded: list[int] = []
        base, found = self._without_hard_rules, np.zeros((0, self.lengths[0]), int)
        while len(found) < n:
            drawn = base._joint(heeded).sample(max(n - len(found), 8), generator)
            broken = self._broken(drawn, self._hard)
            found = np.vstack([found, drawn[~broken.any(0)]])
            heeded += [self._hard[broken.sum(1).argmax()]] if broken.any(0).mean() > 0.7 else []
        return found[:n]

    def entropy(self) -> float:
        if isinstance(self._sums, JointChain):
            return self._sums.entropy()
        return self._sums.of_row(0).entropy()


def _side_total(side: Side, weights: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The log-sum over a side's paths and all labels, under (batch, time, labels) weights."""
    peak, peaks = side.moves.max(), side.emissions.max(2)
    steps = (
        np.tensordot(weights, np.exp(side.moves - peak), 1)
        * np.exp(side.emissions - peaks[..., None])[:, :, None]
    )
    here, total = np.exp(side.start - side.start.max())[None], side.start.max() + side.end.max()
    with np.errstate(divide="ignore"):
        for t in range(steps.shape[1]):
            after = (here[:, None] @ steps[:, t])[:, 0]
            mass, live = after.sum(1), t < lengths
            here = np.where(live[:, None], after / np.maximum(mass, 1e-300)[:, None], here)
            total = total + np.where(live, np.log(mass) + peak + peaks[:, t], 0)
        return total + np.log(here @ np.exp(side.end - side.end.max()))
