"""Which pretrained encoder `fit` takes, and how many minutes it will take to train."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import torch
from allennlp.common.checks import ConfigurationError
from spacy.lang.en.stop_words import STOP_WORDS

from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.modules.pretrained import frozen_encoder, has_bfloat16

NONE = "none"
# Both are cased, and under the MIT licence. docs/taggers/encoders.md says why they were chosen.
ENGLISH, MULTILINGUAL = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
_ENGLISH_SHARE = 0.2  # of stop words, names apart. English has over 0.4, and Dutch about 0.1.
_PIECES_A_WORD = 1.4
_USEFUL = 0.6  # the share of a bare matrix product's speed that training reaches


class Encoder(NamedTuple):
    weights: int
    trained_weights: int  # all but the word pieces' own


def of_language(documents: Sequence[Document]) -> str:
    words = [word for one in documents for word in one.tokens if word.isalpha()]
    common = [word.lower() for word in words if not word.istitle()]
    is_english = sum(word in STOP_WORDS for word in common) >= _ENGLISH_SHARE * len(common)
    return ENGLISH if is_english else MULTILINGUAL


def obtained(name: str) -> Encoder:
    try:
        model = frozen_encoder(name).model
    except ConfigurationError as error:
        raise InputError(str(error)) from error
    return Encoder(model.num_parameters(), model.num_parameters(exclude_embeddings=True))


def minutes(encoder: Encoder, words: float) -> float:
    """On this processor. Training costs six operations for each weight and piece."""
    kind = torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32
    a, b = torch.ones(256, 768, dtype=kind), torch.ones(768, 3072, dtype=kind)
    times = []
    for _ in range(5):
        began = time.perf_counter()
        a @ b
        times.append(time.perf_counter() - began)
    speed = _USEFUL * 2 * len(a) * b.numel() / min(times)
    return 6 * encoder.trained_weights * _PIECES_A_WORD * words / speed / 60
