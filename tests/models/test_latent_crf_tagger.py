import inspect
import itertools
import json
import random
import shutil
import tarfile
import types
import typing

import pytest
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch
from allennlp.models.archival import load_archive
from torch.testing import assert_close

import elcrf_allennlp.plugin  # noqa: F401
from elcrf_allennlp import load
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.evaluation.states import state_usage
from elcrf_allennlp.models.vocabulary import states_per_label
from elcrf_allennlp.training.fit import fit, reader_of
from tests.helpers import FIXTURES, ROOT, config, elcrf, train, written

CONFIGS = sorted(
    str(path.relative_to(ROOT / "training_config").with_suffix(""))
    for path in (ROOT / "training_config").rglob("*.jsonnet")
    if not path.name.startswith(
        ("transformer", "pretrained", "quick", "finetune", "parser", "cutter", "splitter", "call")
    )
)


def tensors(model, reader, path):
    batch = Batch(reader.read(path))
    batch.index_instances(model.vocab)
    return batch.as_tensor_dict()


@pytest.mark.parametrize("name", CONFIGS)
def test_each_config_trains_and_then_works_far_from_its_data(name, tmp_path):
    vectors = "".join(f"{word}{' 0.5' * 99} {i}\n" for i, word in enumerate(["the", "of", "zzz"]))
    vectors = written(tmp_path / "data" / "vectors.txt", vectors)
    uses_vectors = name.startswith("paper") or name == "crf_handover"
    settings = config(name, f"vectors:: '{vectors}'" if uses_vectors else "")
    source, dev = settings["train_data_path"], settings["validation_data_path"]
    copy = shutil.copytree if "handover" in name else shutil.copy
    settings["train_data_path"] = str(copy(source, tmp_path / "data" / "train"))
    archive = shutil.move(train(settings, tmp_path / "run"), tmp_path / "moved.tar.gz")
    trained = json.loads((tmp_path / "run" / "metrics.json").read_text())
    shutil.rmtree(tmp_path / "run")
    shutil.rmtree(tmp_path / "data")

    assert elcrf("evaluate", archive, dev, "--output-file", tmp_path / "scores.json") == 0
    scores = json.loads((tmp_path / "scores.json").read_text())
    for metric in ("span_f1", "leaf_f1", "token_f1", "macro_f1", "loss"):
        assert scores[metric] == pytest.approx(trained[f"best_validation_{metric}"], rel=1e-4)
    assert elcrf("export", archive, "-o", tmp_path / "model.elcrf") == 0
    texts = [d.text for d in reader_of(settings).documents(dev)[:10]]
    heavy, light = (list(load(m).many(texts)) for m in (archive, tmp_path / "model.elcrf"))
    for a, b in zip(heavy, light, strict=True):
        assert (a["tags"], a["probability"]) == (
            b["tags"],
            pytest.approx(b["probability"], abs=1e-4),
        )
    out = tmp_path / "out.jsonl"
    assert (
        elcrf(
            "predict",
            archive,
            dev,
            "--use-dataset-reader",
            "--silent",
            "--batch-size",
            16,
            "--output-file",
            out,
        )
        == 0
    )
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert [row["tokens"] for row in rows] == [
        d.tokens for d in reader_of(settings).documents(dev)[:40]
    ]


@pytest.mark.parametrize(("latent", "lowest", "highest"), [("true", 0.95, 1), ("false", 0, 0.5)])
def test_only_latent_states_learn_to_tag_the_first_occurrence(tmp_path, latent, lowest, highest):
    rng = random.Random(0)
    for part, count in (("train", 640), ("dev", 200)):
        text = ""
        for _ in range(count):
            words = rng.choices(["cue", "a", "b", "c"], k=rng.randint(10, 16))
            first = [*words, "cue"].index("cue")
            text += (
                "".join(f"{w} {'FIRST' if t == first else 'O'}\n" for t, w in enumerate(words))
                + "\n"
            )
        written(tmp_path / part, text)
    changes = f"""
        latent:: {latent}, num_epochs:: 12, learning_rate:: 0.05, dropout:: 0, word_dropout:: 0,
        train_data_path: '{tmp_path}/train', validation_data_path: null,
        dataset_reader+: {{token_indexers: {{tokens: {{type: 'word'}}}}}},
        model+: {{
            encoder: null, head: {{type: 'per_state'}},
            text_field_embedder: {{token_embedders: {{tokens: {{type: 'word', embedding_dim: 8}}}}}},
        }},
    """
    settings = config("elcrf_columns", changes, tiny=False)
    model, reader = fit(settings)[0], reader_of(settings)
    rows = predictions.predict(model, reader, reader.documents(tmp_path / "dev"))
    assert lowest <= sum(row.gold == row.predicted for row in rows) / len(rows) <= highest
    states = state_usage(model, reader, reader.documents(tmp_path / "dev"))["states"]
    memories = {(m["field"], round(m["behind"])) for s in states for m in s["remembers"]}
    assert (("FIRST", 0) in memories) == (latent == "true")


