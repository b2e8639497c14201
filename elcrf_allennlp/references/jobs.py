"""The first and last steps of a job with `--merge` or `--match`, and what the user is told."""

import os
import sys
from collections import Counter
from collections.abc import Iterable

from tqdm import tqdm

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.references.libraries.reading import library_records
from elcrf_allennlp.references.matching.matches import Catalogue, Library, matched
from elcrf_allennlp.references.matching.merging import merged
from elcrf_allennlp.references.writers.report import urgency
from elcrf_allennlp.sources.text import read_whole


def catalogue(
    name: str | os.PathLike[str], mailto: str | None, address: str | None, keep: bool = True
) -> Catalogue:
    """Crossref, or a library, which is read at once so that a bad one stops a job early."""
    if name == "crossref":
        from elcrf_allennlp.references.matching.crossref import Crossref

        return Crossref(address, mailto, keep)
    return Library(library_records(read_whole(os.fspath(name)), os.fspath(name)))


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
