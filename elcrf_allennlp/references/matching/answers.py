"""A person's answers about pairs of records, as plain data that outlasts new input."""

import hashlib
import unicodedata
from collections.abc import Mapping
from typing import Any

from elcrf_allennlp.references.fields.variables import creators, surname, year_in

SAME, DIFFERENT = "same", "different"
_TELLING = ("title", "container-title", "volume", "issue", "page", "edition", "DOI", "PMID")


def key_of(result: Mapping[str, Any]) -> str:
    """It depends on what a record says, and not on its file, its place or the day of its export.
    Stored answers hold these keys, so the recipe must not change. Excel takes none for a number."""
    record = result.get("record", result)
    parts = [result.get("refers_to") or result.get("text", "")]
    if result.get("imported") or not parts[0]:
        parts = [record.get(name, "") for name in _TELLING]
        parts += [year_in(record), *map(surname, creators(record))]
        if record.keys().isdisjoint(("page", "DOI", "PMID")):  # two such may be alike in all else
            parts.append(record.get("archive_location", ""))
    said = "|".join("".join(unicodedata.normalize("NFKC", part).split()) for part in parts)
    return "r" + hashlib.sha256(said.casefold().encode("utf-8", "replace")).hexdigest()[:15]
