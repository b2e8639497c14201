"""Score an exported model on labelled files, in any format that `fit` reads.

The scores go to standard output as JSON, and a table by field to standard error.
"""

import argparse
import os
import sys
from pathlib import Path

from elcrf_allennlp.commands import base
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.outputs.destinations import JSON, Destination
from elcrf_allennlp.sources.text import check_encoding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a .elcrf file")
    parser.add_argument(
        "files", nargs="+", help="files, folders or globs; those joined by commas are scored apart"
    )
    parser.add_argument("--output-file", help="write the scores here too")
    base.add_tag_names(parser)
    base.add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    first, *others = arguments.files
    apart = [] if others or os.path.exists(first) or "," not in first else first.split(",")
    sets = {f"{Path(path).stem}_": [path] for path in apart} or {"": arguments.files}
    inputs = [arguments.model, *arguments.files, *apart]
    copy = arguments.output_file and Destination(arguments.output_file, JSON, inputs)
    load_plugin()
    from elcrf_allennlp.evaluation import held_out, predictions
    from elcrf_allennlp.training.evaluator import field_table

    model, metrics = held_out.exported(arguments.model), dict[str, float]()
    for prefix, paths in sets.items():
        reading = arguments.tag_names, check_encoding(arguments.encoding)
        documents = held_out.documents_for(model, paths, *reading)
        scorer = predictions.score(predictions.tag(model, documents))
        print(f"{paths[0]}\n" * bool(apart) + field_table(scorer), file=sys.stderr, flush=True)
        metrics |= {prefix + name: value for name, value in scorer.metrics().items()}
    if copy:
        copy.write(base.as_json_text(metrics))
    base.print_text(base.as_json_text(metrics))
