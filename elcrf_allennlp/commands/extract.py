"""Turn reference lists or handover notes into records.

The exit status is 1 if some record could not be read; the others are still written. If a job that
writes to a file is killed, the same command resumes it.
"""

import argparse
import gc
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import combinations
from typing import IO, Any

from elcrf_allennlp import load
from elcrf_allennlp.commands import base
from elcrf_allennlp.engine.task import Plan, Task
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.jobs.job import Job, run_job
from elcrf_allennlp.jobs.journal import journalled
from elcrf_allennlp.jobs.spool import Spool
from elcrf_allennlp.jobs.workers import cores, dask_client, raise_on_sigterm
from elcrf_allennlp.outputs.destinations import JSON, Destination
from elcrf_allennlp.outputs.formats import as_json
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.service import notices
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.reading import Reading, is_an_export
from elcrf_allennlp.sources.text import check_encoding
from elcrf_allennlp.tasks import FORMATS, LAYOUTS, TASKS, choose_format


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", metavar="model", help="a .elcrf, or a .tar.gz")
    add_job_arguments(parser)


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        help="text, PDFs, scans, Word files or exports; folders or globs; or standard input",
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
    base.add_encoding(parser)
    base.add_rules(parser)
    base.add_workers(parser, jobs=1)
    parser.add_argument("--cuda-device", type=int, default=-1, help="the GPU to use, if any")
    for task in TASKS.values():
        task.add_flags(parser.add_argument_group(task.title))


def run(arguments: argparse.Namespace) -> None:
    files = [f for p in arguments.files or ["-"] for f in (["-"] if p == "-" else find_files(p))]
    reading = arguments.layout, arguments.column, check_encoding(arguments.encoding)
    if cores(arguments.jobs) > 1:
        if arguments.cuda_device >= 0:
            raise InputError("one process is enough for a GPU; leave out --jobs")
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        raise_on_sigterm()
    parser: Parser = load(arguments.archive, arguments.cuda_device, arguments.rules)
    _refuse_other_tasks_flags(arguments, parser.task)
    name = choose_format(arguments.format, arguments.output or "", parser.task)
    plan = parser.task.plan(arguments, name, [*files, arguments.archive])
    inputs = [*files, arguments.archive, *plan.inputs]
    outputs = {"-o": arguments.output, "--left-out": arguments.left_out, **plan.outputs}
    for (_, first), (flag, second) in combinations(outputs.items(), 2):
        if first and second and os.path.realpath(first) == os.path.realpath(second):
            raise InputError(f"{flag} needs a file of its own", second)
    left_out = arguments.left_out and Destination(arguments.left_out, JSON, inputs)
    target = Destination(arguments.output, parser.task.formats[name].kind, inputs)
    job = Job(arguments.archive, files, reading, name, plan.options, arguments.rules)
    with ExitStack() as stack:
        client = None
        if arguments.backend == "dask" or arguments.address:
            client = stack.enter_context(dask_client(arguments.address, arguments.jobs))
        report = None
        if left_out:
            report = partial(_write_line, stack.enter_context(left_out.opened()))
        start = partial(
            run_job, target=target, jobs=arguments.jobs, client=client, on_left_out=report
        )
        if plan.is_whole or _arranges_an_export(parser, job):
            failures = _run_whole(start, job, parser, plan, target)
        else:
            failures = start(job, parser, *stack.enter_context(_writing(target, job)))
    if failures:
        print(f"{failures} could not be read; the others were written", file=sys.stderr)
    if failures or plan.has_failed:
        raise SystemExit(1)


def _refuse_other_tasks_flags(arguments: argparse.Namespace, own: Task) -> None:
    for task in (task for task in TASKS.values() if task is not own):
        task.add_flags(flags := argparse.ArgumentParser())
        for name, default in vars(flags.parse_args([])).items():
            if getattr(arguments, name) != default:
                theirs, ours = task.title.lower(), own.title.lower()
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} is for {theirs}, and this is a model of {ours}")


def _arranges_an_export(parser: Parser, job: Job) -> bool:
    """Whether a file is an export, and the format must see all of its results before it writes."""
    layout, column, encoding = job.reading
    if layout != "auto" or not parser.task.formats[job.format].arranged:
        return False
    with notices.diverted():  # the job itself gives these warnings
        return any(is_an_export(f, Reading(None, column, encoding), parser.task) for f in job.files)


@contextmanager
def _writing(
    target: Destination, job: Job
) -> Iterator[tuple[Callable[..., object], Iterable[Any]]]:
    """How to write a part, and the notes of the parts that an earlier run wrote."""
    if target.is_a_file and (fingerprint := job.fingerprint()):
        with journalled(target.path, fingerprint) as journal:
            yield journal.append, journal.replay()
        target.note_written()
    else:
        with target.opened() as file:
            yield lambda text, **note: file.write(text), ()


def _run_whole(
    start: Callable[..., int], job: Job, parser: Parser, plan: Plan, target: Destination
) -> int:
    """Every result waits on the disk before any is written."""
    with tempfile.TemporaryFile() as scratch:
        results = Spool(scratch)
        failures = start(job._replace(format="jsonl"), parser, results.add, ())
        gc.disable()  # the results form no cycle, and each sweep over them all would take seconds
        try:
            with target.opened() as file:
                parser.write(plan.finished(results), file, job.format)
        finally:
            gc.enable()
    return failures


def _write_line(file: IO[str], value: object) -> None:
    file.write(as_json(value) + "\n")
