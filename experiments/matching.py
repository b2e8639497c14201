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
from elcrf_allennlp.references.matching.merging import groups
from elcrf_allennlp.references.recipe.match_weights import parsed, real_mentions, synthetic_mentions


def pairwise(found: Sequence[Hashable], gold: Sequence[Hashable]) -> Tally:
    sides = zip(found, gold, strict=True), found, gold
    return Tally(*(sum(comb(n, 2) for n in Counter(side).values()) for side in sides))


def exact_key(result: Prediction) -> Hashable:
    """The baseline: the title's letters and the year."""
    record = result["record"]
    title = re.sub(r"\W", "", record.get("title", result["text"]).casefold())
    return title, record.get("issued", {"date-parts": [[0]]})["date-parts"][0][0]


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
    print(report((*sys.argv[1:], "dev")[0]))
