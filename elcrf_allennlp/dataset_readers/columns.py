"""The `columns` reader."""

import logging
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader
from overrides import overrides

from elcrf_allennlp.dataset_readers.base import SCHEME_NAMESPACE, TaggingReader
from elcrf_allennlp.engine.labels.partial import UNKNOWN
from elcrf_allennlp.engine.labels.schemes import PREFIXES, Scheme, has_prefix, respellings
from elcrf_allennlp.engine.text.documents import Document, spaced
from elcrf_allennlp.errors import MAX_DEPTH, InputError
from elcrf_allennlp.sources.corpora import conllu
from elcrf_allennlp.sources.corpora.table import Row, parse_table

logger = logging.getLogger(__name__)

_LEVEL = re.compile(r"(^|/)([BIESLUM?])-(.+?)(?=/[BIESLUM?]-|/\?$|$)", re.IGNORECASE)
_PREFIX = re.compile(r"(?:^|(?<=[/|]))[BIES](?=-)")
# The prefixes of a divided token's first, inner and last pieces.
_OF_PIECES = {"B": "BII", "I": "III", "E": "IIE", "S": "BIE"}
_FEW_LABELS = 60  # more than any usual set of parts of speech


@DatasetReader.register("columns")
class ColumnsReader(TaggingReader):
    """CoNLL-style or CoNLL-U files, with IOB1, IOB2, IOBES, BILOU, BMES or bare labels.

    The `any_script` tokenizer divides the corpus's tokens too. Any other is for raw text alone.

    # Parameters

    token_column, label_column : counted from 0, or from the end if negative. A file of one column
        is unlabelled.
    outside : the label of tokens that lie in no span. It becomes `O`.
    """

    def __init__(
        self, token_column: int = 0, label_column: int = -1, outside: str = "O", **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if token_column == label_column:
            raise ConfigurationError("token_column and label_column must differ")
        self._token_column, self._label_column, self._outside = token_column, label_column, outside
        # A model that learned B_PER or B as bare labels must go on reading them so.
        trained = Path(self.serialization_dir or "", "vocabulary", f"{SCHEME_NAMESPACE}.txt")
        stored = trained.read_text("utf-8") if self.serialization_dir and trained.exists() else ""
        self._as_written = self._scheme == "bare" or stored.startswith("bare")

    @overrides
    def _parse(self, files: list[str]) -> Iterator[Document]:
        sentences = [sentence for path in files for sentence in self._sentences(path)]
        labelled = [row for rows in sentences for row in rows if len(row.cells) > 1]
        tag_of, scheme = self._tags(labelled)
        if scheme.kind == "bare":
            self._check_columns(labelled)
        for rows in sentences:
            if len(rows[0].cells) == 1:
                words, tags = [row.cells[0] for row in rows], None
            else:
                words = [self._cell(row, self._token_column) for row in rows]
                tags = [tag_of[self._cell(row, self._label_column)] for row in rows]
            document = Document(*spaced(words), tags, scheme, rows[0].where)
            yield self._divided(document) if self.divides_tokens else document

    def _divided(self, document: Document) -> Document:
        """In the tokens that the model will get from raw text. The spans stay as they are."""
        pieces: list[list[tuple[int, int]]] = [[] for _ in document.offsets]
        ends = [end for _, end in document.offsets]
        for start, end in self.tokenize(document.text):
            pieces[bisect_left(ends, end)].append((start, end))
        pieces = [some or [whole] for some, whole in zip(pieces, document.offsets, strict=True)]
        tags = document.tags and [
            own
            for tag, some in zip(document.tags, pieces, strict=True)
            for own in _spread(tag, len(some), document.scheme)
        ]
        return replace(document, offsets=list(chain.from_iterable(pieces)), tags=tags)

    def _sentences(self, path: str) -> list[list[Row]]:
        sentences = parse_table(self._lines(path))
        if conllu.is_conllu(sentences):
            return conllu.words(sentences, self._token_column, self._label_column, self._outside)
        return sentences

    def _check_columns(self, rows: list[Row]) -> None:
        """The labels are bare. If another column holds IOB tags, that one was probably meant."""
        distinct = {self._cell(row, self._label_column) for row in rows}
        if len(distinct) > max(_FEW_LABELS, len(rows) / 2):
            raise InputError(
                f"column {self._label_column} has {len(distinct):,} different values in "
                f"{len(rows):,} lines, so it holds no labels; see label_column",
                rows[0].where,
            )
        for column in range(min(len(row.cells) for row in rows)):
            cells = {row.cells[column] for row in rows} - {self._outside}
            if cells and all(map(has_prefix, cells)):
                cause = f"column {column} looks like the labels; see token_column and label_column"
                if column == self._token_column % len(rows[0].cells):
                    raise InputError(cause, rows[0].where)
                logger.warning("%s: %s", rows[0].where, cause)

    def _cell(self, row: Row, column: int) -> str:
        width = len(row.cells)
        if not -width <= column < width or (self._token_column - self._label_column) % width == 0:
            raise InputError(
                f"token_column {self._token_column} and label_column {self._label_column} are not "
                f"two of this line's {width} columns",
                row.where,
            )
        if not row.cells[column]:
            raise InputError(f"column {column} is empty", row.where)
        return row.cells[column]

    def _tags(self, rows: list[Row]) -> tuple[dict[str, str], Scheme]:
        """One spelling for each label in the corpus: its commonest, whatever the case."""
        counts: Counter[str] = Counter()
        first_at: dict[str, str] = {}
        for row in rows:
            cell = self._cell(row, self._label_column)
            counts[cell] += 1
            first_at.setdefault(cell, row.where)
        spelling = {self._outside.lower(): "O", UNKNOWN: UNKNOWN}
        prefixed: dict[bool, str] = {}
        labels = (label for cell in counts for label in cell.split("|"))
        inside = [label for label in labels if label.lower() not in spelling]
        hyphenated = {} if self._as_written else respellings(inside)

        def name(text: str, cell: str) -> str:
            usual = spelling.setdefault(text.lower(), text)
            if usual not in (text, "O"):
                logger.warning("%s: read %r as %r, its usual spelling", first_at[cell], text, usual)
            return usual

        def option(text: str, cell: str) -> str:
            if text.lower() in (self._outside.lower(), UNKNOWN):
                return spelling[text.lower()]
            tag, depth = _LEVEL.subn(
                lambda m: f"{m[1]}{PREFIXES.get(m[2].upper(), m[2].upper())}-{name(m[3], cell)}",
                hyphenated.get(text, text),
            )
            if depth > MAX_DEPTH or not text:
                raise InputError(f"{cell[:80]!r} is empty or over {MAX_DEPTH} deep", first_at[cell])
            prefixed.setdefault(has_prefix(tag), cell)
            return tag if has_prefix(tag) else name(text, cell)

        tag_of = {
            cell: "|".join(option(text, cell) for text in cell.split("|"))
            for cell, _ in counts.most_common()
        }
        if len(prefixed) > 1:
            raise InputError(
                f"the label {prefixed[False]!r} has no B- or I- prefix, but {prefixed[True]!r} "
                f"({first_at[prefixed[True]]}) has one. Mend it, or remove the line if it is a "
                "heading, or set the reader's `outside` if it means no span",
                first_at[prefixed[False]],
            )
        options = (option for tag in tag_of.values() for option in tag.split("|"))
        return tag_of, Scheme.infer(option for option in options if option != UNKNOWN)


def _spread(tag: str, pieces: int, scheme: Scheme) -> list[str]:
    """A token's tag over its pieces. It may be nested, or partial."""

    def at(place: int) -> str:
        return _PREFIX.sub(lambda prefix: _OF_PIECES[prefix[0]][place], tag)

    if pieces == 1 or scheme.kind == "bare":
        return [tag] * pieces
    return [at(0), *[at(1)] * (pieces - 2), at(2)]
