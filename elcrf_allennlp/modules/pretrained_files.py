"""A Hugging Face encoder's files, and the part of them that a vocabulary keeps for the archive."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging, utils


class Description(NamedTuple):
    """All of an encoder but its weights."""

    name: str
    licence: str | None
    config: dict[str, Any]
    tokenizer: str  # as in `tokenizer.json`
    longest: int  # window, in word pieces

    def keep_in(self, vocab: Vocabulary) -> None:
        vocab.add_token_to_namespace(json.dumps(self), _namespace(self.name))

    def blank_model(self) -> Any:
        return AutoModel.from_config(AutoConfig.for_model(**self.config), trust_remote_code=False)


def _namespace(name: str) -> str:
    return f"encoder_{hashlib.sha256(name.encode()).hexdigest()[:8]}_labels"


def kept_in(vocab: Vocabulary, name: str) -> Description | None:
    if _namespace(name) not in vocab.get_namespaces():
        return None
    *_, latest = vocab.get_token_to_index_vocabulary(_namespace(name))
    return Description(*json.loads(latest))


def fetched(name: str) -> tuple[Description, Any]:
    """From a folder, or from the hub through its cache. No code of the model's own is run."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would warn of the pooler, which no tagger uses
    try:
        with suppress(OSError, ValueError, TypeError):  # without a network, asking takes minutes
            return _loaded(name, local_files_only=True)
        return _loaded(name)
    except (OSError, ValueError, AttributeError) as error:
        raise ConfigurationError(f"the encoder {name} can't be loaded: {error!s:.300}") from error
    finally:
        logging.set_verbosity(verbosity)


def _loaded(name: str, **where: bool) -> tuple[Description, Any]:
    with torch.random.fork_rng(devices=[]):  # layers that the files lack are drawn at random
        torch.default_generator.manual_seed(0)
        model = AutoModel.from_pretrained(name, trust_remote_code=False, **where)
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **where)
    config = {key: value for key, value in model.config.to_dict().items() if key != "_name_or_path"}
    pieces = tokenizer.backend_tokenizer.to_str()
    return Description(name, _licence(name, **where), config, pieces, _longest(model)), model


def _longest(model: Any) -> int:
    """RoBERTa and its kin count positions from after their padding index."""
    positions = getattr(model.embeddings, "position_embeddings", None)
    padding = getattr(positions, "padding_idx", None)
    return model.config.max_position_embeddings - (0 if padding is None else padding + 1)


def _licence(name: str, **where: bool) -> str | None:
    try:
        card = Path(utils.cached_file(name, "README.md", **where)).read_text("utf-8")
    except (OSError, TypeError, AttributeError):  # transformers 4.20 has no `cached_file`
        return None
    stated = re.search(r"^license: *(\S+)", card, re.MULTILINE)
    return stated[1] if stated else None
