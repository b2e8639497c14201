"""Decides which results are one work, and which pairs a person should look at."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from elcrf_allennlp.references.matching import agreement, comparison
from elcrf_allennlp.references.matching.agreement import Anchor
from elcrf_allennlp.references.matching.answers import DIFFERENT, SAME, key_of
from elcrf_allennlp.references.matching.contradictions import contradiction, firm_contradiction
from elcrf_allennlp.references.matching.index import near_pairs
from elcrf_allennlp.references.matching.rarity import with_common_titles
from elcrf_allennlp.references.matching.titles import same_titles
from elcrf_allennlp.references.matching.uniting import united
from elcrf_allennlp.references.matching.works import Work, work_in
from elcrf_allennlp.references.shapes import Answer, Doubt, Reference

SURE = 0.7  # a false merge loses a reference, and a missed one only repeats it
_COMPARED = 12  # of a work's wordings, the first so many must bear each newcomer
_ASKED = 3  # pairs, for a work that has only its identifier in common with many, as in a book
_ANSWERED, _COPY = "a repeat: the answer was “same”", "a repeat: the fields are the same"


class Grouping(NamedTuple):
    """All of it is plain data, by the positions of the results."""

    groups: list[list[int]]  # each work's mentions, in the order of first mention
    reasons: list[str]  # why each result is in its group; empty for one that stands alone
    doubts: list[Doubt]  # those that have no answer yet
    unheeded: list[Answer]  # each "same" that would have joined records said to be different
    unused: list[Answer]  # those about a record that is not among the results


@dataclass(slots=True)
class _Wording:
    """The mentions that read alike, which are compared as one."""

    work: Work
    positions: list[int] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    letters: dict[str, str] = field(default_factory=dict)  # by file; 2019a and 2019b are two works


class _Link(NamedTuple):
    first: int
    second: int
    anchor: Anchor
    probability: float


class _Said(NamedTuple):
    first: int
    second: int
    answer: Answer


class _Works:
    """Sets of wordings, which grow by joining."""

    def __init__(self, wordings: list[_Wording]) -> None:
        self.wordings = wordings
        self.of = list(range(len(wordings)))  # the number of each wording's set
        self.members = {number: [number] for number in self.of}
        self.reasons: dict[int, str] = {}  # why each wording was joined to another
        self.apart: dict[int, set[int]] = defaultdict(set)  # by set, wordings that may never join

    def part(self, first: int, second: int) -> None:
        self.apart[self.of[first]].add(second)
        self.apart[self.of[second]].add(first)

    def are_apart(self, first: int, second: int) -> bool:
        return any(self.of[one] == self.of[second] for one in self.apart.get(self.of[first], ()))

    def join(self, first: int, second: int, reason: str) -> None:
        for number in (first, second):
            if reason == _ANSWERED or number not in self.reasons:
                self.reasons[number] = reason
        small, large = sorted({self.of[first], self.of[second]}, key=lambda n: len(self.members[n]))
        for number in self.members[small]:
            self.of[number] = large
        self.members[large] += self.members.pop(small)
        self.apart[large] |= self.apart.pop(small, set())

    def objection(self, link: _Link, cores: Sequence[int]) -> str:
        """A vague mention must not chain two works together. A core holds the wordings that anchors
        have joined, and but for a firm contradiction, it is enough to agree with one of them."""
        pairs: dict[tuple[int, int], list[tuple[Work, Work]]] = defaultdict(list)
        sides = (self.members[self.of[one]][:_COMPARED] for one in (link.first, link.second))
        has_one_title = same_titles(self.wordings[link.first].work, self.wordings[link.second].work)
        for i, j in product(*sides):
            a, b = self.wordings[i], self.wordings[j]
            if any(a.letters.get(file, letter) != letter for file, letter in b.letters.items()):
                return "one list cites them as two works"
            if (i, j) != (link.first, link.second):
                first, second = a.work, b.work
                if has_one_title and (i == link.first or j == link.second):
                    first = first._replace(title=second.title)  # the link brings no new one
                anchor = max(link.anchor, agreement.anchor(first, second))
                if why := firm_contradiction(first, second, anchor):
                    return f"{why}, in another copy"
                pairs[cores[i], cores[j]].append((first, second))
        pairs.pop((cores[link.first], cores[link.second]), None)
        for some in () if link.anchor else pairs.values():
            if all(contradiction(*pair) for pair in some):
                return f"{contradiction(*some[0])}, in another copy"
        return ""


def grouped(results: Sequence[Reference], answers: Iterable[Answer] = ()) -> Grouping:
    """It depends on nothing but its arguments."""
    answers = list(answers)
    wordings = _wordings(results, {key for answer in answers for key in answer["keys"]})
    works = _Works(wordings)
    same = _set_apart(works, answers)
    doubted = _linked(works)
    unheeded = _joined(works, same)  # last, so that each record's other copies have found it
    members = works.members.values()
    groups = [sorted(i for one in some for i in wordings[one].positions) for some in members]
    reasons = [""] * len(results)
    for number, one in enumerate(wordings):
        for position in one.positions:
            reasons[position] = works.reasons.get(number, _COPY * (len(one.positions) > 1))
    placed = {position for one in wordings for position in one.positions}
    groups += [[position] for position in range(len(results)) if position not in placed]
    doubts = sorted(_doubts(works, doubted), key=lambda doubt: doubt["positions"])
    keys = {key for one in wordings for key in one.keys}
    unused = [answer for answer in answers if not keys.issuperset(answer["keys"])]
    return Grouping(sorted(groups), reasons, doubts, unheeded, unused)


def groups(results: Sequence[Reference]) -> list[list[int]]:
    """The positions of each work's mentions. What is no reference stands alone."""
    return grouped(results).groups


