"""Teach the shipped parser some corrected references, and export the result.

The file is the markup that `elcrf serve` saves, or any that the `citation` reader takes.
"""

import argparse

from elcrf_allennlp.commands.base import positive
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.outputs.destinations import MODEL, Destination
from elcrf_allennlp.references.shipped import PARSER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", help="the corrected references")
    parser.add_argument("-o", "--output", required=True, help="such as mine.elcrf")
    parser.add_argument("--model", default=PARSER, help="an exported parser to start from instead")
    parser.add_argument(
        "--steps", type=positive, default=150, help="raise it for hundreds of references"
    )


def run(arguments: argparse.Namespace) -> None:
    target = Destination(arguments.output, MODEL, [*arguments.files, arguments.model])
    load_plugin()
    from elcrf_allennlp.recipes.teaching import finetune

    count, before, after = finetune(arguments.model, arguments.files, target, arguments.steps)
    print(f"Wrote {arguments.output}. Of {count} it has {after} right; before, it had {before}.")
