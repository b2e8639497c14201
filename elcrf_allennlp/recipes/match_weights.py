"""Fits the weights of `matching/`: `python -m ...recipes.match_weights FILE`.

Its pairs are those that the index proposes, among references whose work is known: real ones by
their PubMed ids, and synthetic ones that write a real work, or a near relative, in several styles.
To those it adds the near misses within each author's works.
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from elcrf_allennlp.recipes import pmc
from elcrf_allennlp.recipes.corpora import json_lines
from elcrf_allennlp.recipes.pieces import text_of
from elcrf_allennlp.recipes.restyling import in_several_styles
from elcrf_allennlp.recipes.slip_data import Example, slip_examples
from elcrf_allennlp.references.finding.parsed import parsed as by_the_parser
from elcrf_allennlp.references.matching import agreement, index
from elcrf_allennlp.references.matching.comparison import are_alike, evidence
from elcrf_allennlp.references.matching.contradictions import contradiction
from elcrf_allennlp.references.matching.works import Work, work_in
from elcrf_allennlp.references.shapes import Reference

_WORKS, _NEAR_MISSES = 4000, 400  # works that are written in several styles
_SLIGHT = 0.15  # a smaller weight is not kept
_NAMED_IDENTIFIER = re.compile(r"(?i)\s*(?:doi|pmid|pmcid):?\s*$")


class Mention(NamedTuple):
    work: str
    text: str
    file: str = ""


def part_of(doi: str) -> str:
    """Two mentions of a work are rare in the parser's small held-out parts, so these are larger."""
    part = pmc.part_of(doi)
    return part if part != "train" else random.Random(doi).choice(("train", "train", "dev", "test"))


def real_mentions(part: str) -> Iterator[Mention]:
    """With their identifiers taken out."""
    for article in json_lines("pmc/tagged.jsonl.gz"):
        for citation in pmc.citations(article) if part_of(article["doi"]) == part else ():
            if ids := citation.xpath(".//pub-id[@pub-id-type='pmid']/text()"):
                text = text_of(p for p in pmc.printed(citation) if p.label != "identifier")
                text = _NAMED_IDENTIFIER.sub("", text.strip())
                yield Mention(ids[0].strip(), text, article["doi"])


def synthetic_mentions(part: str, count: int, near_misses: bool = False) -> list[Mention]:
    works = [one.pieces for one in pmc.references() if one.part == part]
    texts = in_several_styles(works, count, random.Random(part), near_misses)
    return [Mention(*pair) for pair in texts]


def parsed(mentions: Sequence[Mention]) -> list[Reference]:
    results = by_the_parser([one.text for one in mentions])
    for mention, result in zip(mentions, results, strict=True):
        result["file"] = mention.file or mention.text
        for name in result["record"].keys() & {"DOI", "PMID", "number"}:
            del result["record"][name], result["confidence"][name]
    return results


def near_pairs(works: Sequence[Work]) -> Iterator[tuple[int, int]]:
    """Those with one first author and like titles: repeats, and the near misses among them."""
    by_author: dict[str, list[int]] = {}
    for i, work in enumerate(works):
        if work.people and work.title:
            by_author.setdefault(work.people[0], []).append(i)
    for group in by_author.values():
        for i, j in combinations(group, 2):
            if agreement.of_titles(works[i], works[j]) != "other":
                yield i, j


def without(work: Work, *numbers: str) -> Work:
    """As a brief style or a database would give it, with none of these to tell it by."""
    lost = {getattr(work, name) for name in numbers} | work.issue | {work.last_page}
    lost -= set(work.title.split())
    text = " ".join(word for word in work.text.split() if word not in lost)
    work = work._replace(page="", last_page="", issue=frozenset(), text=text)
    return work._replace(volume="", parts=frozenset()) if "volume" in numbers else work


def _pairs(mentions: Sequence[Mention], are_real: bool = False) -> Iterator[Example]:
    """The evidence of each pair that nothing contradicts, and whether it is one work."""
    works = list(map(work_in, parsed(mentions)))
    pairs = [(works[i], works[j], i, j) for i, j in index.near_pairs(works)]
    brief = [without(work, "volume", "page") for work in works]
    for i, j in near_pairs(works):
        pairs.append((brief[i], brief[j], i, j))
        if are_real:  # beside a record that is in press, or has lost its pages
            pairs += (works[i], brief[j], i, j), (works[i], without(works[j], "page"), i, j)
    for a, b, i, j in pairs:
        if are_alike(a, b) and not contradiction(a, b):
            yield tuple(evidence(a, b)), mentions[i].work == mentions[j].work


def fitted(examples: Iterable[Example]) -> dict[str, float]:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    counts = Counter(examples)
    columns = DictVectorizer()
    model = LogisticRegression(fit_intercept=False, max_iter=2000)
    table = columns.fit_transform([Counter(names) for names, _ in counts])
    model.fit(table, [is_same for _, is_same in counts], list(counts.values()))
    found = zip(columns.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    return {name: weight for name, weight in found if abs(weight) >= _SLIGHT}


def pair_examples() -> Iterator[Example]:
    yield from _pairs(list(real_mentions("train")), are_real=True)
    yield from _pairs(synthetic_mentions("train", _WORKS))
    yield from _pairs(synthetic_mentions("train", _NEAR_MISSES, near_misses=True))


if __name__ == "__main__":
    weights = {"slips": fitted(slip_examples())}
    # Which pairs contradict each other depends on the slips.
    with mock.patch("elcrf_allennlp.references.matching.weights._weights", lambda: weights):
        weights["pairs"] = fitted(pair_examples())
    Path(sys.argv[1]).write_text(json.dumps(weights, separators=(",", ":")) + "\n", "utf-8")
