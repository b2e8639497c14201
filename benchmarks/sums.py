"""What each sum over paths gains over the one that could take its place.

OMP_NUM_THREADS=1 python -m benchmarks.sums
"""

import timeit
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np
import torch

from elcrf_allennlp.crf import LowRankLatentCRF
from elcrf_allennlp.crf.compact import Compact
from elcrf_allennlp.crf.cpu.batch import Batch
from elcrf_allennlp.crf.cpu.listed import ListedPathSum
from elcrf_allennlp.crf.cpu.scaled import ScaledPathSum
from elcrf_allennlp.crf.log_space import LogPathSum
from elcrf_allennlp.crf.rescaled import RescaledPathSum
from elcrf_allennlp.crf.scores import Scores
from elcrf_allennlp.crf.sides import joint_total, side_total
from elcrf_allennlp.engine.chain.exact import ExactChain
from elcrf_allennlp.engine.chain.sums import NumpyChain, Transitions
from elcrf_allennlp.outputs.tables import text_table

BATCH, TIME, LABELS, PER_LABEL = 32, 40, 32, 4
Pair = tuple[str, Callable[[], Any], str, Callable[[], Any]]


def of_one_chain() -> Iterator[Pair]:
    crf = LowRankLatentCRF([PER_LABEL] * LABELS, rank=20)
    chain = crf(torch.randn(BATCH, TIME, crf.num_states))
    scores, mask, structure = chain._values, chain._mask, chain._structure
    labels = torch.randint(LABELS, (BATCH, TIME))

    def gradient(paths: Any) -> None:
        paths.add_gradients(torch.ones(BATCH), Scores(*map(torch.zeros_like, scores)))

    def compiled(some: Scores = scores) -> None:
        gradient(ScaledPathSum(Batch(some, mask, structure)))

    def plain() -> None:
        gradient(RescaledPathSum(scores, Compact(mask)))

    def listed() -> None:
        gradient(ListedPathSum(Batch(scores, mask, structure), labels.numpy().ravel()))

    def in_logs() -> None:
        paths = LogPathSum(scores, mask)
        paths.entropy(), paths.sample(1, None)

    def row_by_row(query: Callable[[ExactChain], Any]) -> None:
        for row in range(BATCH):
            query(ExactChain(chain.row(row)))

    emissions, *rest = (part.numpy() for part in scores)
    fixed, rng = Transitions(*rest, structure.sizes), np.random.default_rng(0)
    yield "`crf/cpu/scaled.py`", compiled, "`rescaled.py`", plain
    yield (
        "`crf/cpu/listed.py`",
        listed,
        "`scaled.py`",
        lambda: compiled(scores.through(labels, structure)),
    )
    yield "`crf/rescaled.py`", plain, "`log_space.py`", lambda: gradient(LogPathSum(scores, mask))
    yield (
        "`crf/log_space.py`",
        in_logs,
        "`exact.py`",
        lambda: row_by_row(lambda exact: (exact.entropy(), exact.sample(1, rng))),
    )
    yield (
        "`engine/chain/sums.py`",
        lambda: NumpyChain(emissions, np.full(BATCH, TIME), fixed).marginals,
        "`exact.py`",
        lambda: row_by_row(ExactChain.log_marginals),
    )


def of_sides() -> Iterator[Pair]:
    crf = LowRankLatentCRF([PER_LABEL] * LABELS, rank=20, chains=[2] * 5)
    emissions, lengths = torch.randn(BATCH, TIME, crf.num_emissions), torch.full((BATCH,), TIME)
    chosen = torch.randint(LABELS, (BATCH, TIME, 1)) == torch.arange(LABELS)

    def marginals(exact_states: int) -> None:
        with mock.patch.object(crf, "exact_states", exact_states):
            _ = crf(emissions).marginals

    def each_by_itself() -> None:
        sum(side_total(side, chosen, lengths).sum() for side in crf(emissions).sides).backward()

    def jointly() -> None:
        held = torch.zeros(chosen.shape).masked_fill(~chosen, -torch.inf)
        scores = Scores(held, torch.zeros(LABELS, LABELS), *torch.zeros(2, LABELS))
        joint_total(scores, np.ones(LABELS, int), crf(emissions).sides, lengths).sum().backward()

    yield "`engine/rules/stack.py`", lambda: marginals(1), "`joint.py`", lambda: marginals(4096)
    yield "`side_total` in `crf/sides.py`", each_by_itself, "`counts.py`", jointly


if __name__ == "__main__":
    torch.manual_seed(0)
    rows = []
    for name, ours, other_name, other in (*of_one_chain(), *of_sides()):
        rounds = [[timeit.timeit(work, number=1) for work in (ours, other)] for _ in range(7)]
        own, others = np.min(rounds, 0)
        rows.append([name, f"{1000 * own:.1f}", other_name, f"{others / own:.1f}x"])
    print(text_table(["Sum", "ms", "In place of", "Speed"], rows))
