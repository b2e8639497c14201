"""The distribution that a `LowRankLatentCRF` returns, and what can be asked of it."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from elcrf_allennlp.crf import checks
from elcrf_allennlp.crf.autograd import differentiable
from elcrf_allennlp.crf.cpu.backend import CpuBackend
from elcrf_allennlp.crf.curvature import hessian_product
from elcrf_allennlp.crf.extremes import rebased, saturated
from elcrf_allennlp.crf.log_space import LogPathSum
from elcrf_allennlp.crf.runs import Runs, span_probability
from elcrf_allennlp.crf.scores import PathSum, Scores, Total, difference
from elcrf_allennlp.crf.structure import Structure
from elcrf_allennlp.crf.torch_backend import TorchBackend
from elcrf_allennlp.engine.chain.exact import ExactChain
from elcrf_allennlp.engine.chain.nbest import search
from elcrf_allennlp.engine.chain.rows import Alternatives, Ranking, Row

_OF_NO_TOKENS = Ranking(np.zeros((1, 0), int), np.zeros(1), True)


class NBest(NamedTuple):
    """Distinct label sequences for one row, likeliest first."""

    labels: Tensor  # (sequences, time); -1 where masked
    log_probs: Tensor  # (sequences,), exact
    proven: bool  # no sequence left out is likelier than one listed


def _backend_for(device: torch.device) -> type[CpuBackend] | type[TorchBackend]:
    return CpuBackend if device.type == "cpu" else TorchBackend


class Chain:
    """P(labels | tokens) for a batch. Get one by calling a `LowRankLatentCRF`.

    Each answer is computed when first asked for, and shares its tables with the others.
    `log_partition`, `log_prob`, the marginals and the entropy carry gradients; the rest do not.
    """

    approximate = False  # whether its sums come from expectation propagation

    def __init__(self, scores: Scores, mask: Tensor, structure: Structure) -> None:
        self._scores, self._mask, self._structure = scores, mask, structure
        self._values, self._dtype = scores.detached(), scores.emissions.dtype
        self._offsets: Tensor | None = None  # taken out of each token, if some score is huge
        backend = _backend_for(mask.device)
        self._backend = backend(self._values, mask, structure)
        if not self._backend.values_are_ordinary():
            checks.check_values(self._values, mask)
            self._values, self._offsets = rebased(self._values, mask)
            self._backend = backend(self._values, mask, structure)

    def __getitem__(self, rows: slice) -> "Chain":
        """The chain of a slice of the batch."""
        if not isinstance(rows, slice):
            raise TypeError("index a chain with a slice of its rows, such as chain[2:3]")
        scores = self._scores._replace(emissions=self._scores.emissions[rows])
        return Chain(scores, self._mask[rows].contiguous(), self._structure)

    @property
    def log_partition(self) -> Tensor:
        """log Z, as (batch,). An empty row has 0."""
        return self._total(*self._terms(None))

    def log_prob(self, labels: Tensor) -> Tensor:
        """log P(labels), as (batch,).

        `labels` is (batch, time) ids, or (batch, time, labels) booleans for "any of these".
        """
        return self._total(*self._terms(labels))

    def _terms(self, labels: Tensor | None) -> tuple[Total, Tensor | None]:
        """log P(labels), or without labels log Z; and what was taken out of it."""
        if labels is None:
            return difference(self._values, self._all_paths), self._offsets
        labels = checks.typed_labels(labels, self._mask, self._structure.num_labels)
        backend, offsets = self._backend, self._offsets
        if offsets is not None:  # a huge score on the labels' path comes out of it too
            values, own = rebased(
                self._scores.detached().through(labels, self._structure), self._mask
            )
            backend, offsets = type(backend)(values, self._mask, self._structure), own - offsets
        elif fused := backend.fused(labels):
            return fused, None
        gold_paths = backend.paths_through(labels)
        all_paths = self._all_paths
        return difference(self._values, self._alive(gold_paths, labels), all_paths), offsets

    @property
    def state_marginals(self) -> Tensor:
        """P(z_t = state), as (batch, time, states); 0 where masked."""
        return differentiable(self._state_marginals, self._through_marginals, self._scores)

    @property
    def marginals(self) -> Tensor:
        """P(y_t = label), as (batch, time, labels); 0 where masked."""

        def backward(outer: Tensor) -> Scores:
            return self._through_marginals(outer[..., self._structure.label_index(outer.device)])

        return differentiable(self._marginals, backward, self._scores)

    @cached_property
    def _state_marginals(self) -> Tensor:
        self._alive(self._backend.all_paths)
        return self._backend.state_marginals().to(self._dtype)

    @cached_property
    def _marginals(self) -> Tensor:
        self._alive(self._backend.all_paths)
        return self._backend.label_marginals().to(self._dtype)

    def _through_marginals(self, outer: Tensor) -> Scores:
        # A loss such as log P has no finite slope where P is 0, and there P can't move.
        outer = outer.masked_fill(self._state_marginals == 0, 0)
        direction = Scores(outer, *map(torch.zeros_like, self._values[1:]))
        return self._hessian_product(outer.new_ones(len(outer)), direction)

    def _hessian_product(self, weight: Tensor, direction: Scores) -> Scores:
        return hessian_product(
            self._values, self._mask, self._all_paths.log_total, weight, direction
        )

    @property
    def transition_counts(self) -> Tensor:
        """How often each state is expected to follow each other, over the whole batch."""
        counts = Scores(*map(torch.zeros_like, self._values))
        self._all_paths.add_gradients(self._values.start.new_ones(len(self._mask)), counts)
        return counts.transitions.to(self._dtype)

    def viterbi(self) -> Tensor:
        """The labels of the likeliest state path, as (batch, time); -1 where masked."""
        labels, dead_row = self._backend.viterbi()
        if dead_row >= 0:
            raise checks.dead_end(self._scores, self._mask, self._structure, dead_row)
        return labels

    def posterior_decode(self, weights: Tensor | None = None) -> Tensor:
        """The legal sequence with the largest product of label marginals; -1 where masked.

        `weights`, (labels,) and positive, multiply the marginals first, to trade precision for
        recall.
        """
        marginals = self._marginals
        tiny = torch.finfo(marginals.dtype).tiny
        emissions = marginals.clamp(min=tiny).log().masked_fill(marginals == 0, -math.inf)
        checks.check_weights(weights, self._structure.num_labels)
        if weights is not None:
            emissions = emissions + weights.to(emissions).log()
        structure = self._structure.of_labels
        legal = (part.to(emissions.dtype) for part in structure.penalties(emissions.device))
        return Chain(Scores(emissions, *legal), self._mask, structure).viterbi()

    def constrained(self, labels: Tensor) -> "Chain":
        """This distribution, given that the sequence agrees with `labels`.

        `labels` is (batch, time) ids with -1 for "free", or (batch, time, labels) booleans that
        are false for what is forbidden.
        """
        labels = checks.typed_labels(labels, self._mask, self._structure.num_labels)
        checks.check_labels(labels, self._mask, self._structure.num_labels, lowest=-1)
        return Chain(self._scores.through(labels, self._structure), self._mask, self._structure)

    def tempered(self, temperature: float) -> "Chain":
        """This distribution with every score divided by `temperature`."""
        scores = Scores(*(part / temperature for part in self._scores))
        return Chain(scores, self._mask, self._structure)

    def span_probability(
        self,
        spans: Tensor,
        inside: Tensor,
        opens: Tensor | None = None,
        closes: Tensor | None = None,
    ) -> Tensor:
        """The probability of each span, with exactly its boundaries, as (spans,).

        `spans` is (spans, 3): row, start and exclusive end. The others are (spans, labels)
        booleans: the labels that lie `inside` a span of that kind, and those among them that
        always begin one (B-, S-) and always end one (E-, S-).
        """
        self._alive(self._backend.all_paths)
        runs = Runs.checked(spans, inside, opens, closes, self._mask, self._structure.num_labels)
        probability = span_probability(runs, self._mask, self._backend.run_probability)
        return probability.to(self._dtype)

    def nbest(self, n: int, max_candidates: int = 200) -> list[NBest]:
        """For each row, the `n` likeliest label sequences; fewer if fewer are possible.

        The search scores at most `max(n, max_candidates)` sequences a row, on the CPU. With one
        state a label it needs only `n`, and the ranking is always proven.
        """
        checks.check_count(n)
        found = []
        for row, is_filled in enumerate(self._mask.any(1).tolist()):
            ranking = self._ranking(row, n, max_candidates) if is_filled else _OF_NO_TOKENS
            log_probs = saturated(torch.from_numpy(ranking.log_probs), self._dtype)
            labels = self._placed(row, ranking.labels)
            found.append(NBest(labels, log_probs.to(labels.device), ranking.proven))
        return found

    def _ranking(self, row: int, n: int, budget: int) -> Ranking:
        return search(self.row(row), float(self._wide_paths.log_total[row]), n, budget)

    def _placed(self, row: int, sequences: np.ndarray) -> Tensor:
        """Sequences over a row's real tokens, as (sequences, time); -1 where masked."""
        labels = self._mask.new_full((len(sequences), self._mask.shape[1]), -1, dtype=torch.long)
        labels[:, self._mask[row]] = labels.new_tensor(sequences)
        return labels

    def sample(self, n: int = 1, generator: torch.Generator | None = None) -> Tensor:
        """`n` independent label sequences a row, as (n, batch, time); -1 where masked."""
        checks.check_count(n)
        states = self._wide_paths.sample(n, generator)
        return self._structure.label_index(states.device)[states].masked_fill(~self._mask, -1)

    @property
    def entropy(self) -> Tensor:
        """The entropy over state paths in nats, as (batch,)."""

        def backward(outer: Tensor) -> Scores:
            direction = (part.nan_to_num(0.0, 0.0, 0.0) for part in self._values)
            return self._hessian_product(-outer, Scores(*direction))

        return differentiable(self._entropy, backward, self._scores)

    @cached_property
    def _entropy(self) -> Tensor:
        return self._wide_paths.entropy().to(self._dtype)

    def row(self, row: int) -> Row:
        """One row's scores in numpy, each token's perhaps less a constant."""
        return self._values.row(row, self._mask, self._structure)

    def of_row(self, row: int) -> Alternatives:
        return ExactChain(self.row(row))

    @property
    def _all_paths(self) -> PathSum:
        return self._alive(self._backend.all_paths)

    @cached_property
    def _wide_paths(self) -> LogPathSum:
        """Log-space tables, for the queries that walk through them."""
        paths = LogPathSum(self._values, self._mask)
        self._alive(paths)
        return paths

    def _alive(self, paths: PathSum, labels: Tensor | None = None) -> PathSum:
        if paths.dead_row >= 0:
            raise checks.dead_end(self._scores, self._mask, self._structure, paths.dead_row, labels)
        return paths

    def _total(self, total: Total, offsets: Tensor | None) -> Tensor:
        if offsets is None:
            return differentiable(total.value.to(self._dtype), total.gradients, self._scores)
        return saturated(differentiable(*total, self._scores), self._dtype, offsets.sum(1))
