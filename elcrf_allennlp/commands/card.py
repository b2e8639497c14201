"""Print an exported model's card: its labels, base model, licence and held-out scores."""

import argparse

from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.card import card
from elcrf_allennlp.references.shipped import PARSER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", default=PARSER, help="a .elcrf file")


def run(arguments: argparse.Namespace) -> None:
    manifest = model_file.read(arguments.model).manifest
    try:
        print(card(manifest), end="")
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise model_file.damaged(error, arguments.model) from error
