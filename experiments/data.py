"""Gets the real corpora: `python -m experiments.data umass` prints their folder.

They go in `$ELCRF_DATA`, or else `data/`. A file that is there already is only checked.
"""

import hashlib
import os
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import pooch

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.files import find_files

ROOT = Path(__file__).parent.parent
_GITHUB = "https://raw.githubusercontent.com"
_UMASS = f"{_GITHUB}/mmcmahon13/umass-citation/ecbbd739a8ea9aa6aa76b67e83fe50d5229abade"
CORPORA = {
    "umass": (_UMASS, {
        "training.docs": "6b90765624fbc8d68d0b21a4d8a51508be71baafd8f621fb5c1a6a7d0cbef8d7",
        "dev.docs": "359def2eba2947b49c138fa6c9c2fb747e9ccb8ff9d5cb559eaf4dbaf8d4df9e",
        "testing.docs": "c1a19f5a9fd95c79ec5bcf7db9d408c057336f72c8b8552c1ff767167c509ff9",
    }),
}  # fmt: skip


def data_folder() -> Path:
    return Path(os.environ.get("ELCRF_DATA") or ROOT / "data").absolute()


@cache
def digest(path: str | Path) -> str:
    """Of the contents of a file or folder."""
    contents = (Path(name).read_bytes() for name in find_files(path))
    return hashlib.sha256(b"".join(hashlib.sha256(c).digest() for c in contents)).hexdigest()


def fetch(base_url: str, checksums: Mapping[str, str], folder: Path) -> None:
    for name, checksum in checksums.items():
        path, url = folder / name, f"{base_url}/{name}"
        if path.exists():  # pooch would replace a copy that the user has changed
            if pooch.file_hash(str(path)) != checksum:
                raise InputError(f"its checksum is not that of {url}; remove it", str(path))
            continue
        try:
            pooch.retrieve(url, checksum, name, folder)
        except (OSError, ValueError) as error:
            wanted = "".join(f"  {base_url}/{n}\n" for n in checksums if not (folder / n).exists())
            raise InputError(
                f"could not download {name} ({error}). Fetch\n{wanted}and put them in {folder}, "
                f"or set ELCRF_DATA to a folder that holds {folder.name}/"
            ) from error


if __name__ == "__main__":
    try:
        for corpus in sys.argv[1:]:
            fetch(*CORPORA[corpus], data_folder() / corpus)
    except InputError as error:
        sys.exit(f"error: {error}")
    print(data_folder())
