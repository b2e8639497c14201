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
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.export import exporter
from elcrf_allennlp.modules import pretrained
from elcrf_allennlp.modules.earlier_encoders import FrozenIndexer
from elcrf_allennlp.modules.pretrained import PretrainedEmbedder, PretrainedIndexer
from elcrf_allennlp.service.engine import Engine
from elcrf_allennlp.training.fit import fit
from elcrf_allennlp.training.optimizers import FusedAdam
from tests.helpers import config, elcrf, tiny_encoder, train

KINDS = ["bert", "roberta", "xlm-roberta", "modernbert"]
LONG = "several words of many Pieces " * 20
TEXTS = [LONG + "alpha", "Li, B. 1999", "\xad", "a \xad </s> 研究", "x" * 300]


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
        ("modernbert", "pretrained_handover", ""),
        ("bert", "transformer_citation", "window:: 32"),
        ("roberta", "transformer_handover", "window:: 32, fine_tune:: true"),
    ],
)
def test_an_archive_is_whole_and_its_export_answers_alike(tmp_path, kind, name, changes):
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
    assert json.loads(zipfile.ZipFile(target).read("manifest.json"))["format"] == 2
    assert not Engine(light)._is_quick and Engine(load())._is_quick


def test_8_bits_are_taken_only_where_they_cost_little(tmp_path, monkeypatch, capsys):
    settings = config("pretrained_spans", f"model_name:: '{tiny_encoder(tmp_path)}'")
    archive, found = train(settings, tmp_path / "run"), {}
    for bits, allowed in ((8, 1), (32, 1e-9)):
        monkeypatch.setattr(exporter, "_LOSS_IN_8_BITS", allowed)
        if bits == 32:
            scores = iter([0.9, 0.89])
            figures = dict.fromkeys(["examples", "span_precision", "span_recall"], 1)
            monkeypatch.setattr(
                exporter, "held_out", lambda *_, s=scores, f=figures: f | {"span_f1": next(s)}
            )
        assert elcrf("export", archive, "-o", tmp_path / f"{bits}.elcrf") == 0
        assert f"tiny-bert (licence: mit), in {bits} bits" in capsys.readouterr().out
        (found[bits],) = model_file.read(str(tmp_path / f"{bits}.elcrf")).encoders
    assert len(found[32].graph) - len(found[8].graph) > 1100 * 16 * 2
    a, b = (load(tmp_path / f"{bits}.elcrf")(TEXTS[1])[0]["probability"] for bits in found)
    assert a != b and a == pytest.approx(b, rel=0.05)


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
