"""The config for some labelled files: their reader, tokenizer and encoder, and the splits."""

import json
import logging
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

import _jsonnet

from elcrf_allennlp.dataset_readers.spans import is_brat, is_spacy
from elcrf_allennlp.dataset_readers.tokenizers import PLAIN_TOKENIZERS, best_tokenizer
from elcrf_allennlp.engine.labels.partial import UNKNOWN, is_partial
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.fitting import encoders
from elcrf_allennlp.integration.imports import starter
from elcrf_allennlp.sources.corpora.aligning import RESPELT
from elcrf_allennlp.sources.file_kinds import COLUMNS, JSON, LOOKAHEAD, corpus_kind, foreign_kind
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.text import read_whole
from elcrf_allennlp.tasks import TASKS
from elcrf_allennlp.training.fit import reader_of
from elcrf_allennlp.training.trainer import usable_device

FEWEST = 5  # examples
_FEW = 500  # examples. With fewer, none can be spared, so they are held out in turns.
_FOLDS = 3
_SPANS_TO_CALIBRATE = 150  # with these, precision is known to within about 0.04
ENOUGH = 20  # held-out examples, and spans, for a score to mean something
_PATIENCE = 4
_BOLDNESS, _BOLDNESS_ON_PROSE = 8, 22
_HELD_OUT, _MOST_HELD_OUT = 0.1, 1000  # of more than a few: a share of the examples, and a number
_EPOCH = 4000  # fewer examples than this are made up to it with copies whose fields are swapped
_MOST_COPIES = 20
_EPOCHS_OF_COPIES = 6  # with several copies of each example, more epochs gained nothing
_WITH_SPANS, _MOST_ENCODED_COPIES = 200, 7  # likewise under an encoder, of examples with a span
_CUT_BADLY = 0.02  # the share of spans that may need mending before another tokenizer is tried


class Split(NamedTuple):
    config: dict[str, Any]  # trains on the other examples
    dev: list[Document]


class Plan(NamedTuple):
    splits: list[Split]
    whole: dict[str, Any] | None  # the config for all the examples, if they are few
    size: int  # the number of examples
    encoder: str | None
    minutes: float | None  # for an encoder on the CPU
    usual_temperature: float


