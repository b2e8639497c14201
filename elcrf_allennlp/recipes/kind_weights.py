"""Fits the weights of `fields/kinds.py`: `python -m ...recipes.kind_weights PARSER FILE`.

It learns from what the parser makes of real and synthetic references. A real one's type is known
only in part, so the loss is on the set of types that it may have.
"""

import random
import re
import sys
from collections.abc import Iterator, Sequence

import numpy as np

from elcrf_allennlp.engine.runtime.model import shipped
from elcrf_allennlp.engine.tagging.predictions import predict
from elcrf_allennlp.recipes import parser_data
from elcrf_allennlp.recipes.corpora import Tagged
from elcrf_allennlp.recipes.damage import damaged
from elcrf_allennlp.recipes.pieces import text_of
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.kinds import BUCKETS, KINDS, STEP, features
from elcrf_allennlp.references.fields.record import Draft

_INVENTED = 40_000
_PENALTY = 0.15  # on the square of each weight, beside the summed loss
_IN_PERIODICALS = ("article-journal", "article-newspaper", "article")
_IN_COLLECTIONS = ("chapter", "paper-conference")
_OF_PUBLISHERS = {
    "confproc": ["paper-conference"],
    "newspaper": ["article-newspaper"],
    **dict.fromkeys(("webpage", "web"), ["webpage", "dataset", "software"]),
    **{kind: [kind] for kind in ("thesis", "report", "patent", "software")},
}
_MEETING = re.compile(words.pattern("meeting"))
_UNSURE = frozenset(KINDS) - {"article-journal", "chapter"}


def possible_kinds(one: Tagged) -> Sequence[str]:
    labels = {label for _, label in one.pieces}
    if one.kind in _OF_PUBLISHERS:
        return _OF_PUBLISHERS[one.kind]
    if "journal" in labels:
        return ["article-journal"] if {"volume", "pages"} <= labels else _IN_PERIODICALS
    if "container-title" in labels:
        if any(label == "container-title" and _MEETING.search(t) for t, label in one.pieces):
            return ["paper-conference"]
        if {"editor", "publisher"} <= labels:
            return ["chapter"]
        return _IN_COLLECTIONS if labels & {"editor", "pages"} else KINDS[2:]
    if one.kind == "book":
        return "book", "thesis", "report", "software"
    is_plain = {"publisher", "location"} <= labels and not labels & {"genre", "note", "url"}
    if one.source == "venice" or (is_plain and one.source != "pmc"):
        return ["book"]
    return sorted(_UNSURE)


def _examples() -> Iterator[tuple[str, Sequence[str]]]:
    (found, others), rng = parser_data.split(["train"]), random.Random(1)
    found = list(filter(parser_data.is_trusted, found))
    yield from ((text_of(one.pieces), possible_kinds(one)) for one in found)
    writer = parser_data.writer_for(list(map(parser_data.in_our_labels, found)), others, rng)
    for _ in range(_INVENTED):
        kind = writer.kind(language := writer.language())
        yield text_of(damaged(writer.reference(language, kind=kind), rng)), [kind]


def fitted(parser: str) -> np.ndarray:
    from scipy.optimize import minimize
    from scipy.sparse import csr_matrix
    from scipy.special import logsumexp, softmax

    (texts, kinds), model = zip(*_examples(), strict=True), shipped(parser)
    drafts = (
        Draft(one["spans"], one["text"], model.space.fields) for one in predict(model, texts, {})
    )
    rows = [features(draft.record, draft.found, draft.spare) for draft in drafts]
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    table = csr_matrix((np.ones(len(columns)), columns, starts), (len(rows), BUCKETS))
    barred = np.array([[0 if kind in some else -np.inf for kind in KINDS] for some in kinds])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ flat.reshape(BUCKETS, -1)
        value = (logsumexp(scores, 1) - logsumexp(scores + barred, 1)).sum()
        slope = table.T @ (softmax(scores, 1) - softmax(scores + barred, 1))
        return value + _PENALTY * flat @ flat, slope.ravel() + 2 * _PENALTY * flat

    start = np.zeros(BUCKETS * len(KINDS))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    return np.round(best / STEP).clip(-127, 127).astype(np.int8).reshape(BUCKETS, -1)


if __name__ == "__main__":
    np.save(sys.argv[2], fitted(sys.argv[1]))
