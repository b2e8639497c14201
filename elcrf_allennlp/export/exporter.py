"""An archive as a `.elcrf` file, which runs without torch or AllenNLP."""

import random
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import torch
from allennlp.common import Params
from allennlp.data import TokenIndexer, Vocabulary
from allennlp.data.tokenizers import WhitespaceTokenizer

from elcrf_allennlp.crf.ruled import ChainWithSides
from elcrf_allennlp.dataset_readers.base import TaggingReader, token_tensors
from elcrf_allennlp.dataset_readers.choosing import no_warnings
from elcrf_allennlp.dataset_readers.tokenizers import PatternTokenizer
from elcrf_allennlp.engine.labels.scoring import Scorer
from elcrf_allennlp.engine.rules.kinds import Rule
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.card import HELD_OUT
from elcrf_allennlp.engine.runtime.manifest import Decoder, HeldOut, Input, Manifest
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.runtime.model_file import ModelFile
from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.engine.tagging.predictions import Model, predict
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.held_out import unseen
from elcrf_allennlp.evaluation.predictions import require_labels, score, tag
from elcrf_allennlp.export.encoder_graph import encoder_graph
from elcrf_allennlp.export.graph import emission_graph, entry_for, refusal
from elcrf_allennlp.export.net import Net
from elcrf_allennlp.export.precision import quickest_form
from elcrf_allennlp.models.archives import load_archive
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.modules.decoders import PosteriorDecoder, ViterbiDecoder
from elcrf_allennlp.modules.encoders import BiLstm
from elcrf_allennlp.modules.pretrained import PretrainedEmbedder, PretrainedIndexer
from elcrf_allennlp.modules.rows import RowIndexer
from elcrf_allennlp.modules.window import WindowEncoder
from elcrf_allennlp.modules.words import WordIndexer
from elcrf_allennlp.outputs.destinations import Destination
from elcrf_allennlp.predictors.archived import ArchivedModel

TOLERANCE = 1e-4
_AGREEING = 0.95  # with approximate sums, the share of texts that must get the same tags
_UNCHECKED = "examples that could not be checked against the training data"
_ODD_WORDS = ". , ; : ( ) the of and in 7 1999 12-19 J. Okada Zq Press x1 A-b"
_DECODERS = {PosteriorDecoder: "posterior", ViterbiDecoder: "viterbi"}


class Comparison(NamedTuple):
    """Of the export with its archive."""

    texts: int
    difference: float  # the largest in a probability, before any rounding to 8 bits
    drift: float | None = None  # by which 8 bits move the scores, as a share of their spread
    bits: int | None = None  # of a pretrained encoder, as it was written


def export(
    path: str, target: Destination, rules: Sequence[Rule] = (), dev_paths: Sequence[str] = ()
) -> Comparison:
    """Without `dev_paths`, the development data is the config's, if that is still there."""
    archive = load_archive(path, rules)
    reader, config = archive.validation_dataset_reader, archive.config
    for part, kind in ((archive.model, ChainTagger), (reader, TaggingReader)):
        if not isinstance(part, kind):
            raise InputError(refusal(part).cause, path)
    given = config.get("validation_data_path", None)
    dev = reader.documents(list(dev_paths)) if dev_paths else _if_still_there(reader, given)
    require_labels(dev)
    is_needed = dev or any(isinstance(one, PretrainedEmbedder) for one in archive.model.modules())
    train = _if_still_there(reader, config.get("train_data_path", None)) if is_needed else []
    dev, of = unseen(dev, train), HELD_OUT if train else _UNCHECKED
    stored, found = exported(archive.model, reader, path, dev or train)
    if dev:
        scores = held_out(score(tag(ExportedModel(stored), dev)), len(dev), of)
        stored = stored._replace(manifest=stored.manifest | {"held_out": scores})
    with target.opened("wb") as file:
        model_file.write(stored, file)
    return found


def _if_still_there(reader: TaggingReader, data_path: object) -> list[Document]:
    """A shipped model's recipe would take minutes to make its data again, so it counts as gone."""
    is_made = isinstance(data_path, Params) and "path" not in data_path
    with suppress(InputError), no_warnings():
        return [] if is_made else reader.documents(data_path or [])
    return []


def export_model(
    model: ChainTagger, reader: TaggingReader, target: Destination, path: str
) -> Comparison:
    stored, found = exported(model, reader, path)
    with target.opened("wb") as file:
        model_file.write(stored, file)
    return found


def exported(
    model: ChainTagger, reader: TaggingReader, path: str, samples: Sequence[Document] = ()
) -> tuple[ModelFile, Comparison]:
    """Refused unless it agrees with the model. Rounding is checked on the `samples`, which need no
    labels."""
    try:
        original = ArchivedModel(model, reader)
        stored, nets = _stored(original, model, reader)
        texts = _probes(model.vocab, few=bool(nets))
        whole = ExportedModel(stored)
        found = Comparison(len(texts), _difference(original, whole, texts))
        if not nets:
            return stored, found
        chosen, drift = quickest_form(whole, nets, original, model, samples)
    except InputError as error:
        raise InputError(error.cause, path) from error
    return chosen.with_its_rules(), found._replace(drift=drift, bits=32 if chosen is whole else 8)


