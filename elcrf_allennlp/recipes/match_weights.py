"""Fits the weights of `matching/comparison.py`: `python -m ...recipes.match_weights FILE`.

Its pairs are those that the index proposes, among references whose work is known: real ones by
their PubMed ids, and synthetic ones that write a real work, or a near relative, in several styles.
To those it adds the near misses within each author's works.
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from elcrf_allennlp.engine.runtime.model import shipped
from elcrf_allennlp.engine.tagging.predictions import predict
from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.recipes import pmc
from elcrf_allennlp.recipes.corpora import json_lines
from elcrf_allennlp.recipes.pieces import text_of
from elcrf_allennlp.recipes.restyling import in_several_styles
from elcrf_allennlp.references.fields.record import described
from elcrf_allennlp.references.matching import agreement
from elcrf_allennlp.references.matching.comparison import evidence
from elcrf_allennlp.references.matching.contradictions import contradiction
from elcrf_allennlp.references.matching.index import Index, keys_of
from elcrf_allennlp.references.matching.works import Work, work_in
from elcrf_allennlp.references.shipped import PARSER

_WORKS, _NEAR_MISSES = 4000, 400  # works that are written in several styles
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
                yield Mention(
                    ids[0].strip(), _NAMED_IDENTIFIER.sub("", text.strip()), article["doi"]
                )


def synthetic_mentions(part: str, count: int, near_misses: bool = False) -> list[Mention]:
    works = [one.pieces for one in pmc.references() if one.part == part]
    texts = in_several_styles(works, count, random.Random(part), near_misses)
    return [Mention(*pair) for pair in texts]


def parsed(mentions: Sequence[Mention]) -> list[Prediction]:
    texts = [one.text for one in mentions]
    results = predict(shipped(PARSER), texts, {}, lambda s, text, _, f: described(s, text, f))
    for mention, result in zip(mentions, results, strict=True):
        result["file"] = mention.file or mention.text
        for name in ("DOI", "PMID", "number"):
            result["record"].pop(name, None)
            result["confidence"].pop(name, None)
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


def without_its_place(work: Work) -> Work:
    """As a brief style would give it, with no volume, issue or page to tell it by."""
    place = {work.volume, work.issue, work.page} - set(work.title.split())
    text = " ".join(word for word in work.text.split() if word not in place)
    return work._replace(volume="", issue="", page="", parts=frozenset(), text=text)


def _pairs(mentions: Sequence[Mention]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The evidence of each pair that nothing contradicts, and whether it is one work."""
    works, index, pairs = list(map(work_in, parsed(mentions))), Index(), []
    for i, work in enumerate(works):
        pairs += [(work, works[j], i, j) for j in index.candidates(keys_of(work))]
        index.add(keys_of(work), i)
    brief = list(map(without_its_place, works))
    pairs += [(brief[i], brief[j], i, j) for i, j in near_pairs(works)]
    for a, b, i, j in pairs:
        if not contradiction(a, b):
            yield tuple(evidence(a, b)), mentions[i].work == mentions[j].work


def fitted() -> dict[str, float]:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    sets = (
        list(real_mentions("train")),
        synthetic_mentions("train", _WORKS),
        synthetic_mentions("train", _NEAR_MISSES, near_misses=True),
    )
    counts = Counter(pair for mentions in sets for pair in _pairs(mentions))
    columns, model = DictVectorizer(), LogisticRegression(fit_intercept=False, max_iter=2000)
    table = columns.fit_transform([dict.fromkeys(names, 1) for names, _ in counts])
    model.fit(table, [is_same for _, is_same in counts], list(counts.values()))
    return dict(zip(columns.feature_names_, model.coef_[0].round(2).tolist(), strict=True))


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(fitted(), indent=1) + "\n", "utf-8")
