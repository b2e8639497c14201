"""The Embedded-State Latent CRF tagger. Importing this package alone does not load AllenNLP."""

import os
from typing import TYPE_CHECKING

from elcrf_allennlp.errors import InputError

if TYPE_CHECKING:
    from elcrf_allennlp.extraction.parser import Parser

__all__ = ["InputError", "load"]


def load(archive: str | os.PathLike[str], cuda_device: int = -1) -> "Parser":
    """Opens an exported `model.elcrf`, or a `model.tar.gz` that you trust.

    Call the result on text to get its records.
    """
    from elcrf_allennlp.extraction.parser import Parser
    from elcrf_allennlp.runtime import model_file

    path = os.fspath(archive)
    if model_file.is_exported(path):
        from elcrf_allennlp.runtime.model import ExportedModel

        if cuda_device >= 0:
            raise InputError("an exported model runs on the CPU only", path)
        return Parser(ExportedModel(model_file.read(path), path))
    if not os.path.exists(path):
        raise InputError("there is no such model", path)

    from elcrf_allennlp.imports import load_plugin

    load_plugin()
    from elcrf_allennlp.predictors.archived import LoadedArchive

    return Parser(LoadedArchive(path, cuda_device))
