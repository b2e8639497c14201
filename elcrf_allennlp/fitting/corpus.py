"""The examples that `fit` is given, and the turns in which they are held out."""

import random
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from elcrf_allennlp.dataset_readers.choosing import Settings, built, reader_for, with_tokenizer
from elcrf_allennlp.engine.labels.partial import UNKNOWN, is_partial
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.held_out import unseen
from elcrf_allennlp.evaluation.predictions import require_labels

FEWEST = 5  # examples
FEW = 500  # examples. With fewer, none can be spared, so they are held out in turns.
ENOUGH_EXAMPLES = 10  # held out, for a score to mean something
ENOUGH = 20  # spans among those, likewise
_FOLDS = 3
_HELD_OUT, _MOST_HELD_OUT = 0.1, 1000  # of more than a few: a share of the examples, and a number


class Turn(NamedTuple):
    learned: list[int]  # positions among the examples
    dev: list[Document]


class Corpus(NamedTuple):
    reader: Settings
    documents: list[Document]
    turns: list[Turn]
    is_learned_again: bool  # all of it, once the turns are over; or else the one turn's model stays


def corpus_of(reader: Settings, train: list[Document], dev: list[Document], seed: int) -> Corpus:
    _check(train)
    require_labels(dev)
    if dev := unseen(dev, train):
        return Corpus(reader, train, [Turn([*range(len(train))], dev)], False)
    turns = [
        Turn(sorted({*range(len(train))} - {*held}), [train[i] for i in held])
        for held in _held_out(train, seed)
    ]
    return Corpus(reader, train, turns, len(train) < FEW or not turns)


def read_corpus(
    paths: Sequence[str],
    dev_paths: Sequence[str] = (),
    seed: int = 1,
    tag_names: Sequence[str] = (),
    encoding: str | None = None,
) -> Corpus:
    settings = with_tokenizer(reader_for([*paths, *dev_paths], tag_names, encoding), paths)
    reader = built(settings)
    train, dev = reader.documents(list(paths)), reader.documents(list(dev_paths))
    try:
        return corpus_of(settings, train, dev, seed)
    except InputError as error:
        raise InputError(error.cause, error.where or paths[0]) from None


def span_count(documents: Sequence[Document]) -> int:
    return sum(len(one.scheme.spans(one.tags or ())) for one in documents)


def is_enough(dev: Sequence[Document]) -> bool:
    return len(dev) >= ENOUGH_EXAMPLES and span_count(dev) >= ENOUGH


def _check(documents: Sequence[Document]) -> None:
    if len(documents) < FEWEST:
        raise InputError(f"it takes {FEWEST} examples, and better 20; there are {len(documents)}")
    if not any(d.scheme.levels(t) and not is_partial(t) for d in documents for t in d.tags or ()):
        raise InputError("no example has a labelled span")
    if all(UNKNOWN in (one.tags or ()) and "O" not in (one.tags or ()) for one in documents):
        raise InputError(
            "no example is labelled in full, so nothing shows which words lie outside every span"
        )


def _held_out(documents: Sequence[Document], seed: int) -> list[list[int]]:
    """The examples of each turn. Repeats of a text stay together, and no field loses its last."""
    by_text: dict[str, list[int]] = {}
    for i, document in enumerate(documents):
        by_text.setdefault(document.text_alone, []).append(i)
    groups, seen, free = list(by_text.values()), set[str](), []
    random.Random(seed).shuffle(groups)
    for group in groups:
        tags = set(documents[group[0]].tags or ())
        free += [group] if tags <= seen else []
        seen |= tags
    if not free and span_count([documents[groups[0][0]]]):  # that one is learned in every turn
        free = groups[1:]
    if len(documents) < FEW:
        turns = [free[fold::_FOLDS] for fold in range(_FOLDS)]
    else:
        turns = [free[-min(round(_HELD_OUT * len(groups)) or 1, _MOST_HELD_OUT) :]]
    return [sorted(chain.from_iterable(turn)) for turn in turns if turn]
