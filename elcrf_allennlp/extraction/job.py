"""`extract` over many files: in order, in bounded memory, on several workers, and resumably."""

import hashlib
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from tqdm import tqdm

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.extraction.parser import read_passages, tag_passages, windows
from elcrf_allennlp.extraction.sources import Reading
from elcrf_allennlp.extraction.splitting import Passage
from elcrf_allennlp.records.formats import FORMATS, Entries, Joiner, entries
from elcrf_allennlp.tagging.predictions import Model
from elcrf_allennlp.workers import ordered_map


class Job(NamedTuple):
    model_path: str
    files: list[str]
    reading: Reading
    format: str

    def fingerprint(self) -> str:
        """Empty if some input, such as a pipe, can't be read a second time."""
        if not all(map(os.path.isfile, self.files)) or "-" in self.files:
            return ""
        stamps = [(s.st_size, s.st_mtime_ns) for s in map(os.stat, (self.model_path, *self.files))]
        return hashlib.sha256(json.dumps([self, stamps]).encode()).hexdigest()[:20]


def _render(name: str, model: Model, window: list[Passage]) -> tuple[Entries, list[InputError]]:
    results = list(tag_passages(model, window, {}))
    found = entries((one for one in results if isinstance(one, dict)), name, model.task)
    return found, [one for one in results if isinstance(one, InputError)]


def run_job(
    job: Job,
    model: Model,
    write: Callable[..., None],
    earlier: Iterable[dict[str, Any]],
    jobs: int,
    client: Any,
) -> int:
    """Gives the number of failures. Each part is written with a note, and `earlier` holds the
    notes of a run that was cut short."""
    kind, join, failures, finished = FORMATS[job.format], Joiner(job.format), 0, False
    for note in earlier:
        join(Entries([""] * note["count"], note["keys"]))
        failures, finished = note["failures"], note["finished"]
    done = join.count + failures
    if done:
        print(f"Resuming after {done:,} records", file=sys.stderr)
    if finished:
        return failures

    rest = itertools.islice(read_passages(job.files, job.reading, model.task.layout), done, None)
    tasks = windows(rest, lambda passage: len(passage.text))
    with tqdm(unit=" records", initial=done, disable=None) as progress:
        for found, errors in ordered_map(partial(_render, job.format), model, tasks, jobs, client):
            for error in errors:
                progress.write(f"error: {error}", file=sys.stderr)
            failures += len(errors)
            if join.count or found.texts:
                text = ("" if join.count else kind.head(model.task)) + join(found)
                count, keys = len(found.texts), found.keys
                write(text, count=count, keys=keys, failures=failures, finished=False)
            progress.update(len(found.texts) + len(errors))
    if failures and not join.count:
        raise InputError("nothing could be read")  # so an old output is kept
    text = ("" if join.count else kind.head(model.task)) + kind.foot
    write(text, count=0, keys=[], failures=failures, finished=True)
    return failures
