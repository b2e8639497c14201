import math

import pytest
import torch
from torch.testing import assert_close

from elcrf_allennlp.crf import ChainError, LowRankLatentCRF
from tests.crf.oracles import Case, log_space_total, random_case

pytestmark = pytest.mark.usefixtures("backend")
SIZES = [3, 1, 9, 2, 6, 1, 14]  # 36 states: two full panels and a partial one


def check(case, tolerance=2e-5):
    """Values and gradients against log space, for likely labels and for very unlikely ones."""
    chain = case.chain()
    weights = torch.linspace(-1, 2, len(case.mask), dtype=torch.float64)
    total = log_space_total(case)
    assert_close(chain.log_partition.double(), total, rtol=tolerance / 10, atol=tolerance)
    finite = case.emissions.detach().masked_fill(case.emissions > -math.inf, 0)
    for labels in (
        chain.viterbi(),
        chain.posterior_decode(),
        case.crf(finite, case.mask).viterbi(),
    ):
        found, expected = chain.log_prob(labels), log_space_total(case, labels) - total
        assert_close(found.double(), expected, rtol=tolerance, atol=10 * tolerance)
        assert found.max() <= 10 * tolerance
        pairs = zip(case.gradients(found, weights), case.gradients(expected, weights), strict=True)
        for ours, theirs in pairs:
            scale = max(1.0, theirs.abs().max().item())
            assert_close(ours, theirs, rtol=0, atol=10 * tolerance * scale)
    best = log_space_total(case, chain.viterbi(), best=True)
    assert_close(best, log_space_total(case, best=True), rtol=0, atol=100 * tolerance)
    assert_close(chain.marginals.sum(2), case.mask.to(chain.marginals.dtype))
    assert (chain.entropy >= 0).all()


@pytest.mark.parametrize("scale", [1, 10, 30, 100, 1e4])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("seed", [0, 1])
def test_large_emissions_under_constraints(scale, dtype, seed):
    case = random_case(seed, SIZES, time=14, batch=6, dtype=dtype)
    case.emissions.data *= scale
    check(case, 2e-5 if dtype == torch.float32 else 1e-9)


@pytest.mark.parametrize("scale", [4, 25, 300])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_large_transitions(scale, dtype):
    case = random_case(2, SIZES, time=10, batch=5, rank=None, dtype=dtype)
    for parameter in (case.crf.transitions, case.crf.start_scores, case.crf.end_scores):
        parameter.data *= scale
    check(case, 2e-5 if dtype == torch.float32 else 1e-9)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_batch_that_fills_the_kernels_blocks_of_rows(dtype):
    """Products take eight rows at a time where they can, then four, then what is left."""
    case = random_case(3, SIZES, time=8, batch=23, dtype=dtype)
    check(case, 2e-5 if dtype == torch.float32 else 1e-9)


def test_impossible_emissions():
    case = random_case(4, SIZES, time=12, batch=5, dtype=torch.float32)
    case.emissions.data[..., 1:][torch.rand(5, 12, 35) < 0.6] = -math.inf
    check(case)


@pytest.mark.parametrize("depth", [60.0, 120.0, 1000.0])
def test_a_path_that_dips_out_of_range_twice_and_still_wins(depth):
    """Neither an ordinary forward pass nor a backward one sees any weight on label 1's path."""
    constraints = [(2, 0), (2, 1), (0, 0), (1, 1), (0, 3), (1, 3)]
    steps = int(depth)
    emissions = torch.zeros(2, steps + 2, 2)
    emissions[0, 1:-1, 1] = 3
    emissions[0, [0, -1], 1] = -depth
    mask = torch.ones(2, steps + 2, dtype=torch.bool)
    crf = LowRankLatentCRF([1, 1], None, constraints)
    crf.transitions.data.zero_()
    case = Case(crf, constraints, emissions.requires_grad_(), mask)
    assert case.chain().marginals[0, :, 1].min() > 0.999
    assert_close(case.chain().log_partition.double(), log_space_total(case), rtol=1e-6, atol=1e-4)


@pytest.mark.parametrize("scale", [1, 1e4])
@pytest.mark.release
def test_ten_thousand_tokens(scale, backend):
    if backend != "panels" and scale == 1:
        pytest.skip("the harder case covers this backend")
    case = random_case(5, [2, 1, 3], time=10_000, batch=1, rank=None, dtype=torch.float32)
    case.emissions.data *= scale
    case.mask[:] = True
    chain, one = case.chain(), torch.ones(1, dtype=torch.float64)
    labels = chain.viterbi()
    found = chain.log_prob(labels)
    expected = log_space_total(case, labels) - log_space_total(case)
    assert found <= 0
    assert_close(found.double(), expected, rtol=1e-5, atol=2e-3)
    ours, exact = case.gradients(found, one), case.gradients(expected, one)
    assert_close(ours, exact, rtol=1e-3, atol=1e-2)
    assert_close(ours[0], exact[0], rtol=0, atol=1e-4)


