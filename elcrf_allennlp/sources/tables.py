"""The rows of a user's CSV, TSV or JSONL file, as texts to tag."""

import csv
import itertools
import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from elcrf_allennlp.engine.tagging.requests import OPTIONS
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage, left_out
from elcrf_allennlp.errors import MAX_LINE_BYTES, InputError

TEXT_COLUMNS = ("text", "reference", "references", "citation", "raw", "note", "sentence")
AS_TEXT = "or to tag it as it stands, give --layout"
HEADER = "the header"
_DELIMITERS = ",;\t"
_SURROGATE = re.compile("[\ud800-\udfff]")


class Header(NamedTuple):
    line: int  # 0 for a table of one column, which needs none
    delimiter: str
    names: list[str]
    column: int = 0  # of the text


def find_header(head: list[Line], column: str | None, ending: str) -> Header | None:
    """From a file's first lines that aren't blank. None if it is no table."""
    is_table = bool(column) or ending in (".csv", ".tsv")
    wanted = [column.strip().lower()] if column else TEXT_COLUMNS
    for header in headers(head if is_table else head[:1]):
        names = [heading.lower() for heading in header.names]
        found = next((names.index(name) for name in wanted if name in names), None)
        if found is not None and (is_table or len(names) > 1):
            return header._replace(column=found)
    if not is_table:
        return None
    delimiter = "\t" if ending == ".tsv" else ","
    if not column and all(len(_cells(line.text, ",")) == 1 for line in head):
        return Header(0, delimiter, [""], 0)
    raise InputError(
        f"no column is headed {' or '.join(map(repr, wanted))}; the first row is "
        f"{head[0].text[:100]!r}. Name one with --column, {AS_TEXT}",
        head[0].where,
    )


def headers(lines: Iterable[Line]) -> Iterator[Header]:
    """Each way in which one of these lines could head a table."""
    for line, delimiter in itertools.product(lines, _DELIMITERS):
        yield Header(line.number, delimiter, distinct(map(str.strip, _cells(line.text, delimiter))))


def distinct(headings: Iterable[str]) -> list[str]:
    """One that repeats gets a number."""
    found: dict[str, None] = {}
    counts: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))
    for heading in headings:
        numbered = (f"{heading} ({n})" if n > 1 else heading for n in counts[heading])
        found[next(name for name in numbered if name not in found)] = None
    return list(found)


def _cells(text: str, delimiter: str) -> list[str]:
    return next(csv.reader([text[:10_000]], delimiter=delimiter))


def table_rows(lines: Iterator[Line], header: Header, keep: bool) -> Iterator[Passage]:
    """With `keep`, each has its `columns`, and a row with no text is no error."""
    for line in itertools.islice(lines, header.line):
        if not line.is_blank:
            yield left_out(line, HEADER if line.number == header.line else "above the header")
    for line, cells in cell_rows(lines, header):
        text, problem = "".join(cells[header.column : header.column + 1]), line.problem
        if not text.strip() and not problem:
            if not any(map(str.strip, cells)):
                continue
            problem = "" if keep else f"its {header.names[header.column].lower()!r} is empty"
        given = dict(zip(header.names, [*cells, *[""] * len(header.names)], strict=False))
        ids = [
            cell for name, cell in zip(header.names, cells, strict=False) if name.lower() == "id"
        ]
        request = {"id": ids[0], "text": text} if ids else None
        columns = given if keep and header.line else None
        yield Passage(line.path, line.number, text, problem, request, columns=columns)


def cell_rows(lines: Iterator[Line], header: Header) -> Iterator[tuple[Line, list[str]]]:
    """Each row's first line, or one with a problem, and its cells."""
    for line, cells in _rows(lines, header):
        if any(map(str.strip, cells[len(header.names) :])):
            cause = f"{len(cells)} cells under {len(header.names)} headings; is the text quoted?"
            line = line._replace(problem=cause)
        yield line, cells


def _rows(lines: Iterator[Line], header: Header) -> Iterator[tuple[Line, list[str]]]:
    """A stray quote costs no more than its own line. Between tabs it is text, since many programs
    quote nothing there."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    again: deque[Line] = deque()  # those that a stray quote took
    taken: list[Line] = []  # by the row in hand

    def texts() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line.text + line.ending

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(texts(), delimiter=header.delimiter, strict=True), None)
            if cells is None:
                return
            if not _are_rows(taken, header):
                yield next((line for line in taken if line.problem), taken[0]), cells
                continue
        except csv.Error:
            pass
        first, *swallowed = taken
        again.extendleft(reversed(swallowed))
        if header.delimiter == "\t":
            yield first, first.text.split("\t")
        else:
            cause = "a quote is not closed, or has text after it; within a cell, write it twice"
            yield first._replace(problem=cause), []


def _are_rows(lines: list[Line], header: Header) -> bool:
    """Whether each line is a whole row, though two stray quotes have made one cell of them."""
    tabs = len(header.names) - 1
    whole = (line.text.count("\t") == tabs for line in lines if line.text.strip())
    return header.delimiter == "\t" and len(lines) > 1 and tabs > 0 and all(whole)


def json_row(line: Line, column: str | None, keep: bool) -> Passage:
    def refused(problem: str) -> Passage:
        return Passage(line.path, line.number, "", line.problem or problem)

    try:
        request = json.loads(line.text)
    except (ValueError, RecursionError) as error:
        return refused(f"this is not JSON ({error})")
    request = request if isinstance(request, dict) else {"text": request}
    names = [column] if column else [] if "tokens" in request else TEXT_COLUMNS
    name = next((name for name in names if name in request), None)
    if name is None and names:
        return refused(f"it has no {names[0]!r}, only {list(request)[:9]}; name one with --column")
    columns = None
    if name is not None:
        if keep:
            columns = {key: value for key, value in request.items() if key not in OPTIONS}
            request = {key: request[key] for key in (name, "id", *OPTIONS) if key in request}
        request["text"] = request.pop(name)
    if half := _SURROGATE.search(str(request.get("text"))):
        return refused(f"the text holds {ascii(half[0])}, half of a character such as an emoji")
    return Passage(line.path, line.number, line.text, "", request, columns=columns)
