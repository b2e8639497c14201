"""`extract` over many files: in order, in bounded memory, on several workers, and resumably."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from tqdm import tqdm

from elcrf_allennlp.engine.text.passages import Passage, windows
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.jobs.workers import ordered_map
from elcrf_allennlp.outputs.entries import Entries, Joiner
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.sources.reading import Reading, read_passages
from elcrf_allennlp.tasks import choose_layout


class Job(NamedTuple):
    model_path: str
    files: list[str]
    reading: tuple[str, str | None, str | None]  # the layout, the column and the encoding
    format: str
    options: dict[str, Any]  # of every request
    rules: Any  # that were added to the model

    def fingerprint(self) -> str:
        """Empty if some input, such as a pipe, can't be read a second time."""
        if not all(map(os.path.isfile, self.files)) or "-" in self.files:
            return ""
        stamps = [(s.st_size, s.st_mtime_ns) for s in map(os.stat, (self.model_path, *self.files))]
        return hashlib.sha256(json.dumps([self, stamps]).encode()).hexdigest()[:20]


def _render(job: Job, parser: Parser, window: list[Passage]) -> tuple[Entries, list[str], int]:
    """The entries, the messages for the user, and the number of failures."""
    written, messages = Entries([], []), []
    for passage, one in zip(window, parser.tag(window, job.options), strict=True):
        try:
            if isinstance(one, InputError):
                raise one
            written.add(one, parser.task.formats[job.format], passage.where)
            if "warning" in one:
                messages.append(f"WARNING: {passage.where}: {one['warning']}")
        except InputError as error:
            messages.append(f"error: {error}")
    return written, messages, len(window) - len(written.texts)


def _after(done: int, tasks: Iterable[list[Passage]]) -> Iterator[list[Passage]]:
    """A resumed job keeps the windows of an unbroken one, since a batch's rounding shows."""
    for window in tasks:
        if done < len(window):
            yield window[done:]
        done = max(0, done - len(window))


def run_job(
    job: Job,
    parser: Parser,
    write: Callable[..., None],
    earlier: Iterable[dict[str, Any]],
    jobs: int,
    client: Any,
) -> int:
    """Gives the number of failures. Each part is written with a note, and `earlier` holds the
    notes of a run that was cut short."""
    kind = parser.task.formats[job.format]
    join, failures, finished = Joiner(kind), 0, False
    for note in earlier:
        join(Entries([""] * note["count"], note["keys"]))
        failures, finished = note["failures"], note["finished"]
    done = join.count + failures
    if done:
        print(f"Resuming after {done:,} records", file=sys.stderr)
    if finished:
        return failures

    layout, column, encoding = job.reading
    reading = Reading(choose_layout(layout, parser.task), column, encoding)
    tasks = _after(done, windows(read_passages(job.files, reading, parser.task)))
    with tqdm(unit=" records", initial=done, disable=None) as progress:
        for found, messages, failed in ordered_map(
            partial(_render, job._replace(files=[])), parser, tasks, jobs, client
        ):
            for message in messages:
                progress.write(message, file=sys.stderr)
            failures += failed
            if join.count or found.texts:
                text = ("" if join.count else kind.head()) + join(found)
                count, keys = len(found.texts), found.keys
                write(text, count=count, keys=keys, failures=failures, finished=False)
            progress.update(len(found.texts) + failed)
    if failures and not join.count:
        raise InputError("nothing could be read")  # so an old output is kept
    text = ("" if join.count else kind.head()) + kind.foot
    write(text, count=0, keys=[], failures=failures, finished=True)
    return failures
