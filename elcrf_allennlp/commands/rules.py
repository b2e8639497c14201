"""List the simple rules that a config's training data obeys, as config to paste.

A rule that a few sequences break is listed as soft.
"""

import argparse
import json

from elcrf_allennlp.commands.base import positive, print_text
from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.rules.survey import survey
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import load_plugin


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="its reader is used")
    parser.add_argument("data", nargs="?", help="a corpus to read in place of the training data")
    parser.add_argument(
        "--least", type=positive, default=20, help="sequences that a rule must apply to"
    )
    parser.add_argument(
        "--tolerance", type=float, default=0.01, help="the share of those that may break it"
    )


def run(arguments: argparse.Namespace) -> None:
    load_plugin()
    from allennlp.common import Params

    from elcrf_allennlp.training.fit import reader_of

    config = Params.from_file(arguments.config).as_dict(quiet=True)
    documents = reader_of(config).documents(arguments.data or config["train_data_path"])
    whole = [d for d in documents if d.tags and not any(map(is_partial, d.tags))]
    if not whole:
        raise InputError("no sequence is fully labelled", arguments.data or arguments.config)
    corpus = [[span.label for span in d.scheme.spans(d.tags or ())] for d in whole]
    print_text(f"// From {len(whole):,} fully labelled sequences of {len(documents):,}.\n")
    print_text("model+: { rules: [\n")
    for rule, applies, broken in survey(corpus, arguments.least, arguments.tolerance):
        entry = json.dumps({**rule, "soft": True} if broken else rule, ensure_ascii=False)
        print_text(f"  {entry},  // applies to {applies:,}, broken by {broken:,}\n")
    print_text("] },\n")
