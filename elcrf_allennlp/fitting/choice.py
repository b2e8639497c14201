"""Whether the small model will do, or it takes a pretrained encoder. Held-out examples decide."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from elcrf_allennlp.evaluation.comparison import paired_bootstrap
from elcrf_allennlp.evaluation.predictions import Tagged, score
from elcrf_allennlp.fitting.corpus import ENOUGH, span_count
from elcrf_allennlp.fitting.trials import Trial

_MARGIN = 0.03  # of span F1, that a model 30 times as quick may be behind at worst
_SAMPLES = 1000


class Choice(NamedTuple):
    frozen: Trial | None  # if the encoder is taken
    reason: str


def choose(small: Trial, with_encoder: Callable[[], Trial | None]) -> Choice:
    """Both take the same turns until that is settled. The encoder stays frozen, which is cheap and
    understates it, so the small model must be shown to do as well. `with_encoder` may download."""
    frozen, scores = None, "no example could be held out"
    while small.take_turn():
        found, is_telling = small.tagged(), span_count(small.dev) >= ENOUGH
        scores = f"span F1 on {len(found):,} held-out examples is {_f1(found):.1%}"
        if is_telling and _is_as_good(found, [replace(one, predicted=one.gold) for one in found]):
            return Choice(None, f"its {scores}, which leaves an encoder nothing to gain")
        if not (frozen := frozen or with_encoder()):
            return Choice(None, "the encoder could not be had")
        frozen.take_turn()
        rival = frozen.tagged()
        scores += f" for the small model and {_f1(rival):.1%} for the frozen encoder"
        if is_telling and _is_as_good(found, rival):
            return Choice(None, scores)
        if is_telling and _f1(found) < _f1(rival) - _MARGIN:
            return Choice(frozen, scores)
    return Choice(
        frozen or with_encoder(), f"{scores}, so the small one is not shown to do as well"
    )


def _f1(rows: Sequence[Tagged]) -> float:
    return score(rows).metrics()["span_f1"]


def _is_as_good(found: Sequence[Tagged], rival: Sequence[Tagged]) -> bool:
    return _f1(found) > 0 and (
        paired_bootstrap([rival], [found], _SAMPLES)["span_f1"]["low"] >= -_MARGIN
    )
