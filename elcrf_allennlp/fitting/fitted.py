"""Trains to a plan, calibrates, and says how well that went."""

import json
import math
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import partial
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
from elcrf_allennlp.export.exporter import export_model, held_out
from elcrf_allennlp.fitting.planning import Plan, is_enough, no_warnings
from elcrf_allennlp.models.inference import TorchInference
from elcrf_allennlp.outputs.destinations import Destination
from elcrf_allennlp.training.fit import fit, reader_of

_TEMPERATURES = [tenths / 10 for tenths in range(10, 61)]
_USUAL_EXAMPLES = 100  # held-out ones with a span, that the usual temperature counts for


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


class _Judged(NamedTuple):
    """The spans that a model found in a batch that it had not seen."""

    inference: Callable[[float], TorchInference]  # at a temperature
    space: LabelSpace
    spans: np.ndarray
    are_right: np.ndarray

    def confidence(self, temperature: float) -> float:
        found = self.inference(temperature).span_probability(self.spans, self.space.span_sets)
        return float(found.sum())


def fitted(plan: Plan, say: Callable[[str], object] | None) -> Fitted:
    """The model that is calibrated is the one that is given, unless the examples are few. Then
    models of the same recipe calibrate it in turns, and it learns them all."""
    tell = say or (lambda _: None)
    if plan.encoder:
        length = f" That takes about {math.ceil(plan.minutes)} min here." if plan.minutes else ""
        tell(f"Fine-tuning the encoder {plan.encoder}.{length}")
    dev, tags, judged = list[Document](), list[list[str]](), list[_Judged]()
    with no_warnings():
        for config, held in plan.splits:
            given = config["train_data_path"]
            size = len(given["documents"]) if isinstance(given, dict) else plan.size
            tell(f"Training on {size:,} examples, with {len(held):,} held out.")
            (model, _), reader = fit(config, not say), reader_of(config)
            found, batches = _tagged(model.cpu().eval(), reader, held)
            dev, tags, judged = dev + held, tags + found, judged + batches
        if plan.whole:
            tell("Training again, on all the examples.")
            config = plan.whole
            model, _ = fit(config, not say)
    model.temperature = _temperature(judged, plan.usual_temperature)
    config = config | {"model": config["model"] | {"temperature": model.temperature}}
    return Fitted(model.cpu().eval(), reader, config, dev, tags)


@torch.no_grad()
def _tagged(model: Any, reader: Any, dev: list[Document]) -> tuple[list[list[str]], list[_Judged]]:
    space, batches, tags = model.label_space, [], dict[int, list[str]]()
    for numbers in by_length({i: len(one.offsets) for i, one in enumerate(dev)}):
        tokens = token_tensors((dev[i].tokens for i in numbers), reader, model.vocab)
        chain = model.chain(tokens, get_text_field_mask(tokens))
        labels = model.decoder(chain, space.outside).numpy()
        tags.update(zip(numbers, space.names(labels), strict=True))
        known = _judged(space.spans(labels), [dev[i] for i in numbers], space)
        batches.append(_Judged(partial(_tempered, chain, model.decoder, space), space, *known))
    return [tags[i] for i in range(len(dev))], batches


def _tempered(chain: Any, decoder: Any, space: LabelSpace, temperature: float) -> TorchInference:
    return TorchInference(chain.tempered(temperature), decoder, space.outside)


@torch.no_grad()
def _temperature(judged: Sequence[_Judged], usual: float) -> float:
    """The lowest at which the mean confidence is no higher than the precision, drawn towards the
    `usual` one, since a few examples say little, however many spans each has.

    Viterbi finds the same spans at any temperature, so calibrating costs no accuracy.
    """
    count, right = sum(len(one.spans) for one in judged), sum(one.are_right.sum() for one in judged)
    precision = (right + 1) / (count + 2)  # a few spans that are all right prove little

    def is_modest(temperature: float) -> bool:
        return sum(one.confidence(temperature) for one in judged) <= precision * count

    own = _TEMPERATURES[bisect_left(_TEMPERATURES[:-1], True, key=is_modest)]
    examples = sum(len(np.unique(one.spans[:, 0])) for one in judged)
    weight = examples / (examples + _USUAL_EXAMPLES)
    return round(own**weight * usual ** (1 - weight), 2)


def _judged(
    spans: np.ndarray, documents: Sequence[Document], space: LabelSpace
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the spans whose words have known labels, and whether each is right."""
    gold = [space.respelled(one.tags or ()) for one in documents]
    right = [{(s.start, s.end, s.label) for s in space.scheme.spans(tags)} for tags in gold]
    known = spans[[not any(map(is_partial, gold[row][a:b])) for row, a, b, _ in spans.tolist()]]
    return known, np.array([(a, b, space.fields[f]) in right[r] for r, a, b, f in known.tolist()])


def write_export(
    one: Fitted, target: Destination, name: str, notes: Mapping[str, Any] | None = None
) -> None:
    """The card has the scores of the report, and not those of a model that has seen its data."""
    scores = held_out(one.scorer, len(one.dev)) if is_enough(one.dev) else None
    export_model(
        one.model, one.reader, target, name, one.dev, {"held_out": scores, **(notes or {})}
    )


def write_archive(one: Fitted, target: Destination) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(one.config), "utf-8")
        one.model.vocab.save_to_files(str(Path(folder, "vocabulary")))
        torch.save(one.model.state_dict(), Path(folder, "best.th"))
        archive_model(folder)
        target.write(Path(folder, "model.tar.gz").read_bytes())
