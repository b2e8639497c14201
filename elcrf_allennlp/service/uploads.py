"""Reads an uploaded file in a process of its own, so that one that hangs or crashes ends only that.

Run as a program, this is that process: a file on standard input, its passages on standard output.
"""

import asyncio
import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from elcrf_allennlp.engine.task import Task
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.service import notices
from elcrf_allennlp.sources.reading import Reading, file_passages
from elcrf_allennlp.sources.text import PDF, PICTURE, binary_kind
from elcrf_allennlp.tasks import TASKS, choose_layout
from elcrf_allennlp.web import limits
from elcrf_allennlp.web.limits import Refusal

COMMAND = [sys.executable, "-m", __name__]
_QUICK = 1.0  # seconds of processor time


async def passages_of(
    data: bytes, name: str, layout: str, column: str | None, task: Task
) -> list[Passage]:
    # Tesseract's time is its own, so the limit on processor time still ends a file that hangs.
    may_be_a_scan = binary_kind(data) in (PDF, PICTURE) and shutil.which("tesseract")
    seconds = limits.SCAN_SECONDS if may_be_a_scan else limits.FILE_SECONDS
    try:
        # On a thread: under Windows with several workers, asyncio can't start a process.
        process = await asyncio.to_thread(
            subprocess.run,
            [*COMMAND, json.dumps([name, layout, column, task.name])],
            input=data,
            capture_output=True,
            timeout=seconds,
            cwd=Path(__file__).parents[2],  # so that nothing is imported from the working folder
            env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C lets the requests in hand finish
        )
    except subprocess.TimeoutExpired:
        raise Refusal(422, f"the file took over {seconds} seconds to read") from None
    if process.returncode:
        raise Refusal(422, "the file could not be read; it may be damaged, or hold too much text")
    rows, warnings = json.loads(process.stdout)
    found = [Passage(*row) for row in rows]
    limits.check_count(sum(not passage.left_out for passage in found))
    notices.so_far().extend(warnings)
    return found


def _main() -> None:
    with suppress(ImportError, ValueError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (limits.FILE_MEMORY,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (limits.FILE_SECONDS + 5,) * 2)
        signal.signal(signal.SIGVTALRM, lambda *_: os.nice(10))  # a slow file gives way to others
        signal.setitimer(signal.ITIMER_VIRTUAL, _QUICK)
        atexit.register(signal.setitimer, signal.ITIMER_VIRTUAL, 0)  # or it may end our exit
    name, layout, column, task = json.loads(sys.argv[1])
    reading = Reading(choose_layout(layout, TASKS[task]), column)
    with notices.diverted(), notices.collected() as warnings:
        found, count, size = [], 0, 0
        for passage in file_passages("-", reading, TASKS[task], name):
            found.append(passage)
            if not passage.left_out:
                count, size = count + 1, size + len(passage.text)
            if size > limits.BODY_BYTES:
                raise SystemExit(1)
            if count > limits.ITEMS:
                break
    json.dump([found, warnings], sys.stdout)


if __name__ == "__main__":
    _main()
