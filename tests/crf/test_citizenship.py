"""The layer among PyTorch's own tools."""

import math

import pytest
import torch
from torch.testing import assert_close

from elcrf_allennlp.crf import ChainError, LowRankLatentCRF, operators
from elcrf_allennlp.engine.labels.schemes import Scheme

LABELS = ["O", "B-a", "I-a"]
MASK = torch.tensor([[1, 1, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0]]) > 0


def layer(**options):
    torch.manual_seed(0)
    constraints = Scheme().constraints(LABELS)
    return LowRankLatentCRF([2, 1, 2], 2, constraints, label_transitions=True, **options)


@pytest.mark.parametrize("query", ["marginals", "state_marginals", "entropy"])
@pytest.mark.parametrize("oddity", [0, -math.inf, -800, -1e30])
def test_gradients_of_marginals_and_entropy(backend, query, oddity):
    crf, emissions = layer().double(), torch.randn(3, 4, 5, dtype=torch.float64)
    shift = torch.zeros_like(emissions)
    shift[0, 0, 2], shift[0, 1, :3] = oddity if oddity == -800 else 0, oddity  # B-a, then I-a
    shift[0, 1, :3] *= 2
    shift[1, 0] = math.nan  # which is masked

    def answer(given, *_):
        return getattr(crf(given + shift, MASK), query)

    assert torch.autograd.gradcheck(answer, (emissions.requires_grad_(), *crf.parameters()))


def test_an_answer_has_its_gradient_however_it_was_first_asked_for():
    emissions = torch.randn(3, 4, 5, requires_grad=True)
    chain = layer()(emissions, MASK)
    with torch.no_grad():
        assert not chain.marginals.requires_grad
    chain.marginals[0, 1, 2].log().backward()
    assert emissions.grad.isfinite().all() and emissions.grad[0, 0].any()


def test_under_rules_that_gradient_is_refused():
    crf = layer(rules=[{"type": "at_most", "label": "a"}], labels=LABELS)
    with pytest.raises(NotImplementedError, match="only log_prob"):
        crf(torch.randn(3, 4, 5), MASK).marginals.square().sum().backward()


def test_tracing_is_refused():
    crf = layer()
    with pytest.raises(RuntimeError, match="torch.jit.trace would"):
        torch.jit.trace(lambda emissions: crf(emissions).viterbi(), torch.randn(1, 4, 5))


@pytest.mark.skipif(not operators.AVAILABLE, reason="needs torch 2.4's custom operators")
@pytest.mark.release
def test_the_loss_compiles_to_one_graph():
    crf = layer()

    def loss(emissions, mask, labels):
        chain = crf(emissions, mask)
        return 0.1 * chain.log_partition.sum() - chain.log_prob(labels).mean()

    compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
    for time in (4, 9, 6):
        emissions = torch.randn(3, time, 5, requires_grad=True)
        mask, labels = (torch.rand(3, time) < 0.8).long(), torch.randint(2, (3, time))
        values = [function(emissions, mask, labels) for function in (loss, compiled)]
        assert_close(*values)
        assert_close(*(torch.autograd.grad(one, [emissions, *crf.parameters()]) for one in values))
    with pytest.raises(ChainError, match="impossible"):
        compiled(emissions, mask, torch.full_like(labels, 2))
    chain = torch.compile(crf, backend="aot_eager")(emissions, mask)
    assert_close(chain.posterior_decode(), crf(emissions, mask).posterior_decode())
