"""The readers that make the shipped models' training sets.

A data path of theirs is `{parts: [...], copies: 0, invented: 0, seed: 0}`: those parts of the open
corpora under `$ELCRF_DATA`, altered copies of them, and synthetic text.
"""

from collections.abc import Mapping
from typing import TypedDict, cast

from allennlp.common import Params
from allennlp.data import DatasetReader, TokenIndexer, Tokenizer
from overrides import overrides

from elcrf_allennlp.dataset_readers.base import TaggingReader
from elcrf_allennlp.dataset_readers.citation import CitationReader
from elcrf_allennlp.dataset_readers.tokenizers import (
    PatternTokenizer,
    ReferenceTokenizer,
    UnspacedTokenizer,
)
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.tokens import Split
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.modules.rows import RowIndexer
from elcrf_allennlp.recipes import callout_data, pieces
from elcrf_allennlp.recipes.cutter_data import lists
from elcrf_allennlp.recipes.parser_data import mixed
from elcrf_allennlp.recipes.splitter_data import notes
from elcrf_allennlp.recipes.typesetting import Rows
from elcrf_allennlp.references.finding.document_features import sized


@Tokenizer.register("lines")
class LineTokenizer(PatternTokenizer):
    """A token is a line, with the white space before it."""

    name = "lines"


@TokenIndexer.register("line")
class LineIndexer(RowIndexer):
    """How a line starts and ends, and its length, indent and marker beside those near it."""

    name = "line"


@TokenIndexer.register("document_line")
class DocumentLineIndexer(RowIndexer):
    """What `line` gives, and the size of a line's type, its make-up and some of its words."""

    name = "document_line"


class _Recipe(TypedDict):
    parts: list[str]
    copies: int
    invented: int
    seed: int


def _recipe(data_path: object) -> _Recipe | None:
    source = data_path.as_dict(quiet=True) if isinstance(data_path, Params) else data_path
    if isinstance(source, Mapping) and "parts" in source:
        return cast(_Recipe, {"copies": 0, "invented": 0, "seed": 0, **source})
    return None


@DatasetReader.register("open_references")
class OpenReferencesReader(CitationReader):
    """References in the parser's labels. It reads any file that `citation` does, too."""

    default_tokenizer = ReferenceTokenizer

    @overrides(check_signature=False)
    def documents(self, data_path: object) -> list[Document]:
        if recipe := _recipe(data_path):
            return [pieces.document(one, self.tokenize) for one in mixed(**recipe)]
        return super().documents(data_path)


@DatasetReader.register("open_lists")
class OpenListsReader(TaggingReader):
    """Reference lists and whole documents, with a label for each line."""

    default_tokenizer = LineTokenizer

    @overrides(check_signature=False)
    def documents(self, data_path: object) -> list[Document]:
        return [_of_lines(rows) for rows in lists(**_required(data_path)) if rows]


@DatasetReader.register("open_notes")
class OpenNotesReader(TaggingReader):
    """Footnotes and entries, with a span for each work that they cite."""

    default_tokenizer = ReferenceTokenizer

    @overrides(check_signature=False)
    def documents(self, data_path: object) -> list[Document]:
        found = notes(**_required(data_path))
        return [pieces.document(one, self.tokenize, pieces.flat_tag) for one in found]


@DatasetReader.register("open_callouts")
class OpenCalloutsReader(TaggingReader):
    """Stretches of articles, with a span for each callout."""

    default_tokenizer = UnspacedTokenizer

    @overrides(check_signature=False)
    def documents(self, data_path: object) -> list[Document]:
        found = callout_data.passages(**_required(data_path))
        return [pieces.document(one, self.tokenize, pieces.flat_tag) for one in found]


def _required(data_path: object) -> _Recipe:
    if recipe := _recipe(data_path):
        return recipe
    raise InputError("this reader's data path is an object such as {parts: ['dev']}")


def _of_lines(rows: Rows) -> Document:
    parts = [part for row in rows for part in ("", sized(row.text, row.size))]
    labels = [row.label for row in rows]
    return Document("".join(parts), Split([*parts, ""]), labels, Scheme("bare"))
