"""Rules and extra chains, against a sum over every joint path that shares no code with them."""

import itertools
import math
import random
import re
from collections import Counter, defaultdict

import numpy as np
import pytest
import torch

from elcrf_allennlp.crf import ChainError, LowRankLatentCRF
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.rules.stack import Stack

SPACES = {
    "iob": ["O", "B-a", "I-a", "B-b"],
    "nested": ["O", "B-a/B-b", "I-a/B-b", "I-a"],
    "bare": ["O", "a", "b"],
}


def fields(tags):
    return "".join(span.path[-1] for span in Scheme.infer(tags + ["O"]).spans(tags))


def breaches(rule, found):
    count = found.count(rule.get("label", ""))
    if rule["type"] == "at_most":
        return max(0, count - rule["count"])
    if rule["type"] == "at_least":
        return max(0, rule["count"] - count)
    if rule["type"] == "requires":
        return int(count > 0 and rule["other"] not in found)
    if rule["type"] == "before":
        return found.partition(rule["other"])[2].count(rule["label"])
    named = "".join(f for f in found if f in rule["pattern"])
    return int(not re.fullmatch(rule["pattern"].replace(" ", ""), named))


def random_rule(rng):
    a, b = rng.sample("ab", 2)
    rule = rng.choice(
        [
            {"type": "at_most", "label": a, "count": rng.randint(1, 2)},
            {"type": "at_least", "label": a, "count": 1},
            {"type": "requires", "label": a, "other": b},
            {"type": "before", "label": "a", "other": "b"},
            {"type": "pattern", "pattern": rng.choice(["(a b?)*", "a{1,2} b*", "b? (a | a b)+"])},
        ]
    )
    return {**rule, "penalty": rng.uniform(0.3, 2)} if rng.random() < 0.4 else rule


class Case:
    def __init__(self, seed, exact_states=4096, spread=1.0):
        rng = random.Random(seed)
        torch.manual_seed(seed)
        self.names = names = SPACES[list(SPACES)[seed % 3]]
        self.sizes = [rng.choice([1, 1, 2]) for _ in names]
        self.chains = rng.choice([[], [2], [3], [2, 2]]) if seed % 4 else []
        self.rules = [random_rule(rng) for _ in range(rng.randint(not self.chains, 3))]
        self.rules = list({r["type"]: r for r in self.rules}.values())
        self.legal = Scheme.infer(names).constraints(names)
        self.crf = LowRankLatentCRF(
            self.sizes, None, self.legal, chains=self.chains, rules=self.rules, labels=names, exact_states=exact_states
        ).double()  # fmt: skip
        for name, parameter in self.crf.named_parameters():
            if "penalties" not in name:
                parameter.data.normal_(std=spread)
        self.emissions = torch.randn(3, 4, self.crf.num_emissions).double().requires_grad_()
        self.mask = torch.tensor([[1, 1, 1, 1], [0, 1, 1, 1], [1, 0, 1, 1]]).bool()
        self.chain = self.crf(self.emissions, self.mask)

    def paths(self, row):
        """For each label sequence, the scores of all its joint paths."""
        crf, emitted, n = self.crf, self.emissions[row][self.mask[row]], len(self.names)
        owned = np.split(np.arange(sum(self.sizes)), np.cumsum(self.sizes)[:-1])
        times, found = torch.arange(len(emitted)), {}
        for labels in itertools.product(range(n), repeat=len(emitted)):
            if not set(itertools.pairwise([n, *labels, n + 1])) <= set(self.legal):
                continue
            opened = fields([self.names[y] for y in labels])
            counts = [breaches(rule, opened) for rule in self.rules]
            if any(c and "penalty" not in r for c, r in zip(counts, self.rules, strict=True)):
                continue
            z = torch.tensor(list(itertools.product(*(owned[y] for y in labels))))
            scores = (emitted[times, z] + crf.state_scores[z]).sum(1)
            scores = scores + crf.transitions[z[:, :-1], z[:, 1:]].sum(1)
            scores = scores + crf.start_scores[z[:, 0]] + crf.end_scores[z[:, -1]]
            scores = scores - sum(c * crf.sides.penalty(k) for k, c in enumerate(counts))
            first = crf.num_states
            for k, size in enumerate(self.chains):
                c = torch.tensor(list(itertools.product(range(size), repeat=len(emitted) + 1)))
                own = crf.sides.moves[k][torch.tensor(labels), c[:, :-1], c[:, 1:]].sum(1)
                own = own + emitted[times, first + c[:, 1:]].sum(1)
                own = own + crf.sides.starts[k][c[:, 0]] + crf.sides.ends[k][c[:, -1]]
                # The state before the first token is summed out, except by Viterbi.
                scores, first = (scores[:, None] + own).flatten(), first + size
            found[labels] = scores
        return found

    def padded(self, row, labels):
        ids = torch.full((4,), -1)
        ids[self.mask[row]] = torch.tensor(labels)
        return ids

    def real(self, row, ids):
        return tuple(ids[self.mask[row]].tolist())


