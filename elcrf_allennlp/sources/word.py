"""A Word file's paragraphs as lines, with those of its tables, and then its notes."""

import base64
import io
import posixpath
import re
import zipfile
from collections.abc import Container, Iterator
from contextlib import suppress

from lxml import etree

from elcrf_allennlp.engine.text.lines import DOWN, UP, Line
from elcrf_allennlp.errors import (
    MAX_DOCUMENT_LINES,
    MAX_WORD_BYTES,
    MAX_WORD_TAGS,
    TOO_MANY_LINES,
    InputError,
)

_USUAL = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_W = f"{{{_USUAL.decode()}}}"
_LINE_START = re.compile(rb"<(?:\w+:)?(?:p|br|cr)[\s/>]")
_OTHER_PACKAGES = {  # by a member that tells them
    "content.xml": "this is an OpenDocument file; save it as .docx, or a sheet as CSV",
    "xl/workbook.xml": "this is an Excel file; save it as CSV",
    "ppt/presentation.xml": "this is a PowerPoint file; save it as a PDF",
}
_REMOVED = ("del", "moveFrom")
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# What has been deleted, a text box's copy for old versions of Word, and settings.
_PASSED_OVER = (*_REMOVED, "Fallback", "pPr", "rPr", "rt")
# The Symbol font has Greek and signs in the places of these.
_SYMBOLS = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-£³±°´¸¹»®¬«¥¢²×·Ö¶ÒÓÔ",
    "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤≥±°×÷≠≈→←↔∞′″⋅•√∂®©™",
)
_PRIVATE = range(0xF020, 0xF100)  # where Word files a symbol font's characters
_HEIGHT = f"{_W}rPr/{_W}vertAlign"
_UP, _DOWN = "\1", "\2"  # around a superscript while it is read; XML can't hold them
_MARKED, _FLAT = str.maketrans(_UP + _DOWN, UP + DOWN), str.maketrans("", "", _UP + _DOWN)
_MENDELEY = "MENDELEY_CITATION_v3_"


def word_lines(source: str | bytes, name: str) -> list[Line]:
    """Of a .docx or a .docm, in Word's usual XML or the strict one."""
    try:
        with zipfile.ZipFile(
            io.BytesIO(source) if isinstance(source, bytes) else source
        ) as package:
            parts = _parts(package, name)
        paragraphs = list(_paragraphs(parts))
    except InputError:
        raise
    except Exception as error:  # of the zip, the XML or the package, with no class in common
        cause = "this is no Word file that can be read; it may be damaged"
        raise InputError(cause, name) from error
    return [line._replace(path=name, number=n) for n, line in enumerate(paragraphs, 1)]


def _parts(package: zipfile.ZipFile, name: str) -> dict[str, etree._Element]:
    """The XML of the `officeDocument`, and of its `footnotes`, `endnotes` and `styles`."""
    for member, remedy in _OTHER_PACKAGES.items():
        if member in package.namelist():
            raise InputError(remedy, name)
    paths = {"officeDocument": _related(package, "", name)["officeDocument"]}
    related = _related(package, paths["officeDocument"], name)
    paths |= {
        kind: related[kind] for kind in ("footnotes", "endnotes", "styles") if kind in related
    }
    return dict(zip(paths, _parsed(package, list(paths.values()), name), strict=True))


def _related(package: zipfile.ZipFile, part: str, name: str) -> dict[str, str]:
    """The paths of the parts that one points to, by their kind."""
    folder, file = posixpath.split(part)
    path = posixpath.join(folder, "_rels", f"{file}.rels")
    links = _parsed(package, [path], name)[0] if path in package.namelist() else ()
    targets = {link.get("Type", "").rpartition("/")[2]: link.get("Target", "") for link in links}
    return {kind: posixpath.join(folder, to).lstrip("/") for kind, to in targets.items()}


