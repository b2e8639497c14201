"""Write an archive as a light model, which runs without torch or AllenNLP.

The two are compared first: they must give the same tags, and probabilities within 1e-4. A
pretrained encoder is then stored in 8 bits, if that costs under 0.3 of F1 on development data.
"""

import argparse
import os

from elcrf_allennlp.commands.base import add_rules
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.card import card
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.outputs.destinations import MODEL, Destination


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", help="a model.tar.gz")
    parser.add_argument("-o", "--output", required=True, help="such as model.elcrf")
    parser.add_argument(
        "--dev", nargs="+", default=[], metavar="FILE", help="by default, the config's"
    )
    add_rules(parser)


def run(arguments: argparse.Namespace) -> None:
    target = Destination(arguments.output, MODEL, [arguments.archive, *arguments.dev])
    load_plugin()
    from elcrf_allennlp.export.exporter import export

    found = export(arguments.archive, target, arguments.rules, arguments.dev)
    print(
        f"Wrote {arguments.output} ({os.path.getsize(arguments.output) / 1e6:.1f} MB). On "
        f"{found.texts} texts its probabilities are within {found.difference:.0e} of the archive's."
    )
    stored = model_file.read(arguments.output)
    if f1 := found.f1_by_bits:
        print(
            f"That is in 32 bits, with span F1 {100 * f1[32]:.1f}; 8 bits give {100 * f1[8]:.1f}."
        )
    elif stored.encoders:
        print("With --dev FILES to check it on, the encoder could be a quarter of the size.")
    if stored.encoders:
        print(f"\n{card(stored.manifest)}", end="")
