"""Tells from its first lines whether a file is an export that we read, and in which format."""

import itertools
import re
from collections.abc import Sequence

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.libraries import field_names
from elcrf_allennlp.sources.file_kinds import JSON, LOOKAHEAD, foreign_kind
from elcrf_allennlp.sources.tables import Header, headers

_BY_KIND = {
    "BibTeX": field_names.BIBTEX,
    "RIS": field_names.RIS,
    "a PubMed export": field_names.MEDLINE,
    "a Web of Science export": field_names.WOS,
}
_SEEN = 100_000  # characters
_ENDNOTE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<xml>\s*<records>\s*(?:<record>|</records>)")
_WOS = re.compile(r"PT [A-Z]\s*\n[A-Z]{2} ")
_CSL = re.compile(r'"(?:date-parts|container-title|family|DOI)"')
_TITLE, _TYPE = re.compile(r'"title" ?:'), re.compile(r'"(?:type|issued)" ?:')
_TO_TAG = re.compile(r'\s*\{.*"(?:text|tokens|references?|citation|raw|sentence)" ?: ?["\[]')
_OF_A_LIST = re.compile(r'\s*\{.*?"items" ?: ?\[')


def format_of(lines: Sequence[Line], reach: int = LOOKAHEAD) -> str:
    """It is empty for any other file. `reach` is how many lines may stand above the first entry."""
    filled = [line for line in lines[:reach] if line.text.strip()]
    opening = "\n".join(line.text[:_SEEN] for line in filled[:LOOKAHEAD])
    kind, _ = foreign_kind(filled) or ("", None)
    if kind == JSON:
        are_requests = _TO_TAG.match(opening) and not _OF_A_LIST.match(opening)
        are_items = _CSL.search(opening) or (_TITLE.search(opening) and _TYPE.search(opening))
        return field_names.CSL if are_items and not are_requests else ""
    if _ENDNOTE.match(opening):
        return field_names.ENDNOTE
    if header_in(lines):
        return field_names.TABLE
    return field_names.WOS if _WOS.match(opening) else _BY_KIND.get(kind, "")


def header_in(lines: Sequence[Line]) -> Header | None:
    """Of a table with columns for a title, authors, and a year or what holds one."""
    for header in headers(itertools.islice(lines, LOOKAHEAD)):
        meant = (field_names.fields_of(name, field_names.TABLE) for name in header.names)
        fields = {field for some in meant for field, _ in some}
        if {"title", "author"} <= fields and fields & {"year", "date", "source", "citation"}:
            return header
    return None
