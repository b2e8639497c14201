"""Arrays on disk, named by a hash of what made them. They hold no text, and are private."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from elcrf_allennlp.sources.files import replacing


class VectorCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "vectors"
        for one in (folder, self._folder):
            one.mkdir(0o700, parents=True, exist_ok=True)

    def get(self, key: object, compute: Callable[[], np.ndarray]) -> np.ndarray:
        path = self._folder / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.npy"
        try:
            return np.load(path)
        except (OSError, ValueError, EOFError):
            found = compute()
        with replacing(path, "wb") as file:
            Path(file.name).chmod(0o600)
            np.save(file, found)
        return found
