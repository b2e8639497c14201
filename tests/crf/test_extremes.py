"""Masks of `finfo.min`, and other scores that dwarf the rest."""

import math

import pytest
import torch
from torch.testing import assert_close

from elcrf_allennlp.crf import ChainError, LowRankLatentCRF
from tests.crf.oracles import random_case

pytestmark = pytest.mark.usefixtures("backend")
HUGE = [
    (torch.float32, -1e9),
    (torch.float32, -1e19),
    *((dtype, torch.finfo(dtype).min) for dtype in (torch.float32, torch.float64)),
]


def answers(case, emissions, labels):
    case.emissions = emissions.detach().requires_grad_()
    chain = case.chain()
    log_prob = chain.log_prob(labels)
    spans = chain.span_probability(torch.tensor([[0, 1, 3]]), torch.tensor([[True, False, True]]))
    best = [(found.labels, found.log_probs) for found in chain.nbest(2)]
    gradients = case.gradients(log_prob, torch.ones(3))
    decoded = chain.viterbi(), chain.posterior_decode()
    return log_prob, gradients, chain.marginals, chain.entropy, spans, best, decoded


@pytest.fixture(params=HUGE, ids=str)
def huge(request):
    case = random_case(3, [2, 1, 3], time=6, dtype=request.param[0])
    case.mask[0] = True
    return case, request.param[1]


def test_a_huge_mask_is_as_good_as_minus_infinity(huge):
    case, value = huge
    barred = torch.rand(case.emissions.shape) < 0.4
    barred[..., 0] = False
    plain = case.emissions.masked_fill(barred, -math.inf)
    labels = case.crf(plain, case.mask).viterbi()
    assert_close(
        answers(case, plain.masked_fill(barred, value), labels), answers(case, plain, labels)
    )


def test_tokens_masked_throughout_change_nothing(huge):
    case, value = huge
    plain, labels = case.emissions.detach().clone(), case.chain().viterbi()
    plain[:, 1:4] = 0
    masked = plain.clone()
    masked[:, 1:4] = value
    assert_close(answers(case, masked, labels), answers(case, plain, labels))


def test_masked_gold_labels_have_a_finite_loss_and_the_right_gradient(huge):
    case, value = huge
    labels = torch.zeros(3, 6, dtype=torch.long)
    masked = case.emissions.detach().clone()
    masked[:, 2:4, :2] = value
    log_prob, gradients, marginals, *_ = answers(case, masked, labels)
    assert log_prob[0].item() == pytest.approx(max(2 * value, torch.finfo(masked.dtype).min))
    gold = case.crf(masked.masked_fill(masked == value, 0), case.mask).constrained(labels)
    assert_close(gradients[0][0], (gold.state_marginals - case.chain().state_marginals)[0])
    assert marginals[0, 2:4, 0].max() < 1e-30


@pytest.mark.parametrize(("dtype", "value"), HUGE)
@pytest.mark.parametrize("time", [1, 4])
def test_the_only_legal_path_is_found_however_low_it_scores(dtype, value, time):
    crf = LowRankLatentCRF([1, 1], None, [(2, 0), (2, 1), (0, 0), (1, 1), (1, 3)]).to(dtype)
    chain = crf(torch.tensor([[[0, value]] * time], dtype=dtype))
    assert chain.viterbi().tolist() == chain.posterior_decode().tolist() == [[1] * time]
    assert chain.log_prob(chain.viterbi()).item() == pytest.approx(0, abs=1e-6)
    assert chain.log_partition.item() == pytest.approx(max(time * value, torch.finfo(dtype).min))
    with pytest.raises(ChainError, match="forbid ending on label 0"):
        chain.log_prob(torch.zeros(1, time, dtype=torch.long))


def test_transitions_masked_with_the_lowest_float():
    crf = LowRankLatentCRF([1, 1])
    crf.transitions.data[:] = torch.finfo(torch.float32).min
    chain = crf(torch.zeros(1, 4, 2))
    assert chain.viterbi().min() >= 0
    assert_close(chain.marginals.sum(2), torch.ones(1, 4))


def test_a_gradient_of_a_gradient_raises():
    emissions = torch.randn(1, 3, 2, requires_grad=True)
    total = LowRankLatentCRF([1, 1])(emissions).log_partition.sum()
    (gradient,) = torch.autograd.grad(total, emissions, create_graph=True)
    assert_close(gradient.sum(2), torch.ones(1, 3))
    with pytest.raises(NotImplementedError, match="first derivatives only"):
        (total + gradient.square().sum()).backward()
