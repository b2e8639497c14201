"""Accounts for a PDF's footnotes by their numbers and their type, which the whole document shows.

The cutter sees only the lines near one, so it may take terse or wordy notes for other text.
"""

from collections.abc import Sequence
from statistics import mode

from elcrf_allennlp.references.finding.cutting import Tagged
from elcrf_allennlp.references.finding.labels import BODY, NOTE, NOTE_MORE
from elcrf_allennlp.references.finding.line_features import note_number

_FEWEST = 3  # numbered notes, which show the size of the rest
_SMALL, _ALIKE = 0.96, 0.025  # a note's type over the running text's; sizes that are the same
_NEXT = 1, 2  # steps from one number to the next, since a note may be unreadable
_ENDS = tuple(".!?")


def with_lost_notes(tagged: Sequence[Tagged]) -> list[Tagged]:
    """In the type of the notes, a line with the next number starts one, and the lines that follow
    it belong to it."""
    found = list(tagged)
    numbered = [one.line for one in found if one.label == NOTE and note_number(one.line.text)]
    sizes = [round(line.size, 2) for line in numbered if 0 < line.size < _SMALL]
    if len(sizes) < _FEWEST:
        return found
    size = mode(sizes)
    small = [t for t, one in enumerate(found) if abs(one.line.size - size) < _ALIKE]
    last, noted = 0, -1  # the number of the last note, and the place of its last line
    for t in small:
        line, label, _ = found[t]
        number = note_number(line.text)
        if label == BODY and number - last in _NEXT and (last or number == 1):
            label = NOTE
        elif label == BODY and noted >= 0 and _goes_on(found, noted, t):
            label = NOTE_MORE
        found[t] = found[t]._replace(label=label)
        last = number if label == NOTE and number else last
        noted = t if label in (NOTE, NOTE_MORE) else noted
    return found


def _goes_on(found: Sequence[Tagged], noted: int, t: int) -> bool:
    """Directly below the note; or, if that breaks off, just above the notes of the next page."""
    above, line = found[noted].line, found[t].line
    if line.page == above.page:
        return t == noted + 1
    if line.page != above.page + 1 or above.text.rstrip().endswith(_ENDS):
        return False
    for one in map(found.__getitem__, range(t, len(found))):
        if one.line.page != line.page or abs(one.line.size - line.size) >= _ALIKE:
            break
        if one.label == NOTE:
            return True
    return False
