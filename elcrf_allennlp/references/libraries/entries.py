"""An entry of another program's file, as it stands there."""

from typing import NamedTuple

from elcrf_allennlp.references.shapes import Original, Reference


class Entry(NamedTuple):
    """What a file holds in one place: an entry, or why there is none."""

    line: int  # in JSON, the item's number
    original: Original
    problem: str = ""
    parent: Original | None = None  # the entry that BibTeX's `crossref` names
    stray: str = ""  # a line that belongs to no entry


def original_in(result: Reference, format: str) -> Original | None:
    """A result's own entry if that is in this format, or else one of its other mentions'."""
    mentions = (result, *result.get("sources", ()))
    return next((one["original"] for one in mentions if one.get("original_format") == format), None)
