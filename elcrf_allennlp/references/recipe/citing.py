"""A user's own work, cited in a style of the grammars."""

import random
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

from elcrf_allennlp.references.recipe.bibtex import Person, Work
from elcrf_allennlp.references.recipe.grammar import Template
from elcrf_allennlp.references.recipe.invention import Writer, mended, own_style
from elcrf_allennlp.references.recipe.pieces import Pieces

Value = TypeVar("Value")

# By BibTeX field: the rules that would otherwise invent it.
_RULES = {
    "title": "cased_title cased_book",
    "journal": "journal_name abbreviation paper",
    "booktitle": "collection_name proceedings_name",
    "series": "series_name",
    "volume": "volume_number",
    "number": "issue_number report_number",
    "pages": "range",
    "publisher": "publisher_name",
    "address": "place_name",
    "edition": "ordinal",
    "year": "issued year dated year_month",
    "school": "school_name",
    "institution": "institution_name",
    "thesis": "thesis_name",
    "report": "report_name",
    "doi": "doi_text",
    "url": "address",
    "eprint": "eprint",
    "note": "note_text",
}
_NEVER_GIVEN = """full_date old no_date isbn_text pubmed site translators series_letter archive
    status abs server_name unknown_server publisher_address month_year issue_word supplement
    article_pages"""
# For a work that no style of its kind suits.
_PLAIN = {
    **{"author": "{authors}.", "editor": "{editors} {eds}.", "year": "({date})."},
    **{"title": "{title}.", "journal": "{journal}.", "booktitle": "In {collection}."},
    **{"thesis": "{thesis}.", "school": "{school}.", "institution": "{institution}."},
    **{"publisher": "{publisher}.", "pages": "pp. {pages}.", "url": "{url}"},
}
_TRIES, _CHOICES = 200, 3  # styles that are drawn, and those that fit of which the fullest is taken


class _Lacking(Exception):
    """The style asks for something that the work doesn't have."""


class Citer:
    def __init__(self, rng: random.Random) -> None:
        self._grammar = Writer(rng, faker=False).grammars["en"]
        self._usual = self._grammar.functions
        self._waiting: list[Person] = []  # those of the list in hand who are still to be written

    def __call__(self, work: Work) -> Pieces:
        self._grammar.functions = self._usual | self._of_fields(work) | self._of_people(work)
        fitting = [pieces for _, pieces in zip(range(_CHOICES), self._fitting(work), strict=False)]
        if not fitting:
            has = {*work.fields, *(role for role, people in work.people.items() if people)}
            fitting = [self._grammar(" ".join(_PLAIN[key] for key in _PLAIN if key in has))]
        return list(mended(max(fitting, key=lambda pieces: len({p.label for p in pieces}))))

    def _fitting(self, work: Work) -> Iterator[Pieces]:
        for _ in range(_TRIES):
            with suppress(_Lacking):
                pieces = self._grammar(own_style(work.kind))
                if not work.people["author"] or any("author" in p.label for p in pieces):
                    yield pieces

    @staticmethod
    def _of_fields(work: Work) -> dict[str, Callable[[], str]]:
        values = {r: work.fields.get(f, "") for f, rules in _RULES.items() for r in rules.split()}
        values["page_number"] = re.split("[-–]", values["range"])[0]
        values |= dict.fromkeys(_NEVER_GIVEN.split(), "")
        return {rule: partial(_given, value) for rule, value in values.items()} | {
            "date": lambda: Template("{date:year}"),
        }

    def _of_people(self, work: Work) -> dict[str, Callable[[], str]]:
        def initials(stop: str, between: str) -> str:
            parts = (name.split("-") for name in self._waiting[0].given)
            return between.join("-".join(p[0] + stop for p in name if p) for name in parts)

        others = "<,|> {et_al}" if work.more_authors else ""
        return {
            "authors": lambda: Template("{author:its_authors}" + others),
            "editors": lambda: Template("{editor:its_editors}"),
            "body": partial(_given, ""),
            "its_authors": partial(self._list, work.people["author"]),
            "its_editors": partial(self._list, work.people["editor"]),
            "next_person": self._next_person,
            "surname": lambda: Template("{family:family}"),
            "family": lambda: self._waiting[0].family,
            "forename": lambda: " ".join(self._waiting[0].given),
            "initials": partial(initials, ".", " "),
            "capitals": partial(initials, "", ""),
            "suffix": lambda: f" {self._waiting[0].suffix}".rstrip(),
        }

    def _list(self, people: list[Person]) -> Template:
        self._waiting = list(_given(people))
        names = ["{person}" if person.given else "{organisation:family}" for person in people]
        joints = ["", *["{sep}"] * (len(people) - 2), "<{sep}|<,|> {and} |<,|> & >"]
        return Template(
            "".join(f"{j}{n}{{next_person}}" for j, n in zip(joints, names, strict=False))
        )

    def _next_person(self) -> str:
        del self._waiting[0]
        return ""


def _given(value: Value) -> Value:
    if not value:
        raise _Lacking
    return value
