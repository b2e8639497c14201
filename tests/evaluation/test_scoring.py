import random
import re

import pytest
from pytest import approx
from seqeval.metrics import f1_score, precision_score, recall_score

from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.scoring import METRICS, Scorer
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.comparison import compare
from elcrf_allennlp.evaluation.predictions import Tagged, score


@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_seqeval(prefixes, seed):
    rng, labels = random.Random(seed), ["O", *(f"{p}-{n}" for p in prefixes for n in "ab")]
    gold = [rng.choices(labels, k=rng.randint(1, 12)) for _ in range(20)]
    found = [[rng.choice([tag, tag, rng.choice(labels)]) for tag in row] for row in gold]
    ours = Scorer.of(zip(gold, found, strict=True), Scheme.infer(labels)).metrics()
    theirs = [metric(gold, found) for metric in (precision_score, recall_score, f1_score)]
    assert [ours["span_precision"], ours["span_recall"], ours["span_f1"]] == approx(theirs)


def test_the_four_metrics_on_nested_labels():
    gold, found = ["B-a/B-x", "I-a/I-x", "I-a/B-y", "O"], ["B-a/B-x", "I-a/B-y", "I-a/B-y", "B-z"]
    metrics = Scorer.of([(gold, found)], Scheme()).metrics(per_field=True)
    assert [metrics[name] for name in METRICS] == approx([4 / 8, 2 / 6, 4 / 7, (2 / 3 + 2 / 3) / 3])
    assert (metrics["span_support/a/x"], metrics["token_support/a/x"]) == (1, 2)


def test_partial_tokens_count_for_nothing():
    scorer = Scorer.of([(["B-a", "?", "B-a|B-b"], ["B-a", "B-c", "O"])], Scheme())
    assert scorer.counts == Scorer.of([(["B-a"], ["B-a"])], Scheme()).counts


def test_reproduces_conlleval(real_data):
    sentences = real_data("conlleval/output.txt").read_text().strip().split("\n\n")
    columns = [list(zip(*map(str.split, rows.splitlines()), strict=True)) for rows in sentences]
    scorer = Scorer.of(((c[-2], c[-1]) for c in columns), Scheme())
    report, metrics = real_data("conlleval/result.txt").read_text(), scorer.metrics()
    rows = re.findall(
        r"(?:(\w+): )?precision: +([\d.]+)%; recall: +([\d.]+)%; FB1: +([\d.]+)", report
    )
    ours = {f: (t.precision, t.recall, t.f1) for f, t in scorer.by_field("span").items()}
    ours[""] = metrics["span_precision"], metrics["span_recall"], metrics["span_f1"]
    assert {f: [f"{100 * x:.2f}" for x in row] for f, row in ours.items()} == {
        f: r for f, *r in rows
    }


def test_scores_the_handover_organisers_predictions(real_data):
    scorer = Scorer(Scheme("bare", "NA"))
    for path in real_data("handover/documents").iterdir():
        rows = [line.split("\t") for line in path.read_text().splitlines() if line]
        scorer.add([row[1] for row in rows], [row[2] for row in rows])
    found = [round(100 * scorer.metrics()[name], 2) for name in ("span_f1", "token_f1", "macro_f1")]
    assert found == [68.48, 66.20, 43.06]


def run(right):
    return [
        Tagged(f"doc {i}", ["w"], ["B-a"], ["B-a" if ok else "B-b"], "iob", "O")
        for i, ok in enumerate(right)
    ]


def test_bootstrap_matches_the_binomial():
    """B mends 20 of 200 documents and breaks none, so the difference is Binomial(200, 0.1) / 200."""
    a, b = run([True] * 100 + [False] * 100), run([True] * 120 + [False] * 80)
    found = compare([a], [b], 4000)
    span = found["metrics"]["span_f1"]
    assert (span["difference"], span["low"], span["high"]) == approx((0.1, 0.06, 0.145), abs=0.006)
    assert span["p_value"] < 0.001
    assert [found["metrics"][name]["b"] for name in METRICS] == approx(
        [score(b).metrics()[n] for n in METRICS]
    )
    assert [(row["field"], row["support"]) for row in found["fields"]["span"]] == [("a", 200)]


def test_equal_runs_do_not_differ_and_other_data_is_refused():
    a, b = run([True, False] * 20), run([False, True] * 20)
    assert compare([a], [b], 1000)["metrics"]["span_f1"]["p_value"] > 0.8
    b[3].tokens = ["other"]
    with pytest.raises(InputError, match="doc 3"):
        compare([a], [b])
