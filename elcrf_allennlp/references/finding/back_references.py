"""References that lean on an earlier one: a dash for its authors, or "Ibid." for the whole work."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.people import REPEAT
from elcrf_allennlp.references.fields.record import with_repeated_authors
from elcrf_allennlp.references.fields.variables import in_order
from elcrf_allennlp.references.finding.disowned import NO_LIST
from elcrf_allennlp.references.finding.line_features import marked_number, note_number
from elcrf_allennlp.references.finding.loss_warnings import LISTED, MAY_BE_A_REFERENCE, warn_of
from elcrf_allennlp.references.finding.short_forms import (
    CITED,
    NAME,
    PAGES,
    PIN,
    Earlier,
    is_other_text,
    meant,
)
from elcrf_allennlp.references.finding.splitting import NO_WORK, REMARK
from elcrf_allennlp.references.shapes import Record, Reference

_MARKER = r"\s*(?:(?:\[\w+\]|\d+[.)]?)\s*)?"
_SAME_AUTHORS = re.compile(rf"\s*(?:(?:\[\w+\]|\d+[.)])\s*)?(?:{REPEAT})")
_LOCATOR = rf"(?:\W+(?:{PIN})\b|\W+\d+f*)*\W*"
_IBID = re.compile(rf"{_MARKER}(?:{words.pattern('ibid')}|Id\b){_LOCATOR}")
_UNRESOLVED = "this points to an earlier work, which was not found"
_SHORTEST_FORM = 120  # characters; a longer text is a citation in its own right
_LOCATOR_REACH = 40  # characters from its end
_REMEMBERED = 2000  # earlier works that a short form may mean


def linked(passages: Iterable[Passage]) -> Iterator[Passage]:
    works: deque[Earlier] = deque(maxlen=_REMEMBERED)
    authors = last = ""  # the last texts that named their authors, and their work
    between: set[int] = set()  # the numbers that open what was left out since then
    note = 0
    for passage in passages:
        text = passage.text
        note = (passage.left_out in ("", REMARK) and note_number(text)) or note
        if passage.problem or passage.left_out in (NO_WORK, MAY_BE_A_REFERENCE, LISTED, NO_LIST):
            authors = last = ""
        elif passage.left_out:
            between.update([marked_number(text)] if NAME.search(text) else [])
        elif len(text) < _SHORTEST_FORM and _IBID.fullmatch(text):
            last = "" if _skips_a_note(text, between) else last
            passage = passage._replace(above=last, is_repeat=True)
        elif passage.is_repeat or (len(text) < _SHORTEST_FORM and CITED.search(text)):
            last = meant(text, works)
            passage = passage._replace(above=last, is_repeat=True)
            if passage.page and not last and is_other_text(text, works):
                warn_of(passage)
                passage = passage._replace(left_out=MAY_BE_A_REFERENCE)
        elif _SAME_AUTHORS.match(text):
            passage, last = passage._replace(above=authors), text
        else:
            authors = last = text
            works.append(Earlier(text, note))
        if not passage.left_out:
            between.clear()
        yield passage


def _skips_a_note(ibid: str, left_out: set[int]) -> bool:
    number = marked_number(ibid)
    return number > 1 and number - 1 in left_out


def amended(own: Reference, passage: Passage, above: Reference) -> Reference:
    key = {"id": own["record"].get("id", "")}
    if passage.known:
        record = in_order({**key, **passage.known})
        found = _with(own, record, {name: 1.0 for name in record if name != "id"})
        return found if "imported" in (passage.about or ()) else found | {"embedded": True}
    if not passage.is_repeat:
        return with_repeated_authors(own, above)
    is_bare = _IBID.fullmatch(passage.text)
    if not above.get("is_reference"):
        record = in_order(key | {"type": "document", "note": passage.text})
        found = _with(own, record, {}) | {"is_reference": False} if is_bare else own
        return found | {"warning": _UNRESOLVED}
    record = in_order({**above["record"], **key})
    record.pop("citation-number", None)
    pages = PAGES.search(passage.text[-_LOCATOR_REACH:])
    if "container-title" not in record and (pages or not is_bare):
        record.pop("page", None)  # a book's is only where the earlier note pointed
    sure = {field: chance for field, chance in above["confidence"].items() if field in record}
    found = _with(own, record, sure) | {"refers_to": above["text"]}
    if "et_al" in above:
        found["et_al"] = above["et_al"]
    if pages:
        found["locator"] = re.sub(" ?[-–] ?", "-", pages[1])
    return found


def _with(own: Reference, record: Record, confidence: dict[str, float]) -> Reference:
    found = own | {"record": record, "confidence": confidence, "unused": [], "is_reference": True}
    found.pop("warning", None)
    found.pop("et_al", None)
    return found
