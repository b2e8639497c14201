"""CSL's variables, and the labels that feed each: ours, UMass's, Cora's and AnyStyle's."""

from collections.abc import Mapping
from functools import lru_cache
from typing import cast

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.references.shapes import Name, Record

Spans = list[Span]
NO_REFERENCE = "no-reference"  # the label of text that is none
ROLES = ("author", "editor", "translator", "director", "producer")
DATES = ("issued", "original-date", "accessed")
OF_AN_EXPORT = ("abstract", "keyword", "archive", "archive_location", "language")
ORDER = list(Record.__annotations__)
_RANK = {variable: rank for rank, variable in enumerate(ORDER)}

# A few of these, such as `journal`, are finer than CSL's, and `record.py` merges them.
_LABELS = {
    "author": "authors author collaboration",
    "container-title": "booktitle container-title",
    "collection-title": "series collection-title",
    "issue": "number issue",
    "page": "pages",
    "issued": "date",
    "institution": "institution school organization",
    "publisher-place": "address location",
    "genre": "thesis tech genre",
    "ISBN": "isbn",
    "number": "reference_id identifier",
    "citation-number": "ref-marker citation-number",
}
_AS_NAMED = f"""editor translator director producer title subtitle journal volume accessed
    original-date publisher edition version status medium source note {NO_REFERENCE}""".split()
_VARIABLES = {label: variable for variable, some in _LABELS.items() for label in some.split()}
_VARIABLES |= {label: label for label in _AS_NAMED}
# The shipped parser's label for a variable, where it has another name.
OUR_LABELS = {"issued": "date", "page": "pages", "publisher-place": "location"}
OUR_LABELS["authority"] = "publisher"
OUR_LABELS |= dict.fromkeys(("DOI", "URL", "ISBN", "ISSN", "PMID", "PMCID", "number"), "identifier")


@lru_cache(maxsize=1024)
def variable_of(label: str) -> str:
    """By the last part of its path. It is empty for the parts of a name."""
    path = label.lower().split("/")
    return "" if len(path) > 1 and path[0] == "authors" else _VARIABLES.get(path[-1], "")


def people_in(record: Record, role: str) -> list[Name]:
    return record[role] if role in record else []  # noqa: SIM401 (mypy can't type that `get`)


def creators(record: Record) -> list[Name]:
    return record.get("author") or record.get("editor") or []


def surname(name: Name) -> str:
    """Or the whole name of a body."""
    return name.get("family") or name.get("literal", "")


def text_in(record: Record, variable: str) -> str | None:
    """Of a variable that holds neither people nor a date."""
    return record[variable] if variable in record else None  # noqa: SIM401


def year_in(record: Record) -> str:
    return str(record["issued"]["date-parts"][0][0]) if "issued" in record else ""


def in_order(record: Mapping[str, object]) -> Record:
    return cast(Record, {key: record[key] for key in sorted(record, key=_RANK.__getitem__)})
