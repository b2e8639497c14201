"""The config for some labelled files: their reader, a tokenizer that fits, and the split."""

import json
import logging
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import _jsonnet

from elcrf_allennlp.dataset_readers.spans import is_brat
from elcrf_allennlp.dataset_readers.tokenizers import PLAIN_TOKENIZERS, best_tokenizer
from elcrf_allennlp.engine.labels.partial import UNKNOWN, is_partial
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import starter
from elcrf_allennlp.sources.corpora.aligning import RESPELT
from elcrf_allennlp.sources.file_kinds import COLUMNS, JSON, LOOKAHEAD, corpus_kind, foreign_kind
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.text import read_whole
from elcrf_allennlp.tasks import TASKS
from elcrf_allennlp.training.fit import reader_of

FEWEST = 5  # examples
_HELD_OUT, _MOST_HELD_OUT = 0.2, 1000  # a share of the examples, and a number
_EPOCH = 4000  # fewer examples than this are made up to it with copies whose fields are swapped
_MOST_COPIES = 20
_EPOCHS_OF_COPIES = 6  # with several copies of each example, more epochs gained nothing
_SPARSE = 0.25  # with a smaller share of its words in spans, a text counts as prose
_WINDOW = 256  # word pieces that an encoder reads at once, if it can
_CUT_BADLY = 0.02  # the share of spans that may need mending before another tokenizer is tried


class Plan(NamedTuple):
    config: dict[str, Any]
    dev: list[Document]
    size: int  # the number of examples to train on
    whole: Any  # the data path of all the examples, if `dev` was taken from them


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
    if is_brat(path):
        return "spans"
    with no_warnings():
        head = read_whole(path)[:LOOKAHEAD]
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


def _held_out(documents: Sequence[Document], seed: int) -> list[int]:
    """Repeats of a text stay together, and no field loses its last example."""
    by_text: dict[str, list[int]] = {}
    for i, document in enumerate(documents):
        by_text.setdefault(document.text, []).append(i)
    groups, seen, free = list(by_text.values()), set[str](), []
    random.Random(seed).shuffle(groups)
    for group in groups:
        tags = set(documents[group[0]].tags or ())
        free += [group] if tags <= seen else []
        seen |= tags
    count = min(max(1, round(_HELD_OUT * len(groups))), _MOST_HELD_OUT)
    return sorted(i for group in (free or groups)[-count:] for i in group)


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
    if len(documents) < FEWEST:
        raise InputError(
            f"it takes {FEWEST} examples, and better 20; there are {len(documents)}", paths[0]
        )
    if not any(d.scheme.levels(t) and not is_partial(t) for d in documents for t in d.tags or ()):
        raise InputError("no example has a labelled span", paths[0])
    if all(UNKNOWN in (one.tags or ()) and "O" not in (one.tags or ()) for one in documents):
        cause = (
            "no example is labelled in full, so nothing shows which words lie outside every span"
        )
        raise InputError(cause, paths[0])
    train: Any = list(paths)
    dev_path: Any = list(dev_paths)
    if not dev_paths:
        held = _held_out(documents, seed)
        rest = sorted(set(range(len(documents))).difference(held))
        train, dev_path = ({"path": list(paths), "documents": some} for some in (rest, held))
    dev = reader.documents(dev_path)
    changes = {
        **dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed),
        "train_data_path": train,
        "validation_data_path": dev_path,
    }
    copies = min(max(1, round(_EPOCH / len(documents))), _MOST_COPIES)
    hidden = f"swapped_copies:: {copies}, reach:: {_reach(documents)}"
    hidden += f", num_epochs:: {_EPOCHS_OF_COPIES}" * (copies > 2)
    snippet = f"""(import 'elcrf_spans.jsonnet') + {_of_encoder(encoder)} + {json.dumps(changes)}
        + {{ {hidden}, dataset_reader+: {json.dumps(settings)} }}"""
    config = json.loads(
        _jsonnet.evaluate_snippet(str(starter() / "training_config" / "_"), snippet)
    )
    count = len(documents) - len(dev) * (not dev_paths)
    return Plan(config, dev, count, None if dev_paths else list(paths))


def _reach(documents: Sequence[Document]) -> str:
    """On development data, a window was 4 points better for brands in prose, and a BiLSTM 3 points
    better for references."""
    inside = [bool(one.scheme.levels(tag)) for one in documents for tag in one.tags or ()]
    return "3" if sum(inside) < _SPARSE * len(inside) else "null"


def _of_encoder(name: str | None) -> str:
    if name is None:
        return "{}"
    from transformers import AutoConfig

    try:
        shape = AutoConfig.from_pretrained(name)
        size, longest = shape.hidden_size, getattr(shape, "max_position_embeddings", _WINDOW + 2)
    except (OSError, ValueError, AttributeError) as error:
        raise InputError(f"this encoder can't be loaded: {error!s:.300}", name) from error
    settings = f"model_name:: {json.dumps(name)}, transformer_dim:: {size}"
    settings += f", window:: {min(_WINDOW, longest - 2)}"  # RoBERTa reserves two positions
    return f"(import 'transformer.libsonnet') + {{ {settings} }}"
