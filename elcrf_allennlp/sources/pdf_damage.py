"""Finds the pages of a PDF whose text is damaged. PDFium reads what it can, and says nothing."""

import logging
import re
from collections.abc import Iterator

import pikepdf

logging.getLogger("pikepdf").setLevel(logging.CRITICAL)  # it would log each fault itself

# The keys that lead from a page to whatever its text depends on, then those that hold tables.
_PARTS = (
    *("/Contents", "/Resources", "/ToUnicode", "/Encoding", "/DescendantFonts"),
    *("/FontDescriptor", "/FontFile", "/FontFile2", "/FontFile3"),
)
_TABLES = ("/Font", "/XObject")
_GAP = bytes(512)  # a lost disk sector
# qpdf also warns of harmless untidiness. These are its words for something that is not there.
_LOSS = re.compile(r"expected n n obj|not found in file|unable to recover|error decoding")


def damaged_pages(document: pikepdf.Pdf) -> list[int]:
    """The numbers, from 1, of the pages that lack some of their text or their fonts' letters."""
    check = _Check(document)
    try:
        pages = enumerate(check.pages(document.Root.Pages), 1)
        return [number for number, page in pages if not check.is_whole(page)]
    except (pikepdf.PdfError, AttributeError, RecursionError):
        return []  # PDFium has opened it, so its word stands


class _Check:
    def __init__(self, document: pikepdf.Pdf) -> None:
        self._document = document
        self._known: dict[tuple[int, int], bool] = {}  # by object; pages share their fonts

    def pages(self, node: pikepdf.Object) -> Iterator[pikepdf.Object]:
        """With None for a lost one. qpdf's own list would close the gap, and renumber the rest."""
        if isinstance(node, pikepdf.Dictionary) and "/Kids" in node:
            for kid in node.Kids:
                yield from self.pages(kid)
        else:
            yield node

    def is_whole(self, part: pikepdf.Object | None) -> bool:
        if not isinstance(part, pikepdf.Object):
            return part is not None
        if part.is_indirect and part.objgen in self._known:
            return self._known[part.objgen]
        self._known[part.objgen] = True  # in case it holds itself
        self._document.get_warnings()
        try:
            inner = list(_parts_of(part))
            lost = any(map(_LOSS.search, self._document.get_warnings()))
        except pikepdf.PdfError:
            inner, lost = [], True
        self._known[part.objgen] = whole = not lost and all(map(self.is_whole, inner))
        return whole


def _parts_of(part: pikepdf.Object) -> Iterator[pikepdf.Object | None]:
    if isinstance(part, pikepdf.Array):
        yield from part
        return
    if (
        not isinstance(part, pikepdf.Dictionary | pikepdf.Stream)
        or part.get("/Subtype") == "/Image"
    ):
        return
    if isinstance(part, pikepdf.Stream) and _has_a_gap(part):
        yield None
    for key, value in part.items():  # unlike `in`, this has the keys whose object is lost
        if key in _PARTS or (key in _TABLES and not isinstance(value, pikepdf.Dictionary)):
            yield value
        elif key in _TABLES:
            yield from (entry for _, entry in value.items())


def _has_a_gap(stream: pikepdf.Stream) -> bool:
    """A font's program may hold runs of zeros, so there only a failure to unpack it counts."""
    unpacked = stream.read_bytes()  # which raises, or warns, on most damage
    is_font = "/Length1" in stream or ("/Subtype" in stream and stream.Subtype != "/Form")
    is_packed = "/Filter" in stream and len(unpacked) > 0
    return _GAP in stream.read_raw_bytes() if is_packed or not is_font else False
