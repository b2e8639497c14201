"""Trains to a plan, calibrates, and says how well that went."""

import copy
import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from allennlp.models.archival import archive_model
from allennlp.nn.util import get_text_field_mask

from elcrf_allennlp.dataset_readers.base import token_tensors
from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.scoring import Scorer
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.tagging.predictions import by_length
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.fitting.planning import Plan, no_warnings
from elcrf_allennlp.models.inference import TorchInference
from elcrf_allennlp.outputs.destinations import Destination
from elcrf_allennlp.training.fit import fit, reader_of

ENOUGH = 20  # held-out examples, and spans, for a score to mean something
_FEWEST_EPOCHS = 6  # a small held-out set is at its best by chance, and often too soon
_TEMPERATURES = [tenths / 10 for tenths in range(10, 26)]


class Fitted(NamedTuple):
    model: Any
    reader: Any
    config: dict[str, Any]  # that trains this model again
    dev: list[Document]
    tags: list[list[str]]  # what a model that had not seen them gave those

    @property
    def scorer(self) -> Scorer:
        pairs = zip((one.tags or () for one in self.dev), self.tags, strict=True)
        return Scorer.of(pairs, self.model.label_space.scheme)


def is_enough(dev: Sequence[Document]) -> bool:
    return min(len(dev), sum(len(one.scheme.spans(one.tags or ())) for one in dev)) >= ENOUGH


def fitted(plan: Plan, say: Callable[[str], object] | None) -> Fitted:
    """Examples that were held out to choose the epochs and the temperature are then learned too."""
    config, tell = copy.deepcopy(plan.config), say or (lambda _: None)
    if not is_enough(plan.dev):
        config["trainer"] |= {"patience": None, "num_epochs": _FEWEST_EPOCHS}
    tell(f"Training on {plan.size:,} examples, with {len(plan.dev):,} held out.")
    with no_warnings():
        first = config if is_enough(plan.dev) else config | {"validation_data_path": None}
        (model, metrics), reader = fit(first, not say), reader_of(config)
        temperature, tags = _calibrated(model.eval(), reader, plan.dev)
        config["model"]["temperature"] = temperature
        if plan.whole:
            epochs = max(metrics["best_epoch"] + 1, _FEWEST_EPOCHS)
            config |= {"train_data_path": plan.whole, "validation_data_path": None}
            config["trainer"] |= {"patience": None, "num_epochs": epochs}
            tell("Training again, on all the examples.")
            model, _ = fit(config, not say)
    model.temperature = temperature
    return Fitted(model.cpu().eval(), reader, config, plan.dev, tags)


@torch.no_grad()
def _calibrated(model: Any, reader: Any, dev: list[Document]) -> tuple[float, list[list[str]]]:
    """The temperature whose confidences have the least squared error, and the tags themselves.

    Viterbi finds the same spans at any temperature, so calibrating costs no accuracy.
    """
    space, batches, tags = model.cpu().label_space, [], dict[int, list[str]]()
    for numbers in by_length({i: len(one.offsets) for i, one in enumerate(dev)}):
        tokens = token_tensors((dev[i].tokens for i in numbers), reader, model.vocab)
        chain = model.chain(tokens, get_text_field_mask(tokens))
        labels = model.decoder(chain, space.outside).numpy()
        tags.update(zip(numbers, space.names(labels), strict=True))
        batches.append((chain, *_judged(space.spans(labels), [dev[i] for i in numbers], space)))

    def error(temperature: float) -> float:
        total = 0.0
        for chain, spans, are_right in batches:
            tempered = TorchInference(chain.tempered(temperature), model.decoder, space.outside)
            total += ((tempered.span_probability(spans, space.span_sets) - are_right) ** 2).sum()
        return total

    return min(_TEMPERATURES, key=error), [tags[i] for i in range(len(dev))]


def _judged(
    spans: np.ndarray, documents: Sequence[Document], space: LabelSpace
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the spans whose words have known labels, and whether each is right."""
    gold = [space.respelled(one.tags or ()) for one in documents]
    right = [{(s.start, s.end, s.label) for s in space.scheme.spans(tags)} for tags in gold]
    known = spans[[not any(map(is_partial, gold[row][a:b])) for row, a, b, _ in spans.tolist()]]
    return known, np.array([(a, b, space.fields[f]) in right[r] for r, a, b, f in known.tolist()])


def write_archive(one: Fitted, target: Destination) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(one.config), "utf-8")
        one.model.vocab.save_to_files(str(Path(folder, "vocabulary")))
        torch.save(one.model.state_dict(), Path(folder, "best.th"))
        archive_model(folder)
        target.write(Path(folder, "model.tar.gz").read_bytes())
