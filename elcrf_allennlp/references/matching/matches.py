"""What a library, or Crossref, says of a reference."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from elcrf_allennlp.references.fields.variables import in_order
from elcrf_allennlp.references.matching import agreement, comparison
from elcrf_allennlp.references.matching.contradictions import contradiction, has_a_telling_title
from elcrf_allennlp.references.matching.index import Index, keys_of
from elcrf_allennlp.references.matching.works import Work, work_in, work_of
from elcrf_allennlp.references.shapes import Differences, Match, Record, Reference, Status

MATCHED = ("found", "differs")
_LIKELY = 0.5
_RIVAL = 0.2  # a second candidate with this share of the best one's odds makes a match ambiguous


class Candidate(NamedTuple):
    record: Record
    work: Work
    years: Sequence[int] = ()  # others that are right too, as of its appearing online
    notices: Sequence[str] = ()  # such as "retraction"

    def beside(self, ours: Work) -> Work:
        """With our year, if that is one of its own. A check is there to find what is miscited, so
        other initials are no contradiction, nor is a volume or issue where all else agrees."""
        work = self.work._replace(year=ours.year) if ours.year in self.years else self.work
        work = work._replace(initials=("",) * len(work.people))
        is_placed = ours.page == work.page != "" and ours.year == work.year
        if is_placed and has_a_telling_title(ours, work):
            return work._replace(volume=ours.volume, parts=ours.parts, issue=ours.issue)
        return work


class Catalogue(Protocol):
    def look_up(self, result: Reference) -> Match: ...


class Library:
    def __init__(self, records: Iterable[Record]) -> None:
        self._entries = [Candidate(record, work_of(record)) for record in records]
        self._index = Index()
        for number, entry in enumerate(self._entries):
            self._index.add(keys_of(entry.work), number)

    def look_up(self, result: Reference) -> Match:
        numbers = self._index.candidates(keys_of(work_in(result)))
        return judged(result, [self._entries[number] for number in numbers])


def unmatched(status: Status, note: str = "", candidates: Sequence[Candidate] = ()) -> Match:
    match: Match = {"status": status, "record": None, "differences": {}}
    if note:
        match["note"] = note
    if candidates:
        match["candidates"] = [one.record for one in candidates]
    if notices := sorted({notice for one in candidates for notice in one.notices}):
        match["notices"] = notices
    return match


def judged(result: Reference, candidates: Sequence[Candidate], ours: Work | None = None) -> Match:
    """`ours` is the result's work, where that is not to be taken as it stands."""
    ours = ours or work_in(result)
    chances = [(comparison.probability(ours, one.beside(ours)), one) for one in candidates]
    likely = [pair for pair in chances if pair[0] >= _LIKELY]
    likely = likely or [(p, one) for p, one in chances if p and _is_miscited(ours, one.work)]
    if not likely:
        return near_misses(ours, [one for one in candidates if _is_like(ours, one.work)])
    likely.sort(key=lambda pair: -pair[0])
    chance, best = likely[0]
    rivals = [one for p, one in likely if p * (1 - chance) >= _RIVAL * chance * (1 - p)]
    if len(rivals) > 1:
        return unmatched("ambiguous", candidates=rivals)
    return found(best, comparison.differences(result["record"], best.record, best.years), chance)


def _is_miscited(ours: Work, theirs: Work) -> bool:
    """The title and the first author are right, whatever is said of where it appeared."""
    has_its_title = agreement.of_titles(ours, theirs) in ("same", "alike")
    return has_its_title and agreement.of_first_authors(ours, theirs) == "same"


def _is_like(ours: Work, theirs: Work) -> bool:
    if agreement.share_an_identifier(ours, theirs):
        return True
    title = agreement.of_titles(ours, theirs)
    is_by_them = agreement.of_people(ours, theirs) != "none"
    return title in ("same", "alike", "near") or (title in ("within", "akin") and is_by_them)


def near_misses(ours: Work, like: Sequence[Candidate]) -> Match:
    """Nothing was found, but for these entries, which the user may want to look at."""
    if not like:
        return unmatched("not-found")
    why = contradiction(ours, like[0].beside(ours)) or "too little agrees"
    return unmatched("not-found", f"an entry is like it, but was not taken: {why}", like)


def found(one: Candidate, differences: Differences, chance: float) -> Match:
    status: Status = "differs" if differences else "found"
    match: Match = {"status": status, "record": one.record, "differences": differences}
    match["probability"] = chance
    return match | {"notices": list(one.notices)} if one.notices else match


def matched(result: Reference, catalogue: Catalogue) -> Reference:
    """With its `match`. From an entry that is surely the same work, its record takes the key and
    the fields that it lacked. It loses none."""
    if "error" in result:
        return result
    if not result.get("is_reference"):
        return {**result, "match": unmatched("not-found", "it does not look like a reference")}
    match = catalogue.look_up(result)
    ours, theirs = result["record"], match["record"]
    if theirs is None:
        return {**result, "match": match}
    if match["probability"] < _LIKELY:
        return {**result, "match": {**match, "added": []}}
    match["added"] = [name for name in theirs if name not in (*ours, "id", "type", "accessed")]
    record = {**ours} | {name: theirs[name] for name in (*match["added"], "id") if name in theirs}
    sure = result["confidence"] | dict.fromkeys(match["added"], match["probability"])
    return {**result, "record": in_order(record), "confidence": sure, "match": match}
