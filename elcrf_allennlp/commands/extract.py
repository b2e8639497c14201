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
from elcrf_allennlp.engine.task import Prediction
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
from elcrf_allennlp.tasks import FORMATS, LAYOUTS, choose_format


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
    parser.add_argument(
        "--threshold", type=float, help="a handover value that is less sure goes to review"
    )
    parser.add_argument("--merge", action="store_true", help="give one result for each work")
    parser.add_argument(
        "--review",
        metavar="FILE",
        help="merge, obey the answers in this CSV file, and add the doubtful pairs to it",
    )
    parser.add_argument(
        "--match",
        metavar="LIBRARY",
        help="check each reference against a file in BibTeX, RIS or another export format; "
        "or `crossref`, which sends each one to that service",
    )
    parser.add_argument(
        "--only", choices=["new"], help="with --match, write just the works that the library lacks"
    )
    base.add_crossref(parser)
    base.add_encoding(parser)
    base.add_rules(parser)
    base.add_workers(parser, jobs=1)
    parser.add_argument("--cuda-device", type=int, default=-1, help="the GPU to use, if any")


def run(arguments: argparse.Namespace) -> None:
    files = [f for p in arguments.files or ["-"] for f in (["-"] if p == "-" else find_files(p))]
    inputs = [*files, arguments.archive, *filter(None, [arguments.match])]
    left_out = arguments.left_out and Destination(arguments.left_out, JSON, inputs)
    outputs = {
        "-o": arguments.output,
        "--left-out": arguments.left_out,
        "--review": arguments.review,
    }
    for (_, first), (flag, second) in combinations(outputs.items(), 2):
        if first and second and os.path.realpath(first) == os.path.realpath(second):
            raise InputError(f"{flag} needs a file of its own", second)
    if arguments.only and not arguments.match:
        raise InputError("--only new needs --match LIBRARY")
    reading = arguments.layout, arguments.column, check_encoding(arguments.encoding)
    if cores(arguments.jobs) > 1:
        if arguments.cuda_device >= 0:
            raise InputError("one process is enough for a GPU; leave out --jobs")
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        raise_on_sigterm()
    parser = load(arguments.archive, arguments.cuda_device, arguments.rules)
    name = choose_format(arguments.format, arguments.output or "", parser.task)
    target = Destination(arguments.output, parser.task.formats[name].kind, inputs)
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
        if left_out:
            report = partial(_write_line, stack.enter_context(left_out.opened()))
        start = partial(
            run_job, target=target, jobs=arguments.jobs, client=client, on_left_out=report
        )
        if _merges(arguments, parser, job) or arguments.match or _widens(parser, job):
            failures = _run_whole(start, job, parser, arguments, target, inputs)
        else:
            failures = start(job, parser, *stack.enter_context(_writing(target, job)))
    if failures:
        print(f"{failures} could not be read; the others were written", file=sys.stderr)
        raise SystemExit(1)


def _merges(arguments: argparse.Namespace, parser: Parser, job: Job) -> bool:
    return bool(arguments.merge or arguments.review or parser.task.formats[job.format].is_of_works)


def _widens(parser: Parser, job: Job) -> bool:
    """Whether the output may gain the columns of an export, which are known only at the end."""
    layout, column, encoding = job.reading
    if layout != "auto" or not parser.task.formats[job.format].widened:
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
    start: Callable[..., int],
    job: Job,
    parser: Parser,
    arguments: argparse.Namespace,
    target: Destination,
    inputs: list[str],
) -> int:
    """Merging and matching need every result before any is written."""
    finished, catalogue = parser.task.operation("finish"), None
    merges = _merges(arguments, parser, job)
    review = arguments.review and parser.task.operation("review")(arguments.review, inputs)
    if arguments.match:
        opened = parser.task.operation("catalogue")
        catalogue = opened(arguments.match, arguments.mailto, arguments.crossref_url)
    statuses = set[str]()

    def noted(one: Prediction) -> Prediction:
        statuses.add(one.get("match", {}).get("status", ""))
        return one

    with tempfile.TemporaryFile() as scratch:
        results = Spool(scratch)
        failures = start(job._replace(format="jsonl"), parser, results.add, ())
        gc.disable()  # the works form no cycle, and each sweep over them all would take seconds
        try:
            with target.opened() as file:
                is_audited = job.format == "audit"
                found = finished(results, merges, catalogue, arguments.only, review, is_audited)
                parser.write(map(noted, found), file, job.format)
        finally:
            gc.enable()
    if not failures and "failed" in statuses:
        raise SystemExit(1)
    return failures


def _write_line(file: IO[str], value: object) -> None:
    file.write(as_json(value) + "\n")
