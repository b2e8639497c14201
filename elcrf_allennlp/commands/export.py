"""Write an archive as a light model, which runs without torch or AllenNLP.

The two are compared first: they must give the same tags, and probabilities within 1e-4. A
pretrained encoder is then stored in 8 bits, if its scores still agree.
"""

import argparse
import os

from elcrf_allennlp.commands.base import add_rules
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.card import card
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.jobs.workers import raise_on_sigterm
from elcrf_allennlp.outputs.destinations import MODEL, Destination


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", help="a model.tar.gz")
    parser.add_argument("-o", "--output", required=True, help="such as model.elcrf")
    parser.add_argument(
        "--dev", nargs="+", default=[], metavar="FILE", help="to score; by default, the config's"
    )
    add_rules(parser)


def run(arguments: argparse.Namespace) -> None:
    target = Destination(arguments.output, MODEL, [arguments.archive, *arguments.dev])
    raise_on_sigterm()
    load_plugin()
    from elcrf_allennlp.export.exporter import export

    found = export(arguments.archive, target, arguments.rules, arguments.dev)
    size = f"{os.path.getsize(arguments.output) / 1e6:.1f} MB"
    agreement = f"its probabilities are within {found.difference:.0e} of the archive's"
    if found.drift is None:
        print(f"Wrote {arguments.output} ({size}). On {found.texts} texts {agreement}.")
        return
    verb = "moves" if found.bits == 8 else "would move"
    print(f"Wrote {arguments.output} ({size}), with its encoder in {found.bits} bits.")
    print(f"Unrounded, {agreement}. Rounding {verb} its scores by {found.drift:.1%}.")
    print(f"\n{card(model_file.read(arguments.output).manifest)}", end="")
