"""The one way in which commands write. A destination is checked when it is made, before any work,
and its file appears only once it is whole."""

import io
import os
import re
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from elcrf_allennlp.engine.task import Kind
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.labelled_files import is_a_persons, note_written
from elcrf_allennlp.sources.files import named_in_errors, replacing
from elcrf_allennlp.sources.scratch import remove_abandoned
from elcrf_allennlp.sources.text import OPENING, binary_kind

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_ANY_JSON = (".json", ".jsonl", ".ndjson"), rb'\s*\[?\s*(?:\{\s*"|\]\s*$)'
JSON = Kind("JSON", "application/json", *_ANY_JSON)
JSON_LINES = Kind("JSON", "application/x-ndjson", *_ANY_JSON)
HTML = Kind("a web page", "text/html", (".html", ".htm"), rb"(?i)<!doctype html")
CSV = Kind("a table", "text/csv", (".csv",), rb"\xef\xbb\xbf(?:file,line,|[^\r]*,confidence\b)")
MARKUP = Kind("text with tags", "text/plain", (".docs",), rb"[^\n]*</[\w?-]+>")
COLUMNS = Kind("a corpus in columns", "text/plain", (".conll",), rb"[^\t\n]+\t\S+\n")
PNG = Kind("a plot", "image/png", (".png",), rb"\x89PNG")
MODEL = Kind("a model", "application/zip", (".elcrf",), rb"(?s)PK\x03\x04.{26}manifest\.json")
ARCHIVE = Kind("an archive", "application/gzip", (".gz",), rb"\x1f\x8b")


class NoResults(InputError):
    """A job gave nothing, so there is nothing to write or to resume."""


class Destination:
    """A file, or standard output where there is no path. Either takes UTF-8."""

    def __init__(
        self, path: str | os.PathLike[str] | None, kind: Kind, inputs: Iterable[str] = ()
    ) -> None:
        self.path = "" if path in (None, "-") else os.fspath(path or "")
        inputs, self._is_a_corpus = list(inputs), kind in (COLUMNS, MARKUP)
        own = _identity(self.path or "-", sys.stdout)
        if own and any(_identity(name, sys.stdin) == own for name in inputs):
            raise InputError("the output would replace an input", self.path or "standard output")
        # A pipe or a device is written to, and not replaced.
        self.is_a_file = bool(self.path) and (bool(own) or not os.path.exists(self.path))
        self._has_content = self.is_a_file and bool(own) and os.path.getsize(self.path) > 0
        if os.path.isdir(self.path):
            raise InputError("can't be written: it is a folder", self.path)
        if self.is_a_file:
            _check_permissions(self.path)
        if self._has_content:
            _check_kind(self.path, kind, inputs)
        if self._has_content and is_a_persons(self.path, self._is_a_corpus):
            cause = "this holds labels that elcrf did not write, or that were changed since"
            raise InputError(f"{cause}. Name another output, or remove it first", self.path)

    def require(self, has_results: bool) -> None:
        """A job that gave nothing must not empty a file."""
        if self._has_content and not has_results:
            raise NoResults("there is no result to write, so it is left as it was", self.path)

    @contextmanager
    def opened(self, mode: str = "w") -> Iterator[IO[Any]]:
        if self.path:
            target = Path(os.path.realpath(self.path))
            remove_abandoned(target.parent, f".{target.name}.", ".partial")
            with replacing(self.path, mode) as file:
                yield file
            self.note_written()
            return
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        with named_in_errors("standard output"):
            yield sys.stdout.buffer if "b" in mode else sys.stdout
            sys.stdout.flush()

    def note_written(self) -> None:
        if self.is_a_file:
            note_written(self.path, self._is_a_corpus)

    def write(self, content: str | bytes) -> None:
        with self.opened("w" if isinstance(content, str) else "wb") as file:
            file.write(content)


def _identity(path: str, stream: IO[str]) -> tuple[int, int] | None:
    """Of a plain file, so that links count, and a file that the shell has opened as a stream."""
    with suppress(OSError, ValueError):
        found = os.stat(stream.fileno() if path == "-" else path)
        return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None
    return None


def _check_permissions(path: str) -> None:
    """The bits count too, so that an administrator's run respects them."""
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise InputError("can't be written: its folder is missing", path)
    for name, what in ((path, "it"), (folder, "its folder")):
        is_open = os.access(name, os.W_OK) and os.stat(name).st_mode & _WRITE_BITS
        if os.path.exists(name) and not is_open:
            raise InputError(f"can't be written: {what} is read-only", path)
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"can't be written: {error.strerror}", path) from error


def _check_kind(path: str, kind: Kind, inputs: list[str]) -> None:
    """By how it starts, or else by its ending. An ending that the inputs have too shows nothing,
    since `-o *.csv` makes an output of the first input."""
    with open(path, "rb") as file:
        start = file.read(4 * OPENING)
    if re.match(kind.opening, start):
        return
    ending, found = os.path.splitext(path)[1].lower(), binary_kind(start)
    is_shared = any(name.lower().endswith(ending) for name in inputs)
    if found or is_shared or ending not in kind.endings:
        raise InputError(
            f"this is {found or 'a file of another kind'}, and would be replaced by {kind.name}. "
            "Name another output, or remove it first",
            path,
        )
