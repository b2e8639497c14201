"""What a PDF says of itself, in its XMP and in its Info."""

from collections.abc import Iterator
from contextlib import suppress

import pikepdf

# By the last part of a key's name in either, in lower case.
_NAMES = {
    **{"title": "Title", "author": "Author", "subject": "Subject", "keywords": "Subject"},
    **dict.fromkeys(("doi", "identifier", "wps-articledoi"), "DOI"),
    **dict.fromkeys(("coverdate", "publicationdate", "date"), "Date"),
}
_OF_XMP = _NAMES | {"creator": "Author", "description": "Subject"}  # Info's creator is a program
_LONGEST = 2000  # characters of a value


def metadata(document: pikepdf.Pdf) -> tuple[str, ...]:
    """As in "Title: ...". A name may come several times."""
    found: list[str] = []
    # What can't be read of these only leaves the first page to speak for itself.
    with suppress(Exception):
        for key, value in document.trailer.get("/Info", {}).items():
            found += _named(_NAMES, key[1:], value)
    with suppress(Exception):
        for key, value in document.open_metadata().items():
            found += _named(_OF_XMP, key.rpartition("}")[2], value)
    return tuple(found)


def _named(names: dict[str, str], key: str, value: object) -> Iterator[str]:
    values = sorted(value) if isinstance(value, set) else value
    for one in values if isinstance(values, list) else [values]:
        with suppress(UnicodeError):
            if key.lower() in names and one and (text := str(one).strip()):
                yield f"{names[key.lower()]}: {text[:_LONGEST]}"
