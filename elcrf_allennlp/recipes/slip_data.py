"""Pairs of spellings for `matching/slips.py`, from the titles that PubMed Central's articles cite.

One word is what differs between two citations of one PubMed id, and a real word that we respell or
damage. Two words are those that look alike and are each used in several titles.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from rapidfuzz import process
from rapidfuzz.distance import OSA

from elcrf_allennlp.recipes import pmc
from elcrf_allennlp.recipes.corpora import json_lines
from elcrf_allennlp.references import hyphens
from elcrf_allennlp.references.matching import slips
from elcrf_allennlp.references.matching.works import plain

Example = tuple[tuple[str, ...], bool]  # the features of a pair, and whether it is one thing
# British spellings and plurals, which count where the titles have both forms.
_VARIANTS = (
    *((r"[ao]e(?=\w\w)", "e"), (r"(?<=\w\w\w)our", "or"), (r"(?<=\w\w\w)ll(?=ed|ing|or)", "l")),
    *((r"(?<=\w\w\w[iy])s(?=e|ing|ation)", "z"), (r"(?<=\w\w[tb])re(?=s?$)", "er")),
    *((r"(?<=sul)ph", "f"), (r"(?<=\w\w\w[^s])s$", ""), (r"(?<=amm)e$|(?<=log)ue$", "")),
)
_MISREAD = (("m", "rn"), ("e", "c"), ("i", "l"))
_USED, _MISTYPED, _NEIGHBOURS = 3, 12_000, 4  # titles; words; the most look-alikes of a word
_UNSEEN = 0.25  # how often a real word is taken to be one that the corpora lack


def slip_examples() -> Iterator[Example]:
    rng, titles = random.Random(0), _titles()
    counts = Counter(word for some in titles.values() for word in {w for t in some for w in t})
    used = sorted(w for w, n in counts.items() if n >= _USED and slips.are_near(w, f"{w}s"))
    same = {frozenset(pair) for some in titles.values() for pair in _replaced(some)}
    for word in counts:
        forms = {word}
        for pattern, other in _VARIANTS:
            forms |= {re.sub(pattern, other, form) for form in forms}
        same |= {frozenset((word, form)) for form in forms - {word} if form in counts}
    typed = [(word, _mistyped(word, rng)) for word in rng.choices(used, k=_MISTYPED)]
    pairs = [(a, b, True) for a, b in sorted(map(sorted, same))]
    pairs += [(word, slip, True) for word, slip in typed if slip not in counts]
    twice = ((slip, _mistyped(word, rng)) for word, slip in typed[: _MISTYPED // 3])
    pairs += [(a, b, True) for a, b in twice if a not in counts and b not in counts]
    for word in used:
        near = process.extract(word, used, scorer=OSA.distance, limit=_NEIGHBOURS + 1)
        pairs += [(word, one, False) for one, *_ in near if frozenset((word, one)) not in same]
    for a, b, is_same in pairs:
        if slips.are_near(a, b):
            known = sum(hyphens.is_known(word) and rng.random() > _UNSEEN for word in (a, b))
            yield tuple(slips.features(a, b, known)), is_same


def _titles() -> dict[str, set[tuple[str, ...]]]:
    """The wordings of each work's title."""
    found = defaultdict(set)
    for name in ("tagged", "fields"):
        for article in json_lines(f"pmc/{name}.jsonl.gz"):
            for one in pmc.citations(article) if pmc.part_of(article["doi"]) == "train" else ():
                title = plain("".join(one.xpath(".//article-title//text()")))
                work = "".join(one.xpath(".//pub-id[@pub-id-type='pmid']/text()")) or title
                found[work].add(tuple(title.split()))
    return found


def _replaced(titles: set[tuple[str, ...]]) -> Iterator[tuple[str, str]]:
    for first, second in combinations(sorted(titles), 2):
        if len(first) == len(second):
            changed = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
            yield from changed if len(changed) <= 2 else ()


def _mistyped(word: str, rng: random.Random) -> str:
    """With a letter added, lost, swapped, misread or, more rarely, replaced."""
    at, letter = rng.randrange(1, len(word)), rng.choice("aeinorst" * 3 + "bcdfghklmpuvwy")
    start, end = word[:at], word[at:]
    added, lost, replaced = start + letter + end, start + end[1:], start + letter + end[1:]
    swapped = start + end[1:2] + end[0] + end[2:]
    misread = word.replace(*rng.choice(_MISREAD), 1)
    return rng.choices((added, lost, swapped, misread, replaced), (8, 8, 4, 6, 1))[0]
