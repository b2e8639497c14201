"""A user's library in BibTeX, RIS or CSL-JSON, as Zotero, EndNote and JabRef export them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.fields.variables import Record
from elcrf_allennlp.references.matching.items import record_of, text_of

Item = dict[str, Any]
_RIS_START, _RIS_END = re.compile(r"(?m)^\s*TY\s+-"), re.compile(r"ER\s+-")
_RIS_LINE = re.compile(r"^([A-Z][A-Z0-9])\s{1,3}[-–]\s?")
_OF_BIBTEX = {
    **dict.fromkeys(("journal", "journaltitle", "booktitle"), "container-title"),
    **dict.fromkeys(("publisher", "school", "institution"), "publisher"),
    **dict.fromkeys(("address", "location"), "publisher-place"),
    **dict.fromkeys(("number", "issue"), "issue"),
    **{"pages": "page", "series": "collection-title"},
    **{name: name for name in ("title", "volume", "edition")},
    **{name: name.upper() for name in ("doi", "url", "isbn", "issn", "pmid", "pmcid")},
}
# The tags that may hold each variable, the likeliest first.
_OF_RIS = {
    **{
        "title": "TI T1 CT BT",
        "container-title": "C3 T2 JF JO JA J2",
        "volume": "VL",
        "issue": "IS",
    },
    **{"issued": "PY Y1 DA", "publisher": "PB", "publisher-place": "CY", "edition": "ET"},
    **{"DOI": "DO", "URL": "UR", "id": "ID LB"},
}
_WHOLE_IN_RIS = ("BOOK", "EDBOOK", "RPRT", "THES")  # whose T2 is a series, and SP a count


def library_records(lines: Iterable[Line], name: str) -> list[Record]:
    """Each has the library's key as its `id`, if it has one."""
    texts = []
    for line in lines:
        if line.problem:
            raise InputError(line.problem, line.where)
        texts.append(line.text)
    text = "\n".join(texts)
    if text.lstrip().startswith(("[", "{")):
        items = _of_json(text, name)
    else:
        items = _of_ris(texts, name) if _RIS_START.search(text) else _of_bibtex(text, name)
    records = [record_of(item) | _key(item) for item in items]
    if not records:
        raise InputError("it holds no entry in BibTeX, RIS or CSL-JSON", f"{name}, line 1")
    return records


def _key(item: Item) -> dict[str, str]:
    key = text_of(item.get("citation-key") or item.get("id"))
    return {"id": key} if key else {}


def _of_json(text: str, name: str) -> Iterator[Item]:
    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not JSON ({error.msg})", f"{name}, line {error.lineno}"
        ) from None
    except RecursionError:
        raise InputError("this JSON is nested too deeply", f"{name}, line 1") from None
    found = found.get("items", [found]) if isinstance(found, dict) else found
    for number, item in enumerate(found if isinstance(found, list) else [found], 1):
        if not isinstance(item, dict) or not (record_of(item) or _key(item)):
            raise InputError("this is no CSL-JSON item", f"{name}, item {number}")
        yield item


def _of_ris(texts: list[str], name: str) -> Iterator[Item]:
    import rispy

    opened = 0  # rispy passes over an entry that isn't closed, or isn't opened
    for number, text in enumerate([*map(str.strip, texts), "TY  -"], 1):
        starts, ends = _RIS_START.match(text), _RIS_END.match(text)
        if (starts and opened) or (ends and not opened):
            cause = "this entry has no ER line" if starts else "this entry has no TY line"
            raise InputError(cause, f"{name}, line {opened or number}")
        opened = number if starts else 0 if ends else opened
    regular = "\n".join(_RIS_LINE.sub(r"\1  - ", text.strip()) for text in texts if text.strip())
    tags = {tag: tag for tag in rispy.TAG_KEY_MAPPING} | {"UK": "unknown"}
    for entry in rispy.loads(regular + "\n", mapping=tags):
        item = {v: next(filter(None, map(entry.get, t.split())), "") for v, t in _OF_RIS.items()}
        for role, of_role in (("author", ("AU", "A1")), ("editor", ("A2", "A3", "ED"))):
            item[role] = [_of_commas(one) for tag in of_role for one in _listed(entry.get(tag))]
        if entry["TY"] in _WHOLE_IN_RIS:
            item["collection-title"] = item.pop("container-title")
        else:
            item["page"] = "-".join(filter(None, map(entry.get, ("SP", "EP"))))
        yield item


def _listed(value: Any) -> list[str]:
    return value if isinstance(value, list) else [value] if value else []


def _of_commas(name: str) -> dict[str, str]:
    parts = [part.strip() for part in name.split(",", 2) if part.strip()]
    return dict(
        zip(("family", "given", "suffix") if parts[1:] else ("literal",), parts, strict=False)
    )


class _Macros(dict[str, str]):
    """One that the file doesn't define, such as `jan`, stands for itself."""

    def __missing__(self, name: str) -> str:
        return next((value for key, value in self.items() if key.lower() == name.lower()), name)


def _of_bibtex(text: str, name: str) -> Iterator[Item]:
    from pybtex.database.input.bibtex import LowLevelParser
    from pybtex.exceptions import PybtexError

    parser = LowLevelParser(re.sub(r"(?m)^[ \t]*%.*", "", text), macros=_Macros())
    entries = []
    try:
        for command, body in parser:
            if command.lower() not in ("string", "preamble"):
                fields = {field.lower(): "".join(parts) for field, parts in body[1]}
                entries.append((body[0], fields, _item_of_bibtex(fields)))
    except PybtexError as error:
        line = parser.text.count("\n", 0, parser.command_start) + 1
        cause = f"this entry can't be read: {error.args[0]}, at line {parser.lineno}"
        raise InputError(cause, f"{name}, line {line}") from None
    by_key = {key.lower(): item for key, _, item in entries}
    for key, fields, item in entries:
        parent = dict(by_key.get(fields.get("crossref", "").lower(), {}))
        parent.setdefault("container-title", parent.pop("title", ""))
        yield {**parent, "DOI": "", **item, "id": key}


def _item_of_bibtex(fields: Mapping[str, str]) -> Item:
    from pybtex.bibtex.utils import split_name_list

    item: Item = {_OF_BIBTEX[f]: _unescaped(v) for f, v in fields.items() if f in _OF_BIBTEX}
    item |= {f.upper(): fields[f].replace("\\", "") for f in ("doi", "url") if f in fields}
    if date := fields.get("date") or f"{fields.get('month', '')} {fields.get('year', '')}".strip():
        item["issued"] = date
    for role in fields.keys() & {"author", "editor", "translator"}:
        names = split_name_list(" ".join(fields[role].split()))
        item[role] = [_of_bibtex_name(one) for one in names if one and one != "others"]
    return item


def _of_bibtex_name(name: str) -> dict[str, str]:
    from pybtex.database import Person

    if name.count(",") > 2 or (name[0] + name[-1] == "{}" and "}" not in name[1:-1]):
        return {"literal": _unescaped(name)}
    person = Person(name)
    parts = {
        "family": person.prelast_names + person.last_names,
        "given": person.bibtex_first_names,
        "suffix": person.lineage_names,
    }
    return {part: _unescaped(" ".join(some)) for part, some in parts.items()}


def _unescaped(latex: str) -> str:
    if "\\" not in latex and "$" not in latex:  # most values, and the library takes a millisecond
        return latex.replace("{", "").replace("}", "").replace("~", " ").replace("--", "–")
    return _reader().latex_to_text(re.sub(r"(?<!\\)([%&#])", r"\\\1", latex))


@cache
def _reader() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
