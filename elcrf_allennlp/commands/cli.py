"""The command line of `elcrf`."""

import argparse
import logging
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType

from elcrf_allennlp.commands.base import one_clear_message
from elcrf_allennlp.integration.imports import include, load_plugin, version

COMMANDS = (
    "parse",
    "extract",
    "serve",
    "fit",
    "export",
    "card",
    "finetune",
    "init",
    "synthesize",
    "cross-validate",
    "compare",
    "rules",
    "questionnaire",
    "inspect-states",
)
_ALLENNLPS = {
    "train": "Train a model from a config.",
    "evaluate": "Score an archive or an exported model on labelled files.",
    "predict": "Tag lines of text or JSON with an archive.",
    "find-lr": "Plot the loss against the learning rate.",
}


def command(name: str) -> ModuleType:
    return import_module(f"elcrf_allennlp.commands.{name.replace('-', '_')}")


def add_command(subparsers: argparse._SubParsersAction, name: str) -> argparse.ArgumentParser:
    text = command(name).__doc__ or ""
    parser = subparsers.add_parser(name, description=text, help=text.splitlines()[0])
    command(name).add_arguments(parser)
    return parser


def run(words: list[str]) -> None:
    level = os.environ.setdefault("ALLENNLP_LOG_LEVEL", "WARNING")
    logging.basicConfig(format="%(levelname)s: %(message)s", level=level)
    warnings.filterwarnings("ignore", category=FutureWarning, module="allennlp")
    with one_clear_message():
        if words[:1] == ["evaluate"] and _names_an_exported_model(words):
            _run_ours(words, ["evaluate"], {})
        elif words and words[0] not in COMMANDS and not words[0].startswith("-"):
            load_plugin()
            import_module("elcrf_allennlp.commands.stock").run(words)
        elif words == ["--version"]:
            print("elcrf", version())
        else:
            _run_ours(words, COMMANDS, _ALLENNLPS)


def _names_an_exported_model(words: list[str]) -> bool:
    from elcrf_allennlp.engine.runtime.model_file import is_exported

    return any(map(is_exported, words))


def _run_ours(words: list[str], ours: Sequence[str], others: Mapping[str, str]) -> None:
    parser = argparse.ArgumentParser(
        "elcrf",
        description="The Embedded-State Latent CRF tagger.",
        epilog="AllenNLP's other commands, such as build-vocab, work here too.",
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    subparsers = parser.add_subparsers(title="Commands", metavar="COMMAND", dest="command")
    for name, text in others.items():
        subparsers.add_parser(name, help=text)
    for name in words[:1] if words and words[0] in ours else ours:
        add_command(subparsers, name).add_argument(
            "--include-package", action="append", default=[], help="a package of yours to import"
        )
    arguments = parser.parse_args(words)
    if arguments.command not in ours:
        parser.print_help(sys.stdout)
        return
    include(arguments.include_package)
    command(arguments.command).run(arguments)
