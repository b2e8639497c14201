"""The last steps of a job with `--merge` or `--match`, and what the user is told of them."""

import sys
from collections import Counter
from collections.abc import Iterable

from tqdm import tqdm

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.references.matching.matches import Catalogue, matched
from elcrf_allennlp.references.matching.merging import merged
from elcrf_allennlp.references.writers.report import urgency


def finished(
    results: Iterable[Prediction], merge: bool, catalogue: Catalogue | None
) -> list[Prediction]:
    found = merged(results) if merge else list(results)
    if merge:
        mentions = sum(len(one["sources"]) for one in found)
        print(f"References: {mentions:,}. Distinct works: {len(found):,}.", file=sys.stderr)
    if catalogue is None:
        return found
    found = [matched(one, catalogue) for one in tqdm(found, "Matching", disable=None)]
    for one in found:
        if not urgency(one):
            print(
                f"WARNING: {one['file']}, line {one['line']}: {one['match']['note']}",
                file=sys.stderr,
            )
    counts = Counter(one["match"]["status"] for one in found).most_common()
    print("Matches:", ", ".join(f"{n:,} {status}" for status, n in counts), file=sys.stderr)
    return found
