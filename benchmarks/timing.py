"""Timing and tables shared by the benchmarks."""

import os
import random
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from elcrf_allennlp.recipes.generator import Writer
from elcrf_allennlp.recipes.pieces import text_of


def best_times(tasks: Mapping[str, Callable[..., Any]], rounds: int = 3) -> dict[str, float]:
    """Milliseconds for each warm task: the lowest median of `rounds` turns, taken in rotation."""
    medians: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(rounds):
        for name, task in tasks.items():
            times: list[float] = []
            while sum(times) < 0.3:
                began = time.perf_counter()
                task()
                times.append(time.perf_counter() - began)
            medians[name].append(1000 * statistics.median(times))
    return {name: min(found) for name, found in medians.items()}


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)


def _cell(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def whole_run(command: Sequence[Any]) -> tuple[float, float]:
    """Seconds and peak megabytes, on one thread. Memory is read from /proc."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - began, peak / 1024


def invented_texts(count: int) -> list[str]:
    writer = Writer(random.Random(0), faker=False)
    return [" ".join(text_of(writer.reference("en")).split()) for _ in range(count)]
