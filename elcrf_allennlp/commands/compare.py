"""`elcrf compare`."""

import argparse
from pathlib import Path

from allennlp.commands import Subcommand

from elcrf_allennlp.archives import load_archive
from elcrf_allennlp.commands.base import Command, labelled_data, output, positive, write_json
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.evaluation.comparison import compare
from elcrf_allennlp.reports.comparison import comparison_page, tables
from elcrf_allennlp.reports.tables import text_table


@Subcommand.register("compare")
class Compare(Command):
    """Compare two cross-validation runs, or two archives, on the same data."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("a", help="a cross-validation folder, a training folder or an archive")
        parser.add_argument("b", help="the same; differences are B minus A")
        parser.add_argument(
            "--data", help="labelled data for archives; by default, their validation data"
        )
        parser.add_argument("--html", help="write the tables and the disagreements to this page")
        parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
        parser.add_argument(
            "--unit", choices=("span", "token"), default="span", help="of the field tables"
        )
        parser.add_argument("--top", type=positive, default=10, help="rows in each field table")
        parser.add_argument("--samples", type=positive, default=10_000, help="bootstrap samples")
        parser.add_argument("--seed", type=int, default=0, help="of the bootstrap")

    def run(self, arguments: argparse.Namespace) -> None:
        names = arguments.a, arguments.b
        a, b = (_predictions(Path(name), arguments.data) for name in names)
        comparison = compare(a, b, arguments.samples, arguments.seed)
        summary = list(tables(comparison, arguments.unit, arguments.top))
        if arguments.html:
            with output(arguments.html) as file:
                file.write(comparison_page(names, summary, a, b))
        if arguments.json:
            write_json({"a": names[0], "b": names[1], **comparison}, None)
            return
        with output(None) as file:
            file.write(f"A: {names[0]}\nB: {names[1]}\n")
            file.writelines(
                f"\n{title}\n\n{text_table(head, rows)}" for title, head, rows in summary
            )


def _predictions(path: Path, data: str | None) -> list[predictions.Tagged]:
    if (path / predictions.PREDICTIONS).is_file():
        return predictions.load(path / predictions.PREDICTIONS)
    if (path / "plan.json").is_file():
        raise InputError("this cross-validation is unfinished; run it again to resume", str(path))
    archive = load_archive(path)

    return predictions.predict(archive.model, *labelled_data(archive, data))
