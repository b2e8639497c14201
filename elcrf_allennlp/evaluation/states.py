"""What a trained model's latent states do on some data."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from allennlp.nn.util import get_text_field_mask
from more_itertools import chunked
from torch import Tensor
from tqdm import tqdm

from elcrf_allennlp.dataset_readers.base import TaggingReader, token_tensors
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.models.latent_crf_tagger import LatentCrfTagger

USED_SHARE = 0.05  # a state is used if it takes this much of an even share of its label's tokens,
USED_TOKENS = 0.5  # and at least this many tokens in expectation
SURE, TELLING, REMEMBERING_TOKENS = 0.95, 0.25, 20


def state_usage(
    model: LatentCrfTagger, reader: TaggingReader, documents: Sequence[Document]
) -> dict[str, Any]:
    """Counts are expectations under the model's own posterior, with no look at gold labels."""
    crf, labels = model.crf, model.label_space.labels
    names = [
        f"{y}#{k}" for y, n in zip(labels, crf.states_per_label, strict=True) for k in range(n)
    ]
    tokens, pairs = torch.zeros(crf.num_states), torch.zeros(crf.num_states, crf.num_states)
    words: dict[int, Counter[str]] = defaultdict(Counter)
    behind: dict[str, Tensor] = defaultdict(lambda: torch.zeros(crf.num_states))
    for group in chunked(tqdm(documents, "documents", disable=None), 32):
        text = token_tensors((document.tokens for document in group), reader, model.vocab)
        chain = model.eval().chain(text, get_text_field_mask(text))
        marginals = chain.state_marginals
        tokens += marginals.sum((0, 1))
        pairs += chain.transition_counts
        for row, path in zip(marginals, chain.posterior_decode().tolist(), strict=True):
            spans = model.label_space.scheme.spans([labels[y] for y in path if y >= 0])
            for field, end in {span.label: span.end for span in reversed(spans)}.items():
                behind[field] += row[end:].sum(0)
        texts = [document.tokens for document in group]
        likely = marginals > 0.01
        for (row, t, state), p in zip(
            likely.nonzero().tolist(), marginals[likely].tolist(), strict=True
        ):
            words[state][texts[row][t].lower()] += p

    by_label = []
    for label, counts in zip(labels, tokens.split(list(crf.states_per_label)), strict=True):
        shares = counts / counts.sum().clamp(min=1e-30)
        used = (shares * len(counts) >= USED_SHARE) & (counts >= USED_TOKENS)
        by_label.append(
            {
                "label": label,
                "tokens": counts.sum().item(),
                "allotted": len(counts),
                "used": int(used.sum()),
                "effective": torch.special.entr(shares).sum().exp().item() if used.any() else 0.0,
            }
        )
    memories = _memories(behind, tokens, list(crf.states_per_label))
    states = [
        {
            "state": name,
            "label": name.rpartition("#")[0],
            "tokens": tokens[i].item(),
            "words": [word for word, _ in words[i].most_common(6)],
            "successors": _successors(pairs[i], names),
            "remembers": memories[i],
        }
        for i, name in enumerate(names)
    ]
    return {"documents": len(documents), "labels": by_label, "states": states}


def _memories(
    behind: dict[str, Tensor], tokens: Tensor, sizes: list[int]
) -> list[list[dict[str, Any]]]:
    """For each state, the fields that are all but always, or never, over by the time it is taken,
    though that is far from so for its label. The most telling come first."""
    found: list[list[dict[str, Any]]] = [[] for _ in tokens]
    for field, counts in behind.items():
        pairs = zip(counts.split(sizes), tokens.split(sizes), strict=True)
        usual = torch.cat([(part.sum() / whole.sum()).expand(len(part)) for part, whole in pairs])
        share = counts / tokens
        sure = ((share - 0.5).abs() >= SURE - 0.5) & ((share - usual).abs() >= TELLING)
        for state in (sure & (tokens >= REMEMBERING_TOKENS)).nonzero()[:, 0].tolist():
            found[state].append(
                {"field": field, "behind": share[state].item(), "usual": usual[state].item()}
            )
    return [sorted(one, key=lambda m: -abs(m["behind"] - m["usual"]))[:3] for one in found]


def _successors(counts: Tensor, names: list[str]) -> dict[str, float]:
    shares, states = (counts / counts.sum().clamp(min=1e-30)).topk(min(3, len(counts)))
    return {names[j]: p for j, p in zip(states.tolist(), shares.tolist(), strict=True) if p >= 0.01}


def state_embeddings(model: LatentCrfTagger) -> Tensor:
    """(states, size): a state's columns of U and V, or at full rank its row and column of A."""
    crf = model.crf
    if crf.rank is None:
        return torch.cat([crf.transitions, crf.transitions.T], 1).detach()
    return torch.cat([crf.source_embeddings, crf.target_embeddings]).T.detach()
