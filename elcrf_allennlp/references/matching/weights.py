"""The weights of the two logistic regressions that `make matcher` fits."""

import json
import math
from collections.abc import Iterable
from functools import cache

from elcrf_allennlp.references.shipped import MODELS


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads((MODELS / "matcher.json").read_bytes())


def probability(model: str, features: Iterable[str], offset: float = 0.0) -> float:
    weights = _weights()[model]
    return 1 / (1 + math.exp(-offset - sum([weights.get(name, 0.0) for name in features])))
