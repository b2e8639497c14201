"""References that lean on an earlier one: a dash for its authors, or "Ibid." for the whole work."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.task import Prediction
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.people import REPEAT
from elcrf_allennlp.references.fields.record import with_repeated_authors
from elcrf_allennlp.references.fields.variables import in_order
from elcrf_allennlp.references.finding.isolated_finds import LISTED
from elcrf_allennlp.references.finding.line_features import YEAR, marked_number
from elcrf_allennlp.references.finding.loss_warnings import MAY_BE_A_REFERENCE
from elcrf_allennlp.references.finding.splitting import NO_WORK

_MARKER = r"\s*(?:(?:\[\w+\]|\d+[.)]?)\s*)?"
_SAME_AUTHORS = re.compile(rf"\s*(?:(?:\[\w+\]|\d+[.)])\s*)?(?:{REPEAT})")
_PIN = "at|pp?|S|Sp|ch|n|ff?|Rn|Rz|Rdnr|Nr|Anm|Fn|paras?"
_LOCATOR = rf"(?:\W+(?:{_PIN})\b|\W+\d+f*)*\W*"
_IBID = re.compile(rf"{_MARKER}(?:{words.pattern('ibid')}|Id\b){_LOCATOR}")
_CITED = re.compile(words.pattern("cited"))
_NOTE_NUMBER = re.compile(rf"{words.pattern('note')}\.? ?(\d+)")
_OWN_NUMBER = re.compile(r"\[?(\d+)")
_PAGES = re.compile(r"(?:[,.:)] ?|\b(?:at|pp?\.|S\.) ?)(\d+(?: ?[-–] ?\d+)?) ?f*\W*$")
_NAME = re.compile(r"[^\W\d_]{2,}")
_UNRESOLVED = "this points to an earlier work, which was not found"
_SHORTEST_FORM = 120  # characters; a longer text is a citation in its own right
_REMEMBERED = 2000  # earlier works that a short form may mean
_NAMES_REACH = 100  # characters at the start of a citation that hold its authors


def linked(passages: Iterable[Passage]) -> Iterator[Passage]:
    works: deque[str] = deque(maxlen=_REMEMBERED)
    authors = last = ""  # the last texts that named their authors, and their work
    between: set[int] = set()  # the numbers that open what was left out since then
    for passage in passages:
        text = passage.text
        if passage.problem or passage.left_out in (NO_WORK, MAY_BE_A_REFERENCE, LISTED):
            authors = last = ""
        elif passage.left_out:
            between.update([marked_number(text)] if _NAME.search(text) else [])
        elif len(text) < _SHORTEST_FORM and _IBID.fullmatch(text):
            last = "" if _skips_a_note(text, between) else last
            passage = passage._replace(above=last, is_repeat=True)
        elif passage.is_repeat or (len(text) < _SHORTEST_FORM and _CITED.search(text)):
            last = _meant(text, works)
            passage = passage._replace(above=last, is_repeat=True)
        elif _SAME_AUTHORS.match(text):
            passage, last = passage._replace(above=authors), text
        else:
            authors = last = text
            works.append(text)
        if not passage.left_out:
            between.clear()
        yield passage


def _skips_a_note(ibid: str, left_out: set[int]) -> bool:
    number = marked_number(ibid)
    return number > 1 and number - 1 in left_out


def _meant(short: str, works: deque[str]) -> str:
    """The earlier work by the first person named that has most of the other words, or the number of
    the note that is named; of several alike, the latest. It must have any year that is named.
    Empty if there is none."""
    year = "".join(YEAR.findall(_PAGES.sub("", short))[:1])
    own = _NAME.findall(_NOTE_NUMBER.sub("", _CITED.sub("", short)))
    name = next((word.lower() for word in own if word[0].isupper() and word.strip("IVX")), "")
    note, wanted = _NOTE_NUMBER.search(short), {word.lower() for word in own}

    def likeness(work: str) -> tuple[bool, int]:
        number = _OWN_NUMBER.match(work)
        in_that_note = bool(note and number and note[1] == number[1])
        return in_that_note, len(wanted & set(_NAME.findall(work.lower())))

    def is_theirs(work: str) -> bool:
        opening = work[:_NAMES_REACH].lower()
        return year in work and name in opening and name in _NAME.findall(opening)

    return max(filter(is_theirs, reversed(works)), key=likeness, default="") if name else ""


def amended(own: Prediction, passage: Passage, above: Prediction) -> Prediction:
    if passage.known:
        record = in_order({"id": own["record"].get("id", ""), **passage.known})
        sure = {name: 1.0 for name in record if name != "id"}
        return _with(own, record, sure) | ({} if passage.about else {"embedded": True})
    if not passage.is_repeat:
        return with_repeated_authors(own, above)
    if not above.get("is_reference"):
        is_bare = _IBID.fullmatch(passage.text)
        record = {"id": own["record"].get("id", ""), "type": "document", "note": passage.text}
        nothing = {"record": record, "confidence": {}, "unused": [], "is_reference": False}
        return own | (nothing if is_bare else {}) | {"warning": _UNRESOLVED}
    record = {k: v for k, v in above["record"].items() if k != "citation-number"}
    record["id"] = own["record"].get("id", "")
    sure = {field: chance for field, chance in above["confidence"].items() if field in record}
    found = _with(own, record, sure) | {"refers_to": above["text"]}
    found |= {"et_al": above["et_al"]} if "et_al" in above else {}
    pages = _PAGES.search(passage.text[-40:])
    return found | ({"locator": re.sub(" ?[-–] ?", "-", pages[1])} if pages else {})


def _with(own: Prediction, record: dict, confidence: dict[str, float]) -> Prediction:
    rest = {key: value for key, value in own.items() if key not in ("warning", "et_al")}
    return rest | {"record": record, "confidence": confidence, "unused": [], "is_reference": True}
