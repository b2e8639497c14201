"""Temporary files and folders, which the next run removes if this one is killed."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_FOLDER = "elcrf-scratch."


@contextmanager
def scratch_folder() -> Iterator[Path]:
    remove_abandoned(Path(tempfile.gettempdir()), _FOLDER, ".*")
    with tempfile.TemporaryDirectory(prefix=f"{_FOLDER}{os.getpid()}.") as folder:
        yield Path(folder)


def remove_abandoned(folder: Path, before: str, after: str) -> None:
    """What is named `before`, the number of a process that has ended, and the pattern `after`."""
    for path in folder.glob(f"{glob.escape(before)}[0-9]*{after}") if os.name == "posix" else ():
        with suppress(OSError, ValueError, OverflowError):
            try:
                os.kill(int(path.name.removeprefix(before).partition(".")[0]), 0)
            except ProcessLookupError:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
