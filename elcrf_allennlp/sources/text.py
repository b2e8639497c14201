"""Streams a file's lines, however it was saved and whatever the locale."""

import codecs
import gzip
import logging
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

from elcrf_allennlp.engine.text.lines import Line, lines_of
from elcrf_allennlp.errors import MAX_WHOLE_FILE, InputError

logger = logging.getLogger(__name__)

_BLOCK = 1 << 16
_PRIOR = {"Windows-1252": 1.05}
PDF, ZIP = "a PDF", "a zip or Office file"
OPENING = 1024  # the bytes that tell a file's kind. A PDF's header may stand anywhere in them.
PICTURE = "a picture"
_NOT_TEXT = {
    PDF: re.compile(rb"%PDF|.*?%PDF-\d\.\d ?[\r\n]+(?:%|\d+ \d+ obj)", re.DOTALL),
    ZIP: re.compile(rb"PK\x03\x04"),
    "an RTF file": re.compile(rb"\{\\rtf"),
    "an old or encrypted Office file": re.compile(rb"\xd0\xcf\x11\xe0"),
}
# Pillow is slow to import, and would take a text that starts with `BMJ` for a picture.
_MAY_BE_A_PICTURE = re.compile(rb"\0|\A\x89|\A\xff\xd8|\AP[1-6]\s+(?:#|\d+\s+\d+\s)")


def check_encoding(encoding: str | None) -> str | None:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError as error:
        raise InputError(f"{encoding!r} is no encoding; try one such as cp1251") from error
    return encoding


def binary_kind(start: bytes) -> str:
    """What a file that starts so is, or "" if it may be text."""
    start = start[:OPENING]
    kind = next((kind for kind, magic in _NOT_TEXT.items() if magic.match(start)), "")
    if kind or not _MAY_BE_A_PICTURE.search(start):
        return kind
    from elcrf_allennlp.sources.pictures import is_a_picture

    return PICTURE if is_a_picture(start) else ""


def read_lines(
    path: str,
    keep_going: bool = False,
    encoding: str | None = None,
    name: str = "",
    is_whole: Callable[[str], bool] = lambda _: False,
) -> Iterator[Line]:
    """Streams a file, gzipped or not, or standard input for "-".

    A line that can't be read raises, or with `keep_going` comes back empty with its `problem`.
    `is_whole` tells from how it starts that it is parsed as one, and so may be one long line.
    """
    name, number = name or ("standard input" if path == "-" else path), 0
    try:
        texts = decoded(_blocks(path, name), encoding, name)
        texts = chain([start := next(texts)], texts)
        for line in _as_one(texts, name) if is_whole(start) else lines_of(texts, name):
            if line.problem and not keep_going:
                raise InputError(line.problem, line.where)
            number = line.number
            yield line
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        where = f"{name}, after line {number}" if number else name
        raise InputError(f"can't be read: {cause}", where) from error


def read_whole(path: str, encoding: str | None = None) -> list[Line]:
    """For a file that is parsed as one, such as JSON, and so may be one long line."""
    return list(read_lines(path, encoding=encoding, is_whole=lambda _: True))


def _as_one(given: Iterable[str], name: str) -> Iterator[Line]:
    texts, size = [], 0
    for text in given:
        texts.append(text)
        if (size := size + len(text)) > MAX_WHOLE_FILE:
            raise InputError(f"the file is over {MAX_WHOLE_FILE:,} characters; split it", name)
    return lines_of(["".join(texts)], name, MAX_WHOLE_FILE)


def whole_lines(blocks: Iterable[bytes], encoding: str | None, name: str) -> list[Line]:
    lines = list(_as_one(decoded(blocks, encoding, name), name))
    for line in lines:
        if line.problem:
            raise InputError(line.problem, line.where)
    return lines


def _blocks(path: str, name: str) -> Iterator[bytes]:
    if path.endswith(".spacy"):
        raise InputError("this is spaCy's binary corpus, for the `spans` reader or `fit`", name)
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
        if decoder is None:
            found = given or _detected(block)
            if given or found != "ascii":
                decoder = codecs.getincrementaldecoder(found)("surrogateescape")
            if not given and not found.lower().startswith(("ascii", "utf-8")):
                remedy = "if that is wrong, give --encoding or the reader's `encoding`"
                logger.warning("%s: read as %s; %s", name, found.lower(), remedy)
        yield decoder.decode(block) if decoder else block.decode("ascii", "surrogateescape")
    yield decoder.decode(b"", True) if decoder else ""


def _detected(block: bytes) -> str:
    from chardet import EncodingEra, detect_all

    # The ASCII lines of a mostly English list would outvote the few that show the encoding.
    lines = [line for line in block.splitlines(True) if not line.isascii()]
    sample = b"".join(lines) if len(lines) > 3 and b"\0" not in block else block
    # A few Western accents often fit rarer encodings as well, and the commonest should win.
    era = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC
    found = detect_all(sample, True, encoding_era=era, exclude_encodings=["cp1257", "mac-latin2"])
    best = max(found, key=lambda one: one["confidence"] * _PRIOR.get(one["encoding"] or "", 1))
    return best["encoding"] or "utf-8"