def test_an_unseen_label_is_unknown_to_the_loss_and_a_miss_in_the_metrics(
    citation_archive, tmp_path
):
    archive = load_archive(citation_archive)
    model, losses = archive.model.eval(), []
    for name in ("?", "novel"):
        path = written(tmp_path / "a", f"<title> Random walks. </title> <{name}> x y </{name}>")
        model.get_metrics(reset=True)
        losses.append(model(**tensors(model, archive.dataset_reader, path))["loss"])
    assert losses[0] == losses[1] > 0
    assert model.get_metrics(reset=True)["span_recall"] <= 0.5


def test_gold_labels_reachable_only_through_an_unseen_one(tmp_path):
    written(tmp_path / "train", "a B-v/B-x\nb I-v/B-y\nc I-v/I-y\n")
    written(tmp_path / "dev", "a B-v/B-y\nb I-v/I-y\n")
    paths = f"train_data_path: '{tmp_path}/train', validation_data_path: '{tmp_path}/dev'"
    assert fit(config("elcrf_columns", paths))[1]["validation_span_recall"] <= 0.5


def test_training_decodes_only_when_asked():
    for asked in ("false", "true"):
        _, metrics = fit(config("elcrf_columns", f"model+: {{decode_in_training: {asked}}}"))
        assert ("training_span_f1" in metrics) == (asked == "true")


def test_partial_annotation_teaches_what_it_implies(tmp_path):
    """ "cat" is only ever "A or B" and "B or C"."""
    written(tmp_path / "train", "cat A|B\n\nx ?\n\ncat B|C\n\nant A\n\ncow C\n\n" * 10)
    changes = f"train_data_path: '{tmp_path}/train', validation_data_path: null, num_epochs:: 30, learning_rate:: 0.03"
    settings = config("elcrf_columns", changes)
    model, reader = fit(settings)[0], reader_of(settings)
    (row,) = predictions.predict(model, reader, reader.documents(written(tmp_path / "t", "cat B")))
    assert row.predicted == ["B"]


@pytest.mark.parametrize(
    ("allocation", "expected"),
    [
        ("{type: 'entity_count', num_states: 23, outside_states: 1}", {"O": 6, "a": 11, "b": 6}),
        ("{type: 'entity_count', num_states: 23, outside_states: 9}", {"O": 9, "a": 9, "b": 5}),
        ("{type: 'tag_count', num_states: 19, outside_states: 1}", {"O": 3, "a": 5, "b": 11}),
        (
            "{type: 'tag_count', num_states: 19, outside_states: 1, power: 0.01}",
            {"O": 6, "a": 6, "b": 7},
        ),
        ("{type: 'equal', states_per_label: 2}", {"O": 2, "a": 2, "b": 2}),
        ("{type: 'per_label', states: {O: 5}, default: 2}", {"O": 5, "a": 2, "b": 2}),
    ],
)
def test_the_allocation_is_stored_in_the_archive(tmp_path, allocation, expected):
    data = written(
        tmp_path / "train", "".join(f"w {label}\n" for label in [*"aObbbbba", "?", "a|b"])
    )
    changes = f"train_data_path: '{data}', validation_data_path: null, vocabulary+: {{allocation: {allocation}}}"
    model = load_archive(train(config("elcrf_columns", changes), tmp_path / "run")).model
    assert dict(zip(model.label_space.labels, model.crf.states_per_label, strict=True)) == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("num_states:: 5", "5 states are fewer than the"),
        ("vectors:: 'gone.txt'", "gone.txt: there is no such"),
    ],
)
def test_config_mistakes(changes, message):
    with pytest.raises(ConfigurationError, match=message):
        fit(config("elcrf_citation", changes))


def test_allennlps_own_reader_embedder_and_encoder(tmp_path):
    data = written(tmp_path / "data", "Oslo###B-LOC is###O\nin###O Oslo###I-LOC\n")
    changes = f"""
        train_data_path: '{data}', validation_data_path: '{data}', vocabulary: {{}},
        dataset_reader: {{type: 'sequence_tagging'}},
        model: {{
            type: 'latent_crf_tagger', encoder: {{type: 'gru', input_size: 4, hidden_size: 4}},
            text_field_embedder: {{token_embedders: {{tokens: {{type: 'embedding', embedding_dim: 4}}}}}},
        }},
    """
    with pytest.raises(InputError, match="token 2: .*forbid label I-LOC after label O"):
        fit(config("elcrf_columns", changes))
    written(data, "Oslo###B-LOC is###O\n")
    archive, out = train(config("elcrf_columns", changes), tmp_path / "run"), tmp_path / "out"
    assert (
        elcrf("predict", archive, written(tmp_path / "in", "Oslo, is"), "--output-file", out) == 0
    )
    assert json.loads(out.read_text())["tokens"] == ["Oslo", ",", "is"]


