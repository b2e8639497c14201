"""Write an archive as a light model, which runs without torch or AllenNLP.

The two are compared first: they must give the same tags, and probabilities within 1e-4.
"""

import argparse
import os

from elcrf_allennlp.commands.base import add_rules
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.outputs.destinations import MODEL, Destination


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", help="a model.tar.gz")
    parser.add_argument("-o", "--output", required=True, help="such as model.elcrf")
    add_rules(parser)


def run(arguments: argparse.Namespace) -> None:
    target = Destination(arguments.output, MODEL, [arguments.archive])
    load_plugin()
    from elcrf_allennlp.export.exporter import export

    texts, difference = export(arguments.archive, target, arguments.rules)
    print(
        f"Wrote {arguments.output} ({os.path.getsize(arguments.output) / 1e6:.1f} MB). On {texts} "
        f"texts its probabilities are within {difference:.0e} of the archive's."
    )
