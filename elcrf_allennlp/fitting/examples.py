"""`elcrf_allennlp.fit`: from examples in memory to a model in memory."""

import json
import logging
import os
import random
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from elcrf_allennlp import load
from elcrf_allennlp.dataset_readers import spans
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.fitting.fitted import fitted, write_export
from elcrf_allennlp.fitting.planning import planned
from elcrf_allennlp.outputs.destinations import MODEL, Destination
from elcrf_allennlp.parser import Parser


def fit(
    examples: Iterable[Any],
    dev: Iterable[Any] | None,
    seed: int,
    tag_names: Iterable[str],
    encoder: str | None,
) -> Parser:
    with tempfile.TemporaryDirectory() as folder, _leaving_no_trace(), _renamed(folder):
        paths = [_written(examples, Path(folder, "examples"))]
        dev_paths = [] if dev is None else [_written(dev, Path(folder, "dev"))]
        try:
            one = fitted(planned(paths, dev_paths, encoder, seed, list(tag_names), "utf-8"), None)
        except InputError as error:
            raise InputError(error.cause, _as_numbered(error.where, folder)) from None
        write_export(one, Destination(Path(folder, "model.elcrf"), MODEL), "the model")
        return load(Path(folder, "model.elcrf"))


def _as_numbered(message: str, folder: str) -> str:
    """The caller knows of no file."""
    return message.replace(folder + os.sep, "").replace(", line ", ", number ")


@contextmanager
def _renamed(folder: str) -> Iterator[None]:
    def rename(record: logging.LogRecord) -> bool:
        record.msg, record.args = _as_numbered(record.getMessage(), folder), ()
        return True

    spans.logger.addFilter(rename)
    try:
        yield
    finally:
        spans.logger.removeFilter(rename)


def _written(examples: Iterable[Any], path: Path) -> str:
    with path.open("w", encoding="utf-8") as file:
        for number, one in enumerate(examples, 1):
            if isinstance(one, list | tuple) and len(one) == 2 and isinstance(one[1], list | tuple):
                is_tokens = not isinstance(one[0], str)
                one = dict(
                    zip(("tokens", "tags") if is_tokens else ("text", "label"), one, strict=True)
                )
            if not isinstance(one, dict | list | tuple):
                raise InputError(
                    "an example is a text and its spans", f"{path.name}, number {number}"
                )
            file.write(
                json.dumps(one, default=lambda value: value.tolist()) + "\n"
            )  # numpy's numbers
    return str(path)


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """The Trainer seeds every generator, which would make the caller's next numbers repeat."""
    states = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng([]), warnings.catch_warnings(), torch.enable_grad():
            warnings.simplefilter("ignore")
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
