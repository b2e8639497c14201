"""Tells a person's labels from our predictions in the same format, which alone may be replaced.

Nothing in such a file can say who wrote it, so a digest of each that we write is kept in the
user's cache. One that has been corrected since no longer matches.
"""

import hashlib
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

_SEEN = 1 << 20  # bytes
_JSON = re.compile(rb'\s*\[?\s*[{\[]\s*["\]]')
_LISTS = rb"labels?|spans|entities|ner|ner_tags|annotations|completions|tokens"
_LABELS = re.compile(rb'"(?:%b)"\s*:\s*\[|"answer"\s*:' % _LISTS)
_PREDICTED = re.compile(rb'"probability": ')
_CORRECTED = re.compile(rb'"(?:answer|annotations)"\s*:')


def _holds_labels(path: str, is_a_corpus: bool) -> bool:
    with open(path, "rb") as file:
        start = file.read(_SEEN).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if not _JSON.match(start):
        return is_a_corpus
    is_predicted = _PREDICTED.search(start) and not _CORRECTED.search(start)
    return bool(_LABELS.search(start)) and not is_predicted


def _record(path: str) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return user_cache_path("elcrf") / "written" / name


def _digest(path: str) -> bytes:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for block in iter(partial(file.read, _SEEN), b""):
            digest.update(block)
    return digest.digest()


def note_written(path: str, is_a_corpus: bool) -> None:
    with suppress(OSError):  # then it counts as a person's
        if _holds_labels(path, is_a_corpus):
            _record(path).parent.mkdir(parents=True, exist_ok=True)
            _record(path).write_bytes(_digest(path))


def is_a_persons(path: str, is_a_corpus: bool) -> bool:
    """`is_a_corpus` says that any text of this kind holds labels. JSON is told by its keys."""
    if not _holds_labels(path, is_a_corpus):
        return False
    with suppress(OSError):
        return _record(path).read_bytes() != _digest(path)
    return True
