"""Scores merging: `python -m experiments.matching dev|test|searches`.

For references, with identifiers hidden, the gold is PubMed's ids, or for the synthetic texts, the
work that each was written from. The searches are bib-dedupe's, in `$ELCRF_DATA/repeats`.
"""

import csv
import os
import re
import sys
from collections import Counter
from collections.abc import Hashable, Sequence
from math import comb
from pathlib import Path

from elcrf_allennlp import load
from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.outputs.tables import percent, text_table
from elcrf_allennlp.recipes.match_weights import (
    near_pairs,
    parsed,
    real_mentions,
    synthetic_mentions,
)
from elcrf_allennlp.references.matching.merging import grouped, groups
from elcrf_allennlp.references.matching.works import work_in
from elcrf_allennlp.references.shapes import Answer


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
        methods: dict[str, Sequence[Hashable]] = {
            "Ours": [ours[i] for i in range(len(gold))],
            "Exact keys": list(map(exact_key, results)),
        }
        for method, found in methods.items():
            tally = pairwise(found, gold)
            scores = map(percent, (tally.precision, tally.recall, tally.f1))
            rows.append([name, len(gold), method, *scores, tally.predicted - tally.correct])
    return text_table(["Set", "References", "", "Precision", "Recall", "F1", "False pairs"], rows)


def searches() -> list[Path]:
    return sorted(Path(os.environ["ELCRF_DATA"], "repeats").glob("*/records_pre_merged.csv"))


def removed_and_lost(works: Sequence[Sequence[str]], search: Path) -> tuple[str, int]:
    """Of works as lists of ids. A group of n records that holds g works has removed n - g repeats,
    and lost g - 1 works."""
    with search.with_name("merged_record_ids.csv").open(encoding="utf-8") as file:
        gold = {one: row[0] for row in list(csv.reader(file))[1:] for one in row[0].split(";")}
    counts = [len({gold.get(one, one) for one in work}) for work in works]
    removed = sum(map(len, works)) - sum(counts)
    return percent(removed / (len(gold) - len(set(gold.values())))), sum(counts) - len(works)


def of_searches() -> str:
    """The doubtful pairs are then answered from the gold."""
    rows = []
    for search in searches():
        results = list(load().files(search))
        ids, found = [one["record"]["id"] for one in results], grouped(results)
        answers = [
            Answer(keys=doubt["keys"], answer="same")
            for doubt in found.doubts
            if not removed_and_lost([[ids[i] for i in doubt["positions"]]], search)[1]
        ]
        before, after = (
            removed_and_lost([[ids[i] for i in group] for group in one.groups], search)
            for one in (found, grouped(results, answers))
        )
        rows.append([search.parent.name, len(ids), *before, len(found.doubts), after[0]])
    return text_table(["Search", "Records", "Removed", "Lost", "Asked", "Then removed"], rows)


if __name__ == "__main__":
    if (part := (*sys.argv[1:], "dev")[0]) == "searches":
        print(of_searches())
    else:
        print(report(part), near_misses(part), sep="\n")
