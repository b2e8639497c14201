"""A job's results on disk, to be read back in any order."""

import json
from array import array
from collections.abc import Sequence
from typing import IO, Any


class Spool(Sequence[Any]):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._ends = file, array("q", [0])

    def add(self, lines: str, **_: object) -> None:
        """Of JSONL. All are added before any is read."""
        for line in filter(None, lines.encode("utf-8", "backslashreplace").split(b"\n")):
            self._ends.append(self._ends[-1] + self._file.write(line))

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, index: Any) -> Any:
        start, end = self._ends[index], self._ends[index + 1]
        self._file.seek(start)
        return json.loads(self._file.read(end - start))
