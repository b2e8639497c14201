"""Finds the few works that are worth comparing with one, so that no job compares all pairs."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from elcrf_allennlp.references.matching.works import Work

_END = 20  # the letters at each end of a title that make a key
_CROWDED = 12  # a key with more works than this tells little, and only the latest are tried


def keys_of(work: Work) -> list[Hashable]:
    """Two mentions of a work share one of these unless several fields are wrong at once."""
    title, first = work.title.replace(" ", ""), work.people[:1]
    keys: list[Hashable] = [value for values in work.identifiers for value in values]
    if title:
        keys += (title, work.volume, work.issue, work.page), (title, first, work.year)
        keys += title, (title[:_END], work.year), (title[-_END:], "end", work.year)
        keys += (first, title[: _END // 2]), (first, "end", title[-_END // 2 :])
    if work.second_start:
        rest = "".join(work.title.split()[work.second_start :])
        keys.append((rest[:_END], work.year))
    if work.page:
        keys += (work.volume, work.page), (first, "page", work.page)
    if first:
        keys.append((first, work.initials[0], work.year))
    return keys


class Index:
    def __init__(self) -> None:
        self._numbers: dict[Hashable, list[int]] = defaultdict(list)

    def add(self, keys: Iterable[Hashable], number: int) -> None:
        for key in keys:
            if number not in (numbers := self._numbers[key])[-_CROWDED:]:
                numbers.append(number)

    def candidates(self, keys: Iterable[Hashable]) -> list[int]:
        found = (self._numbers.get(key, ())[-_CROWDED:] for key in keys)
        return sorted({number for some in found for number in some})


def near_pairs(works: Iterable[Work]) -> Iterator[tuple[int, int]]:
    index = Index()
    for number, work in enumerate(works):
        keys = keys_of(work)
        yield from ((other, number) for other in index.candidates(keys))
        index.add(keys, number)
