"""A Hugging Face encoder's files, and the part of them that a vocabulary keeps for the archive."""

import hashlib
import json
import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import huggingface_hub
import requests
import torch
import transformers
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from transformers import AutoConfig, AutoModel, AutoTokenizer

from elcrf_allennlp.engine.text.stretches import Lengths

if TYPE_CHECKING:
    from transformers import PreTrainedModel

logger = logging.getLogger(__name__)

UNREAD = "unknown, since its card could not be fetched"
_LENGTHS = "length_labels"  # the namespace that keeps those of the training texts
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")  # or else an index of each one's shards
_LFS_POINTER = b"version https://git-lfs"
_PATIENCE = 10  # seconds for the hub to answer at all


class Description(NamedTuple):
    """All of an encoder but its weights."""

    name: str
    licence: str | None
    config: dict[str, Any]
    tokenizer: str  # as in `tokenizer.json`
    longest: int  # window, in word pieces
    revision: str | None = None  # its commit on the hub

    def keep_in(self, vocab: Vocabulary) -> None:
        vocab.add_token_to_namespace(json.dumps(self), _namespace(self.name))

    def blank_model(self) -> "PreTrainedModel":
        """Its weights are left as memory had them, since drawing them takes seconds."""
        with transformers.modeling_utils.no_init_weights():
            config = AutoConfig.for_model(**self.config)
            return AutoModel.from_config(config, trust_remote_code=False)


def _namespace(name: str) -> str:
    return f"encoder_{hashlib.sha256(name.encode()).hexdigest()[:8]}_labels"


def kept_in(vocab: Vocabulary, name: str) -> Description | None:
    if _namespace(name) not in vocab.get_namespaces():
        return None
    *_, latest = vocab.get_token_to_index_vocabulary(_namespace(name))
    return Description(*json.loads(latest))


def keep_lengths(vocab: Vocabulary, lengths: Lengths) -> None:
    vocab.add_token_to_namespace(json.dumps(lengths), _LENGTHS)


def lengths_in(vocab: Vocabulary) -> Lengths | None:
    """A model that went on from another has learned from the texts of both."""
    if _LENGTHS not in vocab.get_namespaces():
        return None
    kept = map(json.loads, vocab.get_token_to_index_vocabulary(_LENGTHS))
    return Lengths(*map(max, zip(*kept, strict=True)))


def fetched(name: str) -> tuple[Description, "PreTrainedModel"]:
    """From a folder, or from the hub through its cache. No code of the model's own is run."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # it would warn of the pooler, which no tagger uses
    try:
        if os.path.isdir(name):
            _check_folder(Path(name))
            return _loaded(name)
        if os.path.exists(name):
            raise ValueError("this is a file; name the folder that holds config.json and weights")
        if not _HUB_NAME.fullmatch(name):
            raise ValueError("there is no such folder")
        with suppress(Exception):  # a part of a download fails in many ways
            return _loaded(name)
        _download(name)
        return _loaded(name)
    except Exception as error:  # those of the hub, safetensors and tokenizers share no class
        raise ConfigurationError(f"the encoder {name} can't be loaded: {error!s:.300}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def _check_folder(folder: Path) -> None:
    if not (folder / "config.json").is_file():
        raise ValueError("the folder has no config.json")
    for path in folder.iterdir():
        if path.is_file() and path.stat().st_size < 1000 and _LFS_POINTER in path.read_bytes():
            is_needed = path.suffix == ".safetensors" or not any(folder.glob("*.safetensors"))
            if path.suffix in (".safetensors", ".bin") and is_needed:
                raise ValueError(f"{path.name} is a Git LFS pointer; run `git lfs pull` there")


def _loaded(name: str) -> tuple[Description, "PreTrainedModel"]:
    """From this machine alone. With the network, transformers would call other services too."""
    here = {"trust_remote_code": False, "local_files_only": True}
    with torch.random.fork_rng(devices=[]):  # a pooler that the files lack is drawn at random
        torch.default_generator.manual_seed(0)
        model, loading = AutoModel.from_pretrained(name, output_loading_info=True, **here)
    weights = dict(model.named_parameters())
    if missing := [key for key in loading["missing_keys"] if key in weights and "pool" not in key]:
        raise ValueError(f"its files lack {len(missing)} of its weights, such as {missing[0]}")
    pieces = AutoTokenizer.from_pretrained(name, **here).backend_tokenizer.to_str()
    config = {key: value for key, value in model.config.to_dict().items() if key != "_name_or_path"}
    revision = getattr(model.config, "_commit_hash", None)
    licence = _licence(name, revision)
    return Description(name, licence, config, pieces, _longest(model), revision), model


def _asked(name: str, file: str, revision: str | None = None, method: str = "HEAD") -> Any:
    """One request to the hub. Its own client would try for half a minute, and log each try."""
    hub: Any = huggingface_hub
    if transformers.utils.is_offline_mode():
        raise OSError("it is not on this machine, and HF_HUB_OFFLINE is set")
    url, headers = hub.hf_hub_url(name, file, revision=revision), hub.utils.build_hf_headers()
    try:
        return requests.request(method, url, headers=headers, timeout=_PATIENCE)
    except requests.RequestException as error:
        raise OSError("it is not on this machine, and the hub can't be reached") from error


def _download(name: str) -> None:
    """Whatever the cache lacks."""
    if not hasattr(transformers.utils, "cached_file"):  # transformers 4.20 keeps its own cache
        AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
        return
    if not (config := _asked(name, "config.json")).ok:
        raise ValueError(f"it is no folder, and the hub answers {config.status_code} for that name")
    for file in (*_WEIGHTS, *(f"{one}.index.json" for one in _WEIGHTS)):
        if (weights := _asked(name, file)).ok:
            break
    else:
        raise ValueError("the hub has no weights for PyTorch under that name")
    size = int(weights.headers.get("Content-Length", 0)) if file in _WEIGHTS else 0
    logger.warning(
        "downloading the encoder %s%s from Hugging Face, once. None of your text is sent",
        name,
        f" ({size / 1e6:,.0f} MB)" * (size >= 1e6),
    )
    transformers.utils.cached_file(name, "config.json")
    path = Path(transformers.utils.cached_file(name, file))
    shards = json.loads(path.read_bytes())["weight_map"].values() if file not in _WEIGHTS else ()
    for shard in set(shards):
        transformers.utils.cached_file(name, shard)
    AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    with suppress(OSError):
        transformers.utils.cached_file(name, "README.md")


def _longest(model: "PreTrainedModel") -> int:
    """RoBERTa and its kin count positions from after their padding index."""
    positions = getattr(model.embeddings, "position_embeddings", None)
    padding = getattr(positions, "padding_idx", None)
    return model.config.max_position_embeddings - (0 if padding is None else padding + 1)


def _licence(name: str, revision: str | None) -> str | None:
    """Other programs cache a model without its card, so that may have to be asked for."""
    try:
        path = transformers.utils.cached_file(name, "README.md", local_files_only=True)
        card = Path(path).read_text("utf-8")
    except (OSError, TypeError, AttributeError):
        if os.path.isdir(name):
            return None
        try:
            reply = _asked(name, "README.md", revision, "GET")
        except (OSError, AttributeError):
            return UNREAD
        if not reply.ok:
            return None if reply.status_code == requests.codes.not_found else UNREAD
        card = reply.text
    stated = re.search(r"""^license:[\s"'-]*([\w.+-]+)""", card, re.MULTILINE)
    return stated[1] if stated else None
