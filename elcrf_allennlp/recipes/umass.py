"""A reference in the parser's labels, written in UMass's nested markup and by its conventions.

There a mark belongs to the field before it, words such as "pp." to the field after them, each
person is a span, and all that follows the title lies in a `venue`.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from elcrf_allennlp.recipes.pieces import Pieces, text_of
from elcrf_allennlp.references.fields import words

_NAMES = {
    **{"author": "authors", "translator": "editor", "container-title": "booktitle"},
    **{"collection-title": "series", "issue": "number", "location": "address", "genre": "tech"},
    **{"identifier": "reference_id", "citation-number": "ref-marker", "accessed": "date"},
    **{"original-date": "date", "version": "edition"},
}
_PARTS = {"family": "person-last", "affix": "person-affix", "organisation": "institution"}
_OUTSIDE_VENUE = ("ref-marker", "authors", "title")
_THESIS = re.compile(words.pattern("thesis"))
_ROLE_AFTER = rf"[,\s]*\(?(?:{words.pattern('others', 'editor', 'translator')}|[Ee]ds?\b)"
_CLOSING = r"""[.,;:?!)\]”’"']*[\s.,;:?!)\]”’]*"""
# What goes with the field before, what lies between, and what goes with the field after.
_GAP = re.compile(rf"({_CLOSING})((?:[Ii]n\b:?)?)(.*)", re.DOTALL)
_AFTER_PEOPLE = re.compile(rf"({_CLOSING}(?:{_ROLE_AFTER}{_CLOSING})*)((?:[Ii]n\b:?)?)(.*)")
_AFFIX = re.compile(r"(?i)(?:[js]r|ii+)\b[.,;:]*")
_DATE_PART = re.compile(r"\W*\w+\W*")


class _Field(NamedTuple):
    name: str
    pieces: Pieces  # its own, whose labels are the parts within it
    lead: str  # words before it that lie in no field
    before: str
    after: str


def umass_markup(pieces: Pieces) -> str:
    fields = list(_fields(pieces))
    names = [field.name for field in fields]
    title = names.index("title") if "title" in names else 0
    in_venue = [name not in _OUTSIDE_VENUE and t > title for t, name in enumerate(names)]
    parts = []
    for is_venue, run in groupby(zip(in_venue, fields, strict=True), lambda pair: pair[0]):
        text = " ".join(f"{field.lead} {_tagged(field.name, _inside(field))}" for _, field in run)
        parts.append(_tagged("venue", text) if is_venue else text)
    return " ".join(" ".join(parts).split())


def _fields(pieces: Pieces) -> Iterator[_Field]:
    runs = [(k, list(run)) for k, run in groupby(pieces, lambda p: p.label.partition("/")[0])]
    gaps = {}
    for t, (label, run) in enumerate(runs):
        if not label:
            after_people = t and runs[t - 1][0] in ("author", "editor")
            gaps[t] = (_AFTER_PEOPLE if after_people else _GAP).findall(text_of(run))[0]
    renamed = dict(_NAMES)
    for genre in (text_of(run) for label, run in runs if label == "genre"):
        thesis = {"genre": "thesis", "publisher": "school"}
        renamed |= thesis if _THESIS.search(genre) else {"publisher": "institution"}
    for t, (label, run) in enumerate(runs):
        if label:
            closing, lead, before = gaps.get(t - 1, ("", "", ""))
            after = "".join(gaps.get(t + 1, ())[: 3 if t + 2 == len(runs) else 1])
            name = "web" if "://" in text_of(run) and label == "identifier" else label
            yield _Field(renamed.get(name, name), run, lead, closing * (t == 1) + before, after)


def _inside(field: _Field) -> str:
    if field.name in ("authors", "editor"):
        marks, rest = _marks_and_rest(field.after)
        return f"{_inert(field.before)} {_people(field.pieces, marks)} {_inert(rest)}"
    text = _inert(field.before + text_of(field.pieces) + field.after)
    if field.name != "date":
        return text
    kinds = groupby(_DATE_PART.findall(text), lambda part: bool(re.search(r"\d{4}", part)))
    return " ".join(_tagged("year" if is_year else "month", "".join(run)) for is_year, run in kinds)


def _people(pieces: Pieces, last_marks: str) -> str:
    people: list[dict[str, str]] = []  # each one's parts; under "", the words that follow them
    last = ""
    for text, label in (*pieces, (last_marks, "")):
        part = label.partition("/")[2]
        if part:
            is_done = not people or people[-1].keys() & {part, "", "organisation"}
            if is_done or part == "organisation":
                people.append({})
            people[-1][part], last = text, part
        elif people:
            marks, rest = _marks_and_rest(text)
            people[-1][last] += marks
            if affix := _AFFIX.match(rest):
                people[-1]["affix"], last, rest = affix[0], "affix", rest[affix.end() :]
            if rest.strip():
                people[-1][""] = people[-1].get("", "") + rest
    return " ".join(map(_person, people)) or _inert(text_of(pieces) + last_marks)


def _person(parts: dict[str, str]) -> str:
    inner: list[str] = []
    for part, text in parts.items():
        if part == "given":
            first, middle = re.findall(r"(\S+?(?:\.(?!-)|\s|$)[\s,;:]*)(.*)", text)[0]
            inner += _tagged("person-first", first), _tagged("person-middle", middle)
        elif part:
            inner.append(_tagged(_PARTS[part], _inert(text)))
    name = " ".join(inner) if "organisation" in parts else _tagged("person", " ".join(inner))
    return f"{name} {parts.get('', '')}"


def _marks_and_rest(text: str) -> tuple[str, str]:
    rest = text.lstrip(" .,;:)")
    return text[: len(text) - len(rest)], rest


def _inert(text: str) -> str:
    """Keeps a user's `<i>` from being read back as a tag."""
    return re.sub(r"<(?=\S)", "< ", text)


def _tagged(name: str, text: str) -> str:
    return f"<{name}> {text} </{name}>" if text.strip() else ""
