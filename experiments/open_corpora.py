"""GROBID's and AnyStyle's references as one corpus, split by file and free of near-duplicates.

The two disagree on what a field includes, so marks and words such as "pp." at a field's edge are
moved out of it in both. What lies outside the fields is written as `<gap>`.
"""

import hashlib
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from elcrf_allennlp.dataset_readers.citation import CitationReader
from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.recipes.corpora import far_from, part_of
from elcrf_allennlp.sources.files import find_files, replacing

SOURCES = ("grobid/citations", "anystyle", "anystyle_more")
_EDGE_WORDS = {
    "editor": "in|eds?|editors?|edited|by|hrsg|hg|dir",
    "container-title": "in",
    "journal": "in",
    "pages": "pp?|pages?|s",
    **dict.fromkeys(("volume", "issue", "locator"), "vols?|volume|v|n[or]?|n°|issue|bd|jg|heft"),
}
_OTHERS = (
    *("chapter", "citation-number", "collection-title", "director", "doi", "edition", "genre"),
    *("identifier", "isbn", "medium", "note", "producer", "source", "translator", "url"),
)
# To eleven fields. AnyStyle's <volume>, here <locator>, holds the issue too.
AS_FLAT = {
    **dict.fromkeys(("gap", *_OTHERS), "O"),
    "collaboration": "author",
    "institution": "publisher",
    "locator": "volume|issue",
    "unknown": "?",
}
# To the UMass fields that each may be. UMass keeps marks inside its fields, so a gap may belong to
# either neighbour, and no field is sure of where it begins: two paths, even alike, say that.
AS_UMASS = {
    **dict.fromkeys(("gap", "unknown", "collaboration", *_OTHERS), "?"),
    "author": "authors/?|authors/?",
    "citation-number": "ref-marker|ref-marker",
    "collection-title": "venue/series|venue/volume|venue/number",
    "container-title": "venue/booktitle|venue/series",
    "date": "date/?|venue/date/?",
    "edition": "venue/edition|venue/edition",
    "editor": "venue/editor/?|venue/editor/?",
    "institution": "venue/institution|venue/school|venue/organization|venue/department",
    "issue": "venue/number|venue/number",
    "journal": "venue/journal|venue/journal",
    "location": "venue/address|venue/address",
    "locator": "venue/volume|venue/number",
    "pages": "venue/pages|venue/pages",
    "publisher": "venue/publisher|venue/institution|venue/school|venue/organization",
    "title": "title|venue/booktitle",
    "volume": "venue/volume|venue/volume",
}


def build(data: Path, folder: Path) -> None:
    """Writes train.xml, dev.xml, test.xml, and if UMass is there, the extra data for it."""
    logging.getLogger("elcrf_allennlp.sources.corpora").setLevel(logging.ERROR)
    reader = CitationReader()
    parts: dict[str, list[Document]] = {"train": [], "dev": [], "test": [], "unused": []}
    for path in find_files(data / SOURCES[0]):
        parts[part_of(Path(path).name)] += reader.documents(path)
    parts["train"] += reader.documents(
        {"path": [data / name for name in SOURCES[1:]], "fields": {"volume": "locator"}}
    )
    train, dev, test = (_distinct(parts[name]) for name in ("train", "dev", "test"))
    sets = {"test": test, "dev": _apart(test, dev), "train": _apart(test + dev, train)}
    if (data / "umass").is_dir():
        held_out = reader.documents([data / "umass/dev.docs", data / "umass/testing.docs"])
        sets["beside_umass"] = _apart(held_out, _distinct(train + dev + test))
    folder.mkdir(parents=True, exist_ok=True)
    for name, documents in sets.items():
        with replacing(folder / f"{name}.xml") as file:
            file.writelines(["<dataset>\n", *map(_sequence, documents), "</dataset>\n"])


def _apart(held_out: Sequence[Document], documents: Sequence[Document]) -> list[Document]:
    return [documents[i] for i in far_from(*([d.text for d in s] for s in (held_out, documents)))]


def _distinct(documents: Sequence[Document]) -> list[Document]:
    """The first of each text, in an order that mixes the sources, so any prefix is a sample."""
    by_text = {re.sub(r"\W", "", d.text).lower(): d for d in reversed(documents)}
    return [by_text[t] for t in sorted(by_text, key=lambda t: hashlib.sha256(t.encode()).digest())]


def _sequence(document: Document) -> str:
    tokens, done, fields = document.tokens, 0, []
    tags = ["I-unknown" if is_partial(tag) else tag for tag in document.tags or ()]
    for span in document.scheme.spans(tags):
        name = span.label
        edge = re.compile(rf"(?i)[\W_]+|{_EDGE_WORDS.get(name, '')}")
        kept = [t for t in range(span.start, span.end) if not edge.fullmatch(tokens[t])]
        runs = (
            [(t, t) for t in kept] if name == "locator" else zip(kept[:1], kept[-1:], strict=True)
        )
        for first, last in runs:
            fields += [("gap", tokens[done:first]), (name, tokens[first : last + 1])]
            done = last + 1
    fields.append(("gap", tokens[done:]))
    elements = (f"<{name}>{escape(' '.join(words))}</{name}>" for name, words in fields if words)
    return f"<sequence>{''.join(elements)}</sequence>\n"
