"""`elcrf serve` on the loopback address, beside `many()`: `python -m benchmarks.service`.

Memory is read from /proc, so this needs Linux.
"""

import asyncio
import http.client
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import httpx
import numpy as np

import elcrf_allennlp
from benchmarks.timing import best_times, invented_texts, table
from tests.references.test_finding import as_pdf

TEXTS = invented_texts(1000)
_HEAD = (
    b"POST /v1/parse HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    b"Content-Length: %d\r\n\r\n"
)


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


def crowd(port: int, clients: int) -> tuple[list[Any], list[float]]:
    """The record of each text alone; the rate, and the median and 99th percentile in ms. The
    clients share one thread, so that they leave the server a core."""

    async def client(share: Sequence[str]) -> list[tuple[bytes, float]]:
        (reader, writer), found = await asyncio.open_connection("127.0.0.1", port), []
        for body in (json.dumps({"items": [text]}).encode() for text in share):
            began = time.perf_counter()
            writer.write(_HEAD % len(body) + body)
            head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            found.append((reply, time.perf_counter() - began))
        writer.close()
        return found

    async def everyone() -> Any:
        return await asyncio.gather(*map(client, np.array_split(TEXTS, clients)))

    began = time.perf_counter()
    found = [one for some in asyncio.run(everyone()) for one in some]
    rate, (replies, seconds) = len(found) / (time.perf_counter() - began), zip(*found, strict=True)
    records = [json.loads(reply)["results"][0]["record"] for reply in replies]
    return records, [rate, *(1000 * np.quantile(seconds, [0.5, 0.99]))]


def upload(port: int, data: bytes) -> None:
    httpx.post(
        f"http://127.0.0.1:{port}/v1/file", files={"file": data}, timeout=90, trust_env=False
    )


def beside(small: Callable[[], Any], large: Callable[[], Any]) -> list[Any]:
    """The median ms of a small request, alone, and while two large ones are in hand."""

    def timed() -> float:
        time.sleep(0.02)
        began = time.perf_counter()
        small()
        return 1000 * (time.perf_counter() - began)

    alone, crowded = statistics.median(timed() for _ in range(7)), []
    with ThreadPoolExecutor(2) as pool:
        others = [pool.submit(large) for _ in range(2)]
        time.sleep(0.1)
        while not any(other.done() for other in others):
            crowded.append(timed())
    middle = statistics.median(crowded)
    return [alone, middle, max(crowded), f"{middle / alone:.1f}x"]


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
        long_pdf, paper = as_pdf(TEXTS * 8), Path("fixtures/paper.pdf").read_bytes()
        waits = [
            [
                "One item, beside two lists of 5,000",
                *beside(lambda: ask(port, [TEXTS[:1]]), lambda: ask(port, [TEXTS * 5])),
            ],
            [
                "A short PDF, beside two long ones",
                *beside(lambda: upload(port, paper), lambda: upload(port, long_pdf)),
            ],
        ]
        table("Sharing one worker, ms", ["", "Alone", "Beside", "At worst", "Ratio"], waits)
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
