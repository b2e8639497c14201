"""Files with a token on each line and an empty line between sentences."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from elcrf_allennlp.engine.labels.schemes import has_prefix
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.file_kinds import TAG

logger = logging.getLogger(__name__)

_TOKEN_HEADERS = {"token", "tokens", "word", "words", "text", "form"}
_LABEL_HEADERS = {"label", "labels", "tag", "tags", "gold", "ner", "ner_tag", "ner_tags", "entity"}
_COMMENT = re.compile(r'"?#+(\s|$|[\w.-][\w .-]*=)')
_QUOTED = re.compile(r'"(?:[^"]|"")+"')


class Row(NamedTuple):
    cells: list[str]
    where: str


def parse_table(lines: Iterable[Line]) -> list[list[Row]]:
    """The sentences of a file, in rows that all have the same number of cells.

    Cells are split at tabs, so that a token may hold a space; a line without tabs is split at
    spaces. `-DOCSTART-`, a header row and `# comments` above a sentence are no tokens.
    """
    sentences: list[list[Row]] = [[]]
    comments: set[str] = set()
    for line in lines:
        text = unicodedata.normalize("NFC", line.text)
        cells = [cell.strip() for cell in text.strip().split("\t")]
        cells = cells if len(cells) > 1 else text.split()
        if not cells or cells[0].upper() == "-DOCSTART-":
            sentences.append([])
            continue
        if _COMMENT.match(text) and all(row.where in comments for row in sentences[-1]):
            comments.add(line.where)
        sentences[-1].append(Row(cells, line.where))

    rows = [row for sentence in sentences for row in sentence]
    if not rows:
        return []
    if sum(len(TAG.findall(" ".join(row.cells))) > 1 for row in rows) > len(rows) / 2:
        raise InputError("this looks like inline markup; use the `citation` reader", rows[0].where)
    if all(len(row.cells) == 1 and re.search(r".[,;].", row.cells[0]) for row in rows):
        raise InputError("this looks like CSV; separate columns by tabs or spaces", rows[0].where)
    _unquote([row for row in rows if row.where not in comments or row.cells[0] == '"#"'])
    widths = Counter(len(row.cells) for row in rows if row.where not in comments)
    width = max(widths, key=lambda n: (widths[n], n), default=0)
    labels = {row.cells[-1] for row in rows if row.where not in comments}
    skipped = {r.where for r in rows if r.where in comments and not _is_token(r, width, labels)}
    for where in [row.where for row in rows if row.where in skipped][:1]:
        logger.warning("%s: passed over as a comment (%d in the file)", where, len(skipped))
    rows = [row for row in rows if row.where not in skipped]
    names = {cell.lower() for row in rows[:1] for cell in row.cells}
    if names & _TOKEN_HEADERS and names & _LABEL_HEADERS:
        logger.warning("%s: passed over as a header row", rows[0].where)
        skipped.add(rows.pop(0).where)
    for row in rows:
        if len(row.cells) != width:
            remedy = "if it is a title, remove it" if row is rows[0] else "is a cell missing?"
            raise InputError(
                f"{len(row.cells)} columns where the other lines have {width}; {remedy}", row.where
            )
    kept = ([row for row in sentence if row.where not in skipped] for sentence in sentences)
    return [sentence for sentence in kept if sentence]


def _is_token(row: Row, width: int, labels: set[str]) -> bool:
    """Whether a line such as "# O" is the token "#": it has a row's width, and a label."""
    if len(row.cells) != width or " " in row.cells[0]:
        return False
    return row.cells[-1] in labels or has_prefix(row.cells[-1]) or row.cells == ["#"]


def _unquote(rows: list[Row]) -> None:
    """A spreadsheet quotes every cell, or the text ones, or those that hold a quote or a comma.
    A corpus that was never in one has lone quotes, or none that needed quoting."""
    quoted = [cell for row in rows for cell in row.cells if '"' in cell]
    last = any(len(row.cells) > 1 and row.cells[-1][0] == '"' for row in rows)
    needed = last or any(re.search('""|[,; ]', cell) for cell in quoted)
    if (needed or len(quoted) >= len(rows)) and all(map(_QUOTED.fullmatch, quoted)):
        for row in rows:
            row.cells[:] = [c[1:-1].replace('""', '"') if '"' in c else c for c in row.cells]
