import json
import shutil
import zipfile

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from transformers import AutoModel, AutoTokenizer

from elcrf_allennlp import load
from elcrf_allennlp.dataset_readers.base import token_tensors
from elcrf_allennlp.dataset_readers.columns import ColumnsReader
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.export import precision
from elcrf_allennlp.modules import pretrained
from elcrf_allennlp.modules.earlier_encoders import FrozenIndexer
from elcrf_allennlp.modules.heads import TypeAndPrefixHead
from elcrf_allennlp.modules.pretrained import PretrainedEmbedder, PretrainedIndexer
from elcrf_allennlp.modules.scaling import Standardized
from elcrf_allennlp.service.engine import Engine
from elcrf_allennlp.training.fit import fit
from elcrf_allennlp.training.optimizers import FusedAdam
from tests.helpers import config, elcrf, tiny_encoder, train, written

KINDS = ["bert", "roberta", "xlm-roberta", "modernbert"]
LONG = "several words of many Pieces " * 20
TEXTS = [LONG + "alpha", "Li, B. 1999", "\xad", "a \xad </s> 研究", "x" * 300, "a \ud83d b"]


def vectors(folder, rows):
    vocab = Vocabulary()
    embedder = PretrainedEmbedder(vocab, str(folder)).eval()
    reader = ColumnsReader(token_indexers={"pieces": PretrainedIndexer(str(folder))})
    return embedder(**token_tensors(rows, reader, vocab)["pieces"]).detach()


@pytest.mark.parametrize("kind", KINDS)
def test_a_word_is_the_mean_of_its_pieces_in_hugging_faces_own_windows(tmp_path, kind):
    folder, words = tiny_encoder(tmp_path, kind), LONG.split()
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    options = {"max_length": 32, "stride": 8, "truncation": True, "return_overflowing_tokens": True}
    windows = tokenizer([" " + word for word in words], is_split_into_words=True, **options)
    found = [[] for _ in words]
    for number, ids in enumerate(windows["input_ids"]):
        states = model(torch.tensor([ids])).last_hidden_state[0]
        for state, word in zip(states, windows.word_ids(number), strict=True):
            if word is not None:
                found[word].append(state)
    expected = torch.stack([torch.stack(some).mean(0) for some in found])
    assert len(windows["input_ids"]) > 3
    torch.testing.assert_close(vectors(folder, [["a"], words])[1], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("kind", "name", "changes"),
    [
        ("bert", "pretrained_columns", ""),
        ("roberta", "pretrained_spans", ""),
        ("xlm-roberta", "pretrained_citation", ""),
        ("modernbert", "quick_spans", ""),
        ("modernbert", "pretrained_handover", ""),
        ("bert", "transformer_citation", "window:: 32"),
        ("roberta", "transformer_handover", "window:: 32, fine_tune:: true"),
    ],
)
def test_an_archive_is_whole_and_its_export_answers_alike(
    tmp_path, monkeypatch, kind, name, changes
):
    monkeypatch.setattr(precision, "_MOST_DRIFT", 0)
    folder, target = tiny_encoder(tmp_path, kind), tmp_path / "a.elcrf"
    few = "dataset_reader+: {max_instances: 6}, swapped_copies:: 0"
    settings = config(name, f"model_name:: '{folder}', {few}, {changes}")
    archive = train(settings | {"validation_data_path": None}, tmp_path / "run")
    shutil.rmtree(folder)
    assert elcrf("export", archive, "-o", target) == 0
    whole, light = load(archive), load(target)
    items = [{"text": text, "nbest": 2} for text in TEXTS]
    for a, b in zip(whole.many(items), light.many(items), strict=True):
        assert a["tags"] == b["tags"] and len(b["nbest"]) == 2
        assert a["probability"] == pytest.approx(b["probability"], rel=1e-2)
    for together, text in zip(light.many(TEXTS), TEXTS, strict=True):
        (alone,) = light.many([text])
        assert together["probability"] == pytest.approx(alone["probability"], rel=1e-3)
    assert (
        json.loads(zipfile.ZipFile(target).read("manifest.json"))["format"]
        == model_file.FORMAT_VERSION
    )
    assert not Engine(light)._is_quick and Engine(load())._is_quick


def test_the_quickest_form_that_agrees_is_taken_with_no_labels(tmp_path, monkeypatch, capsys):
    settings = config("pretrained_spans", f"model_name:: '{tiny_encoder(tmp_path)}'")
    archive, found = train(settings | {"validation_data_path": None}, tmp_path / "run"), []
    exact, path = precision._scores, tmp_path / "m.elcrf"
    for failing, bits in ((0, 8), (1, 8), (2, 32)):
        noise = iter([1, *[2] * failing, 1])
        monkeypatch.setattr(precision, "_scores", lambda *a, n=noise: exact(*a) * next(n))
        assert elcrf("export", archive, "-o", path) == 0
        assert capsys.readouterr().out.count(f" in {bits} bits") == 2
        model = load(path)
        assert next(model.many(TEXTS[1:]))["spans"] == [
            span | {"confidence": pytest.approx(span["confidence"], abs=1e-5)}
            for span in next(model.many(TEXTS[1:2]))["spans"]
        ]
        found.append(
            (model_file.read(str(path)).encoders[0].graph, model(TEXTS[1])[0]["probability"])
        )
    graphs, chances = zip(*found, strict=True)
    assert [b"DynamicQuantizeMatMul" in graph for graph in graphs] == [True, False, False]
    assert len(graphs[2]) - len(graphs[0]) > 1100 * 16 * 2
    assert len(set(chances)) == 3 and chances[0] == pytest.approx(chances[2], rel=0.1)


