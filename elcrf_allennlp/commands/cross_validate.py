"""`elcrf cross-validate`."""

import argparse
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import joblib
from allennlp.commands import Subcommand
from allennlp.common import Params

from elcrf_allennlp.commands.base import Command, output, positive, write_json
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.cross_validation import cross_validate
from elcrf_allennlp.reports.tables import percent, text_table


@Subcommand.register("cross-validate")
class CrossValidate(Command):
    """Cross-validate a config over the documents of its training data.

    Run it again to resume. Document i is held out in fold i mod k.
    """

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("config")
        parser.add_argument(
            "-s", "--serialization-dir", required=True, type=Path, help="the run's folder"
        )
        parser.add_argument("-o", "--overrides", default="", help="as for `train`")
        folds = parser.add_mutually_exclusive_group()
        folds.add_argument("-k", "--folds", type=positive, default=5)
        folds.add_argument("--leave-one-out", action="store_true")
        parser.add_argument(
            "-j", "--jobs", type=int, default=-1, help="folds at once; -1 is every core"
        )
        parser.add_argument("--backend", choices=("loky", "dask"), default="loky", help="joblib's")
        parser.add_argument("--address", help="the Dask scheduler; by default a local one")
        parser.add_argument("--json", action="store_true", help="print JSON in place of a table")

    def run(self, arguments: argparse.Namespace) -> None:
        config = Params.from_file(arguments.config, arguments.overrides).as_dict(quiet=True)
        folds = None if arguments.leave_one_out else arguments.folds
        with ExitStack() as stack:
            _connect(arguments, stack)
            stack.enter_context(joblib.parallel_config(arguments.backend))
            packages = tuple(arguments.include_package)
            metrics = cross_validate(
                config, arguments.serialization_dir, folds, arguments.jobs, packages
            )
        if arguments.json:
            write_json(metrics, None)
            return
        with output(None) as file:
            rows = ([name, percent(value)] for name, value in metrics.items() if "/" not in name)
            file.write(text_table(["Pooled over the folds", "%"], rows))


def _connect(arguments: argparse.Namespace, stack: ExitStack) -> None:
    try:
        if arguments.backend == "dask":
            # One thread a worker: folds in one process would share their random numbers.
            workers = joblib.effective_n_jobs(arguments.jobs)
            local = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
            client = import_module("distributed").Client
            stack.enter_context(client(arguments.address, **({} if arguments.address else local)))
    except ModuleNotFoundError as error:
        raise InputError(f"this back end needs: pip install {error.name}") from error
