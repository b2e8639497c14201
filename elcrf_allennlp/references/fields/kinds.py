"""A best guess at CSL's type of a work, from the fields that its reference has."""

import re
from collections.abc import Mapping
from typing import Any

from elcrf_allennlp.references.fields import words

_THESIS = re.compile(words.pattern("thesis"))
_MEETING = frozenset(words.listed("meeting"))
_PREPRINT = re.compile(r"(?i)arxiv|preprint|^\W*[a-z][a-z-]*/\d{7}")


def kind_of_work(record: Mapping[str, Any], labelled: Mapping[str, Any]) -> str:
    genre = record.get("genre", "")
    if genre and _THESIS.search(genre):
        return "thesis"
    if "journal" in labelled:
        return "article-journal"
    if "container-title" in record:
        parts = re.findall(r"[^\W\d]+", record["container-title"].lower())
        return "chapter" if _MEETING.isdisjoint(parts) else "paper-conference"
    if _PREPRINT.search(record.get("number", "") + genre):
        return "article"
    if genre or ("institution" in labelled and "publisher" not in labelled):
        return "report"
    if "publisher" in record or "edition" in record or "collection-title" in record:
        return "book"
    return "webpage" if "URL" in record else "document"
