"""Chooses an exported encoder's precision, by its agreement with the unrounded one."""

import random
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.export.net import Net
from elcrf_allennlp.export.rounding import in_8_bits, noted_peaks
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.predictors.archived import ArchivedModel

_MOST_DRIFT = 0.15  # twice that of the development models, which lost no F1
_CHECKED_WORDS = 300
_PROSE = (  # synthetic, for an archive whose own texts are gone
    "On 4 May 1999 the board of Northfield Mills, Inc. met in Leeds, and paid $2.5 million.",
    "she's been on 40 mg twice a day since Tuesday (BP 130/85) but didn't sleep!! see example.org",
    "Okada, J., & Berg, T. (2011). Salt and credit in Baltic ports. Trade History, 12(3), 45-67.",
    "The river rises in the hills above the town, which was once the seat of a Roman governor.",
    "Please book a table for two near the Old Harbour at seven, and play some jazz on the way.",
)


def quickest_form(
    whole: ExportedModel,
    nets: Sequence[Net],
    original: ArchivedModel,
    model: ChainTagger,
    samples: Sequence[Document],
) -> tuple[ExportedModel, float]:
    """The quickest form that agrees with the unrounded one: with products in 8 bits, with only
    the weights so, or else as it was. Also the drift of the last that was tried."""
    prose = [Document(text, whole.tokenize(text)).tokens for text in _PROSE]
    own = random.Random(0).sample(list(samples), min(len(samples), _CHECKED_WORDS))
    rows = [*(one.tokens[:_CHECKED_WORDS] for one in own if one.offsets), *prose]
    before = accumulate(map(len, rows), initial=0)
    rows = [row for row, count in zip(rows, before, strict=False) if count < _CHECKED_WORDS]
    with noted_peaks(model) as peaks:
        original.infer([*prose[:2], *rows[::3]])
    stored, exact = whole.with_its_rules(), _scores(whole, rows)
    given = stored.manifest["inputs"].items()
    inputs = {name: one | {"bits": 8} if "bits" in one else one for name, one in given}
    for known in (peaks, {}):
        graphs = (in_8_bits(net, known).serialized() for net in nets)
        encoders = tuple(e._replace(graph=g) for e, g in zip(stored.encoders, graphs, strict=True))
        manifest = stored.manifest | {"inputs": inputs}
        rounded = ExportedModel(stored._replace(manifest=manifest, encoders=encoders))
        drift = float(np.linalg.norm(_scores(rounded, rows) - exact) / np.linalg.norm(exact))
        if drift <= _MOST_DRIFT:
            return rounded, drift
    return whole, drift


def _scores(model: ExportedModel, rows: Sequence[list[str]]) -> np.ndarray:
    """(words, states), less each word's mean, which changes no tag, and each state's."""
    scores = np.concatenate([model.emissions([row])[0][0] for row in rows])
    scores = np.nan_to_num(scores, neginf=0)
    scores -= scores.mean(1, keepdims=True)
    return scores - scores.mean(0)
