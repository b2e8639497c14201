"""Corrections of the cutter's labels, for the few things that it is known to get wrong."""

import re
from itertools import pairwise

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.finding.cutting import Tagged
from elcrf_allennlp.references.finding.labels import BODY, FURNITURE, MORE, NOTE, START
from elcrf_allennlp.references.finding.line_features import marked_number

TERSE_NOTE = re.compile(rf"\s*\d{{1,3}} ?\D{{0,60}}?{words.pattern('ibid', 'cited')}.{{0,30}}$")
_ADDRESS, _LAST_PAGE = re.compile(r"https?://(?!\S*\b10\.\d{4})\S+"), re.compile(r"\d[-–]\d+\.$")
_LINK = re.compile(r"://|\b10\.\d{4}")
_LINK_TAIL = re.compile(r"\s*(?:[_/%?=&#]\w|(?P<digits>0[\d.]+)\s*$)")
_BREAKS_OFF = tuple("-–,:;&(")
_FEWEST_ABOVE = 3  # entries of one line, which show that the text is not wrapped
_NEARLY_ALL = 0.96  # of the lines; a wrapped list has far fewer that start an entry
_FEWEST_WORDS = 4  # of an odd entry; a shorter line may be a heading
_LONGEST_GAP = 40  # lines between two entries of one numbered list


def with_terse_notes(found: list[Tagged]) -> list[Tagged]:
    """The cutter takes a run of notes such as "12 Ibid., 57" for a table."""
    for i, (line, label, chance) in enumerate(found):
        if label in (BODY, FURNITURE) and not line.aside and TERSE_NOTE.match(line.text):
            found[i] = Tagged(line, NOTE, chance)
    return found


def with_a_lone_link(found: list[Tagged]) -> list[Tagged]:
    """Where no other entry has a second line, an address after a finished article is an entry."""
    rest = [i for i, one in enumerate(found) if one.label == MORE]
    if len(rest) != 1 or (i := rest[0]) < _FEWEST_ABOVE:
        return found
    if _ADDRESS.fullmatch(found[i].line.text) and _LAST_PAGE.search(found[i - 1].line.text):
        found[i] = found[i]._replace(label=START)
    return found


def one_a_line(found: list[Tagged]) -> list[Tagged]:
    """In a text that has an entry on nearly every line, the rest are odd entries too."""
    starts = sum(one.label == START and not one.line.size for one in found)
    if starts < _NEARLY_ALL * len(found):
        return found
    return found[:1] + [
        one._replace(label=START) if _stands_alone(one, above.line.text) else one
        for above, one in pairwise(found)
    ]


def _stands_alone(one: Tagged, above: str) -> bool:
    if one.label not in (BODY, MORE):
        return False
    text = one.line.text
    goes_on = above.endswith(_BREAKS_OFF) or text[:1].isspace() or text[:1].islower()
    return len(text.split()) >= _FEWEST_WORDS and not goes_on


def numbered_on(found: list[Tagged]) -> list[Tagged]:
    """Between entries 1 and 3, a line marked 2 starts an entry, even if it reads like prose."""
    starts = (
        (i, marked_number(one.line.text)) for i, one in enumerate(found) if one.label == START
    )
    for (above, first), (below, last) in pairwise([one for one in starts if one[1]]):
        if last != first + 2 or below - above > _LONGEST_GAP:
            continue
        has_begun = False
        for i, (line, label, _) in enumerate(found[above + 1 : below], above + 1):
            if not has_begun and label in (BODY, MORE) and marked_number(line.text) == first + 1:
                found[i], has_begun = Tagged(line, START, 1.0), True
            elif has_begun and label == BODY:
                found[i] = Tagged(line, MORE, 1.0)
    return found


def with_ends_of_links(found: list[Tagged]) -> list[Tagged]:
    """The cutter reads every digit alike, so it takes the `017` of a DOI for a page number. It
    takes a low line for the dash that repeats an author."""
    for i, (above, one) in enumerate(pairwise(found), 1):
        tail = None if one.line.aside else _LINK_TAIL.match(one.line.text)
        if tail and above.label not in (BODY, FURNITURE):
            word = above.line.text.rstrip().rpartition(" ")[2]
            if _LINK.search(word) and (word[-1] in "./_" or not tail["digits"]):
                found[i] = one._replace(label=MORE)
    return found
