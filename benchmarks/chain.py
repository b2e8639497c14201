"""Times the chain beside pytorch-crf, AllenNLP's CRF and torch-struct, once their answers agree.

    python -m benchmarks.chain [--plot docs/images/speed.png]

Every score is drawn from N(0, 1) and every transition is legal, unless a table says otherwise.
"""

import argparse
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import torch_struct
import torchcrf
from allennlp.modules.conditional_random_field import ConditionalRandomField
from torch import Tensor

from benchmarks.timing import best_times, table
from elcrf_allennlp.crf import LowRankLatentCRF

BATCH, TIME = 32, 40
OURS = "ours"
STRUCT_LIMIT = 4e9  # bytes; its scan holds a batch x time x states^3 tensor


class Contender(NamedTuple):
    log_likelihood: Callable[[], Tensor]
    viterbi: Callable[[], Any]


class Problem:
    def __init__(self, states: int, batch: int = BATCH, time: int = TIME) -> None:
        torch.manual_seed(0)
        self.crf = LowRankLatentCRF([1] * states)
        for parameter in (self.crf.transitions, self.crf.start_scores, self.crf.end_scores):
            parameter.data.normal_()
        self.emissions = torch.randn(batch, time, states, requires_grad=True)
        self.labels = torch.randint(states, (batch, time))
        self.mask = torch.ones(batch, time, dtype=torch.bool)

    def ours(self) -> Contender:
        return Contender(
            lambda: self.crf(self.emissions, self.mask).log_prob(self.labels).sum(),
            lambda: self.crf(self.emissions, self.mask).viterbi(),
        )

    def peers(self) -> dict[str, Contender]:
        emissions, labels, mask, states = (
            self.emissions,
            self.labels,
            self.mask,
            self.crf.num_states,
        )
        pytorch, allennlp = torchcrf.CRF(states, batch_first=True), ConditionalRandomField(states)
        for peer in (pytorch, allennlp):
            peer.transitions = self.crf.transitions
            peer.start_transitions, peer.end_transitions = (
                self.crf.start_scores,
                self.crf.end_scores,
            )
        peers = {
            "pytorch-crf": Contender(
                lambda: pytorch(emissions, labels, mask), lambda: pytorch.decode(emissions, mask)
            ),
            "AllenNLP": Contender(
                lambda: allennlp(emissions, labels, mask),
                lambda: [path for path, _ in allennlp.viterbi_tags(emissions, mask)],
            ),
        }
        if 4 * emissions.numel() * states**2 < STRUCT_LIMIT:
            peers["torch-struct"] = Contender(self._struct_likelihood, self._struct_viterbi)
        return peers

    def _struct(self) -> Any:
        edges = self.emissions[:, 1:, :, None] + self.crf.transitions.T  # (batch, step, to, from)
        edges[:, 0] += (self.emissions[:, 0] + self.crf.start_scores)[:, None]
        edges[:, -1] += self.crf.end_scores[:, None]
        return torch_struct.LinearChainCRF(edges)

    def _struct_likelihood(self) -> Tensor:
        chain, states = self._struct(), self.crf.num_states
        gold = (self.labels[:, 1:] * states + self.labels[:, :-1])[..., None]
        return chain.log_potentials.flatten(2).gather(2, gold).sum() - chain.partition.sum()

    def _struct_viterbi(self) -> Tensor:
        with torch.enable_grad():
            edges = self._struct().argmax
        return torch.cat([edges[:, :1].sum(2).argmax(2), edges.sum(3).argmax(2)], 1)

    def train(self, contender: Contender) -> tuple[Tensor, ...]:
        value = contender.log_likelihood()
        inputs = [self.emissions, *self.crf.parameters()]
        gradients = torch.autograd.grad(value, inputs, allow_unused=True)
        return value.detach(), *gradients[:2]

    def decode(self, contender: Contender) -> Any:
        with torch.no_grad():
            return contender.viterbi()


def against_peers(states: int, batch: int) -> tuple[dict[str, float], dict[str, float]]:
    problem = Problem(states, batch)
    contenders = {OURS: problem.ours(), **problem.peers()}
    answers, paths = problem.train(contenders[OURS]), problem.decode(contenders[OURS])
    for contender in contenders.values():
        torch.testing.assert_close(problem.train(contender), answers, rtol=1e-3, atol=1e-3)
        torch.testing.assert_close(torch.as_tensor(problem.decode(contender)), paths)
    train, decode = (
        best_times({name: lambda c=c, task=task: task(c) for name, c in contenders.items()})
        for task in (problem.train, problem.decode)
    )
    return train, decode


def against_products(states: int, batch: int) -> list[Any]:
    """The floor: a product a step in each direction, and one for the transition gradient."""
    problem = Problem(states, batch)
    ours, matrix = problem.ours(), torch.rand(states, states)
    rows, out = torch.rand(TIME - 1, batch, states), torch.empty(TIME - 1, batch, states)
    gradient = torch.empty(states, states)

    def products() -> None:
        for factor in (matrix, matrix.T):
            for t in range(TIME - 1):
                torch.mm(rows[t], factor, out=out[t])
        torch.mm(rows.flatten(0, 1).T, out.flatten(0, 1), out=gradient)

    times = best_times({OURS: lambda: problem.train(ours), "products": products})
    return [
        states,
        batch,
        times[OURS],
        times["products"],
        f"{times[OURS] / times['products']:.2f}x",
    ]


def plot(results: dict[int, tuple[dict[str, float], dict[str, float]]], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for task, axes in enumerate(figure.subplots(1, 2, sharey=True)):
        for name in results[min(results)][task]:
            points = {n: found[task][name] for n, found in results.items() if name in found[task]}
            axes.loglog(list(points), list(points.values()), "o-", label=name)
        axes.set(title=("Loss and gradient", "Viterbi")[task], xlabel="states")
        axes.set_xticks(list(results), list(map(str, results)))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel(f"milliseconds, batch {BATCH} x {TIME} tokens")
    figure.axes[0].legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", help="write time against states to this image")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    names = [OURS, "pytorch-crf", "AllenNLP", "torch-struct"]
    for batch, sizes in ((BATCH, (17, 48, 128, 256, 512)), (1, (17, 128, 512))):
        results = {states: against_peers(states, batch) for states in sizes}
        for task, title in enumerate(("Loss and gradient", "Viterbi")):
            rows = []
            for states, found in results.items():
                times = found[task]
                ratio = min(time for name, time in times.items() if name != OURS) / times[OURS]
                rows.append([states, *(times.get(name, "") for name in names), f"{ratio:.1f}x"])
            table(f"{title}, batch {batch} x {TIME}, ms", ["States", *names, "Speed-up"], rows)
        if arguments.plot and batch == BATCH:
            plot(results, arguments.plot)
    rows = [against_products(states, batch) for batch in (BATCH, 1) for states in (512, 2048)]
    table("Against the bare products, ms", ["States", "Batch", OURS, "Products", "Ratio"], rows)


if __name__ == "__main__":
    main()
