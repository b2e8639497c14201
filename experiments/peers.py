"""The taggers that `fit` is measured beside. Each learns from texts with labelled offsets."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
import transformers

from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.features import window_features
from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.sources.corpora.aligning import Mendings, aligned
from elcrf_allennlp.sources.corpora.offsets import Labelled, Mark
from experiments.crfsuite import Baseline
from experiments.suite import Example, Found

Tagger = Callable[[str], Found]
_SPACY_UPDATES = 1000
# transformers' own rate. Its 3 epochs in batches of 8 are too few steps for 100 examples.
_RATE, _EPOCHS, _BATCH = 5e-5, 8, 4
_IGNORED = -100
_tokenize = partial(find_tokens, "running_text")


def _documents(examples: Sequence[Example]) -> list[Document]:
    labelled = (Labelled(text, [Mark(*span) for span in spans], "") for text, spans in examples)
    documents = [aligned(one, _tokenize, Mendings()) for one in labelled]
    return [one for one in documents if one.tags and "?" not in one.tags]


def _tagger(tags_of: Callable[[list[str]], list[str]]) -> Tagger:
    def tag(text: str) -> Found:
        one = Document(text, _tokenize(text))
        return list(map(one.placed, one.scheme.spans(tags_of(one.tokens))))

    return tag


def crfsuite(examples: Sequence[Example], seed: int) -> Tagger:
    baseline = Baseline(_documents(examples), 100)
    return _tagger(lambda words: baseline.tagger.tag(window_features(words)))


def spacy_ner(examples: Sequence[Example], seed: int) -> Tagger:
    """A blank English pipeline with its default recogniser."""
    import spacy

    spacy.util.fix_random_seed(seed)
    nlp, rng = spacy.blank("en"), random.Random(seed)
    nlp.add_pipe("ner")
    data = [spacy.training.Example.from_dict(nlp.make_doc(t), {"entities": s}) for t, s in examples]
    optimizer = nlp.initialize(lambda: data)
    for _ in range(min(_SPACY_UPDATES, 5 * len(data))):
        nlp.update(rng.sample(data, 8), drop=0.1, sgd=optimizer)
    return lambda text: [
        {"start": e.start_char, "end": e.end_char, "label": e.label_} for e in nlp(text).ents
    ]


def fine_tuned(examples: Sequence[Example], seed: int, encoder: str) -> Tagger:
    """transformers' model for token classification: a softmax on each word's first piece."""
    transformers.set_seed(seed)
    documents = _documents(examples)
    names = sorted({tag for one in documents for tag in one.tags or ()})
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        encoder, num_labels=len(names)
    )
    encode = partial(
        tokenizer, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
    )
    optimizer = torch.optim.AdamW(model.parameters(), _RATE, weight_decay=0.0, fused=True)
    steps = _EPOCHS * -(-len(documents) // _BATCH)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    lengths = [len(one.offsets) for one in documents]
    model.train()
    for _ in range(_EPOCHS):
        order = transformers.trainer_pt_utils.get_length_grouped_indices(lengths, _BATCH)
        for start in range(0, len(order), _BATCH):
            batch = [documents[i] for i in order[start : start + _BATCH]]
            inputs = encode([one.tokens for one in batch])
            labels = torch.full_like(inputs["input_ids"], _IGNORED)
            for row, one in enumerate(batch):
                for word, piece in _first_pieces(inputs, row).items():
                    labels[row, piece] = names.index((one.tags or ())[word])
            model(**inputs, labels=labels).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    model.eval()

    @torch.no_grad()
    def tags_of(words: list[str]) -> list[str]:
        inputs = encode([words])
        best, first = model(**inputs).logits[0].argmax(1).tolist(), _first_pieces(inputs, 0)
        return [names[best[first[word]]] if word in first else "O" for word in range(len(words))]

    return _tagger(tags_of)


def _first_pieces(inputs: Any, row: int) -> dict[int, int]:
    pieces = reversed(list(enumerate(inputs.word_ids(row))))
    return {word: piece for piece, word in pieces if word is not None}
