"""Learning curves of `fit` and its peers: `python -m experiments.fitting [dev|test]`.

Every system gets the same examples, and is scored on the gold's own character offsets. For `dev`,
the last fifth of the training examples stands in for the test part.
"""

import gzip
import json
import random
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import elcrf_allennlp.plugin
from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.features import window_features
from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.outputs.tables import text_table
from elcrf_allennlp.sources.corpora.aligning import Mendings, aligned
from elcrf_allennlp.sources.corpora.offsets import Labelled, Mark
from experiments.crfsuite import Baseline
from experiments.data import data_folder

Example = tuple[str, list[tuple[int, int, str]]]
Tagger = Callable[[str], list[dict[str, Any]]]
SEEDS, SIZES = (1, 2, 3), (20, 100, None)
_CORA_TRAIN = 350  # of its 500 references, as is usual
_SPACY_UPDATES = 1000


def prodigy() -> tuple[list[Example], list[Example]]:
    def read(name: str) -> list[Example]:
        with gzip.open(data_folder() / f"annotated/prodigy/fashion_brands_{name}.jsonl.gz") as file:
            tasks = [task for task in map(json.loads, file) if task["answer"] == "accept"]
        return [
            (t["text"], [(s["start"], s["end"], s["label"]) for s in t.get("spans", ())])
            for t in tasks
        ]

    return read("training"), read("eval")


def cora() -> tuple[list[Example], list[Example]]:
    found = []
    for line in (data_folder() / "cora/cora.tagged.txt").read_text("utf-8").splitlines():
        text, spans = "", []
        for label, value in re.findall(r"<(\w+)>\s*(.*?)\s*</\1>", line):
            spans.append((len(text), len(text) + len(value), label))
            text += value + " "
        found += [(text.rstrip(), spans)] if spans else []
    random.Random(0).shuffle(found)
    return found[:_CORA_TRAIN], found[_CORA_TRAIN:]


def ours(examples: Sequence[Example], seed: int) -> Tagger:
    model = elcrf_allennlp.fit(examples, seed=seed)
    return lambda text: next(model.many([text]))["spans"]


def crfsuite(examples: Sequence[Example], seed: int) -> Tagger:
    tokenize = partial(find_tokens, "running_text")
    labelled = (Labelled(text, [Mark(*span) for span in spans], "") for text, spans in examples)
    documents = [aligned(one, tokenize, Mendings()) for one in labelled]
    baseline = Baseline([one for one in documents if "?" not in (one.tags or ())], 100)

    def tag(text: str) -> list[dict[str, Any]]:
        one = Document(text, tokenize(text))
        return list(
            map(one.placed, one.scheme.spans(baseline.tagger.tag(window_features(one.tokens))))
        )

    return tag


def spacy_ner(examples: Sequence[Example], seed: int) -> Tagger:
    """A blank English pipeline with its default recogniser."""
    import spacy

    spacy.util.fix_random_seed(seed)
    nlp, rng = spacy.blank("en"), random.Random(seed)
    nlp.add_pipe("ner")
    data = [spacy.training.Example.from_dict(nlp.make_doc(t), {"entities": s}) for t, s in examples]
    optimizer = nlp.initialize(lambda: data)
    for _ in range(min(_SPACY_UPDATES, 5 * len(data))):
        nlp.update(rng.sample(data, 8), drop=0.1, sgd=optimizer)
    return lambda text: [
        {"start": e.start_char, "end": e.end_char, "label": e.label_} for e in nlp(text).ents
    ]


def scored(tag: Tagger, test: Sequence[Example]) -> tuple[float, float]:
    """Span F1, and by how much the mean confidence exceeds the precision."""
    found = [
        (span, (span["start"], span["end"], span["label"]) in gold)
        for text, gold in test
        for span in tag(text)
    ]
    right = [is_right for _, is_right in found]
    tally = Tally(sum(right), len(found), sum(len(gold) for _, gold in test))
    confidences = [span.get("confidence", 1.0) for span, _ in found]
    return tally.f1, fmean(confidences) - fmean(right) if found else 0.0


def report(part: str) -> str:
    rows = []
    for name, (train, test) in {"Prodigy": prodigy(), "Cora": cora()}.items():
        if part == "dev":
            train, test = train[: -len(train) // 5], train[-len(train) // 5 :]
        for size in SIZES:
            samples = {seed: _sample(train, size, seed) for seed in SEEDS}
            runs = [
                [scored(system(samples[s], s), test) for s in SEEDS]
                for system in (ours, crfsuite, spacy_ner)
            ]
            cells = [_with_seeds([f1 for f1, _ in run]) for run in runs]
            rows.append([name, size or len(train), *cells, f"{fmean(e for _, e in runs[0]):+.2f}"])
            print(rows[-1], file=sys.stderr, flush=True)
    return text_table(
        ["Set", "Examples", "`fit`", "CRFsuite", "spaCy", "Confidence minus precision, of `fit`"],
        rows,
    )


def _with_seeds(scores: list[float]) -> str:
    each = ", ".join(f"{100 * score:.1f}" for score in scores)
    return f"{100 * fmean(scores):.1f} ({each})"


def _sample(train: list[Example], size: int | None, seed: int) -> list[Example]:
    """Drawn again until it has a span, since most of the Prodigy set's comments have none."""
    rng = random.Random(seed)
    while True:
        drawn = rng.sample(train, size) if size else train
        if any(spans for _, spans in drawn):
            return drawn


if __name__ == "__main__":
    print(report((*sys.argv[1:], "dev")[0]))
