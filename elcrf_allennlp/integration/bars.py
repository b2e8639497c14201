"""Keeps AllenNLP's progress bars out of files and CI logs. It draws them wherever it writes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import IO, Any


class _WithoutBars:
    """A bar is drawn after a carriage return, and ends with a line end of its own."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._in_bar = stream, False

    def write(self, text: str) -> int:
        self._in_bar = text.startswith("\r") or (self._in_bar and text in ("", "\n", "\x1b[A"))
        return len(text) if self._in_bar else self._stream.write(text)

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


@contextmanager
def bars_only_on_a_terminal() -> Iterator[None]:
    stream: Any = sys.stderr if sys.stderr.isatty() else _WithoutBars(sys.stderr)
    with redirect_stderr(stream):
        yield
