"""`fit`, its heads and its peers on the suite: `python -m experiments.fitting dev|test`.

Each finished run is a line of `fitting_test.jsonl` or its like, with its commit, so a stopped one
goes on where it was. Delete a line to run it again. The tables are of all the lines. Every system
gets the same examples, and is scored on the gold's own offsets.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import elcrf_allennlp.plugin  # noqa: F401
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.fitting import encoders
from elcrf_allennlp.fitting.examples import corpus_from
from elcrf_allennlp.fitting.fitted import Options, as_exported, fitted
from elcrf_allennlp.modules.pretrained import sharing_frozen_encoders
from elcrf_allennlp.outputs.tables import text_table
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.predictors.archived import ArchivedModel
from experiments import heads, peers, suite
from experiments.protocols import current_commit
from experiments.suite import Example

Scores = dict[str, Any]
Score = Callable[[Sequence[Example], int, Sequence[Example]], Scores]  # trains, with a seed, first
SEEDS, SIZES = (1, 2, 3), (20, 100, 500)
_JOINED = 40  # texts in a long one


def _scored(model: Any, examples: Sequence[Example]) -> Scores:
    results = Parser(model).many(text for text, _ in examples)
    return suite.scores((one["spans"] for one in results), examples)


def _joined(examples: Sequence[Example]) -> Iterable[Example]:
    for first in range(0, len(examples), _JOINED):
        texts, spans = zip(*examples[first : first + _JOINED], strict=True)
        starts = accumulate((len(text) + 1 for text in texts), initial=0)
        moved = zip(starts, spans, strict=False)
        yield " ".join(texts), [(a + by, b + by, label) for by, own in moved for a, b, label in own]


def _default(train: Sequence[Example], seed: int, test: Sequence[Example]) -> Scores:
    one = fitted(corpus_from(train, (), (), seed), Options(seed=seed))
    model = ExportedModel(as_exported(one, "the model"))
    return _scored(model, test) | {
        "unrounded": _scored(ArchivedModel(*one.trained[:2]), test)["f1"],
        "joined": _scored(model, list(_joined(test)))["f1"],
        "choice": one.choice,
    }


def _quick(train: Sequence[Example], seed: int, test: Sequence[Example]) -> Scores:
    """Not exported, so that the frozen encoder reads each scored text once for all the runs."""
    one = fitted(corpus_from(train, (), (), seed), Options(quick=True, seed=seed))
    return _scored(ArchivedModel(*one.trained[:2]), test)


def _small(train: Sequence[Example], seed: int, test: Sequence[Example]) -> Scores:
    one = fitted(corpus_from(train, (), (), seed), Options(encoders.NONE, seed=seed))
    model = ExportedModel(as_exported(one, "the model"))
    return _scored(model, test) | {"joined": _scored(model, list(_joined(test)))["f1"]}


def _head(name: str, train: Sequence[Example], seed: int, test: Sequence[Example]) -> Scores:
    trained = heads.trained(name, corpus_from(train, (), (), seed), seed)
    return {"f1": _scored(ArchivedModel(*trained[:2]), test)["f1"]}


def _peer(make: Any, train: Sequence[Example], seed: int, test: Sequence[Example]) -> Scores:
    tag = make(train, seed)
    return {"f1": suite.scores((tag(text) for text, _ in test), test)["f1"]}


def _with_the_same_encoder(train: Sequence[Example], seed: int) -> peers.Tagger:
    encoder = encoders.of_language(corpus_from(train, (), (), seed).documents)
    return peers.fine_tuned(train, seed, encoder)


class System(NamedTuple):
    score: Score
    sizes: Sequence[int] = SIZES
    seeds: Sequence[int] = SEEDS


SYSTEMS = {
    "fit": System(_default, [100], [1]),
    "transformers": System(partial(_peer, _with_the_same_encoder), [100], [1]),
    "quick": System(_quick),
    "small": System(_small, [100], [1]),
    "CRFsuite": System(partial(_peer, peers.crfsuite)),
    "spaCy": System(partial(_peer, peers.spacy_ner), [100], [1]),
    **{name: System(partial(_head, name)) for name in heads.HEADS},
}


def _runs(path: Path) -> dict[tuple[str, str, int, int], Scores]:
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    found = map(json.loads, lines)
    return {(one["system"], one["task"], one["size"], one["seed"]): one for one in found}


def run(path: Path, part: str, wanted: argparse.Namespace) -> None:
    commit = current_commit()
    for task in wanted.tasks:
        with sharing_frozen_encoders():
            for name, size, seed in product(wanted.systems, wanted.sizes, wanted.seeds):
                system, key = SYSTEMS[name], (name, task, size, seed)
                if size not in system.sizes or seed not in system.seeds or key in _runs(path):
                    continue
                began = time.process_time()
                found = system.score(
                    suite.sample(task, size, seed), seed, suite.scored_on(task, part)
                )
                found = dict(zip(("system", "task", "size", "seed"), key, strict=True)) | found
                found |= {"seconds": round(time.process_time() - began), "commit": commit}
                with path.open("a", encoding="utf-8") as file:
                    print(json.dumps(found), file=file)


def table(path: Path, measure: str) -> str:
    """In hundredths. A row has the seeds that every task has, and ends with each one's mean."""
    runs, rows = {key: one for key, one in _runs(path).items() if measure in one}, []
    for size, name in product(SIZES, SYSTEMS):
        seeds = [s for s in SEEDS if all((name, task, size, s) in runs for task in suite.TASKS)]
        by_seed = [[100 * runs[name, t, size, s][measure] for t in suite.TASKS] for s in seeds]
        if seeds:
            means = list(map(fmean, zip(*by_seed, strict=True)))
            each = ", ".join(f"{fmean(scores):.1f}" for scores in by_seed)
            rows.append([name, size, *(f"{one:.1f}" for one in (*means, fmean(means))), each])
    return text_table([measure, "Examples", *suite.TASKS, "Mean", "By seed"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("dev", "test"))
    for flag, every in {
        "systems": SYSTEMS,
        "tasks": suite.TASKS,
        "sizes": SIZES,
        "seeds": SEEDS,
    }.items():
        kind = type(next(iter(every)))
        parser.add_argument(f"--{flag}", nargs="*", type=kind, choices=every, default=list(every))
    arguments = parser.parse_args()
    ledger = Path(__file__).with_name(f"fitting_{arguments.part}.jsonl")
    run(ledger, arguments.part, arguments)
    print("\n".join(table(ledger, measure) for measure in ("f1", "excess", "unrounded", "joined")))
