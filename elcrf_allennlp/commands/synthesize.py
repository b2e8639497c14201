"""Render BibTeX entries in many citation styles, as labelled training data."""

import argparse
import random

from elcrf_allennlp.commands.base import add_encoding, positive
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.destinations import MARKUP, Destination
from elcrf_allennlp.references.recipe.bibtex import read_works
from elcrf_allennlp.references.recipe.citing import Citer
from elcrf_allennlp.references.recipe.invention import Writer
from elcrf_allennlp.references.recipe.umass import umass_markup
from elcrf_allennlp.sources.text import check_encoding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", help="BibTeX files")
    parser.add_argument("-o", "--output", help="a file to write, in place of standard output")
    parser.add_argument("--copies", type=positive, default=3, help="renderings of each entry")
    parser.add_argument("--invent", type=positive, help="add this many invented references")
    parser.add_argument("--seed", type=int, default=0, help="fixes the styles and inventions")
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    if not arguments.files and not arguments.invent:
        raise InputError("give a BibTeX file, or --invent with a number of references")
    output = Destination(arguments.output, MARKUP, arguments.files)
    encoding = check_encoding(arguments.encoding)
    rng = random.Random(arguments.seed)
    works = [work for path in arguments.files for work in read_works(path, encoding)]
    cite, writer = Citer(rng), Writer(rng, faker=False)
    output.require(bool(works or arguments.invent))
    with output.opened() as file:
        for work in works * arguments.copies:
            file.write(umass_markup(cite(work)) + "\n")
        for _ in range(arguments.invent or 0):
            file.write(umass_markup(writer.reference("en")) + "\n")