@pytest.mark.parametrize(("kind", "window"), [("bert", 33), ("roberta", 33), ("bert", 2)])
def test_a_window_that_does_not_fit_is_refused_before_training(tmp_path, kind, window):
    changes = f"model_name:: '{tiny_encoder(tmp_path, kind)}', window:: {window}"
    with pytest.raises(ConfigurationError, match="at most 32|too short"):
        fit(config("pretrained_columns", changes))


def test_a_rate_follows_the_width():
    weights = [
        ("wide", torch.nn.Parameter(torch.ones(3, 384))),
        ("other", torch.nn.Parameter(torch.ones(9))),
    ]
    groups = FusedAdam(weights, [(["wide"], {"lr": 1, "at_width": 768})], 5).param_groups
    assert [group["lr"] for group in groups] == [2, 5]


@pytest.mark.parametrize("has_it", [False, True])
def test_bfloat16_is_for_training_on_hardware_that_has_it(tmp_path, monkeypatch, has_it):
    monkeypatch.setattr(pretrained, "has_bfloat16", lambda _: has_it)
    embedder, seen = PretrainedEmbedder(Vocabulary(), str(tiny_encoder(tmp_path))), []
    layer = next(one for one in embedder.modules() if isinstance(one, torch.nn.Linear))
    layer.register_forward_hook(lambda *called: seen.append(called[-1].dtype == torch.bfloat16))
    for is_training in (True, False):
        found = embedder.train(is_training)(torch.tensor([[[5, 1, 0, 0]]]), torch.ones(1, 1))
        assert found.dtype == torch.float32
    assert seen == [has_it, False]


def test_the_cache_is_private_holds_no_text_and_follows_the_weights(tmp_path, monkeypatch):
    folder, cache = tiny_encoder(tmp_path), tmp_path / "cache"

    def rows():
        return FrozenIndexer(str(folder), 32, str(cache)).rows(["penicillin"]).tolist()

    first = rows()
    (stored,) = (path for path in cache.rglob("*") if path.is_file())
    assert b"penicillin" not in stored.read_bytes()
    assert (stored.stat().st_mode | stored.parent.stat().st_mode) & 0o077 == 0
    with monkeypatch.context() as patch:
        patch.setattr(PretrainedEmbedder, "_means", lambda *_: torch.zeros(1, 1, 16))
        assert rows() == first
        patch.setattr(pretrained, "ENCODING_VERSION", 0)
        assert rows() != first
    tiny_encoder(tmp_path)
    assert rows() != first


def test_the_scales_are_those_of_all_the_words_seen():
    words, scales = torch.randn(30, 4) * torch.arange(1, 5) + 7, Standardized(4)
    for some in words.split([3, 20, 7]):
        padded = torch.cat([some, torch.zeros(2, 4)])[None]
        scales(padded, torch.arange(len(some) + 2)[None] < len(some))
    expected = (words - words.mean(0)) / words.std(0, unbiased=False)
    torch.testing.assert_close(scales.eval()(words, None), expected, atol=0, rtol=0.01)


def test_a_tags_score_is_its_fields_plus_its_prefixs():
    labels = ["O", "B-a", "I-a", "B-b", "I-b"]
    head = TypeAndPrefixHead(4, [1] * 5, LabelSpace(labels, Scheme()))
    _, begins_a, inside_a, begins_b, inside_b = head(torch.randn(9, 4)).T
    torch.testing.assert_close(begins_a - inside_a, begins_b - inside_b)
    assert (begins_a != inside_a).all() and (begins_a != begins_b).all()


def test_a_long_text_is_read_as_its_sentences_are(tmp_path):
    sentences = [
        f"Flat {n} lies at the far end of Mill Road in Leeds by the old river ." for n in range(9)
    ]
    rows = [
        "".join(f"{word}\t{'B-X' if word == 'Leeds' else 'O'}\n" for word in one.split())
        for one in sentences
    ]
    data = written(tmp_path / "a.conll", "\n".join(rows))
    settings = config("pretrained_columns", f"model_name:: '{tiny_encoder(tmp_path)}'")
    archive = train(
        settings | {"train_data_path": str(data), "validation_data_path": None}, tmp_path / "run"
    )
    assert elcrf("export", archive, "-o", tmp_path / "m.elcrf") == 0
    emissions = load(tmp_path / "m.elcrf").model.emissions
    apart = emissions([one.split() for one in sentences])[0]
    together = emissions([" ".join(sentences).split()])[0]
    assert together.reshape(apart.shape) == pytest.approx(apart, abs=1e-5)
