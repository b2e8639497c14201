"""Leaves out the finds that the parser says are no references, and the like lines around them.

The parser sees one row of a table at a time, and takes some for terse citations. The rows that it
disowns, and those that the cutter left out, show what the rest are.
"""

import re
from collections.abc import Container, Sequence
from functools import cache

from rapidfuzz.fuzz import ratio

from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.finding.cutting import CHUNK, Entry, Tagged
from elcrf_allennlp.references.finding.line_features import YEAR
from elcrf_allennlp.references.finding.loss_warnings import MAY_BE_A_REFERENCE, OTHER_TEXT
from elcrf_allennlp.references.finding.parsed import parsed
from elcrf_allennlp.references.shapes import Reference

NO_LIST = "a table, code or other text that is no reference"
_DATED = re.compile(rf"{YEAR.pattern}|://|www\.|\b10\.\d{{4}}|n\.d\.|{words.pattern('status')}")
_WORDS, _DIGITS = re.compile(r"[^\W\d]+(?:[ -]+[^\W\d]+)*"), re.compile(r"\d+")
_SOURCES = frozenset(("issued", "status", "publisher", "DOI", "URL", "ISBN"))
_SURE = 0.999  # the chance of an entry, from which the parser is not asked too
_NEAR, _BESIDE = 40, 3  # passages each way: where like shapes count; where a list lies around one
_SHAPE = 300  # characters of a passage that give its shape
_FEWEST_AGAINST = 2  # like lines
_ALIKE = 80  # of 100, between two lines' orders of words, numbers and marks
_IN_A_ROW = 0.1  # of the characters; prose has fewer digits
_SHARE = 0.15  # of like lines. The parser disowns under 0.01 of a real list, and 0.3 of a table.


def without_disowned(passages: list[Passage], found: Sequence[Entry | Tagged]) -> list[Passage]:
    """Outside a PDF, a dated find that the cutter is sure of is read only if there is a sign
    against it, so that a long list is not parsed twice."""
    firsts = (one.lines[0] for one in found if isinstance(one, Entry) and one.chance > _SURE)
    sure = {(line.page, line.number) for line in firsts if not line.size}
    chunks = (passages[first : first + CHUNK] for first in range(0, len(passages), CHUNK))
    return [one for chunk in chunks for one in _checked(chunk, sure)]


def _checked(passages: list[Passage], sure: Container[tuple[int, int]]) -> list[Passage]:
    finds = {i for i, one in enumerate(passages) if not (one.left_out or one.problem)}
    whole = sorted(i for i in finds if not passages[i].is_repeat)  # it knows no short forms
    undated = {i for i in whole if not _DATED.search(passages[i].text)}
    read = [i for i in whole if i in undated or (passages[i].page, passages[i].line) not in sure]
    results = dict(zip(read, parsed([passages[i].text for i in read]), strict=True))
    against = {i for i in read if not results[i].get("is_reference", True)}
    against |= {i for i, one in enumerate(passages) if _is_a_row(one)}
    shape = cache(lambda i: _DIGITS.sub("0", _WORDS.sub("w", passages[i].text[:_SHAPE])))

    def is_outvoted(i: int) -> bool:
        near = range(max(0, i - _NEAR), min(i + _NEAR + 1, len(passages)))
        if against.isdisjoint(near) or (i in results and _is_full(results[i])):
            return False
        alike = {j for j in near if ratio(shape(i), shape(j), score_cutoff=_ALIKE)}
        if len(alike & against) < max(_FEWEST_AGAINST, _SHARE * len(alike)):
            return False
        return not _is_full(results.get(i) or parsed([passages[i].text])[0])

    while more := set(filter(is_outvoted, finds - against)):
        against |= more

    def reason(i: int) -> str:
        is_in_a_run = i in undated and {i - 1, i + 1} & against & undated
        return NO_LIST if is_in_a_run else MAY_BE_A_REFERENCE

    listed = finds - against

    def is_an_odd_entry(i: int) -> bool:
        """In a pasted list or a Word file, a few amid the entries, or one beside them, are there on
        purpose. They have their warning."""
        sides = range(i - _BESIDE, i), range(i + 1, i + _BESIDE + 1)
        is_amid = not any(map(listed.isdisjoint, sides))
        is_alone = against.isdisjoint((i - 1, i + 1)) and not listed.isdisjoint((i - 1, i + 1))
        return not passages[i].page and (is_amid or is_alone)

    gone = {i for i in finds if i in against and not is_an_odd_entry(i)}
    return [
        one._replace(left_out=reason(i)) if i in gone else one for i, one in enumerate(passages)
    ]


def _is_a_row(one: Passage) -> bool:
    """Of a table, which the cutter left out."""
    digits = sum(map(len, _DIGITS.findall(one.text))) if one.left_out == OTHER_TEXT else 0
    return digits > _IN_A_ROW * len(one.text)


def _is_full(result: Reference) -> bool:
    """A title of some words, and a date or a source, stand whatever the lines around them are."""
    record = result.get("record", {})
    has_a_title = len(re.findall(r"[^\W\d]{3,}", record.get("title", ""))) > 1
    return "error" in result or (has_a_title and not _SOURCES.isdisjoint(record))
