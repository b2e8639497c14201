"""Train a tagger on labelled files, with no config.

It reads the exports of doccano, Prodigy, brat, Label Studio, spaCy and Hugging Face, columns, and
references with inline tags. It calibrates the confidences, and exports the model.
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
from elcrf_allennlp.outputs.destinations import ARCHIVE, JSON, MODEL, Destination
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.text import check_encoding

_STAMP = "config_digest"  # in a model's manifest, of the config that was written beside it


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
        help="a Hugging Face name or folder to fine-tune, or none; by default prose gets one",
    )
    parser.add_argument(
        "--tag-names",
        type=lambda text: text.split(","),
        default=[],
        metavar="O,B-A,I-A",
        help="for tags that are given as numbers",
    )
    parser.add_argument("--seed", type=int, default=1)
    base.add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    target = arguments.output
    inputs = [name for path in (*arguments.files, *arguments.dev) for name in find_files(path)]
    is_archive = target.endswith(".tar.gz")
    model = Destination(target, ARCHIVE if is_archive else MODEL, inputs)
    config_path = _config_path(target)
    config = Destination(config_path, JSON, inputs)
    load_plugin()
    from elcrf_allennlp.fitting.fitted import fitted, write_archive, write_export
    from elcrf_allennlp.fitting.planning import planned
    from elcrf_allennlp.fitting.report import report

    options = (
        arguments.encoder,
        arguments.seed,
        arguments.tag_names,
        check_encoding(arguments.encoding),
    )
    one = fitted(planned(arguments.files, arguments.dev, *options), partial(print, file=sys.stderr))
    text = base.as_json_text(one.config)
    if is_archive:
        write_archive(one, model)
    else:
        write_export(one, model, target, {_STAMP: _digest(text.encode())})
    config.write(text)
    used = {
        "reader": one.config["dataset_reader"]["type"],
        "epochs": one.config["trainer"]["num_epochs"],
        "temperature": one.config["model"]["temperature"],
    }
    print(f"\n{report(one)}\n")
    print(f"Wrote {target}. Use it with: elcrf extract {target} FILES")
    print(f"Its config is {config_path} ({', '.join(f'{k}: {v}' for k, v in used.items())}).")
    print(f"To go on from there, edit that and run: elcrf train {config_path} -s runs/mine")


def _config_path(model: str) -> str:
    """The first name that is free, or that holds the old model's config as it was written."""
    stem, stamp = model.removesuffix(".tar.gz").removesuffix(".elcrf"), None
    with suppress(InputError):
        stamp = model_file.read(model).manifest.get(_STAMP)
    numbered = (f"{stem}.config-{number}.json" for number in itertools.count(2))
    paths = map(Path, itertools.chain([f"{stem}.config.json"], numbered))
    return str(next(p for p in paths if not p.exists() or _digest(p.read_bytes()) == stamp))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
