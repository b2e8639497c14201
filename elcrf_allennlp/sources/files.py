"""Finds files, and writes them whole."""

import errno
import glob
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from elcrf_allennlp.errors import InputError

logger = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT, errno.EIO)
_STRAY = re.compile(r"[.~].*|.*(~|\.bak)|thumbs\.db|desktop\.ini|(readme|licen[cs]e)(\.\w+)?", re.I)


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


@contextmanager
def named_in_errors(name: str | os.PathLike[str]) -> Iterator[None]:
    """A full disk or a limit on size is reported by the system with no file's name."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM and error.filename is None:
            error.filename = os.fspath(name)
        raise


@contextmanager
def replacing(path: str | os.PathLike[str], mode: str = "w") -> Iterator[IO[Any]]:
    """Writes a file that appears whole or not at all. Text is UTF-8."""
    target = Path(os.path.realpath(path))
    options: dict[str, Any] = (
        {} if "b" in mode else {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    )
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device can't be replaced
        with named_in_errors(path), open(path, mode, **options) as file:
            yield file
        return
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with named_in_errors(path), open(partial, mode, **options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(folder: str | os.PathLike[str]) -> None:
    """Those that `replacing` was writing when it was killed."""
    for path in Path(folder).glob(".*.[0-9]*.partial"):
        path.unlink()
