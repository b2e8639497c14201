"""An archive as a `.elcrf` file, which runs without torch or AllenNLP."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from allennlp.data import TokenIndexer, Vocabulary
from allennlp.data.tokenizers import WhitespaceTokenizer

from elcrf_allennlp.crf.ruled import ChainWithSides
from elcrf_allennlp.dataset_readers.base import TaggingReader, token_tensors
from elcrf_allennlp.dataset_readers.tokenizers import PatternTokenizer
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.tagging.predictions import Model, predict
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.export.graph import emission_graph, entry_for
from elcrf_allennlp.models.archives import load_archive
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.modules.decoders import PosteriorDecoder, ViterbiDecoder
from elcrf_allennlp.modules.encoders import BiLstm
from elcrf_allennlp.modules.rows import RowIndexer
from elcrf_allennlp.modules.window import WindowEncoder
from elcrf_allennlp.modules.words import WordIndexer
from elcrf_allennlp.outputs.destinations import Destination
from elcrf_allennlp.predictors.archived import ArchivedModel

TOLERANCE = 1e-4
_AGREEING = 0.95  # with approximate sums, the share of texts that must get the same tags
_ODD_WORDS = [
    ".",
    ",",
    ";",
    ":",
    "(",
    ")",
    "the",
    "of",
    "and",
    "in",
    "7",
    "1999",
    "12-19",
    "J.",
    "Okada",
    "Zq",
    "Press",
    "x1",
    "A-b",
]
_DECODERS = {PosteriorDecoder: "posterior", ViterbiDecoder: "viterbi"}


def export(path: str, target: Destination, rules: Sequence[Any] = ()) -> tuple[int, float]:
    """Writes the file if it agrees with the archive. Gives the number of texts that they were
    compared on, and the largest difference in a probability."""
    archive = load_archive(path, rules)
    return export_model(archive.model, archive.validation_dataset_reader, target, path)


def export_model(
    model: Any, reader: Any, target: Destination, path: str, notes: Mapping[str, Any] | None = None
) -> tuple[int, float]:
    try:
        for part, kind in ((model, ChainTagger), (reader, TaggingReader)):
            if not isinstance(part, kind):
                entry_for(part, {})
        original = ArchivedModel(model, reader)
        stored = _stored(original, model, reader)
        texts = _probes(model.vocab)
        difference = _difference(original, ExportedModel(stored), texts)
    except InputError as error:
        raise InputError(error.cause, path) from error
    with target.opened("wb") as file:
        model_file.write(stored._replace(manifest={**stored.manifest, **(notes or {})}), file)
    return len(texts), difference


def _stored(original: ArchivedModel, model: Any, reader: Any) -> model_file.ModelFile:
    inputs = {name: _input(one, model.vocab) for name, one in reader.token_indexers.items()}
    graph, read = emission_graph(model, list(inputs))
    tokens = token_tensors([["."]], reader, model.vocab)
    with torch.no_grad():
        whole = model.chain(tokens, torch.ones(1, 1, dtype=torch.bool))
    chain, scheme = whole.row(0), original.space.scheme
    manifest = {
        "task": reader.task_name,
        "tokenizer": _name(reader.tokenizer, PatternTokenizer, "tokenize"),
        "divides_tokens": reader.divides_tokens,
        "labels": original.space.labels,
        "states_per_label": chain.sizes.tolist(),
        "scheme": {"kind": scheme.kind, "outside": scheme.outside},
        "decoder": {"type": entry_for(model.decoder, _DECODERS), **vars(model.decoder)},
        "inputs": {f"ids/{name}": inputs[name] for name in read},
    }
    if encoder := _encoder(getattr(model, "encoder", None)):
        manifest["encoder"] = encoder
    if isinstance(whole, ChainWithSides):
        manifest.update(_beside(whole, model))
    arrays = (chain.transitions, chain.start, chain.end)
    return model_file.ModelFile(manifest, graph, tuple(a.astype(np.float32) for a in arrays))


def _encoder(module: Any) -> dict[str, Any]:
    """What it takes to build it again."""
    if isinstance(module, WindowEncoder):
        return {
            "type": "window",
            "hidden_size": module.get_output_dim(),
            "reach": 1 + 2 * sum(module.dilations),
        }
    if isinstance(module, BiLstm):
        return {
            "type": "bilstm",
            "hidden_size": module.get_output_dim() // 2,
            "num_layers": len(module.forwards),
        }
    return {}


def _beside(chain: ChainWithSides, model: Any) -> dict[str, Any]:
    rules = [
        dict(rule.rule) | ({} if rule.is_hard else {"penalty": model.crf.sides.penalty(k).item()})
        for k, rule in enumerate(chain.rules)
    ]
    chains = [[part.tolist() for part in side[:3]] for side in chain.sides[len(rules) :]]
    return {"rules": rules, "chains": chains, "exact_states": chain.exact_states}


def _name(part: Any, base: type, method: str) -> str:
    """By which the engine knows a tokenizer or an indexer, unless it has a `method` of its own."""
    if isinstance(part, base) and getattr(type(part), method) is getattr(base, method):
        return vars(type(part)).get("name") or entry_for(part, {})
    return entry_for(part, {WhitespaceTokenizer: "whitespace", WordIndexer: "word"})


def _input(indexer: TokenIndexer, vocab: Vocabulary) -> dict[str, Any]:
    settings = {"type": _name(indexer, RowIndexer, "rows")}
    if isinstance(indexer, WordIndexer):
        words = _words(vocab, indexer.namespace)
        settings.update(zip(("lowercase", "zero_digits"), indexer.options, strict=True))
        settings.update(unknown=words.index(vocab._oov_token), words=words)
    return settings


def _words(vocab: Vocabulary, namespace: str) -> list[str]:
    size = vocab.get_vocab_size(namespace)
    return [vocab.get_token_from_index(i, namespace) for i in range(size)]


def _probes(vocab: Vocabulary) -> list[str]:
    """Runs of the model's own words among marks, numbers and unknown words; and odd input."""
    rng = random.Random(0)
    words = _words(vocab, "tokens")[:2000]
    words += _ODD_WORDS * (1 + len(words) // 100)
    texts = [" ".join(rng.choices(words, k=length)) for length in range(1, 100)]
    return [*texts, "Иванов 研究。 ﬁn 😀", " ".join(texts[:8]), "\n".join(texts[:30])]


@torch.no_grad()
def _difference(original: Model, exported: Model, texts: Sequence[str]) -> float:
    worst, rough = 0.0, []
    results = (predict(model, texts, {}) for model in (original, exported))
    for text, a, b in zip(texts, *results, strict=True):
        if a.get("approximate"):  # rounding may stop the two iterations a round apart
            rough.append(a["tags"] == b.get("tags"))
        elif a.get("tags") != b.get("tags"):
            if "error" in a or "error" in b or not _tied(original, a, b):
                raise InputError(
                    f"the export would tag {text[:60]!r} differently; none was written"
                )
        elif "error" not in a:
            x, y = ([p["probability"], *(s["confidence"] for s in p["spans"])] for p in (a, b))
            worst = max(worst, np.abs(np.subtract(x, y)).max())
    if sum(rough) < _AGREEING * len(rough):
        raise InputError("the export would tag too many texts differently; none was written")
    if not worst <= TOLERANCE:
        raise InputError(f"the export's probabilities would be {worst:.1e} off; none was written")
    return worst


def _tied(original: Model, a: dict[str, Any], b: dict[str, Any]) -> bool:
    """Whether the archive finds the other reading as likely as its own. Rounding may tip a tie."""
    labels = np.array([[original.space.labels.index(tag) for tag in b["tags"]]])
    chance = original.infer([b["tokens"]]).probability(labels)[0]
    return abs(chance - a["probability"]) <= TOLERANCE * a["probability"]
