"""The last step of a job with `--merge` or `--match`, and what the user is told."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tqdm import tqdm

from elcrf_allennlp.engine.task import Plan
from elcrf_allennlp.references.matcher import catalogue
from elcrf_allennlp.references.matching.matches import Catalogue, matched
from elcrf_allennlp.references.matching.merging import grouped, works_of
from elcrf_allennlp.references.review import Review
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.report import urgency

_NEW = ("not-found", "failed")


class MergeAndMatch(Plan[Reference]):
    """An audit gets the works that are `withheld` too."""

    is_whole = True

    def __init__(
        self, flags: argparse.Namespace, merges: bool, is_audited: bool, inputs: list[str]
    ) -> None:
        super().__init__()
        self._merges, self._only_new, self._is_audited = merges, bool(flags.only), is_audited
        self.inputs += [flags.match] if flags.match else []
        self.outputs |= {"--review": flags.review} if flags.review else {}
        self._review = flags.review and Review(flags.review, [*inputs, *self.inputs])
        self._catalogue = flags.match and catalogue(flags.match, flags.mailto, flags.crossref_url)

    def finished(self, results: Sequence[Reference]) -> Iterator[Reference]:
        """As a stream, since the results may lie on disk. The counts follow the last."""
        found = _merged(results, self._review) if self._merges else iter(results)
        return self._checked(found, self._catalogue) if self._catalogue else found

    def _checked(self, found: Iterable[Reference], against: Catalogue) -> Iterator[Reference]:
        statuses = Counter[str]()
        for result in tqdm(found, "Matching", disable=None):
            one = matched(result, against)
            statuses[one["match"]["status"]] += 1
            if not urgency(one):
                _say(f"WARNING: {one['file']}, line {one['line']}: {one['match']['note']}")
            if not self._only_new or one["match"]["status"] in _NEW:
                yield one
            elif self._is_audited:
                yield one | {"withheld": "the library has it"}
        self.has_failed = "failed" in statuses
        _say("Matches: " + ", ".join(f"{n:,} {status}" for status, n in statuses.most_common()))
        if self._only_new:
            _say(f"Not in the library, and written: {sum(statuses[one] for one in _NEW):,}.")


def _merged(results: Sequence[Reference], review: Review | None) -> Iterator[Reference]:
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
