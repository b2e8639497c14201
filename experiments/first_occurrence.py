"""A synthetic task that needs six bits of memory: `python -m experiments.first_occurrence`.

Each of six cue words gets its own label where it first occurs, and is outside after that. The
encoder sees one word, so only the chain can know.
"""

import torch
from torch import Tensor, nn

from elcrf_allennlp.crf import LowRankLatentCRF
from elcrf_allennlp.outputs.tables import percent, text_table

CUES, WORDS, LENGTH, STEPS = 6, 10, 20, 300


def drawn(count: int) -> tuple[Tensor, Tensor]:
    """Words and labels. Cues are the words 1 to 6, and the label 0 is outside."""
    words = torch.randint(1, WORDS + 1, (count, LENGTH))
    seen = nn.functional.one_hot(words).cumsum(1).gather(2, words[..., None])[..., 0]
    return words, words * ((seen == 1) & (words <= CUES))


def trained(sizes: list[int], chains: list[int], seed: int) -> tuple[int, float]:
    """The number of parameters, and the share of fresh sequences that are wholly right."""
    torch.manual_seed(seed)
    crf = LowRankLatentCRF(sizes, chains=chains)
    emit = nn.Embedding(WORDS + 1, crf.num_emissions)
    emit.weight.data *= 0.1
    parameters = [*crf.parameters(), emit.weight]
    optimizer = torch.optim.Adam(parameters, 0.1)
    for _ in range(STEPS):
        words, labels = drawn(32)
        optimizer.zero_grad()
        (-crf(emit(words)).log_prob(labels).mean()).backward()
        optimizer.step()
    words, labels = drawn(1000)
    right = (crf(emit(words)).posterior_decode() == labels).all(1).double().mean().item()
    return sum(p.numel() for p in parameters), right


if __name__ == "__main__":
    models = {
        "A CRF": ([1] * 7, []),
        "One flat chain of 16 states": ([10] + [1] * 6, []),
        "Six chains of 2": ([1] * 7, [2] * 6),
    }
    rows = []
    for name, shape in models.items():
        counts, shares = zip(*(trained(*shape, seed) for seed in (1, 2, 3)), strict=True)
        rows.append([name, counts[0], ", ".join(map(percent, shares))])
    print(text_table(["", "Parameters", "Sequences right, by seed"], rows))
