"""`extract` over many files: in order, in bounded memory, on several workers, and resumably."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from elcrf_allennlp.engine.rules.kinds import Rule
from elcrf_allennlp.engine.shapes import Options
from elcrf_allennlp.engine.text.passages import OnLeftOut, Passage, kept, surveyed, windows
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.jobs.progress import Progress
from elcrf_allennlp.jobs.workers import ordered_map
from elcrf_allennlp.outputs.destinations import Destination
from elcrf_allennlp.outputs.entries import Entries, Joiner
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.sources.reading import Reading, read_passages
from elcrf_allennlp.sources.tables import HEADER
from elcrf_allennlp.tasks import choose_layout

if TYPE_CHECKING:
    from distributed import Client

_WARNINGS_SHOWN = 5  # each result keeps its own
_JOURNAL = 2  # the version of its notes; a job that was begun under another starts again


class Job(NamedTuple):
    model_path: str
    files: list[str]
    reading: tuple[str, str | None, str | None]  # the layout, the column and the encoding
    format: str
    options: Options  # of every request
    rules: Sequence[Rule]  # that were added to the model

    def fingerprint(self) -> str:
        """Empty if some input, such as a pipe, can't be read a second time."""
        if not all(map(os.path.isfile, self.files)) or "-" in self.files:
            return ""
        stamps = [(s.st_size, s.st_mtime_ns) for s in map(os.stat, (self.model_path, *self.files))]
        return hashlib.sha256(json.dumps([_JOURNAL, self, stamps]).encode()).hexdigest()[:20]


def _render(
    job: Job, columns: list[dict[str, None]], parser: Parser, window: list[Passage]
) -> tuple[Entries, list[str], list[str], bool, int]:
    """The entries, the errors and warnings, whether anything was found, and the passages read."""
    written, errors, warnings, has_found = Entries([], []), [], [], False
    kind = parser.format(job.format, columns)
    for passage, one in parser.tag_and_divide(window, job.options):
        try:
            if isinstance(one, InputError):
                raise one
            written.add(one, kind, passage.where)
            has_found = has_found or parser.task.is_a_find(one)
            if "warning" in one:
                warnings.append(f"WARNING: {passage.where}: {one['warning']}")
        except InputError as error:
            errors.append(f"error: {error}")
    return written, errors, warnings, has_found, len(window)


def _summed_up(passages: Iterable[Passage], progress: Progress) -> Iterator[Passage]:
    """With a line for the user after each file of which something is left out."""
    for name, some in groupby(passages, lambda passage: passage.file):
        found = others = 0
        for passage in some:
            found += not (passage.left_out or passage.problem)
            others += bool(passage.left_out) and passage.left_out != HEADER
            yield passage
        if found and others:
            summary = f"{name}: found {found:,}; --left-out lists the other {others:,} lines"
            progress.say(summary.removesuffix("s" * (others == 1)))


def _after(done: int, tasks: Iterable[list[Passage]]) -> Iterator[list[Passage]]:
    """A resumed job keeps the windows of an unbroken one, since a batch's rounding shows."""
    for window in tasks:
        if done < len(window):
            yield window[done:]
        done = max(0, done - len(window))


def run_job(
    job: Job,
    parser: Parser,
    write: Callable[..., object],
    earlier: Iterable[dict[str, Any]],
    target: Destination,
    jobs: int,
    client: "Client | None",
    on_left_out: OnLeftOut = None,
) -> int:
    """Gives the number of failures. Each part is written with a note, and `earlier` holds the
    notes of a run that was cut short."""
    layout, column, encoding = job.reading
    reading = Reading(choose_layout(layout, parser.task), column, encoding)
    progress = Progress()
    found: Iterable[Passage] = read_passages(job.files, reading, parser.task)
    found = kept(_summed_up(found, progress), on_left_out)
    columns: list[dict[str, None]] = []  # an empty row of each kind
    if parser.task.formats[job.format].with_columns:
        kinds: dict[tuple[str, ...], None] = {}
        found = surveyed(
            found, lambda one: one.problem or kinds.setdefault((*(one.columns or ()),))
        )
        columns = list(map(dict.fromkeys, kinds))
    kind = parser.format(job.format, columns)
    join, failures, finished, has_found = Joiner(kind), 0, False, False
    done = 0  # passages, one of which may give several entries
    for note in earlier:
        join(Entries([""] * note["count"], note["keys"]))
        failures, finished, done = note["failures"], note["finished"], note["done"]
    if done:
        has_found = True
        print(f"Resuming after {done:,} records", file=sys.stderr)

    tasks, warned = _after(done, windows(found)), 0
    with closing(progress):
        progress.add(done)
        for made, errors, warnings, found_some, read in ordered_map(
            partial(_render, job._replace(files=[]), columns), parser, tasks, jobs, client
        ):
            for message in (*errors, *warnings[: max(0, _WARNINGS_SHOWN - warned)]):
                progress.say(message)
            has_found, done = has_found or found_some, done + read
            failures, warned = failures + len(errors), warned + len(warnings)
            if join.count or made.texts:
                text = ("" if join.count else kind.head()) + join(made)
                note = {"count": len(made.texts), "keys": made.keys, "failures": failures}
                write(text, **note, finished=False, done=done)
            progress.add(len(made.texts) + len(errors))
    if warned > _WARNINGS_SHOWN:
        print(
            f"WARNING: {warned - _WARNINGS_SHOWN:,} more results have a `warning`", file=sys.stderr
        )
    if finished:
        return failures
    if failures and not join.count:
        raise InputError("nothing could be read")  # so an old output is kept
    target.require(has_found)
    text = ("" if join.count else kind.head()) + kind.foot
    write(text, count=0, keys=[], failures=failures, finished=True, done=done)
    return failures
