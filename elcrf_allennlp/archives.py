"""Opening `model.tar.gz`, and the version of what we store in it."""

import os
import pickle
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.models import archival

from elcrf_allennlp.errors import InputError

FORMAT_VERSION = 1
FORMAT_NAMESPACE = "format_labels"  # a vocabulary namespace, whose one entry is the version


def check_format(folder: str | os.PathLike[str], name: str = "") -> None:
    stamp = Path(folder, "vocabulary", f"{FORMAT_NAMESPACE}.txt")
    for version in stamp.read_text("utf-8").split() if stamp.exists() else ():
        if not version.isdigit() or int(version) > FORMAT_VERSION:
            raise InputError(
                f"the archive has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade elcrf_allennlp",
                name,
            )


@contextmanager
def opened_archive(path: str | os.PathLike[str]) -> Iterator[Path]:
    """The folder of an archive that this release can read. A training folder serves as it is."""
    name = os.fspath(path)
    if not os.path.exists(name):
        raise InputError("there is no such archive", name)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(name if os.path.isdir(name) else scratch)
        if not os.path.isdir(name):
            try:
                with tarfile.open(name, "r:gz") as archive:
                    safely: Any = {"filter": "data"} if hasattr(tarfile, "data_filter") else {}
                    archive.extractall(scratch, **safely)
                    while archive.fileobj.read(1 << 20):  # gzip's checksum is at the very end
                        pass
            except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
                raise InputError(f"the archive is damaged, or is none ({error})", name) from error
        needed = (folder / "config.json", folder / "vocabulary", archival.get_weights_path(folder))
        if not all(map(os.path.exists, needed)):
            raise InputError("this is no model: it lacks a config, vocabulary or weights", name)
        check_format(folder, name)
        yield folder


def load_archive(path: str | os.PathLike[str], **options: Any) -> archival.Archive:
    """AllenNLP's `load_archive`, with one clear error for a file that is not right."""
    with opened_archive(path) as folder:
        try:
            return archival.load_archive(str(folder), **options)
        except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
            cause = f"the archive's contents are damaged ({str(error).strip().splitlines()[:1]})"
            raise InputError(cause, os.fspath(path)) from error
