"""What a library, or Crossref, says of a reference."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.references.fields.variables import Record, in_order
from elcrf_allennlp.references.matching import comparison
from elcrf_allennlp.references.matching.index import Index, keys_of
from elcrf_allennlp.references.matching.works import Work, work_in, work_of

Match = dict[str, Any]
MATCHED = ("found", "differs")
_LIKELY = 0.5
_RIVAL = 0.2  # a second candidate with this share of the best one's odds makes a match ambiguous
_OTHER_WORK = frozenset(("another part", "another edition", "one is a notice", "a word changed"))


class Candidate(NamedTuple):
    record: Record
    work: Work
    years: Sequence[int] = ()  # others that are right too, as of its appearing online
    notices: Sequence[str] = ()  # such as "retraction"


class Catalogue(Protocol):
    def look_up(self, result: Prediction) -> Match: ...


class Library:
    def __init__(self, records: Iterable[Record]) -> None:
        self._entries = [Candidate(record, work_of(record)) for record in records]
        self._index = Index()
        for number, entry in enumerate(self._entries):
            self._index.add(keys_of(entry.work), number)

    def look_up(self, result: Prediction) -> Match:
        numbers = self._index.candidates(keys_of(work_in(result)))
        return judged(result, [self._entries[number] for number in numbers])


def unmatched(status: str, note: str = "") -> Match:
    return {"status": status, "record": None, "differences": {}} | ({"note": note} if note else {})


def is_miscited(ours: Work, theirs: Work) -> bool:
    """The title and the first author are right, whatever is said of where it appeared."""
    title = comparison.title_agreement(ours, theirs)
    return (
        title in ("same", "alike")
        and comparison.first_author_agreement(ours, theirs) == "same"
        and _OTHER_WORK.isdisjoint(comparison.conflicts(ours, theirs, title))
    )


def judged(
    result: Prediction, candidates: Sequence[Candidate], by_identifiers: bool = True
) -> Match:
    ours = work_in(result)
    chances = [(comparison.probability(ours, one.work, by_identifiers), one) for one in candidates]
    likely = [pair for pair in chances if pair[0] >= _LIKELY]
    likely = likely or [pair for pair in chances if is_miscited(ours, pair[1].work)]
    if not likely:
        return unmatched("not-found")
    likely.sort(key=lambda pair: -pair[0])
    chance, best = likely[0]
    rivals = [one for p, one in likely if p * (1 - chance) >= _RIVAL * chance * (1 - p)]
    if len(rivals) > 1:
        return unmatched("ambiguous") | {"candidates": [one.record for one in rivals]}
    return found(best, comparison.differences(result["record"], best.record, best.years), chance)


def found(one: Candidate, differences: dict[str, Any], chance: float) -> Match:
    match = {"status": MATCHED[bool(differences)], "record": one.record, "differences": differences}
    return match | {"probability": chance} | ({"notices": list(one.notices)} if one.notices else {})


def matched(result: Prediction, catalogue: Catalogue) -> Prediction:
    """With its `match`. Its record takes the key and the fields that it lacked, and loses none."""
    if "error" in result:
        return result
    if not result.get("is_reference"):
        return {**result, "match": unmatched("not-found", "it does not look like a reference")}
    match = catalogue.look_up(result)
    if match["status"] not in MATCHED:
        return {**result, "match": match}
    ours, theirs = result["record"], match["record"]
    match["added"] = [name for name in theirs if name not in (*ours, "id", "type")]
    record = ours | {name: theirs[name] for name in (*match["added"], "id") if name in theirs}
    sure = result["confidence"] | dict.fromkeys(match["added"], match["probability"])
    return {**result, "record": in_order(record), "confidence": sure, "match": match}
