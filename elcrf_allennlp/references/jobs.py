"""The first and last steps of a job with `--merge` or `--match`, and what the user is told."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from tqdm import tqdm

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.references.libraries.reading import library_records
from elcrf_allennlp.references.matching.matches import Catalogue, Library, matched
from elcrf_allennlp.references.matching.merging import grouped, works_of
from elcrf_allennlp.references.review import Review
from elcrf_allennlp.references.writers.report import urgency
from elcrf_allennlp.sources.text import read_whole

_NEW = ("not-found", "failed")


def catalogue(
    name: str | os.PathLike[str], mailto: str | None, address: str | None, keep: bool = True
) -> Catalogue:
    """Crossref, or a library, which is read at once so that a bad one stops a job early."""
    if name == "crossref":
        from elcrf_allennlp.references.matching.crossref import Crossref

        return Crossref(address, mailto, keep)
    return Library(library_records(read_whole(os.fspath(name)), os.fspath(name)))


def finished(
    results: Sequence[Prediction],
    merge: bool,
    catalogue: Catalogue | None,
    only_new: bool,
    review: Review | None = None,
    is_audited: bool = False,
) -> Iterator[Prediction]:
    """As a stream, since the results may lie on disk. The counts follow the last. An audit gets
    the works that are `withheld` too."""
    found = _merged(results, review) if merge else iter(results)
    if catalogue is None:
        yield from found
        return
    statuses = Counter[str]()
    for one in map(partial(matched, catalogue=catalogue), tqdm(found, "Matching", disable=None)):
        statuses[one["match"]["status"]] += 1
        if not urgency(one):
            _say(f"WARNING: {one['file']}, line {one['line']}: {one['match']['note']}")
        if not only_new or one["match"]["status"] in _NEW:
            yield one
        elif is_audited:
            yield one | {"withheld": "the library has it"}
    _say("Matches: " + ", ".join(f"{n:,} {status}" for status, n in statuses.most_common()))
    if only_new:
        _say(f"Not in the library, and written: {sum(statuses[status] for status in _NEW):,}.")


def _merged(results: Sequence[Prediction], review: Review | None) -> Iterator[Prediction]:
    grouping, by_file = grouped(results, review.answers if review else ()), Counter[str]()
    for work in works_of(results, grouping):
        by_file.update(source["file"] for source in work["sources"])
        yield work
    for file, count in sorted(by_file.items()) if len(by_file) > 1 else ():
        _say(f"Found in {file}: {count:,}")
    counts = f"References: {len(results):,}. Distinct works: {len(grouping.groups):,}."
    _say(f"{counts} Repeats removed: {len(results) - len(grouping.groups):,}.")
    said = f"Doubtful pairs: {len(grouping.doubts):,}."
    if grouping.doubts:
        where = review.path if review else "the file that --review pairs.csv writes"
        said += f" Each is kept as two works until you answer same or different in {where}."
    _say(said)
    if review:
        for remark in review.remarks(grouping):
            _say(remark)
        review.save(results, grouping.doubts)


def _say(message: str) -> None:
    tqdm.write(message, sys.stderr)
