"""The distribution that a `LowRankLatentCRF` returns if it has rules or extra chains."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from elcrf_allennlp.crf import checks
from elcrf_allennlp.crf.chain import Chain
from elcrf_allennlp.crf.compact import Compact
from elcrf_allennlp.crf.runs import Runs
from elcrf_allennlp.crf.scores import Scores, as_numpy, difference, first_dead
from elcrf_allennlp.crf.sides import joint_total, side_total
from elcrf_allennlp.crf.structure import Structure
from elcrf_allennlp.engine.chain.rows import ChainError, Ranking
from elcrf_allennlp.engine.chain.sums import NumpyChain, Transitions
from elcrf_allennlp.engine.rules.automata import Automaton
from elcrf_allennlp.engine.rules.joint import NO_PATH
from elcrf_allennlp.engine.rules.ruled import RuledChain
from elcrf_allennlp.engine.rules.sides import Side, joint_size

T = TypeVar("T")


@contextmanager
def _of_rows(rows: Sequence[int]) -> Iterator[None]:
    """For a chain of only these rows, whose errors would count from its own first."""
    try:
        yield
    except ChainError as error:
        row = None if error.row is None else rows[error.row]
        raise ChainError(error.cause, row, error.position) from error


class ChainWithSides(Chain):
    """The joint chain runs in numpy, on the CPU, whatever the device of its scores."""

    def __init__(
        self,
        scores: Scores,
        mask: Tensor,
        structure: Structure,
        sides: Sequence[Side],
        rules: Sequence[Automaton],
        exact_states: int,
    ) -> None:
        super().__init__(scores, mask, structure)
        for side in sides[len(rules) :]:
            checks.check_emissions(side.emissions, mask)
        self.sides, self.rules, self.exact_states = sides, rules, exact_states
        self.approximate = joint_size(structure.num_states, sides) > exact_states
        self._compact = Compact(mask)
        self._filled = self._compact.lengths.nonzero()[:, 0]  # the rows that have tokens
        self._lengths = self._compact.lengths[self._filled]

    def _like(
        self, scores: Scores, mask: Tensor | None = None, sides: Sequence[Side] = ()
    ) -> "ChainWithSides":
        mask = self._mask if mask is None else mask
        return ChainWithSides(
            scores, mask, self._structure, sides or self.sides, self.rules, self.exact_states
        )

    def __getitem__(self, rows: slice) -> "ChainWithSides":
        plain = super().__getitem__(rows)
        return self._like(plain._scores, plain._mask, [side.rows(rows) for side in self.sides])

    def tempered(self, temperature: float) -> "ChainWithSides":
        """A rule's penalty stays as it is."""
        chains = [
            Side(*(part / temperature for part in side)) for side in self.sides[len(self.rules) :]
        ]
        scores = super().tempered(temperature)._scores
        return self._like(scores, sides=[*self.sides[: len(self.rules)], *chains])

    def _packed(self, table: Tensor) -> Tensor:
        return self._compact.gather(table)[self._filled]

    def _unpacked(self, packed: np.ndarray, fill: int = 0) -> Tensor:
        found = torch.as_tensor(packed, device=self._mask.device)
        whole = found.new_full((*self._mask.shape, *found.shape[2:]), fill)
        whole[self._filled, : found.shape[1]] = found
        whole = self._compact.scatter(whole, fill)
        return whole.to(self._dtype) if whole.is_floating_point() else whole

    def _by_row(self, values: Tensor) -> Tensor:
        return values.new_zeros(len(self._mask)).index_put((self._filled,), values)

    @cached_property
    def _packed_sides(self) -> list[Side]:
        return [side._replace(emissions=self._packed(side.emissions)) for side in self.sides]

    def _ask(self, query: Callable[[RuledChain], T]) -> T:
        light = self._in_numpy
        with _of_rows(self._filled.tolist()):
            return query(light)

    def _ask_row(self, row: int, query: Callable[[RuledChain], T]) -> T:
        light = self.of_row(row)
        with _of_rows([row]):
            return query(light)

    @cached_property
    def _in_numpy(self) -> RuledChain:
        self._alive(self._backend.all_paths)
        steps, start, end = map(as_numpy, self._scores[1:])
        fixed = Transitions(steps, start, end, self._structure.sizes)
        sides = [Side(*map(as_numpy, side)) for side in self._packed_sides]
        emissions = as_numpy(self._packed(self._scores.emissions))
        plain = NumpyChain(emissions, as_numpy(self._lengths), fixed)
        return RuledChain(plain, sides, self.rules, self.exact_states)

    @cached_property
    def _log_total(self) -> Tensor:
        """In float64."""
        if not len(self._filled):
            return super().log_partition.double()
        if self.approximate:
            return self._approximate_log_total()
        self._alive(self._backend.all_paths)
        packed = self._scores._replace(emissions=self._packed(self._scores.emissions))
        with _of_rows(self._filled.tolist()):
            total = joint_total(packed, self._structure.sizes, self._packed_sides, self._lengths)
        return self._by_row(total)

    def _approximate_log_total(self) -> Tensor:
        """With the messages held fixed, the gradient is that of the approximation."""
        approximation = self._ask(lambda light: light.approximation)
        tilt = self._unpacked(approximation.log_messages(range(len(self.sides))))
        by_state = tilt.index_select(2, self._structure.label_index(tilt.device))
        tilted = self._scores._replace(emissions=self._scores.emissions + by_state)
        total = Chain(tilted, self._mask, self._structure).log_partition
        for side, cavity in zip(self._packed_sides, approximation.cavities(), strict=True):
            weights = torch.as_tensor(cavity, device=tilt.device)
            total = total + self._by_row(side_total(side, weights, self._lengths))
        if (row := first_dead(total)) >= 0:
            raise ChainError(NO_PATH, row)
        return total

    @property
    def log_partition(self) -> Tensor:
        return self._log_total.to(self._dtype)

    def log_prob(self, labels: Tensor) -> Tensor:
        labels = checks.typed_labels(labels, self._mask, self._structure.num_labels)
        gold_paths = self._alive(self._backend.paths_through(labels), labels)
        for row, rule in self.breaches(labels):
            raise ChainError(f"the labels break the rule {rule}", row)
        if labels.dtype == torch.bool or self._offsets is not None:
            total = self.constrained(labels)._log_total
        else:  # given the labels, the chains are independent
            chosen = labels[..., None] == torch.arange(
                self._structure.num_labels, device=labels.device
            )
            total = self._total(difference(self._values, gold_paths), None).double()
            for side in self._packed_sides if len(self._filled) else ():
                total = total + self._by_row(side_total(side, self._packed(chosen), self._lengths))
        return (total - self._log_total).to(self._dtype)

    def breaches(self, labels: Tensor) -> Iterator[tuple[int, str]]:
        """Each row whose ids or label sets can't obey some hard rule, with that rule."""
        given, mask = as_numpy(labels), as_numpy(self._mask)
        for rule in filter(lambda rule: rule.is_hard, self.rules):
            if given.dtype == bool:
                broken = ~rule.can_hold(given, mask)
            else:
                broken = rule.breaches_in(np.where(mask, given, -1)) > 0
            yield from ((row, rule.name) for row in np.flatnonzero(broken & mask.any(1)).tolist())

    def _table(
        self, query: Callable[[RuledChain], np.ndarray], fill: int = 0, width: Sequence[int] = ()
    ) -> Tensor:
        if not len(self._filled):
            return self._unpacked(np.zeros((0, 0, *width), float if width else int), fill)
        return self._unpacked(self._ask(query), fill)

    @cached_property
    def _state_marginals(self) -> Tensor:
        return self._table(lambda light: light.state_marginals, width=[self._structure.num_states])

    @cached_property
    def _marginals(self) -> Tensor:
        return self._table(lambda light: light.marginals, width=[self._structure.num_labels])

    def _hessian_product(self, weight: Tensor, direction: Scores) -> Scores:
        raise NotImplementedError(
            "with rules or several chains, only log_prob and log_partition have gradients"
        )

    @property
    def transition_counts(self) -> Tensor:
        scores = self._scores.detached()
        with torch.enable_grad():
            scores.transitions.requires_grad_()
            total = self._like(scores)._log_total.sum()
        return torch.autograd.grad(total, scores.transitions, retain_graph=True)[0]

    def viterbi(self) -> Tensor:
        return self._table(RuledChain.viterbi, fill=-1)

    def posterior_decode(self, weights: Tensor | None = None) -> Tensor:
        checks.check_weights(weights, self._structure.num_labels)
        given = None if weights is None else as_numpy(weights)
        return self._table(lambda light: light.posterior_decode(given), fill=-1)

    def constrained(self, labels: Tensor) -> "ChainWithSides":
        return self._like(super().constrained(labels)._scores)

    def span_probability(
        self,
        spans: Tensor,
        inside: Tensor,
        opens: Tensor | None = None,
        closes: Tensor | None = None,
    ) -> Tensor:
        runs = Runs.checked(spans, inside, opens, closes, self._mask, self._structure.num_labels)
        bounds = as_numpy(runs.bounds).copy()
        bounds[:, 0] = np.searchsorted(as_numpy(self._filled), bounds[:, 0])
        if not len(bounds):
            return self._scores.start.new_zeros(0)
        sets, kinds = np.unique(as_numpy(torch.stack(runs[1:], 1)), axis=0, return_inverse=True)
        bounds[:, 3] = kinds.ravel()
        found = self._ask(lambda light: light.span_probability(bounds, sets))
        return torch.as_tensor(found).clamp(0, 1).to(self._scores.start)

    def of_row(self, row: int) -> RuledChain:
        return self._in_numpy.of_row(int(torch.searchsorted(self._filled, row)))

    def _ranking(self, row: int, n: int, budget: int) -> Ranking:
        return self._ask_row(row, lambda light: light.nbest(n, budget))

    def sample(self, n: int = 1, generator: torch.Generator | None = None) -> Tensor:
        checks.check_count(n)
        device = generator.device if generator else "cpu"
        seed = torch.randint(1 << 62, (), generator=generator, device=device)
        rng = np.random.default_rng(int(seed))
        drawn = self._mask.new_full((n, *self._mask.shape), -1, dtype=torch.long)
        for row in self._filled.tolist():
            drawn[:, row] = self._placed(row, self._ask_row(row, lambda one: one.sample(n, rng)))
        return drawn

    @cached_property
    def _entropy(self) -> Tensor:
        found = [self._ask_row(row, RuledChain.entropy) for row in self._filled.tolist()]
        return self._by_row(self._scores.start.new_tensor(found))
