"""Print the handover form as the FHIR Questionnaire that `--format fhir` answers."""

import argparse

from elcrf_allennlp.commands.base import write_json
from elcrf_allennlp.handover.fhir import questionnaire


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", help="a file to write, in place of standard output")


def run(arguments: argparse.Namespace) -> None:
    write_json(questionnaire(), arguments.output)
