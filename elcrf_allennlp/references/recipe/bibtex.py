"""A user's BibTeX file as works."""

import calendar
import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.text import read_lines

logger = logging.getLogger(__name__)

_KINDS = {
    **dict.fromkeys(("book", "proceedings", "manual", "booklet"), "book"),
    **dict.fromkeys(("inproceedings", "conference"), "paper-conference"),
    **dict.fromkeys(("incollection", "inbook"), "chapter"),
    **dict.fromkeys(("phdthesis", "mastersthesis", "thesis"), "thesis"),
    "article": "article-journal",
}
_SYNONYMS = {"journaltitle": "journal", "location": "address"}  # of biblatex
_VERBATIM = ("url", "doi")
_ENTRY_START = re.compile(r"(?m)^(?=[ \t]*@[a-zA-Z]+\s*[{(])")
_COMMENT = re.compile(
    r"""(?m)(["}\d],|^\s*@\w+\{[^,\n]*,)[ \t]*%[^{}\n]*$"""
)  # after a field or key
_SYNTAX = ("PybtexSyntaxError", "TokenRequired", "PrematureEOF")


class Person(NamedTuple):
    given: tuple[str, ...]  # empty for an organisation
    family: str
    suffix: str = ""


class Work(NamedTuple):
    kind: str  # a CSL type
    people: dict[str, list[Person]]  # by role
    fields: dict[str, str]  # by BibTeX's names
    more_authors: bool  # than those named


def _entries(path: str, encoding: str | None) -> Any:
    """One entry at a time, so that a bad one costs only itself."""
    from pybtex import errors
    from pybtex.database import BibliographyData
    from pybtex.database.input.bibtex import Parser

    lines = (
        "" if line.text.lstrip().startswith("%") else line.text
        for line in read_lines(path, encoding=encoding)
    )
    parser, line, entries = Parser(), 1, BibliographyData().entries
    parser.macros.update({month: month for month in calendar.month_name[1:]})
    for text in _ENTRY_START.split("\n".join(lines)):
        parser.data = BibliographyData()
        with errors.capture() as problems:
            found = parser.parse_string(_COMMENT.sub(r"\1", text)).entries
        broken = any(type(problem).__name__ in _SYNTAX for problem in problems)
        for problem in problems[:1]:
            at = line + (getattr(problem, "lineno", None) or 1) - 1
            what = "passed over an entry: " if broken else ""
            logger.warning(
                "%s, line %d: %s%s", path, at, what, re.sub(r" in line \d+", "", str(problem))
            )
        for key, entry in () if broken else found.items():
            entries[f"{key} (line {line})" if key in entries else key] = entry
        line += text.count("\n")
    return entries


def read_works(path: str, encoding: str | None = None) -> Iterator[Work]:
    entries = _entries(path, encoding)
    if not entries:
        raise InputError("there are no readable BibTeX entries in it", path)
    for key, entry in entries.items():
        parent = entries.get(entry.fields.get("crossref", ""))
        inherited = {"booktitle": parent.fields.get("title", ""), **parent.fields} if parent else {}
        work = _work(entry, {k.lower(): v for k, v in {**inherited, **entry.fields}.items()})
        if any(work.people.values()) or "title" in work.fields:
            yield work
        else:
            logger.warning("%s: passed over %s, which has neither author nor title", path, key)


def _work(entry: Any, given: dict[str, str]) -> Work:
    fields = {
        _SYNONYMS.get(name, name): value.strip() if name in _VERBATIM else _text(value)
        for name, value in given.items()
    }
    fields.setdefault("year", given.get("date", "")[:4])
    kind = _KINDS.get(entry.type, "article" if "eprint" in fields else "report")
    if kind == "thesis":
        fields["thesis"] = "Master's thesis" if entry.type == "mastersthesis" else "PhD thesis"
    if entry.type in ("techreport", "report"):
        fields["report"] = fields.get("type") or "Technical Report"
    listed = {
        role: list(map(_person, entry.persons.get(role, ()))) for role in ("author", "editor")
    }
    people = {role: [p for p in some if p.family != "others"] for role, some in listed.items()}
    fields = {name: value for name, value in fields.items() if value}
    return Work(kind, people, fields, people["author"] != listed["author"])


def _person(person: Any) -> Person:
    given = _text(" ".join(person.first_names + person.middle_names)).replace(".", ". ")
    family = _text(" ".join(person.prelast_names + person.last_names))
    words = given.replace(". -", ".-").split()
    return Person(tuple(words), family, _text(" ".join(person.lineage_names)))


def _text(latex: str) -> str:
    """Accents become Unicode, and commands and braces go."""
    from pylatexenc.latex2text import LatexNodes2Text

    escaped = re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", latex)  # BibTeX files often leave these bare
    try:
        latex = LatexNodes2Text().latex_to_text(escaped)
    except (ValueError, IndexError, KeyError, AttributeError, TypeError):  # a macro lacks its parts
        logger.warning("the LaTeX in %r was left as it is", latex)
    return " ".join(latex.split())
