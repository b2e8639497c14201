"""`elcrf_allennlp.fit`: from examples in memory to a model in memory."""

import json
import random
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from elcrf_allennlp.dataset_readers.choosing import built, tokenizer_for
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.fitting.corpus import Corpus, corpus_of
from elcrf_allennlp.fitting.fitted import Options, as_exported, fitted
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.sources.corpora.offsets import Row, of_tasks


def fit(
    examples: Iterable[object],
    dev: Iterable[object] | None,
    tag_names: Sequence[str],
    options: Options,
) -> Parser:
    with _leaving_no_trace():
        one = fitted(
            corpus_from(examples, () if dev is None else dev, tag_names, options.seed), options
        )
        return Parser(ExportedModel(as_exported(one, "the model")))


def corpus_from(
    examples: Iterable[object], dev: Iterable[object], tag_names: Sequence[str], seed: int
) -> Corpus:
    given = {"examples": examples, "dev": dev}
    left_out = {name: Counter[str]() for name in given}
    texts = {
        name: list(of_tasks(list(_tasks(some, name)), tag_names, left_out[name]))
        for name, some in given.items()
    }
    settings = {"type": "spans", "tokenizer": {"type": tokenizer_for(texts["examples"])}}
    reader: Any = built(settings)
    train, held = (reader.aligned(texts[name], left_out[name], name) for name in given)
    return corpus_of(settings, train, held, seed)


def _tasks(examples: Iterable[object], name: str) -> Iterator[Row]:
    """As JSON would give them: with lists for tuples, and plain numbers for numpy's."""
    for number, one in enumerate(examples, 1):
        if isinstance(one, list | tuple) and len(one) == 2 and isinstance(one[1], list | tuple):
            keys = ("text", "label") if isinstance(one[0], str) else ("tokens", "tags")
            one = dict(zip(keys, one, strict=True))
        if not isinstance(one, dict | list | tuple):
            raise InputError("an example is a text and its spans", f"{name}, number {number}")
        plain = json.loads(json.dumps(one, default=lambda value: value.tolist()))
        yield plain, f"{name}, number {number}"


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """The Trainer seeds every generator, which would make the caller's next numbers repeat."""
    states = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng([]), warnings.catch_warnings(), torch.enable_grad():
            warnings.simplefilter("ignore")
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
