"""Refuses an archive that would run code of its own choosing when AllenNLP loads it."""

import json
import pickletools
import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from allennlp.common import FromParams

from elcrf_allennlp.errors import InputError

_OF_TENSORS = re.compile(
    r"collections OrderedDict|torch \w+Storage|torch\._utils _rebuild_(?:tensor_v2|parameter)"
)
_NAMELESS = ("STACK_GLOBAL", "INST", "OBJ", "EXT1", "EXT2", "EXT4")  # torch writes none of these
_BUILT = ("model", "dataset_reader", "validation_dataset_reader")
_DROPPED = ("pretrained_file", "initializer")  # by AllenNLP, from a model that it loads
_LOADS_CODE = ("trust_remote_code", "override_weights_file", "weights_file_path", "weights_path")
_SPACY_MODEL = re.compile(r"[a-z]{2,3}(?:_[a-z]+_[a-z]+_(?:sm|md|lg|trf))?")


def check_weights(path: str | Path, name: str) -> None:
    """They are a pickle, which may name nothing but tensors. Reading its opcodes runs none."""
    try:
        with open(path, "rb") as file:
            if file.read(4) != b"PK\x03\x04":
                raise ValueError("they are not in torch's zip format")
        records: Any = torch._C.PyTorchFileReader(str(path))
        if "constants.pkl" in records.get_all_records():
            raise ValueError("they are a TorchScript program")
        opcodes = list(pickletools.genops(records.get_record("data.pkl")))
    except (RuntimeError, ValueError) as error:
        raise InputError(f"its weights are damaged, or are none ({error!s:.100})", name) from error
    for opcode, argument, _ in opcodes:
        if opcode.name in _NAMELESS or (
            opcode.name == "GLOBAL" and not _OF_TENSORS.fullmatch(str(argument))
        ):
            called = str(argument or opcode.name).replace(" ", ".")
            raise InputError(f"its weights would run {called}, so it is refused", name)


def checked_config(path: Path, name: str) -> list[str]:
    """Gives the other archives that it builds on, which need checking too."""
    try:
        config = dict(json.loads(path.read_bytes()))  # as Jsonnet, it could read other files
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"its config is not JSON ({error!s:.100})", name) from error
    built = [
        pair for key in _BUILT for pair in settings(config.get(key), key, drops=key == "model")
    ]
    vocabulary = config.get("vocabulary")
    built.append(("type", vocabulary.get("type") if isinstance(vocabulary, dict) else vocabulary))
    for key, value in built:
        if key in _LOADS_CODE and value:
            raise InputError(f"its config sets {key}, which can run code, so it is refused", name)
        is_a_spacy_folder = key == "language" and not _SPACY_MODEL.fullmatch(str(value))
        if is_a_spacy_folder or (isinstance(value, str) and _would_import(value, key == "type")):
            cause = f"its config names {value!r}, which is not registered, so it is refused"
            raise InputError(f"{cause}. If that is yours, give --include-package", name)
    return [str(value) for key, value in built if key == "archive_file"]


def settings(value: object, key: str = "", drops: bool = False) -> Iterator[tuple[str, Any]]:
    """Each plain value of a config, with the key that it stands under."""
    if isinstance(value, dict):
        for inner, part in value.items():
            if not (drops and inner in _DROPPED):
                yield from settings(part, inner, drops)
    elif isinstance(value, list):
        for part in value:
            yield from settings(part, key)  # AllenNLP drops no key within a list
    else:
        yield key, value


def _would_import(text: str, is_a_type: bool) -> bool:
    """AllenNLP takes a dotted name for a class to import, and any bare string may be a type."""
    module, _, attribute = text.rpartition(".")
    if not module:
        return False
    if module in sys.modules:
        found = vars(sys.modules[module]).get(attribute)
        return not (isinstance(found, type) and issubclass(found, FromParams))
    package = module.partition(".")[0]
    if is_a_type or package in sys.modules:
        return True
    return bool(package) and find_spec(package) is not None
