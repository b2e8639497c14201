"""Teaches an exported parser a few corrected references, and keeps it as it was on other text.

Each step has corrections, with some values replaced so that it is their form that is learned, and
synthetic references on which the model is pulled towards its own old distribution.
"""

import copy
import random
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from allennlp.nn.util import get_text_field_mask
from tqdm import trange

from elcrf_allennlp.dataset_readers.base import token_tensors
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.export.exporter import export_model
from elcrf_allennlp.export.importer import imported
from elcrf_allennlp.outputs.destinations import Destination
from elcrf_allennlp.references.recipe import pieces
from elcrf_allennlp.references.recipe.damage import damaged
from elcrf_allennlp.references.recipe.invention import Writer
from elcrf_allennlp.references.recipe.relabelling import pieces_of

STEPS = 150
_BATCH, _REPLAYED, _ANCHOR, _RATE = 16, 48, 3.0, 1e-3


def finetune(
    path: str, data: Sequence[str], target: Destination, steps: int
) -> tuple[int, int, int]:
    """Gives the number of corrections, and how many were right before and after."""
    torch.manual_seed(0)
    (model, reader), rng = imported(path), random.Random(0)
    examples = [pieces_of(document, model.label_space) for document in reader.documents(list(data))]
    exact = [pieces.document(one, reader.tokenize) for one in examples]
    before, old = _right(model, reader, exact), copy.deepcopy(model).eval()
    writer = Writer(rng)
    replayed = _batches(writer, reader, rng)
    optimizer = torch.optim.Adam(model.parameters(), _RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda n: min((n + 1) / 10, 1 - n / steps)
    )
    for _ in trange(steps, desc="steps", disable=None):
        drawn = rng.choices(examples, k=_BATCH)
        varied = (
            damaged(writer.refilled(one), rng) if rng.random() < 0.7 else one for one in drawn
        )
        documents = [pieces.document(one, reader.tokenize) for one in varied]
        chain = _chain(model.train(), reader, documents)
        gold = model.label_space.gold(
            [d.tags or () for d in documents], max(len(d.offsets) for d in documents)
        )
        loss = -chain.log_prob(torch.from_numpy(gold)).mean()
        optimizer.zero_grad()
        (loss + _ANCHOR * _drift(model.eval(), old, next(replayed))).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimizer.step()
        schedule.step()
    export_model(model, reader, target, path)
    return len(exact), before, _right(model, reader, exact)


def _chain(model: Any, reader: Any, documents: Sequence[Document]) -> Any:
    tokens = token_tensors((document.tokens for document in documents), reader, model.vocab)
    return model.chain(tokens, get_text_field_mask(tokens))


@torch.no_grad()
def _right(model: Any, reader: Any, documents: Sequence[Document]) -> int:
    count = 0
    for document in documents:
        (labels,) = _chain(model.eval(), reader, [document]).posterior_decode().numpy()
        (allowed,) = model.label_space.gold([document.tags], len(labels))
        count += bool(allowed[range(len(labels)), labels].all())
    return count


def _batches(writer: Writer, reader: Any, rng: random.Random) -> Iterator[Any]:
    """Of like length. Only their text is used."""
    while True:
        made = (
            writer.other_text() if rng.random() < 0.04 else writer.reference(writer.language())
            for _ in range(10 * _REPLAYED)
        )
        rows = sorted(
            (reader.tokenize(pieces.text_of(damaged(one, rng))).words for one in made), key=len
        )
        for first in rng.sample(range(0, len(rows), _REPLAYED), 10):
            yield token_tensors(filter(None, rows[first : first + _REPLAYED]), reader, None)


def _drift(model: Any, old: Any, tokens: Any) -> torch.Tensor:
    """Its gradient is that of the KL divergence from the old distribution over state paths:
    log Z, less the new scores of what the old model expects."""
    mask = get_text_field_mask(tokens)
    with torch.no_grad():
        teacher = old.chain(tokens, mask)
        expected, steps = teacher.state_marginals, teacher.transition_counts
    emissions, crf = model.head(model.encode(tokens, mask)), model.crf
    score = (expected * (emissions + crf.state_scores)).sum() + (steps * crf.transitions).sum()
    edges = (
        expected[:, 0] @ crf.start_scores
        + expected[range(len(mask)), mask.sum(1) - 1] @ crf.end_scores
    )
    return (crf(emissions, mask).log_partition.sum() - score - edges.sum()) / len(mask)
