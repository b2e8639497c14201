"""Eight unlike tagging tasks, each as texts with labelled offsets, and how they are scored."""

import gzip
import json
import random
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import accumulate
from statistics import fmean
from typing import Any, NamedTuple

from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.engine.text.documents import spaced
from experiments.data import data_folder

Example = tuple[str, list[tuple[int, int, str]]]
Found = list[dict[str, Any]]  # one text's spans
_CORA_TRAIN = 350  # of its 500 references, as is usual
_SCORED_SPANS = 600  # a part is scored up to the example that brings this many


class Parts(NamedTuple):
    train: list[Example]
    dev: list[Example]
    test: list[Example]


def _columns(folder: str, names: str, word: int = 0, tag: int = 1) -> Parts:
    def read(name: str) -> Iterable[Example]:
        for block in re.split(r"\n\s*\n", (data_folder() / folder / name).read_text("utf-8")):
            if rows := [line.split("\t") for line in block.splitlines() if "\t" in line.strip()]:
                text, offsets = spaced([row[word] for row in rows])
                spans = Scheme().spans([row[tag] for row in rows])
                yield text, [(offsets[s.start][0], offsets[s.end - 1][1], s.label) for s in spans]

    return Parts(*(list(read(name)) for name in names.split()))


def _without_dev(train: list[Example], test: list[Example]) -> Parts:
    """The last fifth of the training examples is for development."""
    return Parts(train[: -len(train) // 5], train[-len(train) // 5 :], test)


def _swedish() -> Parts:
    """Its own development part has only 23 spans."""
    train, _, test = _columns("tagging/swedish", "train.iob2 dev.iob2 test.iob2", 1, 2)
    return _without_dev(random.Random(0).sample(train, len(train)), test)


def _prodigy() -> Parts:
    def read(name: str) -> list[Example]:
        with gzip.open(data_folder() / f"annotated/prodigy/fashion_brands_{name}.jsonl.gz") as file:
            tasks = [task for task in map(json.loads, file) if task["answer"] == "accept"]
        return [
            (t["text"], [(s["start"], s["end"], s["label"]) for s in t.get("spans", ())])
            for t in tasks
        ]

    return _without_dev(read("training"), read("eval"))


def _cora() -> Parts:
    found = []
    for line in (data_folder() / "cora/cora.tagged.txt").read_text("utf-8").splitlines():
        text, spans = "", []
        for label, value in re.findall(r"<(\w+)>\s*(.*?)\s*</\1>", line):
            spans.append((len(text), len(text) + len(value), label))
            text += value + " "
        found += [(text.rstrip(), spans)] if spans else []
    random.Random(0).shuffle(found)
    return _without_dev(found[:_CORA_TRAIN], found[_CORA_TRAIN:])


_CONLL = "train.conll dev.conll test.conll"
TASKS: dict[str, Callable[[], Parts]] = {
    "AI": partial(_columns, "tagging/ai", _CONLL),
    "Politics": partial(_columns, "tagging/politics", _CONLL),
    "Science": partial(_columns, "tagging/science", _CONLL),
    "Snips": partial(_columns, "tagging/snips", _CONLL),
    "Swedish": _swedish,
    "WNUT-17": partial(
        _columns, "wnut17", "wnut17train.conll emerging.dev.conll emerging.test.annotated"
    ),
    "Prodigy": _prodigy,
    "Cora": _cora,
}


@cache
def _parts(task: str) -> Parts:
    return TASKS[task]()


def sample(task: str, size: int, seed: int) -> list[Example]:
    """All the training examples, if they are no more. Drawn again until it has a span."""
    train, rng = _parts(task).train, random.Random(seed)
    while True:
        drawn = rng.sample(train, min(size, len(train)))
        if any(spans for _, spans in drawn):
            return drawn


def scored_on(task: str, part: str) -> list[Example]:
    """In a fixed random order, since some files are sorted."""
    examples = getattr(_parts(task), part)
    shuffled = random.Random(0).sample(examples, len(examples))
    before = accumulate((len(spans) for _, spans in shuffled), initial=0)
    return [one for one, count in zip(shuffled, before, strict=False) if count < _SCORED_SPANS]


def scores(found: Iterable[Found], examples: Sequence[Example]) -> dict[str, float]:
    """Span F1, and by how much the mean confidence exceeds the precision."""
    judged = [
        (span.get("confidence", 1.0), (span["start"], span["end"], span["label"]) in gold)
        for spans, (_, gold) in zip(found, examples, strict=True)
        for span in spans
    ]
    gold_count = sum(len(gold) for _, gold in examples)
    tally = Tally(sum(is_right for _, is_right in judged), len(judged), gold_count)
    excess = fmean(confidence for confidence, _ in judged) - tally.precision if judged else 0.0
    return {"f1": tally.f1, "excess": excess}
