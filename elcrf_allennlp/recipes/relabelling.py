"""A user's labelled references in a parser's own labels."""

from itertools import accumulate, groupby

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
    tags = document.tags or ()
    paths = [span.label for span in document.scheme.spans(tags)]
    divided = {path.rpartition("/")[0] for path in paths}
    undivided = [one for one in paths if f"{one}/family" in space.fields and one not in divided]
    own = all(tag in space.labels or is_partial(tag) for tag in tags) and not undivided
    labels = [_label(tag, document, space, own) for tag in tags]
    found: Pieces = []
    done = 0
    spans = list(accumulate(own and "B-" in tag for tag in tags))  # how many have begun
    for (label, _), run in groupby(range(len(tags)), lambda t: (labels[t], spans[t])):
        places = list(run)
        start, end = document.offsets[places[0]][0], document.offsets[places[-1]][1]
        found += Piece(document.text[done:start]), Piece(document.text[start:end], label)
        done = end
    if own:
        return found
    if "author/family" not in space.fields:
        unknown = next(path for path in paths if path not in space.fields or path in undivided)
        raise _no_field(unknown, document, space)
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
            raise _no_field(name, document, space)
        if ours:
            return ours
    return ""


def _no_field(name: str, document: Document, space: LabelSpace) -> InputError:
    fields = ", ".join(space.fields)
    return InputError(f"the model has no field {name!r}; it has {fields}", document.where)
