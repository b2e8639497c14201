"""The output formats of `elcrf extract`. Each writes as the predictions arrive."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from elcrf_allennlp.records.bibtex import bibtex_entry, citation_key
from elcrf_allennlp.reports.extraction import write_page

Predictions = Iterable[dict[str, Any]]

_CSL_COLUMNS = [
    *(
        "type",
        "author",
        "editor",
        "title",
        "container-title",
        "collection-title",
        "volume",
        "issue",
    ),
    *("page", "issued", "publisher", "publisher-place", "edition", "genre", "number", "DOI", "URL"),
]
_KEYS_REMEMBERED = 100_000


def write_jsonl(predictions: Predictions, file: IO[str], task: str | None) -> None:
    file.writelines(json.dumps(one, ensure_ascii=False) + "\n" for one in predictions)


def write_csl(predictions: Predictions, file: IO[str], task: str | None) -> None:
    file.write("[")
    for i, (key, record) in enumerate(_keyed(predictions)):
        file.write(
            ("," if i else "") + "\n" + json.dumps({**record, "id": key}, ensure_ascii=False)
        )
    file.write("\n]\n")


def write_bibtex(predictions: Predictions, file: IO[str], task: str | None) -> None:
    file.writelines(bibtex_entry(record, key) + "\n" for key, record in _keyed(predictions))


def _keyed(predictions: Predictions) -> Iterator[tuple[str, dict[str, Any]]]:
    """`smith2001`, then `smith2001-2`. Past a bound on memory, new keys get the record's number."""
    seen: Counter[str] = Counter()
    for number, prediction in enumerate(predictions, 1):
        key = citation_key(prediction["record"])
        if key in seen or len(seen) < _KEYS_REMEMBERED:
            seen[key] += 1
        repeat = seen[key] or number
        yield key if repeat == 1 else f"{key}-{repeat}", prediction["record"]


def write_csv(predictions: Predictions, file: IO[str], task: str | None) -> None:
    """A row for each reference; for other tasks, a row for each span."""
    writer = csv.writer(file)
    span_columns = ["label", "text", "start", "end", "confidence"]
    columns = [*_CSL_COLUMNS, "confidence", "text"] if task == "citation" else span_columns
    writer.writerow(["file", "line", *columns])
    for one in predictions:
        rows = one["spans"] or [{}]
        if task == "citation":
            confidence = min((span["confidence"] for span in one["spans"]), default=0.0)
            rows = [{**one["record"], "confidence": confidence, "text": one["text"]}]
        for row in rows:
            writer.writerow(
                map(_cell, (one["file"], one["line"], *(row.get(c, "") for c in columns)))
            )


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = "; ".join(", ".join(name.values()) for name in value)
    elif isinstance(value, dict):
        value = "-".join(f"{part:02}" for part in value["date-parts"][0])
    elif isinstance(value, float):
        value = f"{value:.4f}"
    text = str(value)
    # A spreadsheet would run these as formulas.
    return (
        "'" + text
        if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r")
        else text
    )


WRITERS: dict[str, Callable[[Predictions, IO[str], str | None], None]] = {
    "jsonl": write_jsonl,
    "csl": write_csl,
    "bibtex": write_bibtex,
    "csv": write_csv,
    "html": write_page,
}
