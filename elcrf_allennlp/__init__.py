"""The Embedded-State Latent CRF tagger. Importing this package alone does not load AllenNLP."""

import os
from typing import TYPE_CHECKING

from elcrf_allennlp.errors import InputError

if TYPE_CHECKING:
    from elcrf_allennlp.extraction.extractor import Extractor

__all__ = ["InputError", "load"]


def load(archive: str | os.PathLike[str], cuda_device: int = -1) -> "Extractor":
    """Opens a `model.tar.gz` that you trust. Call the result on text to get its records."""
    from importlib import import_module

    import_module("elcrf_allennlp.plugin")
    return import_module("elcrf_allennlp.extraction.extractor").Extractor(archive, cuda_device)
