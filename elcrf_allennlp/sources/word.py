"""A Word file's paragraphs as lines, with those of its tables, and then its notes."""

import base64
import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import docx
from lxml import etree

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import MAX_UNPACKED_BYTES, InputError

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# What has been deleted, a text box's copy for old versions of Word, and settings.
_PASSED_OVER = ("del", "moveFrom", "Fallback", "pPr", "rPr", "rt")
# The Symbol font has Greek and signs in the places of these.
_SYMBOLS = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-£³±°´¸¹»®¬«¥¢²×·Ö¶ÒÓÔ",
    "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤≥±°×÷≠≈→←↔∞′″⋅•√∂®©™",
)
_PRIVATE = range(0xF020, 0xF100)  # where Word files a symbol font's characters
_MENDELEY = "MENDELEY_CITATION_v3_"


def word_lines(source: str | bytes, name: str) -> list[Line]:
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    try:
        with zipfile.ZipFile(file) as package:
            size = sum(member.file_size for member in package.infolist())
        paragraphs = list(_paragraphs(docx.Document(file))) if size <= MAX_UNPACKED_BYTES else []
    except Exception as error:  # of the zip, the XML or the package, with no class in common
        raise InputError(
            "this is no Word file that can be read; it may be damaged", name
        ) from error
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes", name)
    return [line._replace(path=name, number=n) for n, line in enumerate(paragraphs, 1)]


def _paragraphs(document: Any) -> Iterator[Line]:
    body = document.element.body
    reader = _Reader()
    reader.read(body)
    yield from reader.lines
    for kind in ("footnote", "endnote"):
        notes = _notes(document, kind)
        marks = (mark.get(f"{_W}id") for mark in body.iter(f"{_W}{kind}Reference"))
        for number, key in enumerate((key for key in marks if key in notes), 1):
            reader = _Reader()
            reader.read(notes[key])
            text = " ".join(" ".join(line.text for line in reader.lines).split())
            codes = tuple(code for line in reader.lines for code in line.codes)
            yield Line("", 0, f"{number} {text}", is_note=True, codes=codes)


def _notes(document: Any, kind: str) -> dict[str, Any]:
    related = (
        r.target_part for r in document.part.rels.values() if r.reltype.endswith(f"/{kind}s")
    )
    parser = etree.XMLParser(resolve_entities=False)
    roots = (etree.fromstring(part.blob, parser) for part in related)
    return {note.get(f"{_W}id"): note for root in roots for note in root.iter(f"{_W}{kind}")}


class _Reader:
    """Walks the elements in order. A field's code lies between its `begin` and its result."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._texts: list[str] = []  # of the paragraph in hand
        self._codes: list[str] = []

    def read(self, element: Any, font: str = "") -> None:
        name = etree.QName(element).localname if isinstance(element.tag, str) else "rPr"
        if name in _PASSED_OVER:
            return
        if name == "p":
            outer, self._texts = self._texts, []  # a text box stands within another paragraph
        elif name == "r" and (fonts := element.find(f"{_W}rPr/{_W}rFonts")) is not None:
            font = fonts.get(f"{_W}ascii", "")
        self._texts.append(_text(name, element, font))
        self._note_codes(name, element)
        for child in element:
            self.read(child, font)
        if name == "p":
            first, *rest = "".join(self._texts).split("\n")
            self.lines.append(Line("", 0, first, codes=tuple(filter(None, self._codes))))
            self.lines += [Line("", 0, text) for text in rest]
            self._texts, self._codes = outer, []

    def _note_codes(self, name: str, element: Any) -> None:
        if name == "fldChar" or (name == "instrText" and not self._codes):
            self._codes.append("")
        if name == "instrText":
            self._codes[-1] += element.text or ""
        elif name == "fldSimple":
            self._codes += [element.get(f"{_W}instr", ""), ""]
        elif name == "fldData":  # EndNote's, for a long citation
            self._codes += [_unpacked(element.text or ""), ""]
        elif name == "tag" and (tag := element.get(f"{_W}val", "")).startswith(_MENDELEY):
            self._codes += [_unpacked(tag.removeprefix(_MENDELEY)), ""]


def _text(name: str, element: Any, font: str) -> str:
    if name == "sym":
        text, font = chr(int(element.get(f"{_W}char", "FFFD"), 16)), element.get(f"{_W}font", "")
    elif name == "t":  # of a run, or of an equation
        text = element.text or ""
    else:
        return _MARKS.get(name, "")
    if font != "Symbol":
        return text
    return "".join(chr(ord(c) & 0xFF) if ord(c) in _PRIVATE else c for c in text).translate(
        _SYMBOLS
    )


def _unpacked(text: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(text).decode("utf-8", "replace")
    return ""
