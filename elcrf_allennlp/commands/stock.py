"""AllenNLP's own commands under `elcrf`, with printed scores and a clear word on what is wrong."""

import argparse
import io
import json
import logging
import os
import re
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest import mock

from allennlp.commands import ArgumentParserWithDefaults, Subcommand
from allennlp.common import Params, plugins
from allennlp.common.file_utils import cached_path
from allennlp.common.util import install_sigterm_handler

from elcrf_allennlp.commands.base import add_encoding, as_json_text, print_text
from elcrf_allennlp.commands.predict import predict
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.bars import bars_only_on_a_terminal
from elcrf_allennlp.integration.imports import ForWorkers, import_tree, include
from elcrf_allennlp.models.archive_safety import check_weights, settings
from elcrf_allennlp.models.archives import archive_run, opened_archive
from elcrf_allennlp.outputs.destinations import ARCHIVE, JSON, Destination
from elcrf_allennlp.training.recovery import mend_config

logger = logging.getLogger(__name__)

_OUTPUTS = {"output_file": JSON, "predictions_output_file": JSON, "output_path": ARCHIVE}
_OF_A_RUN = re.compile(r"\.?config\.json|meta\.json|out.*\.log|vocabulary|lr-losses\.png")


def run(words: list[str]) -> None:
    install_sigterm_handler()
    _import_plugins()
    parser = ArgumentParserWithDefaults("elcrf")
    subparsers = parser.add_subparsers(metavar="COMMAND")
    for name in Subcommand.list_available():
        subparser = Subcommand.by_name(name)().add_subparser(subparsers)
        subparser.add_argument(
            "--include-package", action="append", default=[], help="a package of yours to import"
        )
        if name in ("evaluate", "predict"):
            add_encoding(subparser)
        if name == "evaluate":
            subparser.epilog = (
                "A .elcrf model has other flags: see `elcrf evaluate MODEL.elcrf -h`."
            )
    arguments = parser.parse_args(words)
    _check_outputs(arguments)
    include(arguments.include_package)
    arguments.include_package = ForWorkers(arguments.include_package)
    with bars_only_on_a_terminal(), ExitStack() as stack:
        archive = getattr(arguments, "archive_file", None)
        if getattr(arguments, "weights_file", None):
            check_weights(arguments.weights_file, arguments.weights_file)
        if archive:
            archive = arguments.given_archive = (
                cached_path(archive) if "://" in archive else archive
            )
            arguments.archive_file = str(stack.enter_context(opened_archive(archive)))
        if getattr(arguments, "encoding", None):
            reader = json.dumps({"dataset_reader.encoding": arguments.encoding})
            arguments.overrides = f"({arguments.overrides or '{}'}) + {reader}"
        _WRAPPED.get(words[0], arguments.func)(arguments)


def _check_outputs(arguments: argparse.Namespace) -> None:
    """AllenNLP itself would write over any file, and `--force` would empty any folder."""
    given = vars(arguments)
    inputs = [*given.get("input_file", "").split(","), given.get("archive_file", "")]
    for flag, kind in _OUTPUTS.items():
        for path in filter(None, (given.get(flag) or "").split(",")):
            Destination(path, kind, filter(None, inputs))
    if given.get("force") and "serialization_dir" in given:
        names = {path.name for path in Path(arguments.serialization_dir).glob("*")}
        if not all(map(_OF_A_RUN.fullmatch, names)) and not {"config.json", "out.log"} <= names:
            cause = "--force would delete this folder, which holds no run; name another"
            raise InputError(cause, arguments.serialization_dir)


def _import_plugins() -> None:
    """Those that are installed or that the user's home folder names, but not this folder's."""
    for name in ("allennlp", *filter(find_spec, plugins.DEFAULT_PLUGINS)):
        import_tree(name)
    if os.path.isfile(plugins.GLOBAL_PLUGINS_FILENAME):
        for name in plugins.discover_file_plugins(plugins.GLOBAL_PLUGINS_FILENAME):
            if find_spec(name.partition(".")[0]):
                import_module(name)
    if os.path.isfile(plugins.LOCAL_PLUGINS_FILENAME):
        for name in plugins.discover_file_plugins():
            if not name.startswith("elcrf_allennlp"):
                logger.warning("`.allennlp_plugins` is not read; pass --include-package %s", name)


def _train(arguments: argparse.Namespace) -> None:
    folder = Path(arguments.serialization_dir)
    config = Params.from_file(arguments.param_path, arguments.overrides).as_dict(quiet=True)
    for archive in (value for key, value in settings(config) if key == "archive_file"):
        with opened_archive(cached_path(archive)):  # AllenNLP's `from_archive` would check nothing
            pass
    if arguments.recover:
        mend_config(folder, arguments.param_path, arguments.overrides)
    with mock.patch("allennlp.commands.train.archive_model", archive_run):  # it has no hook there
        arguments.func(arguments)
    if arguments.dry_run or not (folder / "metrics.json").exists():  # only the first node has it
        return
    for name, value in json.loads((folder / "metrics.json").read_text("utf-8")).items():
        if name.startswith("best_validation_") and name.endswith("_f1"):
            print(f"{name}: {value:.4f}")
    print(f"The model is {folder / 'model.tar.gz'}")


def _evaluate(arguments: argparse.Namespace) -> None:
    with redirect_stdout(io.StringIO()):  # one object for all the files, in place of one for each
        metrics = arguments.func(arguments)
    print_text(as_json_text(metrics))


def _find_lr(arguments: argparse.Namespace) -> None:
    arguments.func(arguments)
    print(f"The plot is {Path(arguments.serialization_dir, 'lr-losses.png')}")


# AllenNLP gives the scores only in its log, which is quiet here.
_WRAPPED: dict[str, Callable[[Any], None]] = {
    "train": _train,
    "evaluate": _evaluate,
    "predict": predict,
    "find-lr": _find_lr,
}
