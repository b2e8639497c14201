"""Opening `model.tar.gz`, and the version of what we store in it."""

import json
import os
import pickle
import shutil
import tarfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from allennlp.common.checks import ConfigurationError
from allennlp.models import archival

from elcrf_allennlp.engine.rules.kinds import Rule
from elcrf_allennlp.engine.runtime.model_file import is_exported
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.models.archive_safety import check_weights, checked_config
from elcrf_allennlp.sources.files import replacing
from elcrf_allennlp.sources.scratch import scratch_folder

FORMAT_VERSION = 1
FORMAT_NAMESPACE = "format_labels"  # a vocabulary namespace, whose one entry is the version
# By the version that each takes. It rewrites an unpacked archive, in place, into the next version.
MIGRATIONS: dict[int, Callable[[Path], None]] = {}


def _stamp(folder: str | os.PathLike[str]) -> Path:
    return Path(folder, "vocabulary", f"{FORMAT_NAMESPACE}.txt")


@contextmanager
def up_to_date(folder: str | os.PathLike[str], name: str = "") -> Iterator[Path]:
    """The folder itself, or a migrated copy if an earlier release wrote it."""
    stamp = _stamp(folder)
    version = stamp.read_text("utf-8").strip() if stamp.exists() else "1"
    if not version.isdecimal() or not 1 <= int(version) <= FORMAT_VERSION:
        raise InputError(
            f"the archive has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade elcrf_allennlp",
            name,
        )
    if int(version) == FORMAT_VERSION:
        yield Path(folder)
        return
    with scratch_folder() as scratch:
        copy = Path(shutil.copytree(folder, Path(scratch, "archive")))
        for older in range(int(version), FORMAT_VERSION):
            MIGRATIONS[older](copy)
        _stamp(copy).write_text(f"{FORMAT_VERSION}\n", "utf-8")
        yield copy


@contextmanager
def opened_archive(path: str | os.PathLike[str], within: Sequence[str] = ()) -> Iterator[Path]:
    """The folder of an archive that is safe to load, in today's format. A training folder serves
    as it is. `within` are the archives that build on this one."""
    name = os.fspath(path)
    if not os.path.exists(name):
        raise InputError("there is no such archive", name)
    if is_exported(name):
        raise InputError("this needs an archive; an exported model is for `elcrf extract`", name)
    with ExitStack() as stack:
        folder = Path(name)
        if not folder.is_dir():
            folder = stack.enter_context(scratch_folder())
            _unpack(name, folder)
        needed = (folder / "config.json", folder / "vocabulary", archival.get_weights_path(folder))
        if not all(map(os.path.exists, needed)):
            raise InputError("this is no model: it lacks a config, vocabulary or weights", name)
        check_weights(needed[2], name)
        for inner in checked_config(needed[0], name):
            if inner in within:
                raise InputError("the archive builds on itself", name)
            stack.enter_context(opened_archive(inner, [*within, inner]))
        yield stack.enter_context(up_to_date(folder, name))


def _unpack(name: str, folder: Path) -> None:
    try:
        with tarfile.open(name, "r:gz") as archive:
            for member in archive:
                is_inside = (folder / member.name).resolve().is_relative_to(folder.resolve())
                if not (is_inside and (member.isfile() or member.isdir())):
                    raise tarfile.TarError(f"{member.name} is a link, or lies outside it")
            archive.extractall(folder)
            while archive.fileobj.read(1 << 20):  # gzip's checksum is at the very end
                pass
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        if isinstance(error, OSError) and error.errno:  # the system's complaint, not gzip's
            cause = f"could not be unpacked into {folder.parent} ({error.strerror})"
            raise InputError(f"{cause}; TMPDIR names another folder", name) from error
        raise InputError(f"the archive is damaged, or is none ({error})", name) from error


def pack(
    folder: str | os.PathLike[str],
    file: IO[bytes],
    weights: str = "best.th",
    others: Sequence[str] = (),
) -> None:
    """A run's folder as AllenNLP's `archive_model` packs it, but at gzip's quickest level. Its
    highest takes minutes over an encoder, to save a few megabytes. `others` are globs."""
    run = Path(folder)
    members = {run / Path(weights).name: "weights.th"}
    for pattern in ("config.json", "vocabulary", "meta.json", *others):
        members |= {path: str(path.relative_to(run)) for path in run.glob(pattern)}
    with tarfile.open(mode="w:gz", fileobj=file, compresslevel=1) as archive:
        for path, name in members.items():
            archive.add(path, name)


def archive_run(
    folder: str, weights: str = "best.th", include_in_archive: Sequence[str] | None = None
) -> None:
    with replacing(Path(folder, "model.tar.gz"), "wb") as file:
        pack(folder, file, weights, include_in_archive or ())


def load_archive(
    path: str | os.PathLike[str], rules: Sequence[Rule] = (), **options: Any
) -> archival.Archive:
    """AllenNLP's `load_archive`, with one clear error for a file that is not right.

    `rules` are added to the model's own.
    """
    with opened_archive(path) as folder:
        if rules:
            model = json.loads((folder / "config.json").read_text("utf-8"))["model"]
            options["overrides"] = {"model.rules": [*(model.get("rules") or ()), *rules]}
        try:
            return archival.load_archive(str(folder), **options)
        except ConfigurationError as error:
            raise InputError(str(error), os.fspath(path)) from error
        except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
            cause = f"the archive's contents are damaged ({str(error).strip().splitlines()[:1]})"
            raise InputError(cause, os.fspath(path)) from error
