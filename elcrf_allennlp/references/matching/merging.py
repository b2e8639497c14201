"""One result for each work, made of the surest values of its mentions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.references.fields.variables import ROLES, in_order
from elcrf_allennlp.references.matching.comparison import probability
from elcrf_allennlp.references.matching.contradictions import contradiction
from elcrf_allennlp.references.matching.index import Index, keys_of
from elcrf_allennlp.references.matching.works import Work, work_in

SURE = 0.7  # a false merge loses a reference, and a missed one only repeats it
_COMPARED = 5  # of a work's mentions, for the probability
_PUBLICATION = ("issued", "container-title", "volume", "issue", "page")  # all from one mention
_OF_ONE_LIST = ("citation-number", "year-suffix")
_PLACE = ("file", "line", "page", "text", "cited_in", "ocr", "imported")
_GATHERED = ("keyword", "archive", "archive_location")  # from every export that has the work


def groups(results: Sequence[Prediction]) -> list[list[int]]:
    """The positions of each work's mentions. What is no reference stands alone."""
    works: dict[int, Work] = {}
    lists: dict[int, tuple[Any, str]] = {}  # the file and the year's letter, where there is one
    seen: dict[Work, Work] = {}  # so that a wording is held once
    for i, one in enumerate(results):
        if one.get("is_reference"):
            works[i] = seen.setdefault(work := work_in(one), work)
            if letter := one["record"].get("year-suffix"):
                lists[i] = one.get("file"), letter
    found: list[_Group] = []
    settled: dict[Work, _Group] = {}
    index = Index()
    # The fullest go first, so that a vague mention meets every work that it may mean.
    for i, work in sorted(works.items(), key=lambda pair: _vagueness(pair[1])):
        file, letter = lists.get(i, (None, ""))
        if work not in settled:
            keys = keys_of(work)
            chances = {n: found[n].chance(work, file, letter) for n in index.candidates(keys)}
            number = max(chances, key=chances.__getitem__, default=-1)
            if chances.get(number, 0) < SURE:
                number = len(found)
                found.append(_Group())
            found[number].works.append(work)
            index.add(keys, number)
            settled[work] = found[number]
        settled[work].positions.append(i)
        if letter:
            settled[work].letters[file] = letter
    alone = [[i] for i in range(len(results)) if i not in works]
    return sorted([*alone, *(sorted(group.positions) for group in found)])


def _vagueness(work: Work) -> int:
    return sum(not value for value in (work.title, work.year, work.volume, work.page))


@dataclass(slots=True)
class _Group:
    positions: list[int] = field(default_factory=list)
    works: list[Work] = field(default_factory=list)  # each wording once
    letters: dict[Any, str] = field(default_factory=dict)  # by file; 2019a and 2019b are two works

    def chance(self, work: Work, file: Any, letter: str) -> float:
        """It must contradict no member, or a vague mention would chain two works together."""
        if letter and self.letters.get(file, letter) != letter:
            return 0.0
        chance = max(probability(work, other) for other in self.works[:_COMPARED])
        if chance < SURE:
            return 0.0
        members = self.works
        if any(one.year == work.year for one in members):  # the online and the print year are one
            members = [one if one.year == work.year else one._replace(year=0) for one in members]
        return 0.0 if any(contradiction(work, one) for one in members) else chance


def merged(results: Iterable[Prediction]) -> list[Prediction]:
    """In the order of first mention."""
    every = list(results)
    return [united([every[i] for i in group]) for group in groups(every)]


def united(mentions: Sequence[Prediction]) -> Prediction:
    """The first full mention gives the text and the spans."""
    sources = [
        source
        for one in mentions
        for source in one.get("sources") or [{key: one[key] for key in _PLACE if key in one}]
    ]
    full = [one for one in mentions if "refers_to" not in one] or mentions
    result = {**full[0], "sources": sources}
    result.pop("reviewed", None)
    if len(full) == 1:
        return result
    record, sure, shortened = {"id": result["record"].get("id", "")}, {}, []
    fullest = _fullest(_trusted(full))
    for name in {name for one in full for name in one["confidence"]}.difference(_OF_ONE_LIST):
        sources_of_it = [fullest] if name in _PUBLICATION else full
        if not (having := [one for one in sources_of_it if name in one["confidence"]]):
            continue
        best = _surest(name, _trusted(having))
        record[name], sure[name] = best["record"][name], best["confidence"][name]
        shortened += [name] * (name in best.get("et_al", ()))
    for name in record.keys() & set(_GATHERED):
        parts = (part for one in full for part in one["record"].get(name, "").split("; ") if part)
        record[name] = "; ".join(dict.fromkeys(parts))
    result.pop("et_al", None)
    result.update(record=in_order(record), confidence=in_order(sure))
    return result | ({"et_al": sorted(shortened)} if shortened else {})


def _trusted(mentions: Sequence[Prediction]) -> list[Prediction]:
    """Those that a person has `reviewed`, or else a database's, or else all."""
    preferred = ([one for one in mentions if one.get(key)] for key in ("reviewed", "imported"))
    return next(filter(None, preferred), list(mentions))


def _fullest(mentions: Sequence[Prediction]) -> Prediction:
    """The one that says most of where the work appeared; of several, the one most agreed with."""
    support: dict[tuple[str, str], float] = defaultdict(float)
    said = []
    for one in mentions:
        names = [name for name in _PUBLICATION if name in one["confidence"]]
        said.append([(name, str(one["record"][name]).casefold()) for name in names])
        for name, wording in said[-1]:
            support[name, wording] += one["confidence"][name]
    ranks = [(len(values), sum(support[value] for value in values)) for values in said]
    return mentions[ranks.index(max(ranks))]


def _surest(name: str, mentions: list[Prediction]) -> Prediction:
    """Mentions that agree add up their confidences. A whole list of people beats a short one."""
    if name in ROLES:
        mentions = [one for one in mentions if name not in one.get("et_al", ())] or mentions
    wordings = [str(one["record"][name]).casefold() for one in mentions]
    support = dict.fromkeys(wordings, 0.0)
    for wording, one in zip(wordings, mentions, strict=True):
        support[wording] += one["confidence"][name]
    ranks = [
        (support[w], one["confidence"][name]) for w, one in zip(wordings, mentions, strict=True)
    ]
    return mentions[ranks.index(max(ranks))]
