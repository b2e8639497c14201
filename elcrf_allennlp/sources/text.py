"""Streams a file's lines, however it was saved and whatever the locale."""

import codecs
import gzip
import io
import logging
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import chardet

from elcrf_allennlp.errors import MAX_LINE_BYTES, InputError

logger = logging.getLogger(__name__)

# With every encoding to choose from, a short Western file is often taken for a rare one.
DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"),
    *("utf-32-be", "cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "iso8859-2"),
    *("koi8-r", "mac-roman", "gb18030", "big5hkscs", "cp932", "cp949"),
    *("euc_jis_2004", "iso2022_jp_2", "iso2022_kr", "cp874"),
)
_PRIOR = {"Windows-1252": 1.05}
_BLOCK = 1 << 17
PDF, ZIP = "a PDF", "a zip or Office file"
OPENING = 1024  # the bytes that tell a file's kind. A PDF's header may stand anywhere in them.
_NOT_TEXT = {
    PDF: re.compile(rb"%PDF|.*?%PDF-\d\.\d ?[\r\n]+(?:%|\d+ \d+ obj)", re.DOTALL),
    ZIP: re.compile(rb"PK\x03\x04"),
    "an RTF file": re.compile(rb"\{\\rtf"),
    "an old or encrypted Office file": re.compile(rb"\xd0\xcf\x11\xe0"),
    "a picture": re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL
    ),
}
_UNDECODED = re.compile("[\udc80-\udcff]")


class Line(NamedTuple):
    path: str
    number: int
    text: str  # without its line ending
    ending: str = "\n"
    problem: str = ""  # why the line could not be read
    page: int = 0  # 0 if the file has none

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.number}"


def check_encoding(encoding: str | None) -> str | None:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError as error:
        raise InputError(f"{encoding!r} is no encoding; try one such as cp1251") from error
    return encoding


def binary_kind(start: bytes) -> str:
    """What a file that starts so is, or "" if it may be text."""
    return next((kind for kind, magic in _NOT_TEXT.items() if magic.match(start[:OPENING])), "")


def read_lines(
    path: str, keep_going: bool = False, encoding: str | None = None, name: str = ""
) -> Iterator[Line]:
    """Streams a file, gzipped or not, or standard input for "-".

    A line that can't be read raises, or with `keep_going` comes back empty with its `problem`.
    """
    name, number = name or ("standard input" if path == "-" else path), 0
    try:
        for line in lines_of(_decoded(_blocks(path, name), encoding, name), name):
            if line.problem and not keep_going:
                raise InputError(line.problem, line.where)
            number = line.number
            yield line
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        where = f"{name}, after line {number}" if number else name
        raise InputError(f"can't be read: {cause}", where) from error


def _blocks(path: str, name: str) -> Iterator[bytes]:
    with ExitStack() as stack:
        data: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if data.peek(2)[:2] == b"\x1f\x8b":
            data = gzip.GzipFile(fileobj=data)
        if kind := binary_kind(data.peek(OPENING)):
            raise InputError(f"this is {kind}; save it as plain text", name)
        while block := data.read(_BLOCK):
            yield block + data.readline(_BLOCK)


def _decoded(blocks: Iterable[bytes], given: str | None, name: str) -> Iterator[str]:
    """The first block that isn't ASCII settles the encoding of the rest."""
    decoder = None
    for block in blocks:
        encoding = given or ("" if decoder else _detected(block))
        if decoder is None and (given or encoding != "ascii"):
            decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
            if not given and not encoding.startswith("utf-8"):
                remedy = "; if that is wrong, give --encoding or the reader's `encoding`"
                logger.warning(
                    "%s: read as %s%s", name, encoding, "" if "utf" in encoding else remedy
                )
        yield decoder.decode(block) if decoder else block.decode("ascii", "surrogateescape")
    yield decoder.decode(b"", True) if decoder else ""


def _detected(block: bytes) -> str:
    # The ASCII lines of a mostly English list would outvote the few that show the encoding.
    telling = [line for line in block.splitlines(True) if not line.isascii()]
    sample = b"".join(telling) if len(telling) > 3 and b"\0" not in block else block
    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=DETECTED)
    # A few accents often fit several encodings alike, and then the commonest should win.
    best = max(found, key=lambda one: one["confidence"] * _PRIOR.get(one["encoding"] or "", 1))
    return (best["encoding"] or "utf-8").lower()


def lines_of(texts: Iterable[str], name: str) -> Iterator[Line]:
    """Any line ending counts. Of a line past the limit, only enough is kept to show that."""
    number, unfinished = 0, ""
    for text in texts:
        raws = io.StringIO(unfinished + text, newline="").readlines()
        unfinished = raws.pop() if raws and not raws[-1].endswith("\n") else ""
        if len(unfinished) > MAX_LINE_BYTES + 2:
            unfinished = unfinished[: MAX_LINE_BYTES + 1] + unfinished[-1]
        for raw in raws:
            number += 1
            yield _line(name, number, raw)
    if unfinished:
        yield _line(name, number + 1, unfinished)


def _line(name: str, number: int, raw: str) -> Line:
    text, problem = raw.rstrip("\r\n"), ""
    ending = raw[len(text) :]
    if len(text) > MAX_LINE_BYTES:
        problem = f"the line is over {MAX_LINE_BYTES:,} characters"
    elif "\0" in text:
        problem = "the line holds a NUL byte; is this a text file?"
    elif not text.isascii() and _UNDECODED.search(text):
        problem = "a byte doesn't fit the file's encoding; mend it, or give the right --encoding"
    return Line(name, number, "" if problem else text.removeprefix("\ufeff"), ending, problem)
