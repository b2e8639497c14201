"""Lines as tokens, for the model that cuts a reference list."""

import numpy as np
from allennlp.data import TokenIndexer
from allennlp.modules.token_embedders import TokenEmbedder
from overrides import overrides

from elcrf_allennlp.engine.text.document_features import document_rows
from elcrf_allennlp.engine.text.line_features import line_rows
from elcrf_allennlp.modules.hashed import HashedEmbedder
from elcrf_allennlp.modules.rows import RowIndexer


@TokenIndexer.register("line")
class LineIndexer(RowIndexer):
    """How a line starts and ends, and its length, indent and marker beside those near it."""

    @overrides
    def rows(self, words: list[str]) -> np.ndarray:
        return line_rows(words)


@TokenIndexer.register("document_line")
class DocumentLineIndexer(RowIndexer):
    """What `line` gives, and the size of a line's type, its make-up and some of its words."""

    @overrides
    def rows(self, words: list[str]) -> np.ndarray:
        return document_rows(words)


@TokenEmbedder.register("line")
class LineEmbedder(HashedEmbedder):
    """The sum of a vector for each of those features."""
