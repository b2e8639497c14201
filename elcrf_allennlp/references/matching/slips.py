"""The probability that two spellings are one word, and not two words that look alike.

It is a logistic regression on the letters that differ, which `make matcher` fits.
"""

from functools import lru_cache

from rapidfuzz.distance import OSA, Levenshtein

from elcrf_allennlp.references import hyphens
from elcrf_allennlp.references.matching import weights

MOST_EDITS, SHORTEST = 3, 4  # letters; other pairs are never a slip


def are_near(a: str, b: str) -> bool:
    is_spelt = (a + b).isalpha() and (a + b).isascii() and min(len(a), len(b)) >= SHORTEST
    return is_spelt and 0 < OSA.distance(a, b, score_cutoff=MOST_EDITS) <= MOST_EDITS


def features(a: str, b: str, known: int) -> list[str]:
    """`known` counts those of the two that are words of the open corpora."""
    a, b = sorted((a, b), key=lambda word: (len(word), word))
    edits = OSA.distance(a, b)
    found = [f"{edits} edits, {known} known", f"{edits} edits in {min(len(a) // 3, 4)} threes"]
    if not known and any(map(hyphens.is_known, _shortened(a) & _shortened(b))):
        return [*found, "each is a word and a stray letter"]
    if edits == 1 and sorted(a) == sorted(b):
        return [*found, f"swapped, {known} known"]
    for kind, start, end, first, past in Levenshtein.opcodes(a, b).as_list():
        if kind != "equal":
            change = ">".join(sorted((a[start:end], b[first:past])))
            place = "start" if not start else "end" if end == len(a) else min(start, 5)
            before, after = a[start - 1 : start] or "^", a[end : end + 1] or "$"
            found += f"{kind}, {known} known", f"{kind} at {place}", change
            found += f"{before}({change})", f"({change}){after}"
    return found


def _shortened(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(1, len(word))}


@lru_cache(maxsize=1 << 14)
def probability(a: str, b: str) -> float:
    if not are_near(a, b):
        return 0.0
    return weights.probability("slips", features(a, b, hyphens.is_known(a) + hyphens.is_known(b)))