def chances(paths):
    totals = {labels: scores.logsumexp(0) for labels, scores in paths.items()}
    total = torch.stack(list(totals.values())).logsumexp(0)
    return total, {labels: value - total for labels, value in totals.items()}


def marginals_of(log_probs, width):
    found = torch.zeros(len(next(iter(log_probs))), width).double()
    for labels, value in log_probs.items():
        found[range(len(labels)), labels] += value.detach().exp()
    return found


@pytest.mark.parametrize("seed", range(24))
def test_every_query_is_exact(seed):
    case, rng = Case(seed), random.Random(seed)
    chain, width, scheme = case.chain, len(case.names), Scheme.infer(case.names)
    best, decoded, nbest = chain.viterbi(), chain.posterior_decode(), chain.nbest(5, 400)
    gold, partial, wanted = [], torch.rand(3, 4, width) < 0.5, 0
    by_row = [case.paths(row) for row in range(3)]
    for row, paths in enumerate(by_row):
        total, log_probs = chances(paths)
        marginals = marginals_of(log_probs, width)
        assert chain.log_partition[row].item() == pytest.approx(total.item())
        assert torch.allclose(chain.marginals[row][case.mask[row]], marginals)
        assert paths[case.real(row, best[row])].max() == max(s.max() for s in paths.values())
        product = {y: marginals[range(len(y)), y].prod() for y in paths}
        assert product[case.real(row, decoded[row])] == pytest.approx(max(product.values()))
        ranked = sorted(log_probs, key=log_probs.get, reverse=True)[:5]
        assert [case.real(row, ids) for ids in nbest[row].labels] == ranked and nbest[row].proven
        assert nbest[row].log_probs.tolist() == pytest.approx([log_probs[y].item() for y in ranked])
        every = torch.cat(list(paths.values())).detach() - total.detach()
        assert chain.entropy[row].item() == pytest.approx(
            -(every.exp() * every).sum().item(), abs=1e-5
        )

        spans, places = defaultdict(float), case.mask[row].nonzero()[:, 0].tolist()
        for labels, value in log_probs.items():
            for span in scheme.spans([case.names[y] for y in labels]):
                spans[span] += value.exp().item()
        bounds = torch.tensor([[row, places[s.start], places[s.end - 1] + 1] for s in spans])
        sets = torch.tensor([scheme.span_sets(case.names, s.path) for s in spans]).transpose(0, 1)
        assert chain.span_probability(bounds, *sets).tolist() == pytest.approx(list(spans.values()))

        labels = rng.choice(list(paths))
        gold.append(case.padded(row, labels))
        partial[row, places, list(labels)] = True
        kept = [v for y, v in log_probs.items() if partial[row, places, list(y)].all()]
        wanted = wanted + (row + 1) * (log_probs[labels] + 2 * torch.stack(kept).logsumexp(0))
    found = (chain.log_prob(torch.stack(gold)) + 2 * chain.log_prob(partial)) @ torch.arange(
        1, 4
    ).double()
    assert found.item() == pytest.approx(wanted.item())
    inputs = [case.emissions, *case.crf.parameters()]
    ours, theirs = (torch.autograd.grad(x, inputs, allow_unused=True) for x in (found, wanted))
    for a, b in zip(ours, theirs, strict=True):
        assert torch.allclose(a, torch.zeros_like(a) if b is None else b, atol=1e-7)
    for row, ids in enumerate(chain.constrained(partial).posterior_decode()):
        labels = case.real(row, ids)
        assert (
            labels in by_row[row] and partial[row][case.mask[row]][range(len(labels)), labels].all()
        )


