"""Turn reference lists or handover notes into records.

The exit status is 1 if some record could not be read; the others are still written. If a job that
writes to a file is killed, the same command resumes it.
"""

import argparse
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import IO

from elcrf_allennlp import load
from elcrf_allennlp.commands import base
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.jobs.job import Job, run_job
from elcrf_allennlp.jobs.journal import journalled
from elcrf_allennlp.jobs.workers import cores, dask_client, raise_on_sigterm
from elcrf_allennlp.outputs.formats import as_json
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.text import check_encoding
from elcrf_allennlp.tasks import FORMATS, LAYOUTS, choose_format


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", metavar="model", help="a .elcrf, or a .tar.gz that you trust")
    add_job_arguments(parser)


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", help="text, PDF or Word files, folders or globs; or standard input"
    )
    parser.add_argument("-o", "--output", help="a file to write, in place of standard output")
    parser.add_argument(
        "-f", "--format", choices=FORMATS, help="by default, from the output's ending, else jsonl"
    )
    parser.add_argument(
        "--layout", choices=LAYOUTS, default="auto", help="what separates the records"
    )
    parser.add_argument(
        "--left-out", metavar="FILE", help="write each line that is in no result here, as JSONL"
    )
    parser.add_argument("--column", help="the column of a CSV, or key of a JSONL, with the text")
    parser.add_argument(
        "--threshold", type=float, help="a handover value that is less sure goes to review"
    )
    base.add_encoding(parser)
    base.add_rules(parser)
    base.add_workers(parser, jobs=1)
    parser.add_argument("--cuda-device", type=int, default=-1, help="the GPU to use, if any")


def run(arguments: argparse.Namespace) -> None:
    target = "" if arguments.output in (None, "-") else arguments.output
    files = [f for p in arguments.files or ["-"] for f in (["-"] if p == "-" else find_files(p))]
    base.refuse_overwriting(target, [*files, arguments.archive])
    base.check_writable(target)
    if arguments.left_out:
        base.refuse_overwriting(arguments.left_out, [*files, arguments.archive])
        if os.path.realpath(arguments.left_out) == os.path.realpath(target or "-"):
            raise InputError("--left-out needs a file of its own", arguments.left_out)
    reading = arguments.layout, arguments.column, check_encoding(arguments.encoding)
    if cores(arguments.jobs) > 1:
        if arguments.cuda_device >= 0:
            raise InputError("one process is enough for a GPU; leave out --jobs")
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        raise_on_sigterm()
    parser = load(arguments.archive, arguments.cuda_device, arguments.rules)
    name = choose_format(arguments.format, target, parser.task)
    if arguments.threshold is not None and not (
        parser.task.takes_threshold and 0 <= arguments.threshold <= 1
    ):
        raise InputError("--threshold is a number from 0 to 1, for handover notes")
    options = {} if arguments.threshold is None else {"threshold": arguments.threshold}
    job = Job(arguments.archive, files, reading, name, options, arguments.rules)
    with ExitStack() as stack:
        client = None
        if arguments.backend == "dask" or arguments.address:
            client = stack.enter_context(dask_client(arguments.address, arguments.jobs))
        report = None
        if arguments.left_out:
            report = partial(_write_line, stack.enter_context(base.output(arguments.left_out)))
        is_file = target and (os.path.isfile(target) or not os.path.exists(target))
        write: Callable[..., object]
        if is_file and (fingerprint := job.fingerprint()):
            journal = stack.enter_context(journalled(target, fingerprint))
            write, earlier = journal.append, journal.replay()
        else:
            file = stack.enter_context(base.output(target))
            write, earlier = lambda text, **note: file.write(text), iter(())
        failures = run_job(job, parser, write, earlier, arguments.jobs, client, report)
    if failures:
        print(f"{failures} could not be read; the others were written", file=sys.stderr)
        raise SystemExit(1)


def _write_line(file: IO[str], value: object) -> None:
    file.write(as_json(value) + "\n")
