"""CSL's type of a work, by a logistic regression on hashed features that `make parser` fits."""

import math
import re
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from elcrf_allennlp.references.fields.variables import Spans
from elcrf_allennlp.references.shapes import Record
from elcrf_allennlp.references.shipped import MODELS

KINDS = (
    *("article-journal", "book", "chapter", "paper-conference", "thesis", "report", "webpage"),
    *("article", "article-newspaper", "dataset", "software", "patent", "standard", "legal_case"),
    "legislation",
)
WEIGHTS = MODELS / "kinds.npy"  # (buckets, kinds), in int8
BUCKETS, STEP = 1 << 15, 1 / 16  # the second is what one unit of a weight is worth
_WORDED = ("genre", "container-title", "publisher", "number", "note", "collection-title")
_MOST_WORDS = 8  # of a value
_DIGITS, _WORD = re.compile(r"\d+"), re.compile(r"[^\W_]+")


def _hashed(feature: str) -> int:
    return zlib.crc32(feature.encode("utf-8", "replace")) % BUCKETS


@lru_cache(maxsize=1 << 14)
def _of_words(name: str, text: str) -> list[int]:
    found = _WORD.findall(_DIGITS.sub("0", text.lower()))[:_MOST_WORDS]
    return [_hashed(f"{name} {word}") for word in (*found, f"({len(found)})")]


@lru_cache(maxsize=1 << 12)
def _of_layout(order: tuple[str, ...]) -> list[int]:
    pairs = (f"{a}>{b}" for a, b in pairwise(("", *order, "")))
    return list(map(_hashed, ("bias", *order, *pairs, " ".join(sorted(order)))))


def features(record: Record, found: dict[str, Spans], spare: Iterable[str]) -> list[int]:
    """The fields and their order, the words of the telling ones, and the words between them."""
    precision = len(record["issued"]["date-parts"][0]) if "issued" in record else 0
    is_body = "literal" in record.get("author", [""])[0]
    forms = f"date{precision}", f"body{is_body}", f"range{'-' in record.get('page', '')}"
    links = (variable for variable in ("DOI", "URL", "ISBN", "PMID") if variable in record)
    rows = [*_of_layout((*filter(None, found), *forms, *links))]
    for variable in _WORDED:
        rows += _of_words(variable, record[variable]) if variable in record else ()
    for word in spare:
        rows += _of_words("spare", word)[:1]
    rows += [_hashed(record["DOI"].partition("/")[0])] if "DOI" in record else ()
    rows += _of_words("site", "/".join(record["URL"].split("/")[:3])) if "URL" in record else ()
    is_ordinary = {"author", "volume"} <= record.keys() and not is_body
    if "title" in record and not is_ordinary:
        first, *rest = record["title"].split(" ")
        rows += _of_words("opens", first) + _of_words("title", " ".join(rest[-_MOST_WORDS:]))
    return rows


@cache
def _weights() -> np.ndarray:
    return np.load(WEIGHTS)


def kind_of_work(rows: list[int]) -> tuple[str, float]:
    """The likeliest type given these features, and its probability."""
    scores = _weights().take(rows, 0).sum(0, np.int32).tolist()
    best = max(scores)
    return KINDS[scores.index(best)], 1 / sum([math.exp(STEP * (one - best)) for one in scores])
