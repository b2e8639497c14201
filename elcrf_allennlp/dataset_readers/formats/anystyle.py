"""AnyStyle's XML: `dataset > sequence > field`."""

from collections.abc import Iterable, Iterator
from xml.parsers import expat

from elcrf_allennlp.dataset_readers.formats.markup import Element, Piece, Tokenize, assemble
from elcrf_allennlp.errors import MAX_DEPTH, InputError
from elcrf_allennlp.text.documents import Document
from elcrf_allennlp.text.files import Line


def parse_anystyle(lines: Iterable[Line], path: str, tokenize: Tokenize) -> Iterator[Document]:
    parser = expat.ParserCreate("utf-8")  # the lines are decoded already, whatever is declared
    stack: list[Element] = []
    pieces: list[Piece] = []
    finished: list[Document] = []
    here = began = path

    def start(name: str, _: object) -> None:
        nonlocal began
        expected = ("dataset", "sequence")[len(stack) : len(stack) + 1]
        if expected and name.lower() not in expected:
            raise InputError(f"expected <{expected[0]}>, as in AnyStyle's XML; got <{name}>", here)
        if len(stack) >= MAX_DEPTH + 2:
            raise InputError(f"tags are nested more than {MAX_DEPTH} deep", here)
        stack.append(Element(name.lower(), parser.CurrentByteIndex))
        began = here if len(stack) == 2 else began

    def end(_: str) -> None:
        if len(stack) == 2:
            finished.append(assemble(pieces, tokenize, began))
            pieces.clear()
        stack.pop()

    def text(data: str) -> None:
        parents = tuple(stack[2:])
        if len(stack) < 2:
            if data.strip():
                raise InputError(f"the text {data.strip()[:40]!r} is outside any <sequence>", here)
        elif pieces and pieces[-1].parents == parents:
            pieces[-1] = Piece(pieces[-1].text + data, parents)
        else:
            pieces.append(Piece(data, parents))

    def entity(name: str, *_: object) -> None:
        raise InputError(f"the XML entity {name!r} is not expanded; write its text out", here)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text
    parser.EntityDeclHandler = parser.SkippedEntityHandler = entity
    try:
        for line in lines:
            here = line.where
            if line.text.strip():
                parser.Parse(line.text.strip().replace("\xa0", " ").encode() + b"\n", False)
            yield from (document for document in finished if document.offsets)
            finished.clear()
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise InputError(f"the XML is damaged: {expat.ErrorString(error.code)}", here) from error
    yield from (document for document in finished if document.offsets)