def test_fine_tuning_keeps_the_old_weights_and_adds_labels(citation_archive, tmp_path, monkeypatch):
    monkeypatch.setenv("ELCRF_ARCHIVE", str(citation_archive))
    data = written(tmp_path / "own", "<title> Qqq walks. </title> <shelf> B 12 </shelf>\n")
    changes = f"hidden_size:: 48, learning_rate:: 0, train_data_path: '{data}', dataset_reader+: {{max_instances: null}}"
    settings = config("finetune_citation", changes + ", num_states:: 400")
    old, new = load_archive(citation_archive), load_archive(train(settings, tmp_path / "run"))
    labels = old.model.label_space.labels
    assert new.model.label_space.labels == [*labels, "B-shelf", "I-shelf"]
    assert states_per_label(new.model.vocab)[: len(labels)] == states_per_label(old.model.vocab)
    batch = tensors(old.model, old.dataset_reader, FIXTURES / "citations/synthetic_dev.docs")
    mask = batch["tokens"]["tokens"]["tokens"] > 0
    before, after = (a.model.eval().chain(batch["tokens"], mask) for a in (old, new))
    only_old = (torch.arange(len(labels) + 2) < len(labels)).expand(*mask.shape, -1)
    assert_close(
        after.constrained(only_old).marginals[..., :-2], before.marginals, atol=1e-4, rtol=0
    )
    with pytest.raises(ConfigurationError, match="another architecture"):
        fit(config("finetune_citation", "num_states:: 400"))


def test_splitting_a_crf_starts_close_to_it(tmp_path):
    base = "num_epochs:: 8, learning_rate:: 0.02"
    archive = train(config("crf_handover", base), tmp_path)
    loss = json.loads((tmp_path / "metrics.json").read_text())["best_validation_loss"]
    changes = f"vocabulary+: {{extend: '{archive}'}}, model+: {{pretrained_file: '{archive}'}}"
    model, metrics = fit(
        config("elcrf_handover", changes + ", trainer+: {optimizer: {type: 'sgd', lr: 0}}")
    )
    assert model.crf.num_states == 130
    assert metrics["validation_loss"] == pytest.approx(loss, rel=0.03)


def test_newer_and_damaged_archives_are_refused(handover_archive, tmp_path, capsys):
    with tarfile.open(handover_archive) as archive:
        archive.extractall(tmp_path / "new")
    assert (tmp_path / "new/vocabulary/format_labels.txt").read_text() == "1\n"
    written(tmp_path / "new/vocabulary/format_labels.txt", "2\n")
    with pytest.raises(InputError, match="format version 2"):
        load_archive(tmp_path / "new")
    cut = written(tmp_path / "cut.tar.gz", handover_archive.read_bytes()[:5000])
    for command in ("extract", "evaluate"):
        assert elcrf(command, cut, FIXTURES / "note.txt") == 2
        assert "cut.tar.gz: the archive is damaged" in capsys.readouterr().err


def test_registered_constructors_use_annotations_that_allennlp_reads():
    entries = [e for names in Registrable._registry.values() for e in names.values()]
    ours = [(cls, name) for cls, name in entries if cls.__module__.startswith("elcrf_allennlp")]
    assert len(ours) > 25
    for cls, name in ours:
        for constructor in (
            [getattr(cls, name)]
            if name
            else [
                c.__init__ for c in cls.__mro__ if "elcrf" in c.__module__ and "__init__" in vars(c)
            ]
        ):
            for parameter in inspect.signature(constructor).parameters.values():
                assert typing.get_origin(parameter.annotation) is not types.UnionType, cls


def test_the_miss_cost_is_a_margin_for_each_word_left_outside(tmp_path):
    path = tmp_path / "a.conll"
    path.write_text("in\tO\nNew\tB-X\nYork\tI-X\n")
    settings = config("elcrf_columns", "dropout:: 0, model+: {miss_cost: 2}")
    settings["model"]["text_field_embedder"]["token_embedders"]["tokens"]["rare_dropout"] = 0
    model, _ = fit(settings | {"train_data_path": str(path), "validation_data_path": None})
    batch = Batch(reader_of(settings).read(str(path)))
    batch.index_instances(model.vocab)
    given, space = batch.as_tensor_dict(), model.label_space
    chain = model.eval().chain(given["tokens"], torch.ones(1, 3, dtype=torch.bool))
    every = itertools.product(range(3), repeat=3)
    paths = [p for p in every if {*itertools.pairwise((3, *p, 4))} <= {*space.constraints}]
    scores = [chain.log_prob(torch.tensor([p])) + 2 * p[1:].count(space.outside) for p in paths]
    expected = torch.cat(scores).logsumexp(0) - chain.log_prob(given["tags"])[0]
    torch.testing.assert_close(model.train()(**given)["loss"], expected)
