"""Compare two models on the same data, with one run or several a side.

A side is a run, several joined by commas, or a quoted glob: compare 'runs/crf-*' a,b,c
"""

import argparse
import glob
from pathlib import Path

from elcrf_allennlp.commands.base import add_tag_names, as_json_text, positive, print_text
from elcrf_allennlp.integration.imports import load_plugin
from elcrf_allennlp.outputs.destinations import HTML, Destination
from elcrf_allennlp.outputs.tables import text_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", help="a .elcrf, an archive, or a folder of a run or of folds")
    parser.add_argument("b", help="the same; differences are B minus A")
    parser.add_argument(
        "--data", help="labelled data for models; by default, an archive's validation data"
    )
    add_tag_names(parser)
    parser.add_argument("--html", help="write the tables and the disagreements to this page")
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.add_argument(
        "--unit", choices=("span", "token"), default="span", help="of the field tables"
    )
    parser.add_argument("--top", type=positive, default=10, help="rows in each field table")
    parser.add_argument("--samples", type=positive, default=10_000, help="bootstrap samples")
    parser.add_argument("--seed", type=int, default=0, help="of the bootstrap")


def run(arguments: argparse.Namespace) -> None:
    page = arguments.html and Destination(arguments.html, HTML)
    load_plugin()
    from elcrf_allennlp.evaluation.comparison import compare
    from elcrf_allennlp.evaluation.comparison_report import comparison_page, tables
    from elcrf_allennlp.evaluation.held_out import run_predictions

    sides = _runs(arguments.a), _runs(arguments.b)
    data = arguments.data, arguments.tag_names
    a, b = ([run_predictions(Path(name), *data) for name in side] for side in sides)
    names = [" ".join(side) for side in sides]
    comparison = compare(a, b, arguments.samples, arguments.seed)
    summary = list(tables(comparison, arguments.unit, arguments.top))
    if page:
        page.write(comparison_page(names, summary, a[0], b[0]))
    if arguments.json:
        print_text(as_json_text({"a": names[0], "b": names[1], **comparison}))
        return
    print_text(f"A: {names[0]}\nB: {names[1]}\n")
    for title, head, rows in summary:
        print_text(f"\n{title}\n\n{text_table(head, rows)}")


def _runs(side: str) -> list[str]:
    if Path(side).exists():
        return [side]
    return [run for part in side.split(",") for run in sorted(glob.glob(part)) or [part]]
