"""The output formats. Each turns one prediction into text, so workers can do that part."""

import json
import logging
import os
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.handover import fhir
from elcrf_allennlp.outputs import marked_text as page
from elcrf_allennlp.outputs import spreadsheet
from elcrf_allennlp.outputs.markup import markup
from elcrf_allennlp.references.fields.record import shortened_roles
from elcrf_allennlp.references.writers import tei
from elcrf_allennlp.references.writers.bibtex import bibtex_entry, citation_key
from elcrf_allennlp.references.writers.latex import stand_ins
from elcrf_allennlp.references.writers.ris import ris_entry
from elcrf_allennlp.tasks import Task

logger = logging.getLogger(__name__)

Prediction = dict[str, Any]
_KEY = "\0"  # stands for a citation key, which depends on the records before. No text holds one.
_KEYS_REMEMBERED = 100_000
_NOT_WRITTEN = (
    ".xlsx",
    ".xls",
    ".ods",
    ".docx",
    ".doc",
    ".odt",
    ".rtf",
    ".pdf",
    ".enw",
    ".rdf",
    ".yaml",
)
as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Format(NamedTuple):
    entry: Callable[[Prediction, Task], str]
    media_type: str
    endings: tuple[str, ...] = ()
    head: Callable[[Task], str] = lambda task: ""
    separator: str = ""
    foot: str = ""
    needs: str = "title"  # what a task must have for this format to suit it

    @property
    def keyed(self) -> bool:
        """Whether its entries hold a citation key."""
        return self.needs == "bibliographic"

    def suits(self, task: Task) -> bool:
        return bool(getattr(task, self.needs))


def _record(one: Prediction, task: Task) -> str:
    """A form keeps what must be read beside it."""
    beside = {
        key: one[key]
        for key in ("id", *(("review", "warning", "caution") * task.form))
        if key in one
    }
    return as_json({**one["record"], **beside}) + "\n"


def _csl(one: Prediction, task: Task) -> str:
    return "\n" + as_json({**one["record"], "id": _KEY}).replace('"\\u0000"', f'"{_KEY}"')


def _bibtex(one: Prediction, task: Task) -> str:
    entry = bibtex_entry(one["record"], _KEY, shortened_roles(one))
    return stand_ins(entry) + entry + "\n"


def _tei(one: Prediction, task: Task) -> str:
    return tei.bibl_struct(one["record"], "key", one["text"]).replace('"key"', f'"{_KEY}"', 1)


def _ris(one: Prediction, task: Task) -> str:
    return ris_entry(one["record"], _KEY)


def _fhir(one: Prediction, task: Task) -> str:
    return as_json(fhir.response(one)) + "\n"


def _conll(one: Prediction, task: Task) -> str:
    rows = zip(one["tokens"], one["tags"], strict=True)
    return "".join(f"{' '.join(token.split())}\t{tag}\n" for token, tag in rows) + "\n"


_LINES, _JSON, _CITED = "application/x-ndjson", "application/json", "bibliographic"
FORMATS = {
    "jsonl": Format(lambda one, task: as_json(one) + "\n", _LINES, (".jsonl", ".ndjson")),
    "records": Format(_record, _LINES, (".jsonl",), needs="record"),
    "csl": Format(_csl, _JSON, (".json",), lambda task: "[", ",", "\n]\n", _CITED),
    "json": Format(
        lambda one, task: "\n" + as_json(one), _JSON, (".json",), lambda task: "[", ",", "\n]\n"
    ),
    "bibtex": Format(_bibtex, "application/x-bibtex", (".bib",), needs=_CITED),
    "ris": Format(_ris, "application/x-research-info-systems", (".ris",), needs=_CITED),
    "tei": Format(
        _tei, "application/xml", (".xml", ".tei"), lambda task: tei.HEAD, "", tei.FOOT, _CITED
    ),
    "csv": Format(spreadsheet.rows, "text/csv", (".csv",), spreadsheet.header),
    "wide-csv": Format(
        spreadsheet.wide_row, "text/csv", (".csv",), spreadsheet.wide_header, needs="form"
    ),
    "fhir": Format(_fhir, "application/fhir+ndjson", (".ndjson",), needs="form"),
    "html": Format(page.section, "text/html", (".html", ".htm"), page.head, foot=page.FOOT),
    "markup": Format(lambda one, task: markup(one), "text/plain", (".docs",)),
    "conll": Format(_conll, "text/plain", (".conll",)),
}


def choose_format(name: str | None, path: str, task: Task) -> str:
    """The format that is named, or else the one that the path's ending implies."""
    ending = os.path.splitext(path)[1].lower()
    suited = [name for name, one in FORMATS.items() if one.suits(task)]
    implied = [name for name, one in FORMATS.items() if ending in one.endings]
    implied = [name for name in implied if name in suited] or implied * (ending != ".xml")
    if not name and not implied:
        if ending:
            logger.warning(
                "%s: written as JSONL, an object a line; --format offers %s",
                path,
                ", ".join(suited),
            )
        return "jsonl"
    name = name or implied[0]
    if name not in suited:
        raise InputError(f"this model can't write {name!r}; use one of {', '.join(suited)}")
    if ending in _NOT_WRITTEN:
        logger.warning("%s: written as %s, whatever its ending says", path, name)
    return name


class Entries(NamedTuple):
    texts: list[str]
    keys: list[str]  # one for each text in a keyed format, before repeats are numbered

    def add(self, one: Prediction, name: str, task: Task, where: str = "") -> None:
        kind = FORMATS[name]
        try:
            text = kind.entry(one, task)
            self.keys.extend([citation_key(one["record"])] if kind.keyed else [])
        except Exception as error:  # one odd record must not end a run of millions
            cause = f"it can't be written as {name} ({error!r:.200}); please report this"
            raise InputError(cause, where) from error
        self.texts.append(text)


class Joiner:
    """Puts entries in a row, and numbers repeated keys: `smith2001`, then `smith2001-2`."""

    def __init__(self, name: str) -> None:
        self._separator, self.count = FORMATS[name].separator, 0
        self._seen: Counter[str] = Counter()

    def __call__(self, found: Entries) -> str:
        texts = [self._separator + text for text in found.texts]
        for i, key in enumerate(found.keys):
            if key in self._seen or len(self._seen) < _KEYS_REMEMBERED:
                self._seen[key] += 1
            repeat = self._seen[key] or self.count + i + 1  # past that bound, the record's number
            texts[i] = texts[i].replace(_KEY, key if repeat == 1 else f"{key}-{repeat}", 1)
        joined = "".join(texts)[0 if self.count else len(self._separator) :]
        self.count += len(texts)
        return joined
