"""Finds files and reads their lines, however they were saved and whatever the locale."""

import codecs
import glob
import gzip
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from elcrf_allennlp.errors import MAX_LINE_BYTES, InputError

logger = logging.getLogger(__name__)

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"{\\rtf": "an RTF file"}
_STRAY = re.compile(r"[.~].*|.*(~|\.bak)|thumbs\.db|desktop\.ini|(readme|licen[cs]e)(\.\w+)?", re.I)
_UNDECODED = re.compile("[\udc80-\udcff]+")


class Line(NamedTuple):
    path: str
    number: int
    text: str  # without its line ending
    ending: str = "\n"
    problem: str = ""  # why the line could not be read

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.number}"


def find_files(path: str | os.PathLike[str]) -> list[str]:
    """A file, or the files of a folder or glob in natural order, less the stray ones."""
    path = os.fspath(path)
    if os.path.exists(path) and not os.path.isdir(path):
        return [path]
    pattern = os.path.join(glob.escape(path), "*") if os.path.isdir(path) else path
    files = []
    for name in glob.glob(pattern, recursive=True):
        if os.path.isfile(name) and not _STRAY.fullmatch(os.path.basename(name)):
            files.append(name)
        elif os.path.isfile(name):
            logger.info("%s: passed over, as no part of a corpus", name)
        elif os.path.isdir(path):
            logger.warning("%s: folders inside a corpus are not read; use a glob with **", name)
    if not files:
        cause = "the folder has no files" if os.path.isdir(path) else "there is no such file"
        raise InputError(cause, path)
    return sorted(files, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))


def read_lines(path: str, keep_going: bool = False) -> Iterator[Line]:
    """Streams a file, or standard input for "-".

    Takes gzip, UTF-8, UTF-16, UTF-32 and Windows-1252, with any line ending. A line that can't be
    read raises, or with `keep_going` comes back empty with its `problem`.
    """
    name = "standard input" if path == "-" else path
    number = 0
    try:
        with _opened(path, name) as stream:
            while raw := stream.readline(MAX_LINE_BYTES + 2):
                number += 1
                text = raw.rstrip("\r\n")
                line = _checked(Line(name, number, text, raw[len(text) :]))
                if line.problem and not keep_going:
                    raise InputError(line.problem, line.where)
                while len(raw) == MAX_LINE_BYTES + 2 and raw[-1] not in "\r\n":
                    raw = stream.readline(MAX_LINE_BYTES + 2)
                yield line
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        where = f"{name}, after line {number}" if number else name
        raise InputError(f"can't be read: {cause}", where) from error


def _checked(line: Line) -> Line:
    text = line.text
    if len(text) > MAX_LINE_BYTES:
        return line._replace(text="", problem=f"the line is over {MAX_LINE_BYTES:,} characters")
    if "\0" in text:
        return line._replace(text="", problem="the line holds a NUL byte; is this a text file?")
    if text.isascii():
        return line
    if _UNDECODED.search(text):  # not UTF-8
        try:
            text = text.encode("utf-8", "surrogateescape").decode("cp1252")
        except UnicodeDecodeError:
            return line._replace(text="", problem="unknown encoding; save the file as UTF-8")
    return line._replace(text=text.removeprefix("\ufeff"))  # joined files have a BOM each


@contextmanager
def _opened(path: str, name: str) -> Iterator[IO[str]]:
    with ExitStack() as stack:
        data: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if data.peek(2)[:2] == b"\x1f\x8b":
            data = gzip.GzipFile(fileobj=data)
        head = data.peek(256)[:256]
        for magic, kind in _NOT_TEXT.items():
            if head.startswith(magic):
                raise InputError(f"this is {kind}; save it as plain text", name)
        encoding = _encoding(head)
        errors = "surrogateescape" if encoding == "utf-8" else "strict"
        stream = io.TextIOWrapper(data, encoding, errors, newline="")
        stack.callback(stream.detach)  # which leaves standard input open
        yield stream


def _encoding(head: bytes) -> str:
    for mark, encoding in _BOMS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > 4 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


@contextmanager
def replacing(path: str | os.PathLike[str], mode: str = "w") -> Iterator[IO[Any]]:
    """Writes a file that appears whole or not at all. Text is UTF-8."""
    target = Path(os.path.realpath(path))
    options: dict[str, Any] = (
        {} if "b" in mode else {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    )
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device can't be replaced
        with open(path, mode, **options) as file:
            yield file
        return
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with open(partial, mode, **options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
