"""Streams a file's lines, however it was saved and whatever the locale."""

import codecs
import gzip
import logging
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from elcrf_allennlp.engine.text.lines import Line, lines_of
from elcrf_allennlp.errors import InputError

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
        for line in lines_of(decoded(_blocks(path, name), encoding, name), name):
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


def decoded(blocks: Iterable[bytes], given: str | None, name: str) -> Iterator[str]:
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
    is_utf_8 = block.decode("utf-8", "ignore").encode() == block
    if is_utf_8 and b"\0" not in block and b"\x1b" not in block:  # chardet takes 0.1 s to start
        return "ascii" if block.isascii() else "utf-8-sig"
    import chardet

    # The ASCII lines of a mostly English list would outvote the few that show the encoding.
    telling = [line for line in block.splitlines(True) if not line.isascii()]
    sample = b"".join(telling) if len(telling) > 3 and b"\0" not in block else block
    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=DETECTED)
    # A few accents often fit several encodings alike, and then the commonest should win.
    best = max(found, key=lambda one: one["confidence"] * _PRIOR.get(one["encoding"] or "", 1))
    return (best["encoding"] or "utf-8").lower()