def works_of(results: Sequence[Reference], grouping: Grouping) -> Iterator[Reference]:
    for group in grouping.groups:
        yield united([results[i] for i in group], [grouping.reasons[i] for i in group])


def merged(results: Iterable[Reference], answers: Iterable[Answer] = ()) -> list[Reference]:
    """In the order of first mention."""
    every = list(results)
    return list(works_of(every, grouped(every, answers)))


def doubtful(results: Iterable[Reference], answers: Iterable[Answer] = ()) -> list[Doubt]:
    return grouped(list(results), answers).doubts


def _wordings(results: Sequence[Reference], answered: set[str]) -> list[_Wording]:
    """They are sorted, so that the order of the input decides nothing."""
    seen: dict[Work, Work] = {}  # so that a wording is held once
    mentions = []
    for position, one in enumerate(results):
        if one.get("is_reference"):
            letter = one["record"].get("year-suffix")
            letters = {one.get("file", ""): letter} if letter and "imported" not in one else {}
            work = seen.setdefault(work := work_in(one), work)
            mentions.append((position, work, key_of(one), letters))
    marked = dict(zip(seen, with_common_titles(list(seen)), strict=True))
    found: dict[Hashable, _Wording] = {}
    for position, work, key, letters in mentions:
        work = marked[work]
        mark: Hashable = key if key in answered or work.is_common else ""
        if work.is_common and contradiction(work, work):  # so vague that a copy may be another work
            mark = key, results[position]["record"].get("archive_location", position)
        wording = found.setdefault((work, mark), _Wording(work))
        wording.positions.append(position)
        wording.keys.append(key)
        wording.letters |= letters
    return sorted(found.values(), key=lambda one: (one.work.title, one.work.year, min(one.keys)))


def _set_apart(works: _Works, answers: Sequence[Answer]) -> list[_Said]:
    """Parts what is said to be different, and whatever is said to be the same as either. Gives the
    pairs that are said to be the same."""
    numbers: dict[str, list[int]] = defaultdict(list)
    for number, wording in enumerate(works.wordings):
        for key in set(wording.keys):
            numbers[key].append(number)
    said = [
        _Said(first, second, answer)
        for answer in answers
        for first, second in product(*(numbers.get(key, ()) for key in answer["keys"]))
        if first != second
    ]
    same = [one for one in said if one.answer["answer"] == SAME]
    different = [one for one in said if one.answer["answer"] == DIFFERENT]
    by_answers = _Works(works.wordings)
    for one in different:
        by_answers.part(one.first, one.second)
    _joined(by_answers, same)
    for one in different:
        for pair in product(*(by_answers.members[by_answers.of[n]] for n in one[:2])):
            works.part(*pair)
    return same


def _joined(works: _Works, same: Sequence[_Said]) -> list[Answer]:
    """Gives the answers that can't be obeyed."""
    unheeded = []
    for first, second, answer in same:
        if works.are_apart(first, second):
            unheeded.append(answer)
        elif works.of[first] != works.of[second]:
            works.join(first, second, _ANSWERED)
    return unheeded


def _linked(works: _Works) -> list[tuple[_Link, str]]:
    """Joins by the surest links first. Gives the others that are worth a look, each with why."""
    every, links, doubted = [one.work for one in works.wordings], [], []
    for i, j in near_pairs(every):
        a, b = every[i], every[j]
        if a == b and not a.is_common:  # an answer about one of them has kept them apart so far
            links.append(_Link(i, j, Anchor.WORK, 1.0))
        elif comparison.are_alike(a, b):
            link = _Link(i, j, agreement.anchor(a, b), comparison.probability(a, b))
            if link.probability >= SURE:
                links.append(link)
            elif comparison.is_doubtful(a, b):
                doubted.append((link, comparison.reason_to_doubt(a, b)))
    cores: list[int] = []
    for link in sorted(links, key=lambda link: (-link.anchor, -link.probability)):
        cores = cores if link.anchor else cores or list(works.of)
        if works.of[link.first] != works.of[link.second]:
            if why := works.objection(link, cores or works.of):
                doubted.append((link, why))
            elif not works.are_apart(link.first, link.second):
                shared = comparison.what_agrees(every[link.first], every[link.second])
                works.join(link.first, link.second, f"a repeat: the same {shared}")
    return doubted


def _doubts(works: _Works, doubted: list[tuple[_Link, str]]) -> Iterator[Doubt]:
    """One for two works, however many copies each has."""
    seen, asked = set[frozenset[int]](), Counter[int]()
    for link, why in sorted(doubted, key=lambda one: (-one[0].anchor, -one[0].probability)):
        a, b = works.wordings[link.first], works.wordings[link.second]
        pair = frozenset((works.of[link.first], works.of[link.second]))
        if len(pair) == 1 or pair in seen:
            continue
        seen.add(pair)
        if agreement.of_titles(a.work, b.work) == "other" or a.work.is_common:
            if max(asked[one] for one in pair) >= _ASKED and all(asked[one] for one in pair):
                continue
            asked.update(pair)
        if not works.are_apart(link.first, link.second):
            a, b = sorted((a, b), key=lambda one: one.positions[0])
            positions = [a.positions[0], b.positions[0]]
            yield Doubt(keys=[a.keys[0], b.keys[0]], positions=positions, reason=why)
