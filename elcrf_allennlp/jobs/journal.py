"""An output file that a killed job can carry on writing.

The text goes to a hidden file beside the output. After each part, a line of a journal records how
long that file is. The same job, run again, cuts it back to the last such length.
"""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.destinations import NoResults
from elcrf_allennlp.sources.files import named_in_errors

logger = logging.getLogger(__name__)


class Journal:
    def __init__(self, body: IO[bytes], log: IO[bytes], job: str) -> None:
        self._body, self._log, self._job = body, log, job

    def replay(self) -> Iterator[dict[str, Any]]:
        """The notes of the parts that are safely written. Call it once, and to its end."""
        size, kept, written = 0, 0, self._body.seek(0, os.SEEK_END)
        self._log.seek(0)
        for line in self._log:
            try:
                note = json.loads(line)
            except ValueError:
                break
            if not line.endswith(b"\n") or note["job"] != self._job or note["size"] > written:
                break
            size, kept = note["size"], kept + len(line)
            yield note
        if written and not size:
            logger.warning("an unfinished run had other input or settings; starting again")
        for file, length in ((self._body, size), (self._log, kept)):
            file.seek(length)
            file.truncate()

    def append(self, text: str, **note: object) -> None:
        self._body.write(text.encode("utf-8", "backslashreplace"))
        self._body.flush()
        os.fsync(self._body.fileno())
        line = json.dumps({"job": self._job, "size": self._body.tell(), **note})
        self._log.write(line.encode() + b"\n")
        self._log.flush()


@contextmanager
def journalled(path: str, job: str) -> Iterator[Journal]:
    """The output appears when the block ends well. A refused job leaves nothing behind."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    body, log, lock = (target.with_name(f".{target.name}.{n}") for n in ("part", "journal", "lock"))
    try:
        held = FileLock(lock, timeout=0).acquire()
    except Timeout as error:
        raise InputError("another job is writing this file", path) from error
    with held, named_in_errors(path):
        try:
            body.touch(target.stat().st_mode | 0o600 if target.exists() else 0o666)
            log.touch(0o600)
            with open(body, "r+b") as text, open(log, "r+b") as notes:
                yield Journal(text, notes, job)
            body.replace(target)
            log.unlink()
        except NoResults:
            os.truncate(body, 0)
            raise
        finally:
            if body.exists() and not body.stat().st_size:
                body.unlink()
                log.unlink()
            with suppress(OSError):  # Windows keeps a file that is open
                lock.unlink()
