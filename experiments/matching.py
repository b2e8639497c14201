"""Scores merging, with identifiers hidden: `python -m experiments.matching [dev|test]`.

The gold is PubMed's ids, or for the synthetic texts, the work that each was written from.
"""

import re
import sys
from collections import Counter
from collections.abc import Hashable, Sequence
from math import comb

from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.outputs.tables import percent, text_table
from elcrf_allennlp.recipes.match_weights import (
    near_pairs,
    parsed,
    real_mentions,
    synthetic_mentions,
)
from elcrf_allennlp.references.matching.merging import groups
from elcrf_allennlp.references.matching.works import work_in


def pairwise(found: Sequence[Hashable], gold: Sequence[Hashable]) -> Tally:
    sides = zip(found, gold, strict=True), found, gold
    return Tally(*(sum(comb(n, 2) for n in Counter(side).values()) for side in sides))


def exact_key(result: Prediction) -> Hashable:
    """The baseline: the title's letters and the year."""
    record = result["record"]
    title = re.sub(r"\W", "", record.get("title", result["text"]).casefold())
    return title, record.get("issued", {"date-parts": [[0]]})["date-parts"][0][0]


def near_misses(part: str) -> str:
    """Real pairs with one first author and like titles, of which many are two works."""
    mentions = list(real_mentions(part))
    results = parsed(mentions)
    pairs, rows = list(near_pairs(list(map(work_in, results)))), []
    gold = [mentions[i].work == mentions[j].work for i, j in pairs]
    for name, some in (("As printed", results), ("Less volume and page", [*map(_brief, results)])):
        merged = [len(groups([some[i], some[j]])) == 1 for i, j in pairs]
        tally = Tally(sum(map(min, merged, gold)), sum(merged), sum(gold))
        scores = map(percent, (tally.precision, tally.recall))
        rows.append([name, len(pairs), gold.count(False), *scores, tally.predicted - tally.correct])
    return text_table(["Near misses", "Pairs", "Two works", "Precision", "Recall", "False"], rows)


def _brief(result: Prediction) -> Prediction:
    """Its text up to the volume, as a style with no volume or page would give it."""
    place = ("volume", "issue", "page")
    starts = [s["start"] for s in result["spans"] if s["label"] in ("volume", "issue", "pages")]
    record = {name: value for name, value in result["record"].items() if name not in place}
    return result | {"record": record, "text": result["text"][: min(starts, default=None)]}


def report(part: str) -> str:
    rows = []
    sets = {"PMC": list(real_mentions(part)), "Synthetic styles": synthetic_mentions(part, 1000)}
    for name, mentions in sets.items():
        results, gold = parsed(mentions), [one.work for one in mentions]
        ours = {i: n for n, group in enumerate(groups(results)) for i in group}
        methods = {
            "Ours": [ours[i] for i in range(len(gold))],
            "Exact keys": list(map(exact_key, results)),
        }
        for method, found in methods.items():
            tally = pairwise(found, gold)
            scores = map(percent, (tally.precision, tally.recall, tally.f1))
            rows.append([name, len(gold), method, *scores, tally.predicted - tally.correct])
    return text_table(["Set", "References", "", "Precision", "Recall", "F1", "False pairs"], rows)


if __name__ == "__main__":
    for table in (report, near_misses):
        print(table((*sys.argv[1:], "dev")[0]))
