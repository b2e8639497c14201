"""Two slow references in float64 that share no code with the chain."""

import itertools
import math
import random
from collections import defaultdict
from dataclasses import dataclass

import torch
from hypothesis import strategies as st

from elcrf_allennlp.crf import LowRankLatentCRF


@dataclass
class Case:
    crf: LowRankLatentCRF
    constraints: list | None
    emissions: torch.Tensor
    mask: torch.Tensor

    def chain(self):
        return self.crf(self.emissions, self.mask)

    @property
    def label_of(self):
        return [y for y, size in enumerate(self.crf.states_per_label) for _ in range(size)]

    def legal(self, a, b):
        return self.constraints is None or (a, b) in self.constraints

    def transitions(self):
        crf = self.crf
        if crf.rank is None:
            scores = crf.transitions.double()
        else:
            scores = crf.source_embeddings.double().T @ crf.target_embeddings.double()
        if crf.label_transitions is not None:
            scores = scores + crf.label_transitions.double()[self.label_of][:, self.label_of]
        return scores

    def inputs(self):
        return [self.emissions, *self.crf.parameters()]

    def gradients(self, value, weights):
        total = (value.double() * weights).sum()
        if not total.requires_grad:
            return [torch.zeros_like(x) for x in self.inputs()]
        found = torch.autograd.grad(total, self.inputs(), allow_unused=True, retain_graph=True)
        pairs = zip(self.inputs(), found, strict=True)
        return [torch.zeros_like(x) if g is None else g for x, g in pairs]


def random_case(seed, sizes, time, batch=3, rank=2, constrained=True, dtype=torch.float64):
    """Label 0 can always start, follow itself and end, so each row has a path."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    n = len(sizes)
    constraints = None
    if constrained:
        pairs = itertools.product(range(n + 2), repeat=2)
        constraints = [p for p in pairs if rng.random() < 0.6] + [(n, 0), (0, 0), (0, n + 1)]
    crf = LowRankLatentCRF(sizes, rank, constraints, label_transitions=seed % 3 == 0).to(dtype)
    for parameter in crf.parameters():
        parameter.data.normal_()
    emissions = torch.randn(batch, time, sum(sizes), dtype=dtype).requires_grad_()
    return Case(crf, constraints, emissions, torch.rand(batch, time) < 0.8)


small_cases = st.builds(
    random_case,
    seed=st.integers(0, 10_000),
    sizes=st.lists(st.integers(1, 2), min_size=1, max_size=3),
    time=st.integers(1, 4),
    rank=st.sampled_from([None, 1, 3]),
    constrained=st.booleans(),
)


class Enumeration:
    """Every legal state path of one row, scored by the paper's equation."""

    def __init__(self, case, row):
        crf, label_of, n = case.crf, case.label_of, case.crf.num_labels
        self.positions = case.mask[row].nonzero()[:, 0].tolist()
        self.paths, self.labels = [], []
        for path in itertools.product(range(len(label_of)), repeat=len(self.positions)):
            labels = tuple(label_of[z] for z in path)
            if not path or all(map(case.legal, (n, *labels), (*labels, n + 1))):
                self.paths.append(path)
                self.labels.append(labels)
        z = torch.tensor(self.paths, dtype=torch.long)
        self.scores = torch.zeros(1, dtype=torch.float64)
        if self.positions:
            self.scores = (
                (case.emissions[row].double()[self.positions, z] + crf.state_scores[z]).sum(1)
                + case.transitions()[z[:, :-1], z[:, 1:]].sum(1)
                + crf.start_scores[z[:, 0]]
                + crf.end_scores[z[:, -1]]
            )
        self.log_partition = self.scores.logsumexp(0)
        self.path_probabilities = self.scores.detach().softmax(0).tolist()
        self.probabilities = defaultdict(float)
        for labels, probability in zip(self.labels, self.path_probabilities, strict=True):
            self.probabilities[labels] += probability

    def log_prob(self, accepts):
        kept = torch.tensor([accepts(labels) for labels in self.labels])
        return self.scores[kept].logsumexp(0) - self.log_partition

    def marginal(self, t, label):
        return sum(p for labels, p in self.probabilities.items() if labels[t] == label)

    def real(self, padded):
        return tuple(padded[self.positions].tolist())


def log_space_total(case, labels=None, best=False):
    """The textbook recursion, a row at a time. Impossible is -1e30, which exp() makes exactly 0."""
    crf, label_of, n, never = case.crf, case.label_of, case.crf.num_labels, -1e30

    def penalty(legal):
        return torch.tensor(legal).logical_not().double() * never

    steps = case.transitions() + penalty([[case.legal(a, b) for b in label_of] for a in label_of])
    start = crf.start_scores.double() + penalty([case.legal(n, b) for b in label_of])
    end = crf.end_scores.double() + penalty([case.legal(a, n + 1) for a in label_of])
    emissions = case.emissions.double()
    emissions = emissions.masked_fill(emissions == -math.inf, never) + crf.state_scores.double()
    if labels is not None:
        emissions = emissions.masked_fill(labels[..., None] != torch.tensor(label_of), never)
    reduce = torch.amax if best else torch.logsumexp
    totals = []
    for row, mask in zip(emissions, case.mask, strict=True):
        alpha = None
        for emission in row[mask].unbind(0):
            alpha = emission + (start if alpha is None else reduce(alpha[:, None] + steps, 0))
        totals.append(steps.new_zeros(()) if alpha is None else reduce(alpha + end, 0))
    return torch.stack(totals)
