"""Print the handover form as the FHIR Questionnaire that `--format fhir` answers."""

import argparse

from elcrf_allennlp.commands.base import as_json_text
from elcrf_allennlp.handover.fhir import questionnaire
from elcrf_allennlp.outputs.destinations import JSON, Destination


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", help="a file to write, in place of standard output")


def run(arguments: argparse.Namespace) -> None:
    Destination(arguments.output, JSON).write(as_json_text(questionnaire()))