def held_out(scorer: Scorer, examples: int, of: str = HELD_OUT) -> HeldOut:
    scores = {name: value for name, value in scorer.metrics().items() if name.startswith("span_")}
    return cast(HeldOut, {"examples": examples, "of": of, **scores})


def _stored(
    original: ArchivedModel, model: ChainTagger, reader: TaggingReader
) -> tuple[ModelFile, list[Net]]:
    inputs = {name: _input(one, model.vocab) for name, one in reader.token_indexers.items()}
    graph, read = emission_graph(model, list(inputs))
    tokens = token_tensors([["."]], reader, model.vocab)
    with torch.no_grad():
        whole = model.chain(tokens, torch.ones(1, 1, dtype=torch.bool))
    chain, scheme = whole.row(0), original.space.scheme
    decoder = {"type": entry_for(model.decoder, _DECODERS), **vars(model.decoder)}
    manifest: Manifest = {
        "task": reader.task_name,
        "tokenizer": _name(reader.tokenizer, PatternTokenizer, "tokenize"),
        "divides_tokens": reader.divides_tokens,
        "labels": original.space.labels,
        "states_per_label": chain.sizes.tolist(),
        "scheme": {"kind": scheme.kind, "outside": scheme.outside},
        "decoder": cast(Decoder, decoder),
        "inputs": {f"ids/{name}": inputs[name] for name in read},
    }
    if encoder := _encoder(getattr(model, "encoder", None)):
        manifest["encoder"] = encoder
    if isinstance(whole, ChainWithSides):
        manifest = _with_sides(manifest, whole, model)
    arrays = (chain.transitions, chain.start, chain.end)
    encoders, nets = [], []
    for name in read:
        if isinstance(reader.token_indexers[name], PretrainedIndexer):
            embedder = model.text_field_embedder._token_embedders[name]
            about = embedder.description
            model_file.check_size(about.name, embedder.transformer_model.num_parameters())
            nets.append(encoder_graph(embedder))
            encoders.append(model_file.Encoder(nets[-1].serialized(), about.tokenizer.encode()))
    in_32_bits = tuple(array.astype(np.float32) for array in arrays)
    return ModelFile(manifest, graph, in_32_bits, tuple(encoders)), nets


def _encoder(module: object) -> dict[str, object]:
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


def _with_sides(manifest: Manifest, chain: ChainWithSides, model: ChainTagger) -> Manifest:
    rules: list[Rule] = [
        dict(rule.rule) | ({} if rule.is_hard else {"penalty": model.crf.sides.penalty(k).item()})
        for k, rule in enumerate(chain.rules)
    ]
    chains = [[part.tolist() for part in side[:3]] for side in chain.sides[len(rules) :]]
    return manifest | {"rules": rules, "chains": chains, "exact_states": chain.exact_states}


def _name(part: object, base: type, method: str) -> str:
    """By which the engine knows a tokenizer or an indexer, unless it has a `method` of its own."""
    is_plain = isinstance(part, base) and getattr(type(part), method) is getattr(base, method)
    if is_plain and (name := vars(type(part)).get("name")):
        return name
    return entry_for(part, {WhitespaceTokenizer: "whitespace", WordIndexer: "word"})


def _input(indexer: TokenIndexer, vocab: Vocabulary) -> Input:
    if type(indexer) is PretrainedIndexer:
        encoder, pieces = indexer.description(vocab), indexer.word_pieces(vocab)
        name = Path(encoder.name).name if Path(encoder.name).is_absolute() else encoder.name
        return {
            "type": "pretrained",
            "name": name,
            "licence": encoder.licence,
            "revision": encoder.revision,
            "window": pieces.window,
            "lengths": list(pieces.lengths) if pieces.lengths else None,
            "bits": 32,
        }
    settings: Input = {"type": _name(indexer, RowIndexer, "rows")}
    if isinstance(indexer, WordIndexer):
        words = _words(vocab, indexer.namespace)
        settings["lowercase"], settings["zero_digits"] = indexer.options
        settings["unknown"], settings["words"] = words.index(vocab._oov_token), words
    return settings


def _words(vocab: Vocabulary, namespace: str) -> list[str]:
    size = vocab.get_vocab_size(namespace)
    return [vocab.get_token_from_index(i, namespace) for i in range(size)]


def _probes(vocab: Vocabulary, few: bool) -> list[str]:
    """Runs of the model's own words among marks, numbers and unknown words; and odd input."""
    rng = random.Random(0)
    words = _words(vocab, "tokens")[:2000]
    words += _ODD_WORDS.split() * (1 + len(words) // 100)
    lengths = (1, 2, 9, 30) if few else range(1, 100)
    texts = [" ".join(rng.choices(words, k=length)) for length in lengths]
    return [*texts, "Иванов 研究。 ﬁn 😀", " ".join(texts[:8]), "\n".join((2 * texts)[:30])]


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


def _tied(original: Model, a: Prediction, b: Prediction) -> bool:
    """Whether the archive finds the other reading as likely as its own. Rounding may tip a tie."""
    labels = np.array([[original.space.labels.index(tag) for tag in b["tags"]]])
    chance = original.infer([b["tokens"]]).probability(labels)[0]
    return abs(chance - a["probability"]) <= TOLERANCE * a["probability"]
