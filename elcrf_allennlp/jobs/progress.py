"""A progress bar, if a person is watching. Importing tqdm takes a tenth of a short job."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

_SOON = 1.0  # seconds; a job that is done by then shows no bar


class Progress:
    def __init__(self) -> None:
        self._done, self._began = 0, time.monotonic()
        self._bar: tqdm | None = None

    def add(self, count: int) -> None:
        self._done += count
        if self._bar is not None:
            self._bar.update(count)
        elif sys.stderr.isatty() and time.monotonic() - self._began > _SOON:
            from tqdm import tqdm

            self._bar = tqdm(unit=" records", initial=self._done)

    def say(self, message: str) -> None:
        (print if self._bar is None else self._bar.write)(message, file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
