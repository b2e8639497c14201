"""GROBID's TEI elements as labels. Where AnyStyle has the same field, the label is AnyStyle's."""

from collections.abc import Mapping, Sequence

from elcrf_allennlp.sources.corpora.markup import Piece

ROOTS = ("tei", "teicorpus", "citations", "listbibl")
BREAKS, STYLES = ("lb", "pb"), ("hi",)

BOOK = "book"  # until the whole reference shows whether it is the work or its container
_SCOPES = {
    **dict.fromkeys(("volume", "vol"), "volume"),
    **dict.fromkeys(("page", "pages", "pp"), "pages"),
    **dict.fromkeys(("issue", "number"), "issue"),
    "chapter": "chapter",
}
# By element, then by its level, unit or type. "" stands for any other.
_LABELS: dict[str, dict[str, str]] = {
    "author": {"": "author"},
    "editor": {"": "editor", "translator": "translator"},
    "title": {"a": "title", "j": "journal", "m": BOOK, "s": "collection-title"},
    "biblscope": _SCOPES,
    "date": {"": "date"},
    "publisher": {"": "publisher"},
    "pubplace": {"": "location"},
    "orgname": {"": "institution", "collaboration": "collaboration"},
    "note": {"": "note", "report": "genre"},
    "ptr": {"": "url"},
    "idno": {"": "identifier", "doi": "doi", "isbn": "isbn"},
    "label": {"": "citation-number"},
}


def label(element: str, attributes: Mapping[str, str]) -> str | None:
    kind = next((attributes[key] for key in ("level", "unit", "type") if key in attributes), "")
    by_kind = _LABELS.get(element, {})
    return by_kind.get(kind.strip().lower(), by_kind.get(""))


def with_books_placed(pieces: Sequence[Piece]) -> list[Piece]:
    """A monograph's title is the container's if a part has a title too, and else the work's."""
    has_part = any(element.name == "title" for piece in pieces for element in piece.parents)
    name = "container-title" if has_part else "title"
    return [
        Piece(text, tuple(e._replace(name=name) if e.name == BOOK else e for e in parents))
        for text, parents in pieces
    ]