def _parsed(package: zipfile.ZipFile, paths: list[str], name: str) -> list[etree._Element]:
    """The limits are checked first, since a tree takes many times the room of its XML."""
    if sum(package.getinfo(path).file_size for path in paths) > MAX_WORD_BYTES:
        raise InputError(f"its text unpacks to over {MAX_WORD_BYTES:,} bytes; split it", name)
    texts = list(map(package.read, paths))
    if sum(text.count(b"<") + text.count(b'="') // 2 for text in texts) > MAX_WORD_TAGS:
        raise InputError(f"its text has over {MAX_WORD_TAGS:,} tags; split it", name)
    if sum(len(_LINE_START.findall(text)) for text in texts) > MAX_DOCUMENT_LINES:
        raise InputError(TOO_MANY_LINES, name)
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return [etree.fromstring(text.replace(_STRICT, _USUAL), parser) for text in texts]


def _paragraphs(parts: dict[str, etree._Element]) -> Iterator[Line]:
    body = parts["officeDocument"].find(f"{_W}body")
    styles = (
        parts["styles"].iterfind(f"*/{_HEIGHT}[@{_W}val='superscript']/../..")
        if "styles" in parts
        else ()
    )
    raised = {style.get(f"{_W}styleId") for style in styles}
    yield from _Reader(body, raised).lines
    for kind in ("footnote", "endnote"):
        notes = {note.get(f"{_W}id"): note for note in parts.get(f"{kind}s", ())}
        marks = (mark.get(f"{_W}id") for mark in body.iter(f"{_W}{kind}Reference"))
        for number, key in enumerate((key for key in marks if key in notes), 1):
            lines = _Reader(notes[key], raised).lines
            text = " ".join(" ".join(line.text for line in lines).split())
            codes = tuple(code for line in lines for code in line.codes)
            raw = " ".join(" ".join(line.marked or line.text for line in lines).split())
            marked = f"{number} {raw}" if UP in raw else ""
            yield Line("", 0, f"{number} {text}", is_note=True, codes=codes, marked=marked)


class _Reader:
    """Walks the elements in order. A field's code lies between its `begin` and its result."""

    def __init__(self, root: etree._Element, raised: Container[str | None]) -> None:
        self._raised = raised  # the styles that make a superscript
        self.lines: list[Line] = []
        self._texts: list[str] = []  # of the paragraph in hand
        self._codes: list[str] = []
        self._carried: list[str] = []  # from paragraphs whose mark has been deleted
        self._read(root)
        if self._carried:
            self._end_paragraph(self._carried)

    def _read(self, element: etree._Element, font: str = "") -> None:
        name = etree.QName(element).localname if isinstance(element.tag, str) else "rPr"
        if name in _PASSED_OVER:
            return
        if name == "p":
            outer = self._texts  # a text box stands within another paragraph
            self._texts, self._carried = self._carried, []
        elif name == "r" and (fonts := element.find(f"{_W}rPr/{_W}rFonts")) is not None:
            font = fonts.get(f"{_W}ascii", "")
        is_raised = name == "r" and self._is_raised(element)
        self._texts.append(_UP if is_raised else _text(name, element, font))
        self._note_codes(name, element)
        for child in element:
            self._read(child, font)
        self._texts.append(_DOWN * is_raised)
        if name == "p":
            if any(element.find(f"{_W}pPr/{_W}rPr/{_W}{gone}") is not None for gone in _REMOVED):
                self._carried = self._texts
            else:
                self._end_paragraph(self._texts)
            self._texts = outer

    def _end_paragraph(self, texts: list[str]) -> None:
        for text in "".join(texts).replace(_DOWN + _UP, "").replace(_UP + _DOWN, "").split("\n"):
            codes, self._codes = tuple(filter(None, self._codes)), []
            marked = text.translate(_MARKED) if _UP in text else ""
            self.lines.append(Line("", 0, text.translate(_FLAT), codes=codes, marked=marked))

    def _is_raised(self, run: etree._Element) -> bool:
        if (height := run.find(_HEIGHT)) is not None:
            return height.get(f"{_W}val") == "superscript"
        style = run.find(f"{_W}rPr/{_W}rStyle")
        return style is not None and style.get(f"{_W}val") in self._raised

    def _note_codes(self, name: str, element: etree._Element) -> None:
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


def _text(name: str, element: etree._Element, font: str) -> str:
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
