"""The EL-CRF's parameters and its energy (Thai et al., CoNLL 2018).

    E(y, z | x) = sum over t of  emit(x_t, z_t) + out(y_t, z_t) + A[z_t, z_t+1],   A = U^T V
    P(y | x)    = sum over z of exp E(y, z | x) / Z(x)

Each state z belongs to one label: out(y, z) is learned for that label and -inf for the others.
"""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn

from elcrf_allennlp.crf import operators
from elcrf_allennlp.crf.chain import Chain
from elcrf_allennlp.crf.checks import check_not_transformed, checked_inputs
from elcrf_allennlp.crf.rescaled import full_precision
from elcrf_allennlp.crf.ruled import ChainWithSides
from elcrf_allennlp.crf.scores import Scores
from elcrf_allennlp.crf.sides import SideChains
from elcrf_allennlp.crf.structure import Structure
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.rules.automata import compiled
from elcrf_allennlp.engine.rules.kinds import Rule
from elcrf_allennlp.engine.rules.sides import EXACT_STATES


class LowRankLatentCRF(nn.Module):
    """A linear chain over several hidden states per label.

    # Parameters

    states_per_label : how many states each label owns. States are numbered in label order.
    rank : the rank of the transition scores, or `None` for a full matrix. Full rank with one
        state a label is the ordinary CRF.
    constraints : the allowed (from, to) label pairs. With N labels, N is the start and N + 1 the
        end. `None` allows all.
    label_transitions : adds a full label-to-label score under the state-to-state one.
    chains : the sizes of small latent chains beside the label's own. Their states' emissions
        follow the others.
    rules : long-range rules, such as `{"type": "at_most", "label": "title", "count": 1}`.
    labels : the labels' names, which rules need; or their `LabelSpace`.
    exact_states : with more joint states than this, sums are approximate.
    """

    def __init__(
        self,
        states_per_label: Sequence[int],
        rank: int | None = None,
        constraints: Iterable[tuple[int, int]] | None = None,
        *,
        label_transitions: bool = False,
        chains: Sequence[int] = (),
        rules: Sequence[Rule] = (),
        labels: Sequence[str] | LabelSpace = (),
        exact_states: int = EXACT_STATES,
    ) -> None:
        super().__init__()
        if rank is not None and rank < 1:
            raise ValueError(f"rank must be at least 1, or None for full rank; got {rank}")
        self._structure = Structure.from_constraints(states_per_label, constraints)
        self.states_per_label = tuple(self._structure.sizes.tolist())
        self.num_labels = count = self._structure.num_labels
        self.num_states = states = self._structure.num_states
        self.rank = rank

        # Random, because the states of a label never part if they start out alike.
        if rank is None:
            self.transitions = nn.Parameter(0.1 * torch.randn(states, states))
        else:
            scale = (0.25 / rank) ** 0.25  # entries of U^T V get a deviation of 0.5
            self.source_embeddings = nn.Parameter(scale * torch.randn(rank, states))  # U
            self.target_embeddings = nn.Parameter(scale * torch.randn(rank, states))  # V
        self.label_transitions = (
            nn.Parameter(torch.zeros(count, count)) if label_transitions else None
        )
        label = torch.tensor(self._structure.label_of_state)
        self.register_buffer("_label_of_state", label, persistent=False)
        # out(y, z). A label starts with the same total weight however many states it has.
        sizes = torch.tensor(self._structure.sizes[self._structure.label_of_state])
        self.state_scores = nn.Parameter(-sizes.to(torch.get_default_dtype()).log())
        self.start_scores = nn.Parameter(0.1 * torch.randn(states))
        self.end_scores = nn.Parameter(0.1 * torch.randn(states))

        space = labels if isinstance(labels, LabelSpace) else None
        if rules and space is None:
            if len(labels) != count:  # type: ignore[arg-type]
                raise ValueError(f"rules need `labels`, the names of all {count} labels")
            space = LabelSpace(labels, Scheme.infer(labels))  # type: ignore[arg-type]
        if min(chains, default=2) < 2:
            raise ValueError(f"each of `chains` needs at least 2 states; got {list(chains)}")
        self.sides = SideChains(count, compiled(rules, space) if rules and space else [], chains)
        self._has_rules = bool(rules)
        self.num_emissions, self.exact_states = states + sum(chains), exact_states

    @classmethod
    def from_pytorch_crf(
        cls, weights: Mapping[str, Tensor], constraints: Iterable[tuple[int, int]] | None = None
    ) -> "LowRankLatentCRF":
        """The same CRF as pytorch-crf's, from that module's `state_dict()`."""
        transitions = weights["transitions"]
        crf = cls([1] * len(transitions), None, constraints).to(transitions)
        crf.load_state_dict(
            {
                "transitions": transitions,
                "state_scores": torch.zeros(len(transitions)),
                "start_scores": weights["start_transitions"],
                "end_scores": weights["end_transitions"],
            }
        )
        return crf

    def forward(self, emissions: Tensor, mask: Tensor | None = None) -> Chain:
        """The distribution over label sequences.

        `emissions` is (batch, time, `num_emissions`). `mask` is (batch, time), true or 1 at real
        tokens; the others are skipped wherever they stand.
        """
        if torch.jit.is_tracing():
            raise RuntimeError(
                "torch.jit.trace would keep this input's answers for every other input. Use "
                "torch.compile, or trace only the encoder"
            )
        out: Tensor = self.state_scores
        is_plain = self.num_emissions == self.num_states and not self._has_rules
        is_deferred = is_plain and operators.AVAILABLE and torch.compiler.is_compiling()
        if not is_deferred:
            check_not_transformed()
            mask = checked_inputs(emissions, mask, self.num_emissions, out.device)
        dtype = torch.float64 if torch.float64 in (emissions.dtype, out.dtype) else torch.float32

        own = emissions if is_plain else emissions[..., : self.num_states]
        # Answers are worked out later, so the chain shares nothing that may change in place.
        own, end = own.to(dtype, copy=True), self.end_scores.to(dtype, copy=True)
        out, start = out.to(dtype), self.start_scores.to(dtype)
        # out() is paid on entering a state.
        scores = Scores(own, self._transition_scores(dtype) + out, start + out, end)
        if is_deferred:
            return operators.DeferredChain(scores, mask, self._structure)
        assert mask is not None
        scores = scores.within(self._structure)
        if is_plain:
            return Chain(scores, mask, self._structure)
        sides = self.sides(emissions[..., self.num_states :].clone())
        return ChainWithSides(
            scores, mask, self._structure, sides, self.sides.rules, self.exact_states
        )

    def _transition_scores(self, dtype: torch.dtype) -> Tensor:
        """A, as (from state, to state)."""
        if self.rank is None:
            scores = self.transitions.to(dtype)
        else:
            with full_precision(self.state_scores.device):
                scores = self.source_embeddings.to(dtype).T @ self.target_embeddings.to(dtype)
        if self.label_transitions is not None:
            label = self.get_buffer("_label_of_state")
            by_label = self.label_transitions.to(dtype).index_select(1, label)
            scores = scores + by_label.index_select(0, label)
        return scores

    def extra_repr(self) -> str:
        return f"labels={self.num_labels}, states={self.num_states}, rank={self.rank}"
