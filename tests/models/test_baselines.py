import itertools
import math

import pytest
import torch
from pytest import approx

from elcrf_allennlp.training.fit import fit, reader_of
from tests.helpers import config, written
from tests.models.test_latent_crf_tagger import tensors


@pytest.fixture
def fitted(tmp_path):
    def fitted(name, changes=""):
        data = written(tmp_path / "data", "<x> a b </x> a\n<x> a </x> <y> b </y> b\nb <x> a </x>\n")
        paths = f"train_data_path: '{data}', validation_data_path: null, learning_rate:: 0.1,"
        settings = config(f"baselines/{name}_citation", paths + changes)
        model = fit(settings)[0].eval()
        batch = tensors(model, reader_of(settings), data)
        return model, batch, batch["tokens"]["tokens"]["tokens"] > 0

    return fitted


def test_the_softmax_loss_is_cross_entropy(fitted):
    model, batch, mask = fitted("softmax")
    logits = model.head(model.encode(batch["tokens"], mask))
    expected = torch.nn.functional.cross_entropy(logits[mask], batch["tags"][mask], reduction="sum")
    assert model(**batch)["loss"].item() == approx(expected.item() / 3, rel=1e-5)


def test_the_memm_normalises_each_step(fitted):
    model, batch, mask = fitted("memm", "num_epochs:: 3")
    logits, space = model.head(model.encode(batch["tokens"], mask)), model.label_space
    expected = 0.0
    for row, length in enumerate(mask.sum(1).tolist()):
        before = None
        for t, label in enumerate(batch["tags"][row, :length].tolist()):
            scores = logits[row, t] + (model.start_scores if t == 0 else model.transitions[before])
            previous = "O" if t == 0 else space.labels[before]
            legal = torch.tensor([space.scheme.may_follow(previous, y) for y in space.labels])
            expected, before = expected - scores[label] + scores[legal].logsumexp(0), label
    assert model(**batch)["loss"].item() == approx(expected.item() / 3, rel=1e-4)


def test_the_hmm_is_its_counts_and_a_joint_distribution(fitted):
    model, batch, mask = fitted("hmm", "model+: {smoothing: 1e-9}")
    joint = model.chain(batch["tokens"], mask)
    found = (joint.log_prob(batch["tags"]) + joint.log_partition).exp()
    # Row 3: start->O 1/3, O says b 2/3, O->B-x 1/3, B-x says a 1, B-x->end 1/3.
    assert found[2].item() == approx(2 / 81, rel=1e-4)
    totals = []
    for length in range(1, 9):
        words = torch.tensor(list(itertools.product([2, 3], repeat=length)))
        chain = model.chain({"tokens": {"tokens": words}}, words > 0)
        totals.append(chain.log_partition.logsumexp(0).item())
    assert 0.95 < sum(map(math.exp, totals)) <= 1.0001
