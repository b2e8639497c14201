"""The Embedded-State Latent CRF tagger. Importing this package alone does not load AllenNLP."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from elcrf_allennlp.errors import InputError

if TYPE_CHECKING:
    from elcrf_allennlp.engine.task import Result
    from elcrf_allennlp.parser import Parser
    from elcrf_allennlp.references.shapes import Reference

__all__ = ["InputError", "fit", "load"]
Rules = Sequence[Mapping[str, object]]


@overload
def load(archive: None = None, cuda_device: int = -1, rules: Rules = ()) -> "Parser[Reference]": ...
@overload
def load(
    archive: str | os.PathLike[str] | None, cuda_device: int = -1, rules: Rules = ()
) -> "Parser[Result]": ...


def load(
    archive: str | os.PathLike[str] | None = None, cuda_device: int = -1, rules: Rules = ()
) -> "Parser[Any]":
    """Opens the shipped reference parser, an exported model, or a `model.tar.gz`.

    Call the result on text to get its records. `rules` are added to the model's own.
    """
    from elcrf_allennlp.engine.runtime import model_file
    from elcrf_allennlp.parser import Parser
    from elcrf_allennlp.references.shipped import PARSER

    if isinstance(rules, str | Mapping):
        raise TypeError("rules must be a list; put a single one in a list")
    path = PARSER if archive is None else os.fspath(archive)
    if model_file.is_exported(path):
        from elcrf_allennlp.engine.runtime.model import ExportedModel, shipped

        if cuda_device >= 0:
            raise InputError("an exported model runs on the CPU only", path)
        if archive is None and not rules:
            return Parser(shipped(path))
        return Parser(ExportedModel(model_file.read(path), path, rules))
    if not os.path.exists(path):
        raise InputError("there is no such model", path)

    from elcrf_allennlp.integration.imports import load_plugin

    load_plugin()
    from elcrf_allennlp.predictors.archived import LoadedArchive

    return Parser(LoadedArchive(path, cuda_device, rules))


def fit(
    examples: Iterable[object],
    dev: Iterable[object] | None = None,
    seed: int = 1,
    tag_names: Iterable[str] = (),
    encoder: str | os.PathLike[str] | None = None,
    quick: bool = False,
) -> "Parser":
    """Trains a tagger, and gives it as `load` would. Its `save` writes a `.elcrf` file.

    An example is `(text, [(start, end, label), ...])`, `(tokens, tags)`, or an object in any shape
    that the `spans` reader takes. Without `dev`, some of them are held out. `encoder` is a Hugging
    Face name or folder, or "none"; by default, held-out examples show whether one is needed. With
    `quick`, the encoder stays frozen.
    """
    from elcrf_allennlp.integration.imports import load_plugin

    load_plugin()
    from elcrf_allennlp.fitting import examples as from_examples

    options = from_examples.Options(os.fspath(encoder) if encoder else None, quick, seed)
    return from_examples.fit(examples, dev, list(tag_names), options)
