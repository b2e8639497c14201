"""Rules and extra chains: their cost, and the error of expectation propagation.

python -m benchmarks.sides

The references are the open corpora's development part, so it needs $ELCRF_DATA.
"""

from functools import partial
from typing import Any

import numpy as np
import torch

import elcrf_allennlp
from benchmarks.timing import best_times, table
from elcrf_allennlp.crf import LowRankLatentCRF
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.tagging.predictions import by_length, predict
from elcrf_allennlp.references.shipped import PARSER
from experiments.parser import cases

_FIELDS = "title journal container-title volume issue pages publisher editor edition author"
ONCE = [{"type": "at_most", "label": field} for field in _FIELDS.split()]


def training() -> None:
    def step(crf: LowRankLatentCRF) -> Any:
        emissions = torch.randn(32, 40, crf.num_emissions, requires_grad=True)
        labels = torch.randint(16, (32, 40))
        return lambda: crf(emissions).log_prob(labels).sum().backward()

    shapes = {
        "One dense chain": ([256] * 16, []),
        "64 states and 6 chains of 2": ([4] * 16, [2] * 6),
    }
    shapes["64 states and 2 chains of 8"] = [4] * 16, [8, 8]
    times = best_times(
        {name: step(LowRankLatentCRF(s, 20, chains=c)) for name, (s, c) in shapes.items()}, 2
    )
    rows = [[name, ms, f"{times['One dense chain'] / ms:.1f}x"] for name, ms in times.items()]
    table("Loss and gradient at 4,096 joint states, batch 32 x 40", ["", "ms", "Speed"], rows)


def parser(rules: list[Any], **changes: Any) -> ExportedModel:
    stored = model_file.read(PARSER)
    return ExportedModel(stored._replace(manifest={**stored.manifest, **changes}), "", rules)


def decoding(texts: list[str]) -> None:
    words = [elcrf_allennlp.load().model.tokenize(text).words for text in texts]  # type: ignore[attr-defined]
    batches = [[words[i] for i in batch] for batch in by_length(dict(enumerate(map(len, words))))]

    def decode(model: ExportedModel) -> None:
        for batch in batches:
            model.infer(batch).decode()

    rows = []
    for name, work, changes in (
        ("Viterbi", decode, {"decoder": {"type": "viterbi"}}),
        ("Posterior decoding", decode, {}),
        ("Whole records, with confidences", lambda model: predict(model, texts, {}), {}),
    ):
        tasks = {str(len(rules)): partial(work, parser(rules, **changes)) for rules in ([], ONCE)}
        plain, ruled = best_times(tasks).values()
        rows.append([name, plain, ruled, f"{ruled / plain:.2f}x"])
    table(f"{len(texts):,} references", ["", "Plain, ms", "Ten rules, ms", "Time"], rows)


def error(every: list[str]) -> None:
    rows = []
    for count, texts in ((1, every), (3, every), (5, every), (10, every[::6])):
        small, large = (parser(ONCE[:count], exact_states=n) for n in (1, 10**6))
        near = predict(small, texts, {})
        exact = [predict(large, [text], {})[0] for text in texts]  # a batch would take gigabytes
        same = [(a, b) for a, b in zip(near, exact, strict=True) if a["tags"] == b["tags"]]
        pairs = (pair for a, b in same for pair in zip(a["spans"], b["spans"], strict=True))
        gaps = np.array([abs(a["confidence"] - b["confidence"]) for a, b in pairs])
        rows.append(
            [
                count,
                len(texts),
                f"{len(same) / len(texts):.1%}",
                gaps.mean(),
                np.quantile(gaps, 0.99),
                gaps.max(),
            ]
        )
    header = ["Rules", "References", "Same tags", "Mean error", "99th percentile", "Largest"]
    table("Expectation propagation against exact inference", header, rows)


if __name__ == "__main__":
    references = [case.text for some in cases("dev").values() for case in some]
    training()
    decoding(references)
    error(references)
