"""The words of a reference that its record doesn't hold."""

import re
from collections.abc import Iterable

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.variables import DATES, ROLES
from elcrf_allennlp.references.shapes import Record

WORD = re.compile(r"[^\W\d_]+|\d+")
_AROUND_FIELDS = (
    *("volume", "issue", "page", "edition", "in", "and", "same", "ibid", "cue", "link", "others"),
    *("editor", "translator", "accessed", "aside"),
)
_ALSO = "st nd rd th 第 卷 期 页 年 月 日 等"
FILLERS = frozenset(
    WORD.findall(" ".join([_ALSO, *(w for kind in _AROUND_FIELDS for w in words.listed(kind))]))
)
_BETWEEN = len(".), ")  # unused words that are no further apart are listed as one


def spare_words(text: str, record: Record, consumed: Iterable[str]) -> set[str]:
    """In lower case, fillers too. `consumed` are texts that the record holds in another form."""
    held, months = [*consumed], []
    for variable in record:
        value = record[variable]
        if variable in ROLES:
            for name in value:
                held += name.values()
                held += name.get("given", "").replace(". ", "").split(".")[:1]  # as in `Smith HG`
        elif variable in DATES:
            (parts,) = value["date-parts"]
            held += [f"{part} {part:02}" for part in parts]
            months += parts[1:2]
        else:
            held.append(value)
    spare = set(WORD.findall(text.lower())).difference(WORD.findall(" ".join(held).lower()))
    return {word for word in spare if words.MONTHS.get(word) not in months} if months else spare


def unused(text: str, spare: set[str]) -> list[str]:
    """The stretches of the text that have spare words other than fillers."""
    if FILLERS.issuperset(spare):
        return []
    runs: list[list[re.Match[str]]] = []
    for word in WORD.finditer(text):
        if not spare.isdisjoint(WORD.findall(word[0].lower())):
            goes_on = runs and not WORD.search(text, runs[-1][-1].end(), word.start())
            if goes_on and word.start() - runs[-1][-1].end() <= _BETWEEN:
                runs[-1].append(word)
            else:
                runs.append([word])
    stretches = (text[run[0].start() : run[-1].end()] for run in runs)
    return [one for one in stretches if not FILLERS.issuperset(WORD.findall(one.lower()))]
