"""Train a tagger on labelled files, with no config.

It reads the exports of doccano, Prodigy, brat, Label Studio, spaCy, GLiNER and Hugging Face,
columns, and references with inline tags. It chooses a model, calibrates it, and exports it.
"""

import argparse
import hashlib
import itertools
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from elcrf_allennlp.commands import base
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.jobs.workers import raise_on_sigterm
from elcrf_allennlp.outputs.destinations import ARCHIVE, JSON, MODEL, Destination
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.text import check_encoding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", help="labelled files, folders or globs")
    parser.add_argument("-o", "--output", required=True, help="such as model.elcrf")
    parser.add_argument(
        "--dev",
        nargs="+",
        default=[],
        metavar="FILE",
        help="by default, some examples are held out",
    )
    parser.add_argument(
        "--encoder",
        metavar="NAME",
        help="a Hugging Face name or folder, or none; by default held-out examples decide",
    )
    parser.add_argument(
        "--quick", action="store_true", help="leave the encoder frozen, which takes about a minute"
    )
    base.add_tag_names(parser)
    parser.add_argument("--seed", type=int, default=1)
    base.add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    target = arguments.output
    inputs = [name for path in (*arguments.files, *arguments.dev) for name in find_files(path)]
    is_archive = target.endswith(".tar.gz")
    model = Destination(target, ARCHIVE if is_archive else MODEL, inputs)
    config_path = _config_path(target)
    config = Destination(config_path, JSON, inputs)
    raise_on_sigterm()
    load_plugin()
    from elcrf_allennlp.fitting.corpus import read_corpus
    from elcrf_allennlp.fitting.fitted import Options, as_exported, fitted, write_archive
    from elcrf_allennlp.fitting.report import report

    reading = arguments.tag_names, check_encoding(arguments.encoding)
    corpus = read_corpus(arguments.files, arguments.dev, arguments.seed, *reading)
    say = partial(print, file=sys.stderr)
    one = fitted(
        corpus, Options(arguments.encoder, arguments.quick, arguments.seed, not is_archive, say)
    )
    learned, data = one.trained.learned, arguments.files
    if len(learned) < len(corpus.documents):
        data = {"path": data, "documents": learned}
    used = one.trained.config | {"train_data_path": data}
    text = base.as_json_text(used)
    say(f"Writing {target}.")
    stored = None if is_archive else as_exported(one, target)
    if stored:
        stored.manifest["config_digest"] = _digest(text.encode())
    with model.opened("wb") as file:
        model_file.write(stored, file) if stored else write_archive(one.trained.model, used, file)
    config.write(text)
    print(f"\n{report(one)}\n\n{one.choice}")
    print(f"Wrote {target}. Use it with: elcrf extract {target} FILES")
    print(f"Its config is {config_path}. With more labels, fit again on all the files.")


def _config_path(model: str) -> str:
    """The first name that is free, or that holds the old model's config as it was written."""
    stem, stamp = model.removesuffix(".tar.gz").removesuffix(".elcrf"), None
    with suppress(InputError):
        stamp = model_file.read(model).manifest.get("config_digest")
    numbered = (f"{stem}.config-{number}.json" for number in itertools.count(2))
    paths = map(Path, itertools.chain([f"{stem}.config.json"], numbered))
    return str(next(p for p in paths if not p.exists() or _digest(p.read_bytes()) == stamp))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
