"""The texts in a user's file: a document, plain text, a column of a table, or lines of JSON."""

import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from elcrf_allennlp.engine.task import Layout, Result, Task
from elcrf_allennlp.engine.text.lines import Line, lines_of, paged
from elcrf_allennlp.engine.text.passages import Passage, without_asides
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.file_kinds import JSON, LOOKAHEAD, corpus_kind, foreign_kind
from elcrf_allennlp.sources.files import find_files
from elcrf_allennlp.sources.tables import AS_TEXT, find_header, json_row, table_rows
from elcrf_allennlp.sources.text import OPENING, PDF, PICTURE, ZIP, binary_kind, decoded, read_lines

_DOCUMENTS = {".pdf": "a PDF", ".docx": "a Word file", ".docm": "a Word file"}


class Reading(NamedTuple):
    """What the user said about the files."""

    layout: Layout | None = None  # with one, a file is plain text, whatever it looks like
    column: str | None = None
    encoding: str | None = None


def read_passages(
    paths: Iterable[str | os.PathLike[str]], reading: Reading, task: Task[Result]
) -> Iterator[Passage]:
    """Of files, folders and globs, and of standard input for "-"."""
    for path in paths:
        try:
            names = ["-"] if path == "-" else find_files(path)
        except InputError as error:
            yield Passage(error.where, 0, "", error.cause)
            continue
        for name in names:
            yield from file_passages(name, reading, task)


def divided(lines: Iterable[Line], layout: Layout | None, task: Task[Result]) -> Iterator[Passage]:
    return task.linked((layout or task.layouts["auto"])(lines))


def file_passages(
    path: str, reading: Reading, task: Task[Result], name: str = ""
) -> Iterator[Passage]:
    """What stops the file from being read comes last, as a passage with a `problem`.

    `name` is the file's own, where it comes through standard input.
    """
    name = name or ("standard input" if path == "-" else path)
    failures: list[InputError] = []

    def is_whole(start: str) -> bool:
        return bool(_of_export(_head(lines_of([start], name)), reading, task))

    def lines() -> Iterator[Line]:
        try:
            yield from paged(read_lines(path, True, reading.encoding, name, is_whole))
        except InputError as error:
            failures.append(error)

    try:
        if read := _reader_of_document(path, name, reading):
            found = read(sys.stdin.buffer.read() if path == "-" else path, name)
            failures += [InputError(line.problem, name) for line in found if line.problem]
            whole = [line for line in found if not line.problem]
            layout = reading.layout
            passages = without_asides(whole, layout) if layout else task.in_document(whole)
            scans = {line.page for line in whole if line.is_ocr}
            for passage in task.linked(passages):
                yield passage.with_keys(ocr=True) if passage.page in scans else passage
        else:
            yield from _passages(lines(), _ending(name), reading, task)
    except InputError as error:
        failures.append(error)
    yield from (Passage(error.where, 0, "", error.cause) for error in failures)


def is_an_export(path: str, reading: Reading, task: Task[Result]) -> bool:
    """By its first lines. It takes nothing from a pipe."""
    with suppress(InputError):
        if path == "-":
            start = sys.stdin.buffer.peek(OPENING)  # type: ignore[union-attr]
            lines = lines_of(decoded([start], reading.encoding, path), path)
            return not binary_kind(start) and bool(_of_export(_head(lines), reading, task))
        if os.path.isfile(path):
            return bool(_of_export(_head(read_lines(path, True, reading.encoding)), reading, task))
    return False


def is_a_document(path: str) -> bool:
    """Such as a PDF. It takes nothing from a pipe."""
    with suppress(InputError):
        return bool(_reader_of_document(path, path, Reading()))
    return False


def _head(lines: Iterator[Line]) -> list[Line]:
    return list(itertools.islice(lines, LOOKAHEAD))


def _of_export(head: list[Line], reading: Reading, task: Task[Result]) -> Layout | None:
    is_open = not (reading.layout or reading.column)
    return task.of_export(head) if is_open else None


def _ending(name: str) -> str:
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


def _reader_of_document(
    path: str, name: str, reading: Reading
) -> Callable[[str | bytes, str], list[Line]] | None:
    """By how the file starts. What can't be opened is left to the reader of text to report."""
    start = None
    if path == "-":
        start = sys.stdin.buffer.peek(OPENING)  # type: ignore[union-attr]
    elif os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            start = file.read(OPENING)
    if start is None:
        return None
    kind, promised = binary_kind(start), _DOCUMENTS.get(os.path.splitext(name.lower())[1])
    if promised and not start:
        raise InputError(f"the file is empty, so it is not {promised}", name)
    if promised and not kind and not reading.layout:
        raise InputError(f"this is not {promised}, whatever its name says; {AS_TEXT}", name)
    if kind == PDF:  # each reader's libraries take a tenth of a second to import
        from elcrf_allennlp.sources.pdf import pdf_lines

        return pdf_lines
    if kind == PICTURE:
        from elcrf_allennlp.sources.pdf import picture_lines

        return picture_lines
    if kind == ZIP:
        from elcrf_allennlp.sources.word import word_lines

        return word_lines
    return None


def _passages(
    lines: Iterator[Line], ending: str, reading: Reading, task: Task[Result]
) -> Iterator[Passage]:
    if reading.layout and not reading.column:
        return divided(lines, reading.layout, task)
    head = _head(lines)
    filled, lines = [line for line in head if line.text.strip()], itertools.chain(head, lines)
    if not filled:
        return divided(lines, None, task)
    if of_export := _of_export(head, reading, task):
        return of_export(lines)
    opening = filled[0].text.lstrip()
    if ending in (".jsonl", ".ndjson") or opening.startswith('{"'):
        rows = (line for line in lines if line.text.strip() or line.problem)
        return (json_row(line, reading.column, task.keeps_columns) for line in rows)
    foreign = foreign_kind(filled)
    if (ending == ".json" and opening[0] in "[{") or (foreign and foreign[0] == JSON):
        raise InputError(f"this is JSON; give an object a line (JSONL), {AS_TEXT}", filled[0].path)
    if not reading.column and (kind := corpus_kind(filled)):
        raise InputError(
            f"this is {kind}. To score a corpus use `elcrf evaluate`, and to tag its text, "
            f"`elcrf predict --use-dataset-reader`; {AS_TEXT}",
            filled[0].where,
        )
    if header := find_header(filled, reading.column, ending):
        return table_rows(lines, header, task.keeps_columns)
    if foreign:
        cause = f"this is {foreign[0]}, which is in fields already. Give {task.takes}, {AS_TEXT}"
        raise InputError(cause, foreign[1].where)
    return divided(lines, None, task)