@contextmanager
def no_warnings() -> Iterator[None]:
    """For reading files that have been read, and warned of, already."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)


def _reader_type(path: str) -> str:
    if is_brat(path) or is_spacy(path):
        return "spans"
    with no_warnings():
        head = read_whole(path)[:LOOKAHEAD]  # JSON may be one line, too long for `read_lines`
    if (foreign := foreign_kind(head)) and foreign[0] == JSON:
        return "spans"
    cells = {cell for line in head for cell in line.text.split()}
    for task in TASKS.values():  # one that fixes its labels has a reader of its own name
        if task.name and not cells.isdisjoint(task.labels[1:]):
            return task.name
    return "citation" if corpus_kind(head) not in ("", COLUMNS) else "columns"


def _reader(paths: Sequence[str], tag_names: Sequence[str], encoding: str | None) -> dict[str, Any]:
    files = [name for path in paths for name in find_files(path)]
    files = list(filter(is_brat, files)) or files  # a brat folder has other files too
    kinds = {_reader_type(name): name for name in files}
    if len(kinds) > 1:
        named = " and ".join(f"{name} needs the `{kind}` reader" for kind, name in kinds.items())
        raise InputError(f"the files must be of one kind, but {named}")
    settings: dict[str, Any] = {"type": next(iter(kinds))} | (
        {"encoding": encoding} if encoding else {}
    )
    settings |= {"tag_names": list(tag_names)} if tag_names and settings["type"] == "spans" else {}
    with no_warnings():
        if settings["type"] == "columns":
            documents = reader_of({"dataset_reader": settings}).documents(list(paths))
            settings["tokenizer"] = {"type": best_tokenizer([one.tokens for one in documents])}
        elif settings["type"] == "spans":
            settings["tokenizer"] = {"type": _for_offsets(settings, paths)}
    return settings


def _for_offsets(settings: dict[str, Any], paths: Sequence[str]) -> str:
    """The usual one, unless spans often end inside its tokens, as they do in `12/3` or `10-14`."""
    shares = {}
    for name in PLAIN_TOKENIZERS:
        reader: Any = reader_of({"dataset_reader": settings | {"tokenizer": {"type": name}}})
        mended = spans = 0
        for path in paths:
            spans += sum(len(one.scheme.spans(one.tags)) for one in reader.documents(path))
            mended += reader.mendings.counts.total() - reader.mendings.counts[RESPELT]
        shares[name] = mended / max(spans, 1)
        if shares[name] <= _CUT_BADLY:
            return name
    best, usual = min(shares, key=shares.__getitem__), PLAIN_TOKENIZERS[0]
    return best if shares[best] < shares[usual] - _CUT_BADLY else usual


def _held_out(documents: Sequence[Document], seed: int) -> list[list[int]]:
    """The examples of each turn. Repeats of a text stay together, and no field loses its last."""
    by_text: dict[str, list[int]] = {}
    for i, document in enumerate(documents):
        by_text.setdefault(document.text, []).append(i)
    groups, seen, free = list(by_text.values()), set[str](), []
    random.Random(seed).shuffle(groups)
    for group in groups:
        tags = set(documents[group[0]].tags or ())
        free += [group] if tags <= seen else []
        seen |= tags
    free = free or groups[1:]
    if len(documents) < _FEW:
        turns = [free[fold::_FOLDS] for fold in range(_FOLDS)]
    else:
        turns = [free[-min(round(_HELD_OUT * len(groups)) or 1, _MOST_HELD_OUT) :]]
    return [sorted(chain.from_iterable(turn)) for turn in turns if turn]


def _span_count(documents: Sequence[Document]) -> int:
    return sum(len(one.scheme.spans(one.tags or ())) for one in documents)


def is_enough(dev: Sequence[Document]) -> bool:
    return min(len(dev), _span_count(dev)) >= ENOUGH


def planned(
    paths: Sequence[str],
    dev_paths: Sequence[str] = (),
    encoder: str | None = None,
    seed: int = 1,
    tag_names: Sequence[str] = (),
    encoding: str | None = None,
) -> Plan:
    settings = _reader([*paths, *dev_paths], tag_names, encoding)
    reader = reader_of({"dataset_reader": settings})
    documents = reader.documents(list(paths))
    _check(documents, paths[0])
    name, weights = encoders.obtained(encoder, documents) or (None, 0)
    recipe = _with_encoder(documents, name) if name else _without_encoder(documents)
    seeds = dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed)
    snippet = f"{recipe} + {json.dumps(seeds)} + {{ dataset_reader+: {json.dumps(settings)} }}"
    config = json.loads(
        _jsonnet.evaluate_snippet(str(starter() / "training_config" / "_"), snippet)
    )
    config |= {"train_data_path": list(paths), "validation_data_path": None}
    whole = None
    if dev_paths:
        splits = [_split(config, list(paths), list(dev_paths), reader.documents(list(dev_paths)))]
    else:
        whole = config if len(documents) < _FEW else None
        splits = _splits(config, documents, seed, is_learned_again=bool(whole))
    share = len(splits) * (1 - 1 / _FOLDS) + 1 if whole else 1
    words = share * _words_trained_on(config, documents)
    minutes = encoders.minutes(weights, words) if name and usable_device() < 0 else None
    return Plan(splits, whole, len(documents), name, minutes, _usual_temperature(documents))


def _usual_temperature(documents: Sequence[Document]) -> float:
    """On unseen examples, prose needed about 4.3 (from 1.9 to 5.5) after learning some 40 spans,
    and 2 after 500. Fields needed 1.8 after 100."""
    boldness = _BOLDNESS_ON_PROSE if encoders.is_prose(documents) else _BOLDNESS
    return 1 + boldness / math.sqrt(max(_span_count(documents), 1))


def _check(documents: Sequence[Document], path: str) -> None:
    if len(documents) < FEWEST:
        raise InputError(
            f"it takes {FEWEST} examples, and better 20; there are {len(documents)}", path
        )
    if not any(d.scheme.levels(t) and not is_partial(t) for d in documents for t in d.tags or ()):
        raise InputError("no example has a labelled span", path)
    if all(UNKNOWN in (one.tags or ()) and "O" not in (one.tags or ()) for one in documents):
        cause = (
            "no example is labelled in full, so nothing shows which words lie outside every span"
        )
        raise InputError(cause, path)


def _splits(
    config: dict[str, Any], documents: Sequence[Document], seed: int, is_learned_again: bool
) -> list[Split]:
    """As many turns as it takes to calibrate. A model that stands in for the final one keeps its
    last epoch, as the final one will."""
    splits: list[Split] = []
    for held in _held_out(documents, seed):
        rest = sorted(set(range(len(documents))).difference(held))
        train, dev = (
            {"path": config["train_data_path"], "documents": some} for some in (rest, held)
        )
        splits.append(
            _split(config, train, None if is_learned_again else dev, [documents[i] for i in held])
        )
        so_far = [document for one in splits for document in one.dev]
        if is_enough(so_far) and _span_count(so_far) >= _SPANS_TO_CALIBRATE:
            break
    return splits or [Split(config, [])]


def _split(config: dict[str, Any], train: Any, dev_path: Any, dev: list[Document]) -> Split:
    """The best epoch is chosen only where that is more than chance, and the rate is steady."""
    chooses = is_enough(dev) and "learning_rate_scheduler" not in config["trainer"]
    paths = {"train_data_path": train, "validation_data_path": dev_path if chooses else None}
    patience = _PATIENCE if paths["validation_data_path"] else None
    return Split(config | paths | {"trainer": config["trainer"] | {"patience": patience}}, dev)


def _without_encoder(documents: Sequence[Document]) -> str:
    """On development data, a window was 4 points better for brands in prose, and a BiLSTM 3 points
    better for references."""
    copies = min(max(1, round(_EPOCH / len(documents))), _MOST_COPIES)
    hidden = f"swapped_copies:: {copies}, reach:: {3 if encoders.is_prose(documents) else 'null'}"
    hidden += f", num_epochs:: {_EPOCHS_OF_COPIES}" * (copies > 2)
    return f"(import 'elcrf_spans.jsonnet') + {{ {hidden}, trainer+: {{ patience: null }} }}"


def _with_encoder(documents: Sequence[Document], name: str) -> str:
    with_spans = sum(bool(_span_count([one])) for one in documents)
    copies = min(round(_WITH_SPANS / max(with_spans, 1)), _MOST_ENCODED_COPIES)
    hidden = f"model_name:: {json.dumps(name)}, swapped_copies:: {copies}"
    hidden += ", batch_size:: 4" * (len(documents) < _FEW)
    hidden += f", num_epochs:: {2 if copies > 2 else 3}"
    return f"(import 'pretrained_spans.jsonnet') + {{ {hidden} }}"


def _words_trained_on(config: dict[str, Any], documents: Sequence[Document]) -> int:
    copies = config["data_loader"].get("copies", 0)
    words = sum(len(one.offsets) * (1 + copies * bool(_span_count([one]))) for one in documents)
    return words * config["trainer"]["num_epochs"]
