"""A user's library in BibTeX, RIS, MEDLINE or CSL-JSON."""

import json
import logging
from collections.abc import Iterable, Iterator

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.fields.variables import Record
from elcrf_allennlp.references.libraries import bibtex, tagged
from elcrf_allennlp.references.libraries.items import Entry, key_of, record_of

logger = logging.getLogger(__name__)


def library_records(lines: Iterable[Line], name: str) -> list[Record]:
    """Each has the library's key as its `id`, if it has one. An entry that can't be read is
    reported, and the rest are used."""
    records, problems = [], []
    for number, item, problem, unit in entries_of(lines, name):
        record = record_of(item)
        if problem or record.keys() <= {"type"}:
            where = f"{name}, {unit} {number}"
            problems.append(InputError(problem or "it has no known field", where))
        else:
            key = key_of(item)
            records.append(record | ({"id": key} if key else {}))
    if not records:
        none = InputError(
            "it holds no entry in BibTeX, RIS, MEDLINE or CSL-JSON", f"{name}, line 1"
        )
        raise (problems or [none])[0]
    for error in problems:
        logger.warning("%s: an entry is passed over: %s", error.where, error.cause)
    return records


def entries_of(lines: Iterable[Line], name: str) -> Iterator[Entry]:
    texts = [line.text for line in lines]
    text = "\n".join(texts)
    if text.lstrip().startswith(("[", "{")):
        return _of_json(text, name)
    if any(map(tagged.RIS_START.match, texts)):
        return tagged.of_ris(texts)
    if any(map(tagged.MEDLINE_START.match, texts)):
        return tagged.of_medline(texts)
    return bibtex.entries(text)


def _of_json(text: str, name: str) -> Iterator[Entry]:
    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{name}, line {error.lineno}"
        raise InputError(f"this is not JSON ({error.msg})", where) from None
    except RecursionError:
        raise InputError("this JSON is nested too deeply", f"{name}, line 1") from None
    found = found.get("items", [found]) if isinstance(found, dict) else found
    for number, item in enumerate(found if isinstance(found, list) else [found], 1):
        if isinstance(item, dict):
            yield Entry(number, item, unit="item")
        else:
            yield Entry(number, {}, "this is no CSL-JSON item", "item")
