"""Fits the weights of `references/hyphens.py`: `python -m ...recipes.hyphen_weights FILE`.

A word with a hyphen in the middle of a line has its own. Any long word could have been broken.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from elcrf_allennlp.recipes import corpora
from elcrf_allennlp.recipes.pieces import text_of
from elcrf_allennlp.recipes.sections import papers
from elcrf_allennlp.references.hyphens import BUCKETS, FILTER_BITS, features, places

_WORD = re.compile(r"(?<![\w/.-])[^\W\d_]+(?:-[^\W\d_]+)*(?![\w/-])")
_SYLLABLE_END = re.compile(r"(?i)(?<=..)(?=[^aeiouyäöü-]{1,3}[aeiouyäöü].|ing|able|ation|ity)")
_OWN_SHARE = 0.15  # of the hyphens at the ends of lines, before a small letter
_MOST_REPEATS = 6  # a common word counts so often at most
_ODD_BREAKS = 0.25  # the share that fall anywhere, since the pattern above misses some syllables
_STRENGTH = 0.3  # scikit-learn's C


def _texts() -> Iterator[str]:
    yield from (text_of(one.pieces) for one in corpora.references() if one.part == "train")
    yield from (text.partition(" ")[2] for paper in papers(False) for text, _ in paper)
    for name in ("pmc/tagged", "pmc/fields", "values/dblp", "values/glottolog"):
        for row in corpora.json_lines(f"{name}.jsonl.gz"):
            for text in row.get("references") or [row.get("title", "")]:
                yield re.sub(r"<[^<>]*>", " ", text).replace("‐", "-")


def _filter(words: Counter[str]) -> np.ndarray:
    """Words that occur once stay out of it, so that training meets unknown ones too."""
    counts: Counter[str] = Counter()
    for word, count in words.items():
        parts = word.lower().split("-")
        counts.update(dict.fromkeys([*parts, *map("-".join, pairwise(parts))], count))
    bits = np.zeros(FILTER_BITS, bool)
    bits[[i for word, count in counts.items() if count > 1 for i in places(word)]] = True
    return bits


def _examples(counts: Counter[str], rng: random.Random) -> Iterator[tuple[str, str, bool]]:
    for word, count in sorted(counts.items()):
        own = [i for i, letter in enumerate(word) if letter == "-" and word[i + 1].islower()]
        anywhere = [i for i in range(2, len(word) - 1) if word[i - 2 : i + 2].isalpha()]
        anywhere = [i for i in anywhere if word[i].islower()]
        syllables = [i for i in anywhere if _SYLLABLE_END.match(word, i)]
        for _ in range(min(count, _MOST_REPEATS)):
            yield from ((word[:i], word[i + 1 :], True) for i in own)
            if breaks := anywhere if rng.random() < _ODD_BREAKS else syllables:
                i = rng.choice(breaks)
                yield word[:i], word[i:], False


def fitted() -> np.ndarray:
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    words = Counter(word for text in _texts() for word in _WORD.findall(text))
    counts, bits = Counter(_examples(words, random.Random(0))), _filter(words)
    columns = np.array([features(before, after, bits) for before, after, _ in counts])
    rows = np.arange(0, columns.size + 1, columns.shape[1])
    table = csr_matrix((np.ones(columns.size), columns.ravel(), rows), (len(columns), BUCKETS))
    is_own, weights = np.array([own for *_, own in counts]), np.array([*counts.values()], float)
    weights[is_own] *= (
        _OWN_SHARE / (1 - _OWN_SHARE) * weights[~is_own].sum() / weights[is_own].sum()
    )
    model = LogisticRegression(C=_STRENGTH, solver="liblinear")
    found = np.append(model.fit(table, is_own, weights).coef_, model.intercept_)
    rounded = np.round(found * 127 / np.abs(found).max()).astype(np.int8)
    return np.append(rounded, np.packbits(bits).view(np.int8))


if __name__ == "__main__":
    np.save(sys.argv[1], fitted())
