"""Render BibTeX entries in many citation styles, as labelled training data."""

import argparse

from elcrf_allennlp.commands.base import add_encoding, positive
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import require_full_install
from elcrf_allennlp.outputs.destinations import MARKUP, Destination
from elcrf_allennlp.sources.text import check_encoding, read_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", help="libraries, such as BibTeX files")
    parser.add_argument("-o", "--output", help="a file to write, in place of standard output")
    parser.add_argument("--copies", type=positive, default=3, help="renderings of each entry")
    parser.add_argument(
        "--invent", type=positive, default=0, help="add this many invented references"
    )
    parser.add_argument("--seed", type=int, default=0, help="fixes the styles and inventions")
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    if not arguments.files and not arguments.invent:
        raise InputError("give a BibTeX file, or --invent with a number of references")
    output = Destination(arguments.output, MARKUP, arguments.files)
    encoding = check_encoding(arguments.encoding)
    require_full_install()
    from elcrf_allennlp.recipes.restyling import synthesized

    libraries = {path: read_whole(path, encoding) for path in arguments.files}
    lines = synthesized(libraries, arguments.copies, arguments.invent, arguments.seed)
    with output.opened() as file:
        file.writelines(f"{line}\n" for line in lines)
