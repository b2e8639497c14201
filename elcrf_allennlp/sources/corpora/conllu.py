"""CoNLL-U: ten columns that start with a word's number."""

import logging
import re

from elcrf_allennlp.engine.labels.schemes import has_prefix
from elcrf_allennlp.sources.corpora.table import Row

logger = logging.getLogger(__name__)

_WIDTH, _FORM, _UPOS = 10, 1, 3
_ID = re.compile(r"\d+([-.]\d+)?")


def is_conllu(sentences: list[list[Row]]) -> bool:
    rows = [row for sentence in sentences for row in sentence]
    return bool(rows) and all(len(r.cells) == _WIDTH and _ID.fullmatch(r.cells[0]) for r in rows)


def words(
    sentences: list[list[Row]], token_column: int, label_column: int, outside: str
) -> list[list[Row]]:
    """The syntactic words, without ranges (1-2) and empty nodes (3.1).

    The reader's default columns are the number and the notes, so those stand for the form and the
    part of speech, unless the last column holds IOB tags. Each is copied to where it is looked for.
    """
    kept = [[row for row in sentence if row.cells[0].isdecimal()] for sentence in sentences]
    rows = [row for sentence in kept for row in sentence]
    tagged = any(has_prefix(row.cells[-1]) for row in rows)
    if label_column == -1 and not tagged and rows:
        logger.warning("%s: CoNLL-U, so the labels are UPOS; see label_column", rows[0].where)
    for cells in (row.cells for row in rows if -_WIDTH <= label_column < _WIDTH):
        label = cells[_UPOS if label_column == -1 and not tagged else label_column]
        cells[0] = cells[_FORM] if token_column == 0 else cells[0]
        cells[label_column] = outside if label == "_" else label.replace("|", ";")  # all, not any
    return [sentence for sentence in kept if sentence]
