"""`elcrf synthesize`."""

import argparse
import random

from allennlp.commands import Subcommand

from elcrf_allennlp.commands.base import Command, output, positive
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.synthesis.bibtex import read_works
from elcrf_allennlp.synthesis.rendering import invented_references, random_style, render


@Subcommand.register("synthesize")
class Synthesize(Command):
    """Render BibTeX entries in many citation styles, as labelled training data."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("files", nargs="*", help="BibTeX files")
        parser.add_argument("-o", "--output", help="a file to write, in place of standard output")
        parser.add_argument("--copies", type=positive, default=3, help="renderings of each entry")
        parser.add_argument("--invent", type=positive, help="add this many invented references")
        parser.add_argument("--seed", type=int, default=0, help="fixes the styles and inventions")

    def run(self, arguments: argparse.Namespace) -> None:
        if not arguments.files and not arguments.invent:
            raise InputError("give a BibTeX file, or --invent with a number of references")
        rng = random.Random(arguments.seed)
        works = [work for path in arguments.files for work in read_works(path)]
        with output(arguments.output) as file:
            for work in works * arguments.copies:
                file.write(render(work, random_style(rng), rng) + "\n")
            for reference in invented_references(arguments.invent or 0, arguments.seed):
                file.write(reference + "\n")
