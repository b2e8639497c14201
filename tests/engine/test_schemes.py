import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elcrf_allennlp.engine.labels.allocation import LabelCounts, apportion
from elcrf_allennlp.engine.labels.partial import matches, recode, relabel
from elcrf_allennlp.engine.labels.schemes import Scheme, Span

IOB, IOBES, BARE = Scheme("iob"), Scheme("iobes"), Scheme("bare", "NA")
NESTED = ["B-a/B-b", "I-a/I-b", "I-a", "I-a/B-b", "I-a/B-b", "O", "B-c"]


def test_nested_spans_and_leaves():
    ab = ("a", "b")
    assert IOB.spans(NESTED) == [(0, 5, ("a",)), (0, 2, ab), (3, 4, ab), (4, 5, ab), (6, 7, ("c",))]
    assert IOB.leaves(NESTED) == [
        (0, 2, ab),
        (2, 3, ("a",)),
        (3, 4, ab),
        (4, 5, ab),
        (6, 7, ("c",)),
    ]


def test_a_slash_is_part_of_a_name_unless_a_prefix_follows():
    assert BARE.spans(["x/B-y", "x/B-y", "NA"]) == [Span(0, 2, ("x/B-y",))]
    assert IOB.path("B-Input/Diet") == ("Input/Diet",)


@pytest.mark.parametrize("scheme", [IOB, IOBES])
def test_legal_sequences_are_exactly_those_that_spell_their_own_spans(scheme):
    prefixes = "BI" if scheme is IOB else "BIES"
    labels = [
        "O",
        *(f"{p}-a" for p in prefixes),
        *(f"{p}-a/{q}-b" for p in prefixes for q in prefixes),
    ]
    n, pairs = len(labels), set(scheme.constraints(labels))
    for ids in itertools.product(range(n), repeat=3):
        tags = [labels[i] for i in ids]
        legal = set(zip((n, *ids), (*ids, n + 1), strict=True)) <= pairs
        assert legal == (scheme.tags(scheme.spans(tags), 3) == tags), tags


@given(st.lists(st.sampled_from([*NESTED, "I-c", "E-c", "S-a/S-b"])), st.sampled_from([IOB, IOBES]))
def test_recoding_keeps_the_spans(tags, target):
    assert recode(tags, IOBES, target) == target.tags(IOBES.spans(tags), len(tags))


def test_recoding_claims_nothing_that_a_partial_neighbour_hides():
    assert recode(["B-a", "?", "I-a", "O"], IOB, IOB) == ["B-a", "?", "I-a", "O"]
    assert recode(["B-a", "?", "I-a", "O"], IOB, IOBES) == ["B-a|S-a", "?", "E-a", "O"]
    assert recode(["?", "a", "a|NA"], BARE, IOB) == ["?", "B-a|I-a", "?-a|O"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("?", {*NESTED}),
        ("O|B-c", {"O", "B-c"}),
        ("I-a/?", {"I-a", "I-a/I-b", "I-a/B-b"}),
        ("?-a/B-b", {"B-a/B-b", "I-a/B-b"}),
    ],
)
def test_patterns(pattern, expected):
    assert {label for label in NESTED if matches(pattern, label, IOB)} == expected


def test_flat_fields_become_partial_nested_ones():
    fields = {"who": "authors/?", "where": "venue/journal", "n": "v|w", "note": "?"}
    assert relabel(["B-who", "B-where", "I-where", "B-n", "B-note", "B-title", "O"], fields) == [
        "B-authors/?", "?-venue/B-journal", "I-venue/I-journal", "?-v|?-w", "?", "B-title", "O"
    ]  # fmt: skip


def test_counts_leave_out_partial_tokens():
    tags = ["O", "O", "B-a", "I-a", "B-a", "O", "B-a|B-b", "?"]
    counts = LabelCounts(["O", "B-a", "I-a", "B-b"], IOB, [tags])
    assert counts.tags == {"O": 3, "B-a": 2, "I-a": 1}
    assert counts.by_entity() == {"O": 2, "B-a": 1, "I-a": 1, "B-b": 0}


@given(st.dictionaries(st.text("abc"), st.integers(0, 999), min_size=1), st.integers(0, 500))
def test_shares_add_up_and_are_within_one_of_their_quota(weights, spare):
    shares = apportion(weights, len(weights) + spare, dict.fromkeys(weights, 1))
    assert sum(shares.values()) == len(weights) + spare
    for label, weight in weights.items():
        quota = (
            spare * weight / sum(weights.values())
            if any(weights.values())
            else spare / len(weights)
        )
        assert abs(shares[label] - 1 - quota) < 1
