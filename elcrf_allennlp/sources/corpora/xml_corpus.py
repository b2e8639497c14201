"""References in XML: AnyStyle's `dataset > sequence > field`, and GROBID's `<bibl>` in TEI."""

import logging
from collections.abc import Iterable, Iterator
from xml.parsers import expat

from elcrf_allennlp.engine.labels.partial import UNKNOWN
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.tokens import Tokenize
from elcrf_allennlp.errors import MAX_DEPTH, InputError
from elcrf_allennlp.sources.corpora import tei
from elcrf_allennlp.sources.corpora.markup import Element, Piece, assemble

logger = logging.getLogger(__name__)


def parse_xml(lines: Iterable[Line], path: str, tokenize: Tokenize) -> Iterator[Document]:
    for pieces, where in xml_references(lines, path):
        document = assemble(pieces, tokenize, where)
        if document.offsets:
            yield document
        else:
            logger.warning("%s: passed over, as it has no text", where)


def xml_references(lines: Iterable[Line], path: str) -> Iterator[tuple[list[Piece], str]]:
    """Each reference's pieces, with their spaces, and where it begins."""
    walk = _Walk(path)
    try:
        for line in lines:
            walk.here = line.where
            walk.parser.Parse(line.text.strip().replace("\xa0", " ").encode() + b"\n", False)
            yield from walk.finished
            walk.finished.clear()
        walk.parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = f"the XML is damaged: {expat.ErrorString(error.code)}"
        raise InputError(cause, walk.here) from error
    yield from walk.finished
    if not walk.began:
        logger.warning("%s: passed over, as it has no <%s>", path, walk.record)


class _Walk:
    def __init__(self, path: str) -> None:
        self.here, self.began = path, ""
        self.finished: list[tuple[list[Piece], str]] = []
        self.record = ""  # the element that holds one reference
        self._outer: list[str] = []
        self._inner: list[Element | None] | None = None  # within a reference; None is no field
        self._pieces: list[Piece] = []
        self.parser = expat.ParserCreate("utf-8")  # the lines are decoded, whatever is declared
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._entity

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2].lower()
        if not self.record:
            if name not in ("dataset", *tei.ROOTS):
                cause = f"expected AnyStyle's <dataset> or GROBID's <TEI>; got <{tag}>"
                raise InputError(cause, self.here)
            self.record = "sequence" if name == "dataset" else "bibl"
        if self._inner is not None:
            if len(self._inner) >= MAX_DEPTH:
                raise InputError(f"tags are nested more than {MAX_DEPTH} deep", self.here)
            if name == self.record:
                raise InputError(f"<{tag}> opens again before it closes", self.here)
            self._inner.append(self._element(name, attributes))
        elif name == self.record and "teiheader" not in self._outer:
            self._inner, self.began = [], self.here
        elif self.record == "sequence" and self._outer:
            raise InputError(f"expected <sequence>, as in AnyStyle's XML; got <{tag}>", self.here)
        else:
            self._outer.append(name)

    def _element(self, name: str, attributes: dict[str, str]) -> Element | None:
        if self.record == "bibl":
            if name in tei.BREAKS:
                self._text(" ")
            if name in (*tei.BREAKS, *tei.STYLES) or any(self._inner or ()):  # fields are flat
                return None
            label = tei.label(name, attributes)
            if label is None:
                logger.warning("%s: <%s> is no known field; read as unlabelled", self.here, name)
            name = label or UNKNOWN
        return Element(name, self.parser.CurrentByteIndex)

    def _end(self, _: str) -> None:
        if self._inner is None:
            self._outer.pop()
        elif self._inner:
            self._inner.pop()
        else:
            pieces = tei.with_books_placed(self._pieces) if self.record == "bibl" else self._pieces
            self.finished.append((pieces, self.began))
            self._inner, self._pieces = None, []

    def _text(self, data: str) -> None:
        if self._inner is None:
            if data.strip() and "teiheader" not in self._outer:
                cause = f"the text {data.strip()[:40]!r} is outside any <{self.record}>"
                if self.record == "sequence" or "biblstruct" in self._outer:
                    raise InputError(cause, self.here)
                logger.warning("%s: passed over: %s", self.here, cause)
            return
        parents = tuple(element for element in self._inner if element)
        if self._pieces and self._pieces[-1].parents == parents:
            self._pieces[-1] = Piece(self._pieces[-1].text + data, parents)
        else:
            self._pieces.append(Piece(data, parents))

    def _entity(self, name: str, *_: object) -> None:
        raise InputError(f"the XML entity {name!r} is not expanded; write its text out", self.here)
