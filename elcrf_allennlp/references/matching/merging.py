"""One result for each work, made of the surest value of each field."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.references.fields.variables import ROLES, in_order
from elcrf_allennlp.references.matching.comparison import probability
from elcrf_allennlp.references.matching.index import Index, keys_of
from elcrf_allennlp.references.matching.works import Work, work_in

SURE = 0.7  # a false merge loses a reference, and a missed one only repeats it
_COMPARED = 3  # of a work's mentions, so that no chain of likenesses joins two works
_OF_ONE_LIST = ("citation-number", "year-suffix")
_PLACE = ("file", "line", "page", "text")


def groups(results: Sequence[Prediction]) -> list[list[int]]:
    """The positions of each work's mentions. What is no reference stands alone."""
    found: list[list[int]] = []
    examples: dict[int, list[Work]] = {}
    settled: dict[Work, int] = {}
    letters: dict[tuple[int, Any], str] = {}  # one list's 2019a and 2019b are two works
    index = Index()
    for i, result in enumerate(results):
        if not result.get("is_reference"):
            found.append([i])
            continue
        work, letter = work_in(result), result["record"].get("year-suffix", "")
        if (number := settled.get(work)) is None:
            keys = keys_of(work)
            chances = {
                n: fmean([probability(work, other) for other in examples[n]])
                for n in index.candidates(keys)
                if not letter or letters.get((n, result.get("file")), letter) == letter
            }
            number = max(chances, key=chances.__getitem__, default=-1)
            if chances.get(number, 0) < SURE:
                number = len(found)
                found.append([])
            examples[number] = [*examples.get(number, ()), work][:_COMPARED]
            index.add(keys, number)
            settled[work] = number
        found[number].append(i)
        letters.update({(number, result.get("file")): letter} if letter else {})
    return found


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
    if len(full) == 1:
        return result
    record, sure, shortened = {"id": result["record"].get("id", "")}, {}, []
    for name in {name for one in full for name in one["confidence"]}.difference(_OF_ONE_LIST):
        best = _surest(name, [one for one in full if name in one["confidence"]])
        record[name], sure[name] = best["record"][name], best["confidence"][name]
        shortened += [name] * (name in best.get("et_al", ()))
    result.pop("et_al", None)
    result.update(record=in_order(record), confidence=in_order(sure))
    return result | ({"et_al": sorted(shortened)} if shortened else {})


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
