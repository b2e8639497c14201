"""A user's BibTeX file as works."""

import calendar
import codecs
import logging
import re
from collections.abc import Iterator
from typing import Any

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.recipe.works import Person, Work
from elcrf_allennlp.sources.text import read_lines

logger = logging.getLogger(__name__)

_KINDS = {
    **dict.fromkeys(("book", "proceedings", "manual", "booklet"), "book"),
    **dict.fromkeys(("inproceedings", "conference", "incollection", "inbook"), "chapter"),
    **dict.fromkeys(("phdthesis", "mastersthesis", "thesis"), "thesis"),
    **dict.fromkeys(("techreport", "report"), "report"),
    "article": "article",
}
_SAME = "title journal booktitle series volume number pages publisher address edition year month"
_FIELDS = {
    **{name: name for name in (*_SAME.split(), "school", "institution", "doi", "note")},
    **{"journaltitle": "journal", "location": "address", "url": "web", "eprint": "reference_id"},
}
_ENTRY_START = re.compile(r"(?m)^(?=[ \t]*@[a-zA-Z]+\s*[{(])")
_COMMENT = re.compile(
    r"""(?m)(["}\d],|^\s*@\w+\{[^,\n]*,)[ \t]*%[^{}\n]*$"""
)  # after a field or key
_SYNTAX = ("PybtexSyntaxError", "TokenRequired", "PrematureEOF")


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
    import latexcodec  # noqa: F401  (registers the "ulatex" codec)

    entries = _entries(path, encoding)
    if not entries:
        raise InputError("there are no readable BibTeX entries in it", path)
    for key, entry in entries.items():
        parent = entries.get(entry.fields.get("crossref", ""))
        inherited = {"booktitle": parent.fields.get("title", ""), **parent.fields} if parent else {}
        work = _work(entry, {k.lower(): v for k, v in {**inherited, **entry.fields}.items()})
        if work.authors or "title" in work.fields:
            yield work
        else:
            logger.warning("%s: passed over %s, which has neither author nor title", path, key)


def _work(entry: Any, given: dict[str, str]) -> Work:
    fields = {
        ours: given[theirs].strip() if ours in ("web", "doi") else _text(given[theirs])
        for theirs, ours in _FIELDS.items()
        if theirs in given
    }
    fields.setdefault("year", given.get("date", "")[:4])
    kind = _KINDS.get(entry.type, "preprint")
    if kind == "thesis":
        fields["thesis"] = "Master's thesis" if entry.type == "mastersthesis" else "PhD thesis"
    if kind == "report":
        fields["tech"] = f"Technical Report {fields.pop('number', '')}".strip()
    authors, editors = ([*map(_person, entry.persons.get(r, ()))] for r in ("author", "editor"))
    named = [person for person in authors or editors if person.family != "others"]
    fields = {name: value for name, value in fields.items() if value}
    return Work(kind, named, editors if authors else [], fields, len(named) < len(authors))


def _person(person: Any) -> Person:
    given = _text(" ".join(person.first_names + person.middle_names)).replace(".", ". ")
    family = _text(" ".join(person.prelast_names + person.last_names))
    words = given.replace(". -", ".-").split()
    return Person(tuple(words), family, _text(" ".join(person.lineage_names)))


def _text(latex: str) -> str:
    """Accents become Unicode, and commands and braces go."""
    escaped: Any = re.sub(r"(?<!\\)%", r"\\%", latex)  # this codec is from str to str
    try:
        latex = codecs.getincrementaldecoder("ulatex")().decode(escaped, True)
    except ValueError:
        logger.warning("the LaTeX in %r was left as it is", latex)
    return " ".join(re.sub(r"\\[a-zA-Z]+\s*|[{}]", "", latex).replace("~", " ").split())
