import itertools
import math
from collections import Counter

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from torch.testing import assert_close

from tests.crf.oracles import Enumeration, random_case, small_cases

pytestmark = pytest.mark.usefixtures("backend")


def enumerations(case):
    return [Enumeration(case, row) for row in range(len(case.mask))]


def legal_labels(case, rows):
    """One possible label sequence a row, with nonsense at the masked positions."""
    labels = torch.full(case.mask.shape, -7)
    for i, row in enumerate(rows):
        labels[i, row.positions] = torch.tensor(row.labels[len(row.labels) // 2], dtype=torch.long)
    return labels


def random_sets(case, labels):
    shape = (*labels.shape, case.crf.num_labels)
    return (torch.rand(shape) < 0.4) | (labels[..., None] == torch.arange(shape[2]))


def within(row, sets):
    return lambda labels: all(sets[t, y] for t, y in zip(row.positions, labels, strict=True))


def assert_same_with_gradients(case, found, expected):
    assert_close(found, expected)
    weights = torch.tensor([0.5, -2.0, 1.5], dtype=torch.float64)
    assert_close(case.gradients(found, weights), case.gradients(expected, weights))


@given(small_cases)
def test_log_partition(case):
    expected = torch.stack([row.log_partition for row in enumerations(case)])
    assert_same_with_gradients(case, case.chain().log_partition, expected)


@given(small_cases)
def test_log_prob_of_ids(case):
    rows = enumerations(case)
    labels = legal_labels(case, rows)
    expected = [row.log_prob(row.real(labels[i]).__eq__) for i, row in enumerate(rows)]
    assert_same_with_gradients(case, case.chain().log_prob(labels), torch.stack(expected))


@given(small_cases)
def test_log_prob_of_sets(case):
    rows = enumerations(case)
    sets = random_sets(case, legal_labels(case, rows))
    expected = [row.log_prob(within(row, sets[i])) for i, row in enumerate(rows)]
    assert_same_with_gradients(case, case.chain().log_prob(sets), torch.stack(expected))


@given(small_cases)
def test_marginals(case):
    chain = case.chain()
    labels, states = torch.zeros_like(chain.marginals), torch.zeros_like(chain.state_marginals)
    for i, row in enumerate(enumerations(case)):
        for path, probability in zip(row.paths, row.path_probabilities, strict=True):
            for position, state in zip(row.positions, path, strict=True):
                states[i, position, state] += probability
                labels[i, position, case.label_of[state]] += probability
    assert_close(chain.marginals, labels)
    assert_close(chain.state_marginals, states)
    assert (chain.marginals[labels == 0] == 0).all()


@given(small_cases)
def test_decoders(case):
    chain = case.chain()
    weights = torch.rand(case.crf.num_labels, dtype=torch.float64) + 0.1
    viterbi = chain.viterbi()
    for i, row in enumerate(enumerations(case)):
        assert row.real(viterbi[i]) == row.labels[row.scores.argmax()]
        for given_weights in (None, weights):
            scale = [1.0] * len(weights) if given_weights is None else weights.tolist()
            products = {
                labels: math.prod(row.marginal(t, y) * scale[y] for t, y in enumerate(labels))
                for labels in row.probabilities
            }
            found = row.real(chain.posterior_decode(given_weights)[i])
            assert products[found] == approx(max(products.values()))
    assert ((viterbi == -1) == ~case.mask).all()
    assert ((chain.posterior_decode() == -1) == ~case.mask).all()


@given(small_cases)
def test_entropy(case):
    rows = enumerations(case)
    expected = [-sum(p * math.log(p) for p in row.path_probabilities) for row in rows]
    assert case.chain().entropy.tolist() == approx(expected, abs=1e-9)


@given(small_cases, st.integers(1, 12))
def test_nbest(case, n):
    for row, found in zip(enumerations(case), case.chain().nbest(n), strict=True):
        expected = sorted(row.probabilities, key=row.probabilities.get, reverse=True)[:n]
        assert found.proven
        assert [row.real(labels) for labels in found.labels] == expected
        assert found.log_probs.exp().tolist() == approx([row.probabilities[y] for y in expected])


def test_a_short_search_stays_exact_and_claims_only_what_it_proved():
    flags = []
    for seed in range(25):
        case = random_case(seed, [3, 3], time=5, batch=1, rank=None, constrained=False)
        row, (found,) = Enumeration(case, 0), case.chain().nbest(3, max_candidates=1)
        probabilities = [row.probabilities[row.real(labels)] for labels in found.labels]
        assert found.log_probs.exp().tolist() == approx(sorted(probabilities, reverse=True))
        assert len({row.real(labels) for labels in found.labels}) == min(3, len(row.probabilities))
        if found.proven:
            assert probabilities == sorted(row.probabilities.values(), reverse=True)[:3]
        flags.append(found.proven)
    assert set(flags) == {True, False}


def test_a_plain_crf_is_always_proven_even_among_ties():
    case = random_case(1, [1] * 5, time=60, rank=None, constrained=False)
    for parameter in case.inputs():
        parameter.data.zero_()
    assert all(found.proven for found in case.chain().nbest(4, max_candidates=1))


@given(small_cases)
def test_samples_follow_the_distribution(case):
    samples = case.chain().sample(1500, torch.Generator().manual_seed(0))
    assert ((samples == -1) == ~case.mask).all()
    for i, row in enumerate(enumerations(case)):
        counts = Counter(map(tuple, samples[:, i, row.positions].tolist()))
        assert set(counts) <= set(row.probabilities)
        for labels, p in row.probabilities.items():
            assert abs(counts[labels] - 1500 * p) < 5 * math.sqrt(1500 * p * abs(1 - p)) + 3


@given(small_cases)
def test_constrained(case):
    rows = enumerations(case)
    labels = legal_labels(case, rows)
    free = torch.rand(labels.shape) < 0.5
    fixed = free[..., None] | (labels[..., None] == torch.arange(case.crf.num_labels))
    sets = random_sets(case, labels)
    for argument, meaning in ((labels.masked_fill(free, -1), fixed), (sets, sets)):
        chain = case.chain().constrained(argument)
        for i, row in enumerate(rows):
            accepts = within(row, meaning[i])
            kept = [k for k, sequence in enumerate(row.labels) if accepts(sequence)]
            assert row.real(chain.viterbi()[i]) == row.labels[max(kept, key=row.scores.__getitem__)]
            assert accepts(row.real(chain.posterior_decode()[i]))
            assert_close(chain.log_partition[i], row.scores[kept].logsumexp(0))


def spans_of(labels, inside, opens, closes):
    spans = []
    for t, y in enumerate(labels):
        if inside[y] and spans and spans[-1][1] == t and not (opens[y] or closes[labels[t - 1]]):
            spans[-1] = (spans[-1][0], t + 1)
        elif inside[y]:
            spans.append((t, t + 1))
    return spans


@given(small_cases, st.sampled_from([1.0, 500.0]))
def test_span_probability(case, scale):
    case.emissions.data *= scale
    odds = torch.tensor([[0.7], [0.3], [0.3]])
    kind = torch.rand(3, case.crf.num_labels) < odds
    spans, expected = [], []
    for i, row in enumerate(enumerations(case)):
        for start, end in itertools.combinations(range(len(row.positions) + 1), 2):
            spans.append((i, row.positions[start], row.positions[end - 1] + 1))
            sequences = row.probabilities.items()
            expected.append(sum(p for y, p in sequences if (start, end) in spans_of(y, *kind)))
    found = case.chain().span_probability(
        torch.tensor(spans, dtype=torch.long).view(-1, 3), *kind[:, None].expand(-1, len(spans), -1)
    )
    assert found.tolist() == approx(expected, abs=1e-9)