@pytest.mark.parametrize("seed", range(24))
def test_label_sets_break_a_rule_only_if_every_choice_does(seed):
    case = Case(seed)
    sets = torch.rand(3, 4, len(case.names)) < 0.3
    sets[torch.arange(3)[:, None], torch.arange(4), torch.randint(len(case.names), (3, 4))] = True
    wanted = set()
    for row, rule in itertools.product(range(3), case.crf.sides.rules):
        options = (here.nonzero()[:, 0].tolist() for here in sets[row][case.mask[row]])
        if rule.is_hard and rule.breaches_in(np.array(list(itertools.product(*options)))).all():
            wanted.add((row, rule.name))
    assert set(case.chain.breaches(sets)) == wanted


@pytest.mark.parametrize("seed", [1, 2, 8])
def test_samples_follow_the_distribution(seed):
    case = Case(seed)
    drawn = case.chain[1:2].sample(1500, torch.Generator().manual_seed(0))[:, 0]
    counts, (_, log_probs) = Counter(case.real(1, ids) for ids in drawn), chances(case.paths(1))
    assert set(counts) <= set(log_probs)
    assert all(abs(counts[y] / 1500 - value.exp()) < 0.045 for y, value in log_probs.items())


@pytest.mark.parametrize("seed", range(12))
def test_past_the_limit_hard_rules_still_hold(seed):
    case = Case(seed, exact_states=1, spread=0.5)
    chain = case.chain
    assert chain.approximate and not Case(seed).chain.approximate
    best, decoded, drawn, nbest = (
        chain.viterbi(),
        chain.posterior_decode(),
        chain.sample(20),
        chain.nbest(3),
    )
    for row in range(3):
        paths = case.paths(row)
        given = [best[row], decoded[row], *drawn[:, row], *nbest[row].labels]
        assert {case.real(row, ids) for ids in given} <= set(paths) and not nbest[row].proven
        if not case.chains:
            assert paths[case.real(row, best[row])].max() == max(s.max() for s in paths.values())
    (slope,) = torch.autograd.grad(chain.log_partition.sum(), case.emissions)
    assert torch.allclose(slope[..., : case.crf.num_states], chain.state_marginals, atol=1e-3)


def test_propagation_is_near_the_exact_sums():
    pairs = [[Case(seed, limit, spread=0.5).chain for limit in (1, 4096)] for seed in range(24)]
    assert np.mean([(a.marginals - b.marginals).abs().mean().item() for a, b in pairs]) < 0.02
    assert (
        np.mean([(a.log_partition - b.log_partition).abs().mean().item() for a, b in pairs]) < 0.1
    )


