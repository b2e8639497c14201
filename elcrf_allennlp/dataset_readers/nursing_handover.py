"""The `nursing_handover` reader."""

import logging
from collections.abc import Iterator

from allennlp.data import DatasetReader
from overrides import overrides

from elcrf_allennlp.dataset_readers.base import TaggingReader
from elcrf_allennlp.engine.labels.partial import UNKNOWN
from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.text.documents import Document, spaced
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.corpora.table import Row, parse_table
from elcrf_allennlp.tasks import TASKS

logger = logging.getLogger(__name__)

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_LABELLED_WIDTHS = (2, 3, 19)
_UNLABELLED_WIDTHS = (1, 17)  # the token alone, and the release's layout without its two labels


@DatasetReader.register("nursing_handover")
class NursingHandoverReader(TaggingReader):
    """NICTA handover notes. A file is one Instance, since the form's rules span sentences.

    The token is the first column and the gold label the next to last: the last one holds the
    organisers' predictions. A file of two columns is token and gold.
    """

    task_name = "nursing_handover"

    @overrides
    def _parse(self, files: list[str]) -> Iterator[Document]:
        labels = TASKS[self.task_name].labels
        spelling = {label.lower(): label for label in (*labels, UNKNOWN)}
        for path in files:
            rows = [row for sentence in parse_table(self._lines(path)) for row in sentence]
            if not rows:
                logger.warning("%s: passed over, as it is empty", path)
                continue
            words = [_unescaped(row.cells[0]) for row in rows]
            width = len(rows[0].cells)
            if width not in (*_LABELLED_WIDTHS, *_UNLABELLED_WIDTHS):
                raise InputError(
                    f"{width} columns, where the release has 19 and the short layout 3, so the "
                    "gold one can't be told. For other layouts use the `columns` reader",
                    rows[0].where,
                )
            tags = [_gold(row, spelling) for row in rows] if width in _LABELLED_WIDTHS else None
            yield Document(*spaced(words), tags, Scheme("bare", labels[0]), path)


def _unescaped(token: str) -> str:
    return _BRACKETS.get(token.upper(), token).replace("\\/", "/").replace("\\*", "*")


def _gold(row: Row, spelling: dict[str, str]) -> str:
    column = max(1, len(row.cells) - 2)
    options = [spelling.get(label.lower(), label) for label in row.cells[column].split("|")]
    if not all(label in spelling.values() or "_" in label for label in options):
        raise InputError(
            f"column {column + 1} should hold the gold label, NA or Section_Field, but holds "
            f"{row.cells[column]!r}. For other layouts and labels use the `columns` reader",
            row.where,
        )
    return "|".join(options)
