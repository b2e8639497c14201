"""The texts in a user's file: a document, plain text, a column of a table, or lines of JSON."""

import csv
import itertools
import json
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from elcrf_allennlp.errors import MAX_LINE_BYTES, InputError
from elcrf_allennlp.extraction.lists import passages
from elcrf_allennlp.extraction.passages import Passage
from elcrf_allennlp.extraction.pdf import pdf_lines
from elcrf_allennlp.extraction.word import word_lines
from elcrf_allennlp.records.tasks import Task
from elcrf_allennlp.text.corpora import kind_of_corpus
from elcrf_allennlp.text.lines import Line, read_lines

logger = logging.getLogger(__name__)

TEXT_COLUMNS = ("text", "reference", "references", "citation", "raw", "note", "sentence")
_DELIMITERS, _LOOKAHEAD = ",;\t", 20
_AS_TEXT = "or to tag it as it stands, give --layout"


class Reading(NamedTuple):
    """What the user said about the files."""

    layout: str = "auto"  # any other means that a file is plain text, whatever it looks like
    column: str | None = None
    encoding: str | None = None


def file_passages(path: str, reading: Reading, task: Task) -> Iterator[Passage]:
    """What stops the file from being read comes last, as a passage with a `problem`."""
    failures: list[InputError] = []

    def lines() -> Iterator[Line]:
        try:
            yield from paged(read_lines(path, True, reading.encoding))
        except InputError as error:
            failures.append(error)

    try:
        if read := _reader_of_document(path):
            name, source = (
                ("standard input", sys.stdin.buffer.read()) if path == "-" else (path, path)
            )
            yield from passages(read(source, name), reading.layout, task, is_document=True)
        else:
            yield from _passages(lines(), path, reading, task)
    except InputError as error:
        failures.append(error)
    yield from (Passage(error.where, 0, "", error.cause) for error in failures)


def _reader_of_document(path: str) -> Callable[[str | bytes, str], list[Line]] | None:
    """By how the file starts. What can't be opened is left to the reader of text to report."""
    start = b""
    if path == "-":
        start = sys.stdin.buffer.peek(8)  # type: ignore[union-attr]
    elif os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            start = file.read(8)
    return {b"%PDF": pdf_lines, b"PK\x03\x04": word_lines}.get(start[:4])


def paged(lines: Iterable[Line]) -> Iterator[Line]:
    """A form feed starts a page, as in what `pdftotext` writes. The first page can't know that."""
    page = 1
    for line in lines:
        page += line.text.count("\f")
        yield line._replace(page=page) if page > 1 else line


def _passages(lines: Iterator[Line], path: str, reading: Reading, task: Task) -> Iterator[Passage]:
    if reading.layout != "auto" and not reading.column:
        return passages(lines, reading.layout, task)
    head = list(itertools.islice(lines, _LOOKAHEAD))
    filled, lines = [line for line in head if line.text.strip()], itertools.chain(head, lines)
    if not filled:
        return passages(lines, "auto", task)
    ending = os.path.splitext(path.lower().removesuffix(".gz"))[1]
    if ending in (".jsonl", ".ndjson") or filled[0].text.lstrip().startswith('{"'):
        return (
            _of_json(line, reading.column) for line in lines if line.text.strip() or line.problem
        )
    if ending == ".json" and filled[0].text.lstrip()[0] in "[{":
        raise InputError(f"this is JSON; give an object a line (JSONL), {_AS_TEXT}", filled[0].path)
    if not reading.column and (kind := kind_of_corpus([line.text for line in filled])):
        raise InputError(
            f"this is {kind}. To score a corpus use `elcrf evaluate`, and to tag its text, "
            f"`elcrf predict --use-dataset-reader`; {_AS_TEXT}",
            filled[0].where,
        )
    is_table = bool(reading.column) or ending in (".csv", ".tsv")
    names = [reading.column.strip().lower()] if reading.column else TEXT_COLUMNS
    for line, delimiter in itertools.product(filled if is_table else filled[:1], _DELIMITERS):
        cells = [cell.strip().lower() for cell in _cells(line.text, delimiter)]
        column = next((cells.index(name) for name in names if name in cells), None)
        if column is not None and (is_table or len(cells) > 1):
            if line is not filled[0]:
                logger.warning("%s: the header; the rows above it are passed over", line.where)
            rest = itertools.dropwhile(lambda one, n=line.number: one.number <= n, lines)  # type: ignore[misc]
            return _of_table(rest, delimiter, cells, column)
    if not is_table:
        return passages(lines, "auto", task)
    if not reading.column and all(len(_cells(one.text, ",")) == 1 for one in filled):
        return _of_table(lines, "\t" if ending == ".tsv" else ",", [""], 0)
    raise InputError(
        f"no column is headed {' or '.join(map(repr, names))}; the first row is "
        f"{filled[0].text[:100]!r}. Name one with --column, {_AS_TEXT}",
        filled[0].where,
    )


def _cells(text: str, delimiter: str) -> list[str]:
    return next(csv.reader([text[:10_000]], delimiter=delimiter))


def _of_table(
    lines: Iterator[Line], delimiter: str, header: list[str], column: int
) -> Iterator[Passage]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    taken: list[Line] = []  # the lines of the row in hand

    def texts() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line.text + line.ending

    try:
        for cells in csv.reader(texts(), delimiter=delimiter, strict=delimiter != "\t"):
            first = next((line for line in taken if line.problem), taken[0])
            taken.clear()
            text, problem = "".join(cells[column : column + 1]), first.problem
            if any(map(str.strip, cells[len(header) :])):
                problem = f"{len(cells)} cells under {len(header)} headings; is the text quoted?"
            elif not text.strip() and not problem:
                if not any(map(str.strip, cells)):
                    continue
                problem = f"its {header[column]!r} is empty"
            given = dict(zip(header, cells, strict=False))
            request = {"id": given["id"], "text": text} if "id" in given else None
            yield Passage(first.path, first.number, text, problem, request)
    except csv.Error as error:
        raise InputError(f"the table is damaged from here on ({error})", taken[0].where) from error


def _of_json(line: Line, column: str | None) -> Passage:
    try:
        request = json.loads(line.text)
    except (ValueError, RecursionError) as error:
        return Passage(line.path, line.number, "", line.problem or f"this is not JSON ({error})")
    request = request if isinstance(request, dict) else {"text": request}
    names = [column] if column else [] if "tokens" in request else TEXT_COLUMNS
    name = next((name for name in names if name in request), None)
    if name is None and names:
        problem = f"it has no {names[0]!r}, only {list(request)[:9]}; name one with --column"
        return Passage(line.path, line.number, "", problem)
    if name is not None:
        request["text"] = request.pop(name)
    return Passage(line.path, line.number, line.text, "", request)
