"""How many references a second each model of the open corpus tags, once exported."""

from collections.abc import Callable
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

import elcrf_allennlp
from benchmarks.timing import best_times
from elcrf_allennlp.engine.tagging.predictions import Model, by_length
from elcrf_allennlp.training.fit import reader_of
from experiments.protocols import Experiment, exported, resolved
from experiments.raw_text import UNNATURAL


def _tag(model: Model, rows: list[list[str]]) -> None:
    for batch in by_length(dict(enumerate(map(len, rows)))):
        model.infer([rows[i] for i in batch]).decode()


def rates(experiments: list[Experiment]) -> list[dict[str, float]]:
    """On one core and in rotation: from tokens to tags, and from text to whole records."""
    config, test = resolved(experiments[0])
    documents = reader_of(config).documents(test)
    rows, texts = [d.tokens for d in documents], [UNNATURAL.sub("", d.text) for d in documents]
    tasks: dict[str, Callable[..., Any]] = {}
    for experiment in experiments:
        parser = elcrf_allennlp.load(exported(experiment))
        tasks[f"tags {experiment.key}"] = partial(_tag, parser.model, rows)
        tasks[f"records {experiment.key}"] = partial(parser, texts)
    with threadpool_limits(1):
        times = best_times(tasks)
    return [
        {kind: round(1000 * len(rows) / times[f"{kind} {e.key}"]) for kind in ("tags", "records")}
        for e in experiments
    ]