@pytest.mark.parametrize("side", [{"chains": [3]}, {"rules": [{"type": "at_most", "label": "a"}]}])
def test_propagation_is_exact_for_one_side_over_independent_tokens(side):
    chains = []
    for limit in (1, 4096):
        torch.manual_seed(0)
        crf = LowRankLatentCRF([1] * 3, labels=SPACES["bare"], exact_states=limit, **side)
        crf.transitions.data.zero_()
        chains.append(crf(torch.randn(4, 9, crf.num_emissions)))
    near, exact = chains
    assert torch.allclose(near.marginals, exact.marginals, atol=5e-3)
    assert torch.allclose(near.log_partition, exact.log_partition, atol=5e-3)
    labels = exact.posterior_decode()
    assert near.of_row(0).probability(labels[:1].numpy()) == pytest.approx(
        exact.log_prob(labels)[0].exp().item(), rel=0.01
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_sides_alone_are_summed_exactly(seed):
    case, rng = Case(seed), np.random.default_rng(seed)
    light = case.chain._in_numpy
    stack, lengths = Stack(light.sides, light.plain.lengths), light.plain.lengths
    weights = rng.random((4, len(light.sides), stack.classes.max() + 1, 3))
    totals, replies = stack.sweep(weights, np.arange(3))
    assert stack.log_total(weights) == pytest.approx(totals)
    for row, n in enumerate(lengths):
        for k, side in enumerate(light.sides):
            labels, beliefs = np.unique(stack.classes[k], return_index=True)[1], 0 * weights[:n, k]
            for chosen in itertools.product(range(len(labels)), repeat=n):
                here = np.exp(side.start)
                for t, c in enumerate(chosen):
                    step = np.exp(side.moves[labels[c]] + side.emissions[row, t])
                    here = here @ step * weights[t, k, c, row]
                beliefs[range(n), chosen, row] += here @ np.exp(side.end)
            found = (replies * weights)[:n, k, :, row]
            total = beliefs[0, :, row].sum()
            assert found / found.sum(1, keepdims=True) == pytest.approx(beliefs[..., row] / total)
            totals[row] -= np.log(total)
    assert totals == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("scale", [1, 3, 60])
def test_propagation_treats_each_row_by_itself(scale):
    """Rows stop in different rounds, and at the largest scale some are redone in float64."""
    torch.manual_seed(0)
    crf = ruled(
        {"type": "at_most", "label": "a"}, {"type": "at_most", "label": "b"}, exact_states=1
    )
    emissions, mask = scale * torch.randn(12, 9, 4), torch.arange(9) <= torch.arange(12)[:, None]
    whole = crf(emissions, mask)
    labels = whole.posterior_decode().numpy()
    chances = whole._in_numpy.probability(labels)
    assert torch.allclose(whole.marginals, whole.state_marginals, atol=1e-6)
    assert scale > 3 or whole.marginals[..., [1, 3]].sum(1).max() < 1.06
    for row, n in enumerate(mask.sum(1).tolist()):
        alone = crf(emissions[row : row + 1, :n])
        assert torch.allclose(alone.state_marginals[0], whole.state_marginals[row, :n], atol=1e-4)
        chance = alone._in_numpy.probability(labels[row : row + 1, :n])[0]
        assert chance == pytest.approx(chances[row], abs=1e-4)


def ruled(*rules, **settings):
    names = SPACES["iob"]
    legal = Scheme().constraints(names)
    return LowRankLatentCRF([1] * 4, None, legal, rules=rules, labels=names, **settings)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([{"type": "at_most", "label": "aa"}], "no field 'aa'; is 'a' meant"),
        ([{"type": "once", "label": "a"}], "must be one of at_most"),
        ([{"type": "requires", "label": "a"}], "it takes label, other"),
        ([{"type": "at_most", "label": "a", "count": -1}], "whole number"),
        ([{"type": "at_most", "label": "a", "penalty": 0}], "positive number"),
        ([{"type": "pattern", "pattern": "(a b"}], "brackets"),
        ([{"type": "pattern", "pattern": "* a"}], "follows nothing"),
        ([{"type": "pattern", "pattern": "(a|b)* a (a|b){20}"}], "over 256 states"),
        ([{"type": "at_most", "label": "a", "count": 10**9}], "over 256 states"),
        (
            [
                {"type": "at_most", "label": "b", "count": 0},
                {"type": "at_most", "label": "a", "count": 3},
                {"type": "requires", "label": "a", "other": "b"},
                {"type": "at_least", "label": "a"},
            ],
            r"no sequence obeys(?!.*\"count\": 3)",
        ),
    ],
)
def test_bad_rules_are_refused(rules, message):
    with pytest.raises(ValueError, match=message):
        ruled(*rules)


@pytest.mark.parametrize("exact_states", [1, 4096])
def test_rows_that_cannot_obey_are_named_and_empty_rows_pass(exact_states):
    crf = ruled({"type": "at_least", "label": "a", "count": 2}, exact_states=exact_states)
    emissions = torch.zeros(3, 3, 4)
    chain = crf(emissions, torch.tensor([[0, 0, 0], [1, 1, 1], [1, 1, 0]]))
    assert chain.log_partition[0] == 0 and chain.viterbi()[[0, 2]].tolist() == [
        [-1] * 3,
        [1, 1, -1],
    ]
    with pytest.raises(ChainError, match="row 1: the labels break the rule .*at_least"):
        chain.log_prob(torch.tensor([[0, 0, 0], [1, 2, 0], [1, 1, 0]]))
    with pytest.raises(ChainError, match="row 2: no legal sequence"):
        crf(emissions, torch.tensor([[0, 0, 0], [1, 1, 1], [1, 0, 0]])).posterior_decode()
    assert crf(emissions, torch.zeros(3, 3)).marginals.sum() == 0


