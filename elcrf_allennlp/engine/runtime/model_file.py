"""The `.elcrf` file: a zip of a JSON manifest, an ONNX graph, the chain's arrays and a card.

Format 2 adds pretrained encoders, each a graph and a tokenizer. Format 3 adds the `any_script`
tokenizer, and the lengths by which an encoder cuts a long text. A model with none of those is 1.
Nothing in it is a pickle, and it is read in memory.
"""

import io
import json
import os
import zipfile
import zlib
from typing import IO, NamedTuple

import numpy as np

from elcrf_allennlp.engine.runtime.card import card
from elcrf_allennlp.engine.runtime.manifest import Manifest
from elcrf_allennlp.errors import InputError

FORMAT_VERSION = 3
MAX_BYTES = 2_000_000_000  # unpacked; also the most that an ONNX graph can hold
_MANIFEST, _GRAPH, _ARRAYS = "manifest.json", "emissions.onnx", ("transitions", "start", "end")


class Encoder(NamedTuple):
    graph: bytes  # from one window's word pieces to their vectors
    tokenizer: bytes  # its `tokenizer.json`


class ModelFile(NamedTuple):
    manifest: Manifest
    graph: bytes  # from ids and `mask`, to (batch, time, states) emissions and their softmax
    arrays: tuple[np.ndarray, ...]  # transitions, start and end, with -inf for impossible
    encoders: tuple[Encoder, ...] = ()  # of the manifest's `pretrained` inputs, in their order


def is_exported(path: str | os.PathLike[str]) -> bool:
    if os.fspath(path).lower().endswith(".elcrf"):
        return True
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"PK\x03\x04"


def write(model: ModelFile, file: IO[bytes]) -> None:
    is_plain = not model.encoders and model.manifest["tokenizer"] != "any_script"
    manifest = model.manifest | {"format": 1 if is_plain else FORMAT_VERSION}
    members = {_MANIFEST: json.dumps(manifest, indent=1).encode(), _GRAPH: model.graph}
    members["README.md"] = card(manifest).encode()
    for number, encoder in enumerate(model.encoders):
        members.update(zip(_members_of_encoder(number), encoder, strict=True))
    for name, array in zip(_ARRAYS, model.arrays, strict=True):
        members[f"{name}.npy"] = _saved(array)
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():  # undated, so that one model is always one file
            # Weights hardly shrink, and unpacking them would slow every start.
            packing = zipfile.ZIP_STORED if name.endswith(".onnx") else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, packing)


def _members_of_encoder(number: int) -> tuple[str, str]:
    return f"encoder_{number}/model.onnx", f"encoder_{number}/tokenizer.json"


def _saved(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def check_size(name: str, weights: int) -> None:
    """Of an encoder, whose graph is checked in 32 bits before it is rounded."""
    if 4 * weights > MAX_BYTES:
        raise InputError(
            f"the encoder {name} has {weights / 1e6:,.0f} million weights, and an exported model "
            f"holds {MAX_BYTES / 4e6:,.0f} million; take a smaller one, or keep a .tar.gz archive"
        )


def read(path: str) -> ModelFile:
    if not os.path.isfile(path):
        raise InputError("there is no such model", path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"the model unpacks to over {MAX_BYTES:,} bytes", path)
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT_VERSION:
                raise InputError(
                    f"the model has format version {manifest['format']}, and this release reads "
                    f"up to {FORMAT_VERSION}; upgrade elcrf_allennlp",
                    path,
                )
            members = (io.BytesIO(archive.read(f"{name}.npy")) for name in _ARRAYS)
            arrays = tuple(np.load(member, allow_pickle=False) for member in members)
            count = sum(one["type"] == "pretrained" for one in manifest["inputs"].values())
            encoders = [Encoder(*map(archive.read, _members_of_encoder(n))) for n in range(count)]
            return ModelFile(manifest, archive.read(_GRAPH), arrays, tuple(encoders))
    except InputError:
        raise
    except _DAMAGE as error:
        raise damaged(error, path) from error


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError),
    *(AttributeError, RuntimeError, MemoryError, OSError),
)


def damaged(error: Exception, path: str) -> InputError:
    return InputError(f"the model is damaged, or is none ({error!s:.200})", path)
