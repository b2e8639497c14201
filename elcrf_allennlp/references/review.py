"""The file of `--review`: doubtful pairs side by side, and a person's answers to them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.destinations import CSV, Destination
from elcrf_allennlp.outputs.spreadsheet import sheet
from elcrf_allennlp.references.fields.variables import year_in
from elcrf_allennlp.references.matching.answers import DIFFERENT, SAME
from elcrf_allennlp.references.matching.merging import Grouping
from elcrf_allennlp.references.matching.uniting import source_of
from elcrf_allennlp.references.shapes import Answer, Doubt, Reference
from elcrf_allennlp.references.writers.report import flat
from elcrf_allennlp.sources.file_kinds import LOOKAHEAD
from elcrf_allennlp.sources.tables import cell_rows, headers
from elcrf_allennlp.sources.text import read_whole

Row = dict[str, str]  # by column
_SHOWN = ("title", "author", "year", "container-title", "volume", "issue", "page", "DOI", "type")
_SIDES = (*_SHOWN, "abstract", "text", "file", "entry", "id", "key")
_KEYS = ("key-1", "key-2")
COLUMNS = ("answer", "reason", *(f"{name}-{side}" for name in _SIDES for side in (1, 2)))
_KEY = re.compile("r[0-9a-f]{15}")
_MEANINGS = {
    **dict.fromkeys((SAME, "s", "yes", "y", "duplicate"), SAME),
    **dict.fromkeys((DIFFERENT, "d", "no", "n"), DIFFERENT),
}
_LONGEST_CELL = 2000  # characters
_ANY_CSV = CSV._replace(opening=b"")  # an old one has been read as a review by then


def rows_in(lines: Sequence[Line], name: str) -> list[Row]:
    """However a spreadsheet has sorted and saved them, and with any columns that were added."""
    if all(line.is_blank for line in lines):
        return []
    for header in headers(lines[:LOOKAHEAD]):
        own = {column.lower(): column for column in COLUMNS}
        names = [own.get(heading.lower(), heading) for heading in header.names]
        if {"answer", *_KEYS} <= set(names):
            break
    else:
        cause = "this is no file of --review: it lacks a column headed answer, key-1 or key-2"
        raise InputError(cause, name)
    rows, said = [], dict[frozenset[str], str]()
    for line, cells in cell_rows(iter(lines[header.line :]), header):
        row = dict.fromkeys(names, "") | dict(zip(names, map(str.strip, cells), strict=False))
        row |= {column: row[column].lower() for column in _KEYS}
        answer, pair = _meaning(row), _pair(row)
        if line.problem:
            raise InputError(line.problem, line.where)
        if row["answer"] and not answer:
            cause = f"the answer is {row['answer']!r}; write same or different, or leave it empty"
            raise InputError(cause, line.where)
        if answer and not all(map(_KEY.fullmatch, pair)):
            raise InputError("key-1 or key-2 has been changed, so the pair is unknown", line.where)
        if answer and said.setdefault(pair, answer) != answer:
            raise InputError("a row above gives this pair the other answer", line.where)
        rows += [row] * any(row.values())
    return rows


def answers_in(rows: Iterable[Row]) -> list[Answer]:
    answered = (row for row in rows if _meaning(row))
    return [Answer(keys=[row[key] for key in _KEYS], answer=_meaning(row)) for row in answered]


def review_text(
    results: Sequence[Reference], doubts: Iterable[Doubt], earlier: Sequence[Row] = ()
) -> str:
    """The open pairs come first. Each earlier row in which a person has written anything stays."""
    written = [row for row in earlier if any(row[name] for name in row.keys() - COLUMNS[1:])]
    by_pair = {_pair(row): row for row in written}
    fresh = {frozenset(doubt["keys"]): row_of(doubt, results) for doubt in doubts}
    rows = [by_pair.get(pair, {}) | row for pair, row in fresh.items()]
    rows += [row for row in written if _pair(row) not in fresh]
    return sheet(list(dict.fromkeys([*COLUMNS, *(earlier[0] if earlier else ())])), rows)


def _meaning(row: Row) -> str:
    return _MEANINGS.get(row["answer"].lower().rstrip("."), "")


def _pair(row: Row) -> frozenset[str]:
    return frozenset(row[key] for key in _KEYS)


def row_of(doubt: Doubt, results: Sequence[Reference]) -> Row:
    row = {"reason": doubt["reason"]}
    for side, key, position in zip((1, 2), doubt["keys"], doubt["positions"], strict=True):
        one = results[position]
        cells: dict[str, object] = {name: flat(value) for name, value in one["record"].items()}
        cells |= {
            "id": "",
            "year": year_in(one["record"]),
            "key": key,
            "entry": one.get("line", ""),
        }
        cells |= {name: value for name, value in source_of(one).items() if name != "page"}
        row |= {f"{name}-{side}": str(cells.get(name, ""))[:_LONGEST_CELL] for name in _SIDES}
    return row


class Review:
    """It is read at once, so that a bad answer stops a job early."""

    def __init__(self, path: str, inputs: Iterable[str]) -> None:
        if path == "-" or not path.lower().endswith(".csv"):
            raise InputError("--review needs a file whose name ends in .csv", path)
        self.path, self._target = path, Destination(path, _ANY_CSV, inputs)
        self.answers = answers_in(self._rows())

    def _rows(self) -> list[Row]:
        return rows_in(read_whole(self.path), self.path) if os.path.exists(self.path) else []

    def remarks(self, grouping: Grouping) -> Iterator[str]:
        for answer in grouping.unheeded:
            pair = " and ".join(answer["keys"])
            yield f"WARNING: {self.path}: {pair} stay apart, since another answer says different"
        if self.answers:
            obeyed = len(self.answers) - len(grouping.unheeded) - len(grouping.unused)
            unused = f" Kept for records that are not in this input: {len(grouping.unused):,}."
            yield f"Answers obeyed: {obeyed:,}.{unused * bool(grouping.unused)}"

    def save(self, results: Sequence[Reference], doubts: Iterable[Doubt]) -> None:
        """It is read again, since a person may have answered more during the job."""
        self._target.write(review_text(results, doubts, self._rows()))
