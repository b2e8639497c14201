"""The reader for some labelled files, its columns, and the tokenizer that fits their spans."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from allennlp.common import Params
from allennlp.data import DatasetReader

from elcrf_allennlp.dataset_readers.base import TaggingReader
from elcrf_allennlp.dataset_readers.spans import is_brat, is_spacy
from elcrf_allennlp.dataset_readers.tokenizers import PLAIN_TOKENIZERS
from elcrf_allennlp.engine.labels.schemes import has_prefix, respellings
from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.corpora import conllu
from elcrf_allennlp.sources.corpora.aligning import STACKED, Mendings, aligned
from elcrf_allennlp.sources.corpora.offsets import Labelled
from elcrf_allennlp.sources.corpora.table import parse_table
from elcrf_allennlp.sources.file_kinds import COLUMNS, JSON, LOOKAHEAD, corpus_kind, foreign_kind
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.text import read_lines, read_whole
from elcrf_allennlp.tasks import TASKS

Settings = dict[str, Any]  # a config's `dataset_reader`
_CUT_BADLY = 0.02  # the share of spans that may need mending before another tokenizer is tried
_LINES_SEEN = 20_000  # to tell the columns


@contextmanager
def no_warnings() -> Iterator[None]:
    """For files that are read, and warned of, another time too."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)


def built(settings: Settings) -> TaggingReader:
    return DatasetReader.from_params(Params(settings).duplicate())


@no_warnings()
def reader_for(paths: Sequence[str], tag_names: Sequence[str], encoding: str | None) -> Settings:
    files = [name for path in paths for name in find_files(path)]
    files = list(filter(is_brat, files)) or files  # a brat folder has other files too
    kinds = {_reader_type(name, encoding): name for name in files}
    if len(kinds) > 1:
        named = " and ".join(f"{name} needs the `{kind}` reader" for kind, name in kinds.items())
        raise InputError(f"the files must be of one kind, but {named}")
    (kind,) = kinds
    settings: Settings = {"type": kind} | ({"encoding": encoding} if encoding else {})
    if kind == "columns":
        settings |= _columns(files[0], encoding)
    return settings | ({"tag_names": list(tag_names)} if tag_names and kind == "spans" else {})


def _reader_type(path: str, encoding: str | None) -> str:
    if is_brat(path) or is_spacy(path):
        return "spans"
    head = read_whole(path, encoding)[:LOOKAHEAD]  # JSON may be one line, too long for `read_lines`
    if (foreign := foreign_kind(head)) and foreign[0] == JSON:
        return "spans"
    cells = {cell for line in head for cell in line.text.split()}
    for task in TASKS.values():  # one that fixes its labels has a reader of its own name
        if task.name and not cells.isdisjoint(task.labels[1:]):
            return task.name
    return "citation" if corpus_kind(head) not in ("", COLUMNS) else "columns"


def _columns(path: str, encoding: str | None) -> Settings:
    """Past a column that numbers the words; and the first of IOB tags, if the last has none."""
    sentences = parse_table(islice(read_lines(path, encoding=encoding), _LINES_SEEN))
    columns = list(zip(*(row.cells for rows in sentences for row in rows), strict=True))
    if len(columns) < 3 or conllu.is_conllu(sentences):
        return {}
    settings: Settings = {"token_column": 1} if all(map(str.isdecimal, columns[0])) else {}
    values = list(map(set, columns))
    are_tags = [_are_tags(one - {"O"}) for one in values]
    if not any(are_tags) and len(values[-1]) == 1:  # the file has no span
        are_tags = [one == {"O"} for one in values]
    has_other = any(are_tags) and not are_tags[-1]
    return settings | ({"label_column": are_tags.index(True)} if has_other else {})


def _are_tags(labels: set[str]) -> bool:
    return bool(labels and (all(map(has_prefix, labels)) or respellings(labels)))


@no_warnings()
def with_tokenizer(settings: Settings, paths: Sequence[str]) -> Settings:
    if settings["type"] == "columns":
        name = "any_script"
    elif settings["type"] == "spans":
        reader: Any = built(settings)
        texts = (reader.labelled(find_files(path), Counter()) for path in paths)
        name = tokenizer_for([one for some in texts for one in some])
    else:
        return settings
    return settings | {"tokenizer": {"type": name}}


def tokenizer_for(texts: Sequence[Labelled]) -> str:
    """The usual one, unless spans often end inside its tokens, as they do in `12/3` or `10-14`."""
    shares, spans = {}, max(sum(len(one.marks) for one in texts), 1)
    for name in PLAIN_TOKENIZERS:
        mendings = Mendings()
        for one in texts:
            aligned(one, partial(find_tokens, name), mendings)
        shares[name] = (mendings.counts.total() - mendings.counts[STACKED]) / spans
        if shares[name] <= _CUT_BADLY:
            return name
    best, usual = min(shares, key=shares.__getitem__), PLAIN_TOKENIZERS[0]
    return best if shares[best] < shares[usual] - _CUT_BADLY else usual