QUERIES = {
    "log_partition": lambda chain: chain.log_partition,
    "marginals": lambda chain: chain.marginals,
    "viterbi": lambda chain: chain.viterbi(),
    "nbest": lambda chain: chain.nbest(2),
    "sample": lambda chain: chain.sample(),
    "entropy": lambda chain: chain.entropy,
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_every_query_names_the_row_that_fails(query):
    crf, emissions = ruled({"type": "at_least", "label": "a", "count": 2}), torch.zeros(3, 3, 4)
    mask = torch.tensor([[0, 0, 0], [1, 1, 1], [0, 1, 0]])
    with pytest.raises(ChainError, match="row 2: no legal sequence"):
        query(crf(emissions, mask))
    emissions[2, 1] = -math.inf
    with pytest.raises(ChainError, match="row 2, position 1: there is no legal path"):
        query(crf(emissions, mask))


@pytest.mark.parametrize("exact_states", [1, 4096])
@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_chains_emissions_are_checked_unless_they_are_masked(exact_states, value):
    crf, emissions = ruled(chains=[2], exact_states=exact_states), torch.zeros(2, 3, 6)
    emissions[1, 2, 5] = value
    with pytest.raises(ChainError, match="row 1, position 2: the emissions hold"):
        crf(emissions)
    emissions[1, 2] = value
    assert crf(emissions, torch.tensor([[1, 1, 1], [1, 1, 0]])).log_partition.isfinite().all()
    empty = crf(emissions, torch.zeros(2, 3))
    assert empty.log_partition.tolist() == [0, 0] and not empty.transition_counts.any()


def test_a_long_row_has_its_best_sequences():
    """Their probabilities are too small for a float."""
    torch.manual_seed(0)
    chain = ruled({"type": "at_most", "label": "b"})(torch.randn(1, 2000, 4).double())
    (found,) = chain.nbest(2)
    assert len(found.labels) == 2 and found.log_probs[0] < -750
    for labels, log_prob in zip(found.labels, found.log_probs, strict=True):
        assert log_prob.item() == pytest.approx(chain.log_prob(labels[None]).item())


def test_a_dot_stands_for_any_outermost_field():
    crf = ruled({"type": "pattern", "pattern": "(a . | .)"})
    chain = crf(torch.zeros(1, 2, 4))
    assert sorted(map(tuple, chain.nbest(20)[0].labels.tolist())) == [
        *[(0, 1), (0, 3), (1, 0), (1, 1), (1, 2), (1, 3), (3, 0)]
    ]
    assert math.isclose(chain.nbest(20)[0].log_probs.exp().sum(), 1, abs_tol=1e-5)


@pytest.mark.parametrize("scale", [1, 60])
def test_float32_gives_the_gradient_of_float64_in_several_blocks(scale):
    """At the larger scale, float32 alone would underflow."""
    torch.manual_seed(0)
    crf = ruled({"type": "at_most", "label": "a"}, chains=[3, 5, 4, 7])
    emissions, found = scale * torch.randn(3, 6, crf.num_emissions), []
    for dtype in (torch.float32, torch.float64):
        given = emissions.to(dtype).requires_grad_()
        chain = crf.to(dtype)(given)
        total = chain.log_partition.sum()
        found.append([total, *torch.autograd.grad(total, [given, *crf.parameters()])])
        assert torch.allclose(found[-1][1][..., :4], chain.state_marginals, atol=1e-4)
    for narrow, wide in zip(*found, strict=True):
        assert torch.allclose(narrow.double(), wide, atol=1e-3)
    moves, nudge = crf.sides.moves[2], 1e-6 * torch.randn(4, 4, 4).double()
    slope = (torch.autograd.grad(crf(given).log_partition.sum(), moves)[0] * nudge).sum().item()
    moves.data += nudge
    assert (crf(given).log_partition.sum() - total).item() == pytest.approx(slope, abs=1e-9)
