"""`elcrf serve` on the loopback address, beside `many()`: `python -m benchmarks.service`.

Memory is read from /proc, so this needs Linux.
"""

import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

import elcrf_allennlp
from benchmarks.timing import best_times, invented_texts, table

TEXTS = invented_texts(1000)


@contextmanager
def server(workers: int) -> Iterator[tuple[int, int]]:
    """Its port and process id."""
    command = [sys.executable, "-m", "elcrf_allennlp", "serve", "--port=0", f"--workers={workers}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr is not None
            port = int(process.stderr.readline().rpartition(":")[2])
            time.sleep(3)
            yield port, process.pid
        finally:
            process.terminate()


def ask(port: int, lists: Sequence[list[str]]) -> list[tuple[bytes, float]]:
    """Each reply and its seconds, over one connection."""
    found = []
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as link:
        for items in lists:
            began = time.perf_counter()
            link.request(
                "POST",
                "/v1/parse",
                json.dumps({"items": items}).encode(),
                {"Content-Type": "application/json"},
            )
            reply = link.getresponse()
            found.append((reply.read(), time.perf_counter() - began))
            assert reply.status == 200
    return found


def crowd(port: int, clients: int) -> tuple[list[bytes], list[float]]:
    """The replies to each text alone; the rate, and the median and 99th percentile in ms."""
    shares = [[[text] for text in share] for share in np.array_split(TEXTS, clients)]
    began = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        found = [one for some in pool.map(lambda share: ask(port, share), shares) for one in some]
    rate, (replies, seconds) = len(found) / (time.perf_counter() - began), zip(*found, strict=True)
    return list(replies), [rate, *(1000 * np.quantile(seconds, [0.5, 0.99]))]


def megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def main() -> None:
    parser = elcrf_allennlp.load()
    with server(1) as (port, pid):
        times = best_times(
            {"many()": lambda: list(parser.many(TEXTS)), "A list call": lambda: ask(port, [TEXTS])},
            5,
        )
        rows = [[name, 1e6 / ms, f"{times['many()'] / ms:.0%}"] for name, ms in times.items()]
        table("1,000 synthetic references", ["", "References a second", "Of many()"], rows)
        serial, figures = crowd(port, 1)
        rows = [[1, 1, *figures, megabytes(pid)]]
        for _ in range(3):
            replies, figures = crowd(port, 32)
            assert replies == serial
            rows.append([1, 32, *figures, megabytes(pid)])
    with server(2) as (port, _):
        for _ in range(3):
            replies, figures = crowd(port, 32)
            assert replies == serial
            rows.append([2, 32, *figures, ""])
    table(
        "Single references", ["Workers", "Clients", "A second", "Median ms", "99% ms", "MB"], rows
    )


if __name__ == "__main__":
    main()
