"""A user's labelled references in a parser's own labels."""

from collections.abc import Sequence
from itertools import groupby

from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.recipes.conventions import harmonised
from elcrf_allennlp.recipes.pieces import Piece, Pieces

# The names of UMass, Cora and AnyStyle.
_SYNONYMS = {
    name: ours
    for ours, names in {
        "author": "authors",
        "editor": "editors",
        "container-title": "booktitle",
        "collection-title": "series",
        "citation-number": "ref-marker",
        "date": "year month",
        "location": "address",
        "publisher": "institution school organization department",
        "genre": "tech thesis",
        "issue": "number",
        "identifier": "doi url web isbn reference_id",
        "note": "medium source chapter",
        "": "venue",
    }.items()
    for name in names.split()
}


def pieces_of(document: Document, space: LabelSpace) -> Pieces:
    """Tags that are the model's own are taken as they are. Flat or foreign ones are mapped, with
    the marks at a field's edge moved out of it; a name that can't be mapped is refused."""
    tags, paths = (
        document.tags or (),
        [span.label for span in document.scheme.spans(document.tags or ())],
    )
    undivided = [
        f
        for f in paths
        if f"{f}/family" in space.fields and not any(p.startswith(f"{f}/") for p in paths)
    ]
    own = all(tag in space.labels or is_partial(tag) for tag in tags) and not undivided
    labels = [_label(tag, document, space, own) for tag in tags]
    found: Pieces = []
    done = 0
    opening = [t for t, tag in enumerate(tags) if "B-" in tag and own]
    for (label, _), run in groupby(
        range(len(tags)), lambda t: (labels[t], sum(o <= t for o in opening))
    ):
        places: Sequence[int] = list(run)
        start, end = document.offsets[places[0]][0], document.offsets[places[-1]][1]
        found += Piece(document.text[done:start]), Piece(document.text[start:end], label)
        done = end
    if own:
        return found
    if "author/family" not in space.fields:
        unknown = next(path for path in paths if path not in space.fields or path in undivided)
        raise InputError(
            f"the model has no field {unknown!r}; it has {', '.join(space.fields)}", document.where
        )
    return harmonised(found, "flat")


def _label(tag: str, document: Document, space: LabelSpace, own: bool) -> str:
    if is_partial(tag):
        return "?"
    path = document.scheme.path(tag)
    if own or "author/family" not in space.fields:
        return "/".join(path)
    for name in path:  # the outermost that says something
        ours = name if name in space.fields else _SYNONYMS.get(name)
        if ours is None:
            raise InputError(
                f"the model has no field {name!r}; it has {', '.join(space.fields)}", document.where
            )
        if ours:
            return ours
    return ""
