"""The numpy chain against the list of every path, which shares no code with it."""

import itertools
import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from elcrf_allennlp.engine.chain.rows import ChainError
from elcrf_allennlp.engine.chain.sums import NumpyChain, Transitions
from elcrf_allennlp.engine.chain.viterbi import best_paths
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.space import Correction, LabelSpace
from elcrf_allennlp.engine.runtime.model import Decoded
from elcrf_allennlp.engine.tagging.queries import Query, answer

SPACES = [
    LabelSpace(["O", "B-a", "I-a"], Scheme()),
    LabelSpace(["O", "B-a/B-x", "I-a/I-x", "I-a"], Scheme()),
    LabelSpace(["O", "B-a", "E-a", "S-a"], Scheme("iobes")),
    LabelSpace(["a", "O", "b"], Scheme("bare")),
]


class Case:
    def __init__(self, seed, space, scale=1, constrained=True):
        rng, self.space, n = np.random.default_rng(seed), space, len(space.labels)
        sizes = rng.integers(1, 3, n)
        self.label = np.repeat(np.arange(n), sizes)
        ends = [*self.label, n, n + 1]
        legal = [[not constrained or (a, b) in space.constraints for b in ends] for a in ends]
        scores = rng.normal(size=np.shape(legal)) * (scale if seed % 4 == 0 else 1)
        scores = np.where(legal, scores, -np.inf).astype(np.float32)
        self.fixed = scores[:-2, :-2], scores[-2, :-2], scores[:-2, -1]
        self.lengths = rng.integers(1, 5, 3)
        self.emissions = (scale * rng.normal(size=(3, 4, len(self.label)))).astype(np.float32)
        self.chain = NumpyChain(self.emissions, self.lengths, Transitions(*self.fixed, sizes))

    def paths(self, row):
        """The tags and probability of each legal state path, likeliest first."""
        length, (steps, start, end) = self.lengths[row], (p.astype(float) for p in self.fixed)
        z = np.array(list(itertools.product(range(len(self.label)), repeat=length)))
        scores = self.emissions[row].astype(float)[np.arange(length), z].sum(1)
        scores += steps[z[:, :-1], z[:, 1:]].sum(1) + start[z[:, 0]] + end[z[:, -1]]
        chances = np.exp(scores - np.logaddexp.reduce(scores))
        order = [i for i in np.argsort(-scores) if scores[i] > -np.inf]
        return [(tuple(self.space.labels[y] for y in self.label[z[i]]), chances[i]) for i in order]

    def answers(self, query, decoder="posterior", outside_weight=1):
        chain = self.chain
        if query.corrections:
            chain = chain.constrained(np.stack([self.space.corrected(query.corrections, 4)] * 3))
        decoded = Decoded(chain, {"type": decoder, "outside_weight": outside_weight}, self.space)
        decoded.generator = lambda: np.random.default_rng(0)
        return answer(decoded, self.space, [query] * 3)


def by_tags(paths):
    totals = defaultdict(float)
    for tags, chance in paths:
        totals[tags] += chance
    return totals


def check(case, found, paths, outside_weight=1):
    sequences, spans = by_tags(paths), case.space.scheme.spans

    def product(tags):
        chances = (
            sum(p for y, p in sequences.items() if y[t] == tag) for t, tag in enumerate(tags)
        )
        return math.prod(chances) * outside_weight ** tags.count("O")

    assert tuple(found.tags) in sequences
    assert product(found.tags) == approx(max(map(product, sequences)), rel=1e-4)
    assert found.probability == approx(sequences[tuple(found.tags)], abs=1e-5)
    assert [one[:3] for one in found.spans] == [
        (s.start, s.end, s.label) for s in spans(found.tags)
    ]
    for span, (*_, confidence) in zip(spans(found.tags), found.spans, strict=True):
        assert confidence == approx(
            sum(p for y, p in sequences.items() if span in spans(y)), abs=1e-5
        )


# At the larger scales float32 underflows, and rows are redone in log space.
cases = st.builds(
    Case,
    st.integers(0, 9999),
    st.sampled_from(SPACES),
    st.sampled_from([1, 3, 40, 3000]),
    st.booleans(),
)


@given(cases, st.sampled_from([1, 0.3]))
def test_tags_and_confidences(case, outside_weight):
    for row, found in enumerate(case.answers(Query(), outside_weight=outside_weight)):
        check(case, found, case.paths(row), outside_weight)


@given(cases)
def test_viterbi_nbest_entropy_and_samples(case):
    for row, found in enumerate(case.answers(Query((), 4, 1000, True), "viterbi")):
        paths = case.paths(row)
        sequences, drawn = by_tags(paths), Counter(map(tuple, found.samples))
        assert tuple(found.tags) == paths[0][0]
        assert found.entropy == approx(-sum(p * math.log(p) for _, p in paths if p), abs=1e-6)
        assert found.nbest_proven
        assert [p for _, p in found.nbest] == approx(sorted(sequences.values(), reverse=True)[:4])
        assert [p for _, p in found.nbest] == approx([sequences[tuple(y)] for y, _ in found.nbest])
        assert set(drawn) <= set(sequences)
        for tags, p in sequences.items():
            assert abs(drawn[tags] - 1000 * p) < 5 * math.sqrt(1000 * p * abs(1 - p)) + 3


@given(st.integers(0, 9999), st.sampled_from(SPACES), st.sampled_from([1, 30]), st.booleans())
def test_corrections(seed, space, scale, fixed):
    case, spans = Case(seed, space, scale), space.scheme.spans
    for row, found in enumerate(case.answers(Query([Correction(0, 1, "a", fixed)]))):
        kept = [
            (tags, p)
            for tags, p in case.paths(row)
            if (
                (0, 1, ("a",)) in spans(tags[:1] if space.scheme.kind == "bare" else tags)
                if fixed
                else space.scheme.path(tags[0])[:1] != ("a",)
            )
        ]
        total = sum(p for _, p in kept)
        check(case, found, [(tags, p / total) for tags, p in kept])


def test_a_path_that_dips_out_of_range_twice_and_still_wins():
    emissions = np.zeros((1, 202, 2), np.float32)
    emissions[0, 1:-1, 1], emissions[0, [0, -1], 1] = 3, -200
    steps = np.where(np.eye(2), 0, -np.inf)
    fixed = Transitions(steps, np.zeros(2), np.zeros(2), np.ones(2, int))
    assert NumpyChain(emissions, np.array([202]), fixed).marginals[0, :, 1].min() > 0.999


@pytest.mark.parametrize("decoder", ["posterior", "viterbi"])
def test_corrections_that_leave_no_path(decoder):
    case = Case(1, SPACES[1])
    with pytest.raises(ChainError, match="no legal path") as caught:
        case.answers(Query([Correction(0, 1, "O", False), Correction(0, 1, "a/x", False)]), decoder)
    assert "label I-a after the start" in caught.value.named(case.space.labels)


@given(st.integers(0, 9999))
def test_viterbi_with_more_states_than_its_beam(seed):
    rng = np.random.default_rng(seed)
    rows = 350  # fewer would be few enough to try every step
    emissions, steps = rng.normal(size=(rows, 3, 14)), 4 * rng.normal(size=(14, 14))
    steps[:, 1:][rng.random((14, 13)) < 0.6] = -np.inf
    found = best_paths(emissions, steps, np.zeros(14), np.zeros(14), np.full(rows, 3))
    for (a, b, c), path in zip(emissions, found, strict=True):
        scores = (a[:, None] + steps + b)[:, :, None] + steps + c
        assert tuple(path) == np.unravel_index(scores.argmax(), scores.shape)
