"""Teach the shipped parser some corrected references, and export the result.

The file is the markup that `elcrf serve` saves, or any that the `citation` reader takes.
"""

import argparse

from elcrf_allennlp.commands.base import check_writable, positive, refuse_overwriting
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.references.shipped import PARSER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", help="the corrected references")
    parser.add_argument("-o", "--output", required=True, help="such as mine.elcrf")
    parser.add_argument("--model", default=PARSER, help="an exported parser to start from instead")
    parser.add_argument(
        "--steps", type=positive, help="150 by default; raise it for hundreds of references"
    )


def run(arguments: argparse.Namespace) -> None:
    refuse_overwriting(arguments.output, [*arguments.files, arguments.model])
    check_writable(arguments.output)
    load_plugin()
    from elcrf_allennlp.export.finetuning import STEPS, finetune

    count, before, after = finetune(
        arguments.model, arguments.files, arguments.output, arguments.steps or STEPS
    )
    print(f"Wrote {arguments.output}. Of {count} it has {after} right; before, it had {before}.")
