"""Cross-validate a config over the documents of its training data.

Run it again to resume. Document i is held out in fold i mod k.
"""

import argparse
import os
from contextlib import ExitStack
from pathlib import Path

from elcrf_allennlp.commands.base import add_workers, as_json_text, positive, print_text
from elcrf_allennlp.integration.imports import included, load_plugin
from elcrf_allennlp.jobs.workers import dask_client, deaf_children, follow
from elcrf_allennlp.outputs.tables import percent, text_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config")
    parser.add_argument(
        "-s", "--serialization-dir", required=True, type=Path, help="the run's folder"
    )
    parser.add_argument("-o", "--overrides", default="", help="as for `train`")
    folds = parser.add_mutually_exclusive_group()
    folds.add_argument("-k", "--folds", type=positive, default=5)
    folds.add_argument("--leave-one-out", action="store_true")
    add_workers(parser, jobs=-1)
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")


def run(arguments: argparse.Namespace) -> None:
    load_plugin()
    import joblib
    from allennlp.common import Params
    from allennlp.common.util import install_sigterm_handler

    from elcrf_allennlp.evaluation.cross_validation import cross_validate

    config = Params.from_file(arguments.config, arguments.overrides).as_dict(quiet=True)
    folds = None if arguments.leave_one_out else arguments.folds
    on_one_card = config.get("trainer", {}).get("cuda_device") not in (None, -1)
    jobs = 1 if on_one_card and arguments.jobs < 0 and not arguments.address else arguments.jobs
    install_sigterm_handler()
    with ExitStack() as stack:
        if arguments.backend == "dask" or arguments.address:
            stack.enter_context(dask_client(arguments.address, jobs))
            stack.enter_context(joblib.parallel_config("dask"))
        else:
            watch = {"initializer": follow, "initargs": (os.getpid(),)}
            stack.enter_context(deaf_children())
            stack.enter_context(joblib.parallel_config("loky", **watch))
        metrics = cross_validate(config, arguments.serialization_dir, folds, jobs, tuple(included))
    rows = ([name, percent(value)] for name, value in metrics.items() if "/" not in name)
    table = text_table(["Pooled over the folds", "%"], rows)
    print_text(as_json_text(metrics) if arguments.json else table)
