"""The output formats. Each turns one prediction into text, so workers can do that part."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.records import spreadsheet
from elcrf_allennlp.records.bibtex import bibtex_entry, citation_key
from elcrf_allennlp.records.tasks import Task
from elcrf_allennlp.reports import extraction as page

Prediction = dict[str, Any]
_KEY = "\0"  # stands for a citation key, which depends on the records before. No text holds one.
_KEYS_REMEMBERED = 100_000
_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Format(NamedTuple):
    entry: Callable[[Prediction, Task], str]
    endings: tuple[str, ...] = ()
    head: Callable[[Task], str] = lambda task: ""
    separator: str = ""
    foot: str = ""
    keyed: bool = False  # its entries hold a citation key, so it is for references only
    needs_record: bool = False

    def suits(self, task: Task) -> bool:
        return task.bibliographic if self.keyed else bool(task.record) or not self.needs_record


def _record(one: Prediction, task: Task) -> str:
    return _json({**one["record"], "id": one["id"]} if "id" in one else one["record"]) + "\n"


def _csl(one: Prediction, task: Task) -> str:
    return "\n" + _json({**one["record"], "id": _KEY}).replace('"\\u0000"', f'"{_KEY}"')


def _bibtex(one: Prediction, task: Task) -> str:
    return bibtex_entry(one["record"], "key").replace("{key", "{" + _KEY, 1) + "\n"


def _conll(one: Prediction, task: Task) -> str:
    rows = zip(one["tokens"], one["tags"], strict=True)
    return "".join(f"{' '.join(token.split())}\t{tag}\n" for token, tag in rows) + "\n"


FORMATS = {
    "jsonl": Format(lambda one, task: _json(one) + "\n"),
    "records": Format(_record, needs_record=True),
    "csl": Format(_csl, (".json",), lambda task: "[", ",", "\n]\n", keyed=True),
    "bibtex": Format(_bibtex, (".bib",), keyed=True),
    "csv": Format(spreadsheet.rows, (".csv",), spreadsheet.header),
    "html": Format(page.section, (".html", ".htm"), page.head, foot=page.FOOT),
    "conll": Format(_conll, (".conll",)),
}


def choose_format(name: str | None, path: str, task: Task) -> str:
    """The format that is named, or else the one that the path's ending implies."""
    ending = os.path.splitext(path)[1].lower()
    implied = next((name for name, one in FORMATS.items() if ending in one.endings), "jsonl")
    name = name or ("jsonl" if implied == "csl" and not task.bibliographic else implied)
    suited = [name for name, one in FORMATS.items() if one.suits(task)]
    if name not in suited:
        raise InputError(f"this model can't write {name!r}; use one of {', '.join(suited)}")
    return name


class Entries(NamedTuple):
    texts: list[str]
    keys: list[str]  # one for each text in a keyed format, before repeats are numbered


def entries(predictions: Iterable[Prediction], name: str, task: Task) -> Entries:
    kind, found = FORMATS[name], Entries([], [])
    for one in predictions:
        found.texts.append(kind.entry(one, task))
        if kind.keyed:
            found.keys.append(citation_key(one["record"]))
    return found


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
