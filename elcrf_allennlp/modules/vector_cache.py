"""Arrays on disk, named by a hash of what made them. They hold no text, and are private."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from elcrf_allennlp.sources.files import replacing


def cached(folder: Path, key: object, compute: Callable[[], np.ndarray]) -> np.ndarray:
    path = folder / "vectors" / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    for one in (folder, path.parent):
        one.mkdir(0o700, parents=True, exist_ok=True)
    found = compute()
    with replacing(path, "wb") as file:
        Path(file.name).chmod(0o600)
        np.save(file, found)
    return found