@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int64, torch.float32])
def test_masked_tokens_are_absent_whatever_they_hold(dtype):
    case = random_case(6, SIZES, time=5, batch=4, dtype=torch.float32)
    mask = torch.tensor([[0, 0, 1, 1, 1], [1, 0, 1, 0, 1], [0, 0, 0, 0, 0], [1, 1, 0, 0, 0]])
    emissions = case.emissions.detach().masked_fill(mask[..., None] == 0, math.nan).requires_grad_()
    chain = case.crf(emissions, mask.to(dtype))
    for row, real in enumerate(mask.bool()):
        alone = case.crf(emissions[row, real][None])
        assert_close(chain.log_partition[row], alone.log_partition[0])
        assert_close(chain.marginals[row, real], alone.marginals[0])
        assert chain.viterbi()[row, real].tolist() == alone.viterbi()[0].tolist()
    chain.log_prob(chain.viterbi()).sum().backward()
    assert (emissions.grad[mask == 0] == 0).all()
    assert chain.log_partition[2] == 0


@pytest.mark.parametrize("shape", [(0, 4), (2, 0)])
def test_no_tokens_at_all(shape):
    emissions = torch.zeros(*shape, 3, requires_grad=True)
    chain = LowRankLatentCRF([2, 1], 2)(emissions)
    chain.log_prob(chain.posterior_decode()).sum().backward()
    assert chain.log_partition.tolist() == chain.entropy.tolist() == [0] * shape[0]
    assert chain.viterbi().shape == chain.sample(2)[0].shape == shape
    assert emissions.grad.shape == emissions.shape


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_accumulates_in_float32(dtype):
    case = random_case(7, SIZES, time=50, dtype=torch.float32)
    half = case.emissions.detach().to(dtype).requires_grad_()
    case.emissions = half.detach().float().requires_grad_()
    found = case.crf(half, case.mask).log_partition
    found.sum().backward()
    assert (found.dtype, half.grad.dtype) == (torch.float32, dtype)
    assert_close(found.double(), log_space_total(case), rtol=1e-6, atol=1e-5)
    assert_close(half.grad, case.chain().state_marginals.to(dtype))
    case.crf.to(dtype)
    assert_close(
        case.crf(half, case.mask).log_partition.double(),
        log_space_total(case).detach(),
        rtol=1e-6,
        atol=1e-5,
    )


def test_autocast_changes_nothing():
    case, weights = random_case(8, SIZES, time=20, rank=None, dtype=torch.float32), torch.ones(3)
    low_rank = random_case(8, SIZES, time=20, dtype=torch.float32)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        gradients = case.gradients(case.chain().log_partition, weights)
        value = low_rank.chain().log_partition
    assert_close(gradients, case.gradients(case.chain().log_partition, weights), rtol=0, atol=0)
    assert_close(value, low_rank.chain().log_partition, rtol=0, atol=0)


class TestErrors:
    # Label 1 only follows label 0, and only label 0 may end.
    crf = LowRankLatentCRF([2, 1], 2, [(2, 0), (0, 0), (0, 1), (1, 0), (0, 3)])

    @pytest.mark.parametrize(
        ("labels", "message"),
        [
            ([0, 1, 1, 0], "row 1, position 2: .*forbid label 1 after label 1"),
            ([1, 0, 0, 0], "row 1, position 0: .*forbid label 1 after the start"),
            ([0, 0, 0, 1], "row 1, position 3: .*forbid ending on label 1"),
            ([0, 2, 0, 0], "row 1, position 1: the label id is not in 0 to 1"),
        ],
    )
    def test_forbidden_gold(self, labels, message):
        with pytest.raises(ChainError, match=message):
            self.crf(torch.zeros(2, 4, 3)).log_prob(torch.tensor([[0] * 4, labels]))

    @pytest.mark.parametrize(
        "query", ["log_partition", "marginals", "entropy", "viterbi", "posterior_decode", "sample"]
    )
    @pytest.mark.parametrize("states", [2, 3])
    def test_no_legal_path(self, query, states):
        emissions = torch.zeros(3, 4, 3)
        emissions[2, 1, :2] = emissions[2, 2, :states] = -math.inf
        with pytest.raises(ChainError, match="row 2, position 2: there is no legal path"):
            getattr(self.crf(emissions), query)()

    @pytest.mark.parametrize(("value", "name"), [(math.nan, "NaN"), (math.inf, r"\+inf")])
    def test_bad_emission(self, value, name):
        emissions = torch.zeros(2, 4, 3)
        emissions[1, 3, 2] = value
        with pytest.raises(ChainError, match=f"row 1, position 3: the emissions hold {name}"):
            self.crf(emissions)

    def test_bad_parameter(self):
        crf = LowRankLatentCRF([1, 1])
        crf.transitions.data[1, 0] = math.nan
        with pytest.raises(ChainError, match=r"transition scores hold NaN.*\[1, 0\]"):
            crf(torch.zeros(1, 2, 2))

    def test_bad_shapes(self):
        emissions = torch.zeros(2, 4, 3)
        with pytest.raises(ChainError, match=r"3 states\); got \(2, 4, 2\)"):
            self.crf(emissions[..., :2])
        with pytest.raises(ChainError, match=r"mask must be .*got \(4, 2\)"):
            self.crf(emissions, torch.ones(4, 2))
        with pytest.raises(ChainError, match="other than 0 or 1"):
            self.crf(emissions, torch.full((2, 4), 2))
        with pytest.raises(ChainError, match=r"labels must be \(2, 4\) integer ids"):
            self.crf(emissions).log_prob(torch.zeros(2, 3, dtype=torch.long))
        with pytest.raises(ChainError, match=r"span \[0, 2, 5\]"):
            self.crf(emissions).span_probability(torch.tensor([[0, 2, 5]]), torch.ones(1, 2) > 0)
