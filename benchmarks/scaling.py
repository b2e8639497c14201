"""Peak memory as length and batch grow, and the gain from sparse constraints.

    python -m benchmarks.scaling

Memory is the rise in a fresh process's peak resident size, on Linux. Nothing is timed there: a
fresh process hands freed memory back and faults it in at each call, which slows the peer most.
"""

import multiprocessing
import re
from pathlib import Path

import torch

from benchmarks.chain import BATCH, TIME, Problem
from benchmarks.timing import best_times, table
from elcrf_allennlp.crf import LowRankLatentCRF
from elcrf_allennlp.dataset_readers.citation import CitationReader
from elcrf_allennlp.engine.labels.schemes import Scheme

STATES = 128


def _megabytes(name: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{name}:\s*(\d+)", status)[0]) / 1024


def measure(batch: int, time: int) -> list[float]:
    """Memory for ours, then for pytorch-crf, which needs far more."""
    small, problem, found = Problem(STATES, 2, 3), Problem(STATES, batch, time), []
    for pick in (Problem.ours, lambda one: one.peers()["pytorch-crf"]):
        small.train(pick(small))
        contender = pick(problem)
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before = _megabytes("VmRSS")
        problem.train(contender)
        found.append(_megabytes("VmHWM") - before)
    return found


def sparsity() -> list[list[object]]:
    """The sample citations' nested labels, with five states each."""
    documents = CitationReader().documents(Path(__file__).parent.parent / "fixtures/citations")
    labels = sorted({tag for document in documents for tag in document.tags or ()})
    pairs, rows = Scheme().constraints(labels), []
    emissions = torch.randn(BATCH, TIME, 5 * len(labels), requires_grad=True)
    for constraints in (None, pairs):
        crf = LowRankLatentCRF([5] * len(labels), 20, constraints)
        gold = crf(emissions).viterbi()
        times = best_times(
            {
                "loss": lambda c=crf, y=gold: c(emissions).log_prob(y).sum().backward(),
                "viterbi": lambda c=crf: c(emissions).viterbi(),
            }
        )
        share = 1 if constraints is None else len(pairs) / (len(labels) + 1) ** 2
        rows.append([crf.num_states, f"{share:.0%}", *times.values()])
    return rows


def main() -> None:
    shapes = [(BATCH, TIME), (BATCH, 10 * TIME), (10 * BATCH, TIME)]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        found = pool.starmap(measure, shapes, chunksize=1)
    rows = [[f"{batch} x {time}", *row] for (batch, time), row in zip(shapes, found, strict=True)]
    header = ["Batch x time", "Ours, MB", "pytorch-crf, MB"]
    table(f"Loss and gradient at {STATES} states", header, rows)
    header = ["States", "Legal transitions", "Loss and gradient", "Viterbi"]
    table(f"With and without constraints, batch {BATCH} x {TIME}, ms", header, sparsity())


if __name__ == "__main__":
    main()
