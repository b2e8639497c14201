"""Turn references into records, with the shipped parser.

It reads lists, PDFs and Word files, and takes the flags of `extract`.
"""

import argparse

from elcrf_allennlp.commands import extract
from elcrf_allennlp.references.shipped import PARSER

run = extract.run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    extract.add_job_arguments(parser)
    parser.set_defaults(archive=PARSER)
