"""Which pretrained encoder `fit` takes, and what that will cost in megabytes and minutes."""

import logging
import os
import time
from collections.abc import Sequence
from typing import Any

import huggingface_hub
import torch
from allennlp.common.checks import ConfigurationError
from spacy.lang.en.stop_words import STOP_WORDS

from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.modules.pretrained_files import fetched

logger = logging.getLogger(__name__)

NONE = "none"
# Both are cased, have six layers, and are under the Apache licence. docs/taggers/fitting.md
# compares the first with a smaller one.
ENGLISH, MULTILINGUAL = (
    "distilbert/distilroberta-base",
    "distilbert/distilbert-base-multilingual-cased",
)
_SPARSE = 0.25  # with a smaller share of its words in spans, a text counts as prose
_ENGLISH_SHARE = 0.2  # of stop words among the words. English has over 0.4, and Dutch under 0.1.
_WEIGHTS = "model.safetensors"
_PIECES_A_WORD = 1.2
_USEFUL = 0.6  # the share of a bare matrix product's speed that training reaches


def is_prose(documents: Sequence[Document]) -> bool:
    inside = [bool(one.scheme.levels(tag)) for one in documents for tag in one.tags or ()]
    return sum(inside) < _SPARSE * len(inside)


def suited_to(documents: Sequence[Document]) -> str:
    """Texts that are mostly fields, such as references, do as well without one."""
    if not is_prose(documents):
        return NONE
    words = [word.lower() for one in documents for word in one.tokens if word.isalpha()]
    is_english = sum(word in STOP_WORDS for word in words) >= _ENGLISH_SHARE * len(words)
    return ENGLISH if is_english else MULTILINGUAL


def obtained(name: str | None, documents: Sequence[Document]) -> tuple[str, int] | None:
    """The encoder's name and the number of weights that it trains, once it is on this machine.

    One that the user named must load, while the default may be done without.
    """
    chosen = name or suited_to(documents)
    if chosen == NONE:
        return None
    try:
        _announce(chosen)
        _, model = fetched(chosen)
    except (ConfigurationError, OSError, ValueError) as error:
        if name:
            raise InputError(f"this encoder can't be loaded: {error!s:.300}", name) from error
        logger.warning(
            "%s is not on this machine and can't be downloaded, so training goes on without an "
            "encoder, which is less accurate on prose",
            chosen,
        )
        return None
    return chosen, model.num_parameters(exclude_embeddings=True)


def _announce(name: str) -> None:
    hub: Any = huggingface_hub
    if os.path.isdir(name) or not hasattr(hub, "try_to_load_from_cache"):
        return
    if hub.try_to_load_from_cache(name, "config.json"):
        return
    try:
        size = f"{hub.get_hf_file_metadata(hub.hf_hub_url(name, _WEIGHTS)).size / 1e6:,.0f} MB"
    except hub.utils.EntryNotFoundError:  # its weights are in another format
        size = "of unknown size"
    logger.warning(
        "downloading the encoder %s (%s) from Hugging Face, once. None of your text is sent, and "
        "the encoder `none` does without it",
        name,
        size,
    )


def minutes(weights: int, words: float) -> float:
    """On this processor. Training costs six operations for each weight and piece."""
    a, b = torch.ones(256, 768), torch.ones(768, 3072)
    times = []
    for _ in range(5):
        began = time.perf_counter()
        a @ b
        times.append(time.perf_counter() - began)
    speed = _USEFUL * 2 * len(a) * b.numel() / min(times)
    return 6 * weights * _PIECES_A_WORD * words / speed / 60
