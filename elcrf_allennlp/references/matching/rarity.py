"""Weighs a title by its rarity in the input: "Editorial" says little of which work is meant."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from elcrf_allennlp.references.matching.works import Work

_SHORT, _LONG = 2, 6  # words
_RECURRING = 3  # volumes, issues, first authors or DOIs


def with_common_titles(works: Sequence[Work]) -> list[Work]:
    seen: dict[tuple[Hashable, int], set[Hashable]] = defaultdict(set)
    for work in works:
        marks: Sequence[object] = work.volume, work.issue, work.people[:1], work.identifiers.doi
        for kind, mark in enumerate(marks if work.title and work.container else ()):
            seen[_heading(work), kind].update([mark] if mark else [])
    counts: dict[Hashable, int] = defaultdict(int)
    for (heading, _), some in seen.items():
        counts[heading] = max(counts[heading], len(some))

    def is_common(work: Work) -> bool:
        """A long title must recur more often, since one study is shown at several meetings."""
        length = len(work.title.split())
        is_short = work.is_exact and work.kind == "article-journal" and 0 < length <= _SHORT
        recurs = counts[_heading(work)] >= _RECURRING + (length >= _LONG)
        return bool(work.container) and (is_short or recurs)

    return [work._replace(is_common=True) if is_common(work) else work for work in works]


def _heading(work: Work) -> Hashable:
    """Letters about one paper share a long title, and their authors tell them apart."""
    return work.title, work.people[:1] if len(work.title.split()) >= _LONG else ()
