"""What the readers share: data paths, sharding and Instances."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Optional

import numpy as np
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import (
    Batch,
    DatasetReader,
    Instance,
    TextFieldTensors,
    Token,
    TokenIndexer,
    Tokenizer,
    Vocabulary,
)
from allennlp.data.fields import MetadataField, SequenceLabelField, TextField
from overrides import overrides

from elcrf_allennlp.dataset_readers.augmentation import Swapped, swap_fields
from elcrf_allennlp.dataset_readers.tokenizers import (
    AnyScriptTokenizer,
    RunningTextTokenizer,
    token_offsets,
)
from elcrf_allennlp.engine.labels.partial import is_partial, recode, relabel
from elcrf_allennlp.engine.labels.schemes import KINDS, Scheme
from elcrf_allennlp.engine.text.documents import Document, spaced
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.tokens import Offsets
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.stand_ins import take_their_places
from elcrf_allennlp.modules.earlier_encoders import respell
from elcrf_allennlp.modules.words import WordIndexer
from elcrf_allennlp.sources.file_kinds import BRAT, JSON, LOOKAHEAD, foreign_kind
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.text import check_encoding, read_lines

SCHEME_NAMESPACE = "scheme_labels"
_SOURCE_KEYS = ["path", "documents", "fields"]


@dataclass(frozen=True, repr=False)
class Given:
    """A data path for documents that have been read already."""

    documents: list[Document]

    def __deepcopy__(self, memo: object) -> "Given":
        return self


class TagsField(SequenceLabelField):
    """Gold tags. One that is partial, or missing from the vocabulary, has the index -1."""

    def __init__(self, tags: list[str], tokens: TextField, scheme: Scheme) -> None:
        super().__init__(tags, tokens)
        self.scheme = scheme

    @overrides
    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        for tag, count in Counter[str](self.labels).items():
            if not is_partial(tag):
                counter["labels"][tag] += count
        if any(tag not in (self.scheme.outside, "?") for tag in self.labels):
            counter[SCHEME_NAMESPACE][f"{self.scheme.kind} {self.scheme.outside}"] += 1

    @overrides
    def index(self, vocab: Vocabulary) -> None:
        known = vocab.get_token_to_index_vocabulary("labels")
        self._indexed_labels = [known.get(tag, -1) for tag in self.labels]

    @overrides
    def as_tensor(self, padding_lengths: dict[str, int]) -> torch.Tensor:
        """The stock method pads by calling a function for each place."""
        padded = np.zeros(padding_lengths["num_tokens"], np.int64)
        padded[: len(self.labels)] = self._indexed_labels
        return torch.from_numpy(padded)


class TaggingReader(DatasetReader):
    """Reads documents into Instances with `tokens`, `tags` and `metadata`.

    A data path is a file, folder or glob; or an object with a `path` and any of `documents` (the
    positions to keep) and `fields` (new names); or a list.

    # Parameters

    token_indexers : by default, lower-cased words with their digits zeroed.
    tokenizer : splits raw text.
    scheme : the tags that the model learns: "iob", "iobes" or "bare". By default bare labels stay
        bare and all others become IOB.
    encoding : of the files. By default it is detected.
    """

    default_tokenizer: type[Tokenizer] = RunningTextTokenizer
    task_name: str | None = None  # in `tasks.py`
    divides_tokens = False  # whether tokens that a caller gives are tokenized again

    def __init__(
        self,
        token_indexers: Optional[dict[str, TokenIndexer]] = None,
        tokenizer: Optional[Tokenizer] = None,
        scheme: Optional[str] = None,
        encoding: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        if scheme not in (None, *KINDS):
            raise ConfigurationError(f"scheme must be one of {', '.join(KINDS)}; got {scheme!r}")
        take_their_places()
        self.token_indexers = token_indexers or {"tokens": WordIndexer()}
        self.tokenizer = tokenizer or self.default_tokenizer()
        self.divides_tokens |= isinstance(self.tokenizer, AnyScriptTokenizer)
        self._scheme, self._encoding = scheme, check_encoding(encoding)
        # All of a field's tensors must be padded alike.
        least = max(one._token_min_padding_length for one in self.token_indexers.values())
        for indexer in self.token_indexers.values():
            indexer._token_min_padding_length = least

    @classmethod
    def from_params(cls, params: Params, *args: object, **extras: object) -> "TaggingReader":
        respell(params)
        return super().from_params(params, *args, **extras)

    def _lines(self, path: str) -> Iterator[Line]:
        lines = read_lines(path, encoding=self._encoding)
        head = list(islice(lines, LOOKAHEAD))
        if found := foreign_kind(head):
            kind, line = found
            remedy = "the `spans` reader takes" if kind in (JSON, BRAT) else "no reader takes"
            cause = f"this is {kind}, which {remedy}; see docs/reference/data.md"
            raise InputError(cause, line.where)
        return chain(head, lines)

    def _parse(self, files: list[str]) -> Iterable[Document]:
        raise NotImplementedError

    def tokenize(self, text: str) -> Offsets:
        return token_offsets(self.tokenizer, text)

    def documents(self, data_path: Any) -> list[Document]:
        """Every document under a data path, unsharded."""
        if isinstance(data_path, Given):
            return data_path.documents
        if isinstance(data_path, Swapped):
            found = self.documents(data_path.data_path)
            return [*found, *swap_fields(found, data_path.copies)]
        if isinstance(data_path, list | tuple):
            return [document for part in data_path for document in self.documents(part)]
        source = data_path.as_dict(quiet=True) if isinstance(data_path, Params) else data_path
        source = source if isinstance(source, Mapping) else {"path": source}
        if "path" not in source or set(source) - set(_SOURCE_KEYS):
            raise InputError(f"a data path takes the keys {_SOURCE_KEYS}; got {sorted(source)}")
        path = source["path"]
        if isinstance(path, str | os.PathLike):
            found = list(self._parse(find_files(path)))
            if not found:
                raise InputError("the corpus is empty", os.fspath(path))
        else:
            found = self.documents(path)
        if "documents" in source:
            if not all(0 <= index < len(found) for index in source["documents"]):
                raise InputError(f"`documents` must be from 0 to {len(found) - 1}", str(path))
            found = [found[index] for index in source["documents"]]
        return [self._recoded(document, source.get("fields")) for document in found]

    def _recoded(self, document: Document, fields: Mapping[str, str] | None) -> Document:
        if document.tags is None:
            return document
        tags, source = document.tags, document.scheme
        if fields:
            tags, source = relabel(recode(tags, source, Scheme()), fields), Scheme()
        kind = self._scheme or ("bare" if source.kind == "bare" else "iob")
        if kind == "bare" and any(len(source.levels(tag)) > 1 for tag in tags):
            raise InputError("nested labels can't be bare; use iob or iobes", document.where)
        target = Scheme(kind, source.outside if kind == "bare" else "O")
        if source == target == Scheme("bare", source.outside):
            return document
        return replace(document, tags=recode(tags, source, target), scheme=target)

    @overrides
    def _read(self, file_path: object) -> Iterator[Instance]:
        return map(self.document_to_instance, self.shard_iterable(self.documents(file_path)))

    def document_to_instance(self, document: Document) -> Instance:
        words = document.tokens
        tokens = text_field(words)
        fields = {
            "tokens": tokens,
            "metadata": MetadataField({"words": words, "document": document}),
        }
        if document.tags is not None:
            fields["tags"] = TagsField(document.tags, tokens, document.scheme)
        return Instance(fields)

    @overrides(check_signature=False)
    def text_to_instance(self, text: str | Sequence[str]) -> Instance:
        """An unlabelled Instance, from raw text or from tokens."""
        if not isinstance(text, str):
            if not self.divides_tokens:
                return self.document_to_instance(Document(*spaced(text)))
            text = " ".join(text)
        return self.document_to_instance(Document(text, self.tokenize(text)))

    @overrides
    def apply_token_indexers(self, instance: Instance) -> None:
        instance["tokens"].token_indexers = self.token_indexers


def tagging_reader(reader: DatasetReader) -> TaggingReader:
    if not isinstance(reader, TaggingReader):
        raise InputError(
            "this needs the `citation`, `nursing_handover`, `columns` or `spans` reader"
        )
    return reader


def text_field(words: Iterable[str]) -> TextField:
    return TextField([Token(word) for word in words])


def token_tensors(
    rows: Iterable[list[str]], reader: DatasetReader, vocab: Vocabulary
) -> TextFieldTensors:
    """Some sequences of tokens as one padded batch."""
    batch = Batch(Instance({"tokens": text_field(words)}) for words in rows)
    for instance in batch:
        reader.apply_token_indexers(instance)
    batch.index_instances(vocab)
    return batch.as_tensor_dict()["tokens"]
