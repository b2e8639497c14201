"""What only the whole of a document shows: that a few finds stand far from its real list.

They are nearly always an address, a row of a table or the paper's own citation. A reader is warned
of each, since one may be a reference. And a note that only names a listed work adds nothing to it.
"""

import re
from collections.abc import Sequence

from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.finding.cutting import Entry, Tagged
from elcrf_allennlp.references.finding.loss_warnings import LISTED, MAY_BE_A_REFERENCE

# Chosen on the development parts of `articles` and `papers`.
_REAL_LIST = 8  # references in a row
_APART = 30  # lines from the start of one find to the next
_FEW, _FEW_IN_NOTES = 3, 6  # fewer finds, in one place or in all the notes, are strays
_FIRST_AUTHOR = 30  # characters at the start of an entry
# A family name, perhaps others with no initials, and then a year that no title follows.
_NAMES = r"(?:\d+ )?(?:[a-z]+ )*(?P<name>[A-ZÀ-Ý]\w+)[^\d.]{0,35}?(?: al\.)?"
_TITLE = r"[a-z]?[.:,)]* [A-ZÀ-Ý„“\"‘']\w* \w+ \w"
_MENTION = re.compile(rf"{_NAMES}[ ,(]+(?P<year>\d{{4}})(?!{_TITLE})")


def without_strays(passages: list[Passage], found: Sequence[Entry | Tagged]) -> list[Passage]:
    """Of a PDF. A Word file says itself what a note is, and has no front page of small print."""
    lines = [n for one in found for n in (one.lines if isinstance(one, Entry) else [one.line])]
    in_order = sorted((line.page, line.number) for line in lines if line.size)
    if not in_order:
        return passages
    places = {place: t for t, place in enumerate(in_order)}
    notes = (one for one in found if isinstance(one, Entry) and one.is_note)
    noted = {(line.page, line.number) for note in notes for line in note.lines}
    runs: list[list[int]] = []
    in_notes: list[int] = []
    last = -_APART
    for i, passage in enumerate(passages):
        place = places.get((passage.page, passage.line))
        if passage.left_out or place is None:
            continue
        if (passage.page, passage.line) in noted:
            in_notes.append(i)
            continue
        if place - last >= _APART:
            runs.append([])
        runs[-1].append(i)
        last = place
    if max(map(len, runs), default=0) < _REAL_LIST:
        return passages
    strays = {i for run in runs if len(run) < _FEW for i in run}
    strays.update(in_notes if len(in_notes) < _FEW_IN_NOTES else ())
    listed = [passages[i].text for run in runs for i in run if i not in strays]
    reasons = dict.fromkeys(strays, MAY_BE_A_REFERENCE)
    reasons |= {i: LISTED for i in in_notes if _is_a_mention(passages[i].text, listed)}
    return [
        one._replace(left_out=reasons[i]) if i in reasons else one for i, one in enumerate(passages)
    ]


def _is_a_mention(text: str, listed: Sequence[str]) -> bool:
    if not (found := _MENTION.match(text)):
        return False
    name, year = found["name"].lower(), found["year"]
    return any(year in entry and name in entry[:_FIRST_AUTHOR].lower() for entry in listed)
