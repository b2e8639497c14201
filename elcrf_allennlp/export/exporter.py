"""An archive as a `.elcrf` file, which runs without torch or AllenNLP."""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from allennlp.data import TokenIndexer, Vocabulary
from allennlp.data.tokenizers import WhitespaceTokenizer

from elcrf_allennlp.crf.ruled import ChainWithSides
from elcrf_allennlp.dataset_readers.base import TaggingReader, token_tensors
from elcrf_allennlp.dataset_readers.tokenizers import PatternTokenizer
from elcrf_allennlp.engine.labels.scoring import Scorer
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.tagging.predictions import Model, predict
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.predictions import require_labels, score, tag
from elcrf_allennlp.export.encoder_graph import encoder_graph, in_8_bits
from elcrf_allennlp.export.graph import emission_graph, entry_for
from elcrf_allennlp.models.archives import load_archive
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.modules.decoders import PosteriorDecoder, ViterbiDecoder
from elcrf_allennlp.modules.encoders import BiLstm
from elcrf_allennlp.modules.pretrained import PretrainedIndexer
from elcrf_allennlp.modules.rows import RowIndexer
from elcrf_allennlp.modules.window import WindowEncoder
from elcrf_allennlp.modules.words import WordIndexer
from elcrf_allennlp.outputs.destinations import Destination
from elcrf_allennlp.predictors.archived import ArchivedModel

TOLERANCE = 1e-4
_AGREEING = 0.95  # with approximate sums, the share of texts that must get the same tags
_LOSS_IN_8_BITS = 0.003  # the most span F1 that they may cost
_ODD_WORDS = ". , ; : ( ) the of and in 7 1999 12-19 J. Okada Zq Press x1 A-b"
_DECODERS = {PosteriorDecoder: "posterior", ViterbiDecoder: "viterbi"}


class Comparison(NamedTuple):
    """Of the export with its archive."""

    texts: int
    difference: float  # the largest in a probability, before any rounding to 8 bits
    f1_by_bits: dict[int, float]  # on development data, for a model with a pretrained encoder


def export(
    path: str, target: Destination, rules: Sequence[Any] = (), dev_paths: Sequence[str] = ()
) -> Comparison:
    """Without `dev_paths`, the development data is the config's, if that is still there."""
    archive = load_archive(path, rules)
    reader, dev = archive.validation_dataset_reader, []
    if isinstance(reader, TaggingReader) and dev_paths:
        dev = reader.documents(list(dev_paths))
    elif isinstance(reader, TaggingReader):
        with suppress(InputError):
            dev = reader.documents(archive.config.get("validation_data_path", None) or [])
    require_labels(dev)
    return export_model(archive.model, reader, target, path, dev)


def export_model(
    model: Any,
    reader: Any,
    target: Destination,
    path: str,
    dev: Sequence[Document] = (),
    notes: Mapping[str, Any] | None = None,
) -> Comparison:
    """Writes the file if it agrees with the model. `notes` go into its manifest."""
    try:
        for part, kind in ((model, ChainTagger), (reader, TaggingReader)):
            if not isinstance(part, kind):
                entry_for(part, {})
        original = ArchivedModel(model, reader)
        stored = _stored(original, model, reader)
        texts = _probes(model.vocab, few=bool(stored.encoders))
        difference = _difference(original, ExportedModel(stored), texts)
    except InputError as error:
        raise InputError(error.cause, path) from error
    stored, f1_by_bits = _scored(stored, dev) if dev else (stored, {})
    with target.opened("wb") as file:
        model_file.write(stored._replace(manifest={**stored.manifest, **(notes or {})}), file)
    return Comparison(len(texts), difference, f1_by_bits)


def _scored(
    whole: model_file.ModelFile, dev: Sequence[Document]
) -> tuple[model_file.ModelFile, dict[int, float]]:
    """With its scores in its manifest, and its encoders in 8 bits if that costs little."""
    forms = {32: whole}
    if whole.encoders:
        inputs = {
            name: one | {"bits": 8} if "bits" in one else one
            for name, one in whole.manifest["inputs"].items()
        }
        encoders = tuple(one._replace(graph=in_8_bits(one.graph)) for one in whole.encoders)
        forms[8] = whole._replace(manifest=whole.manifest | {"inputs": inputs}, encoders=encoders)
    scores = {
        bits: held_out(score(tag(ExportedModel(one), dev)), len(dev)) for bits, one in forms.items()
    }
    f1 = {bits: one["span_f1"] for bits, one in scores.items()}
    bits = min(bits for bits in forms if f1[32] - f1[bits] < _LOSS_IN_8_BITS)
    manifest = forms[bits].manifest | {"held_out": scores[bits]}
    return forms[bits]._replace(manifest=manifest), f1 if whole.encoders else {}


def held_out(scorer: Scorer, examples: int) -> dict[str, float]:
    """As a manifest has it."""
    metrics = scorer.metrics()
    return {"examples": examples} | {k: v for k, v in metrics.items() if k.startswith("span_")}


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
    encoders = []
    for name in read:
        if isinstance(reader.token_indexers[name], PretrainedIndexer):
            embedder = model.text_field_embedder._token_embedders[name]
            tokenizer = embedder.description.tokenizer.encode()
            encoders.append(model_file.Encoder(encoder_graph(embedder), tokenizer))
    in_32_bits = tuple(array.astype(np.float32) for array in arrays)
    return model_file.ModelFile(manifest, graph, in_32_bits, tuple(encoders))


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
    if type(indexer) is PretrainedIndexer:
        encoder, window = indexer.description(vocab), indexer.word_pieces(vocab).window
        name = Path(encoder.name).name if Path(encoder.name).is_absolute() else encoder.name
        return {
            "type": "pretrained",
            "name": name,
            "licence": encoder.licence,
            "window": window,
            "bits": 32,
        }
    settings: dict[str, Any] = {"type": _name(indexer, RowIndexer, "rows")}
    if isinstance(indexer, WordIndexer):
        words = _words(vocab, indexer.namespace)
        settings.update(zip(("lowercase", "zero_digits"), indexer.options, strict=True))
        settings.update(unknown=words.index(vocab._oov_token), words=words)
    return settings


def _words(vocab: Vocabulary, namespace: str) -> list[str]:
    size = vocab.get_vocab_size(namespace)
    return [vocab.get_token_from_index(i, namespace) for i in range(size)]


def _probes(vocab: Vocabulary, few: bool) -> list[str]:
    """Runs of the model's own words among marks, numbers and unknown words; and odd input."""
    rng = random.Random(0)
    words = _words(vocab, "tokens")[:2000]
    words += _ODD_WORDS.split() * (1 + len(words) // 100)
    texts = [" ".join(rng.choices(words, k=length)) for length in range(1, 100, 9 if few else 1)]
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
