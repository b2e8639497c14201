"""The three ways in which `fit` trains: a shipped config, with settings that suit the examples."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import _jsonnet

from elcrf_allennlp.dataset_readers.choosing import Settings
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.fitting.corpus import FEW, span_count
from elcrf_allennlp.integration.imports import starter

FINE_TUNED = "the whole encoder"
_EPOCH = 4000  # fewer examples than this are made up to it with copies whose fields are swapped
_MOST_COPIES = 20
_EPOCHS_OF_COPIES = 6  # with several copies of each example, more epochs gained nothing
_SPARSE = 0.25  # with a smaller share of its words in spans, a small model sees only three words
_WITH_SPANS, _MOST_ENCODED_COPIES = 200, 7  # likewise under an encoder, of examples with a span
_FROZEN_EPOCHS, _FEWEST_EPOCHS = 200, 4  # the first is divided by the root of the examples' number


class Hidden(TypedDict, total=False):
    """The settings of a config that `fit` chooses."""

    model_name: str
    reach: int | None
    swapped_copies: int
    batch_size: int
    num_epochs: int


class Recipe(NamedTuple):
    title: str
    name: str  # of a file in training_config/
    settings: Hidden

    def config(self, reader: Settings, seed: int) -> dict[str, Any]:
        """With no data."""
        config = json.loads(
            _jsonnet.evaluate_snippet(
                str(starter() / "training_config" / "_"),
                f"function(settings) (import '{self.name}.jsonnet') + settings",
                tla_codes={"settings": json.dumps(self.settings)},
            )
        )
        indexers = {"token_indexers": config["dataset_reader"]["token_indexers"]}
        config["trainer"]["patience"] = None
        config |= dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed)
        return config | {"dataset_reader": reader | indexers, "validation_data_path": None}

    def words(self, documents: Sequence[Document]) -> int:
        """Over all the epochs."""
        copies = self.settings["swapped_copies"]
        words = sum(len(one.offsets) * (1 + copies * bool(span_count([one]))) for one in documents)
        return words * self.settings["num_epochs"]


def small(documents: Sequence[Document]) -> Recipe:
    """On development data, a window was 4 points better for brands in prose, and a BiLSTM 3 points
    better for references."""
    copies = min(max(1, round(_EPOCH / len(documents))), _MOST_COPIES)
    inside = [bool(one.scheme.levels(tag)) for one in documents for tag in one.tags or ()]
    settings: Hidden = {
        "swapped_copies": copies,
        "reach": 3 if sum(inside) < _SPARSE * len(inside) else None,
    }
    if copies > 2:
        settings["num_epochs"] = _EPOCHS_OF_COPIES
    return Recipe("the small model", "elcrf_spans", settings)


def frozen(documents: Sequence[Document], encoder: str) -> Recipe:
    epochs = max(round(_FROZEN_EPOCHS / math.sqrt(len(documents))), _FEWEST_EPOCHS)
    return Recipe(
        "a head over the frozen encoder",
        "quick_spans",
        {"model_name": encoder, "num_epochs": epochs},
    )


def fine_tuned(documents: Sequence[Document], encoder: str) -> Recipe:
    with_spans = sum(bool(span_count([one])) for one in documents)
    copies = min(round(_WITH_SPANS / max(with_spans, 1)), _MOST_ENCODED_COPIES)
    settings: Hidden = {
        "model_name": encoder,
        "swapped_copies": copies,
        "batch_size": 4 if len(documents) < FEW else 8,
        "num_epochs": 2 if copies > 2 else 3,
    }
    return Recipe(FINE_TUNED, "pretrained_spans", settings)
