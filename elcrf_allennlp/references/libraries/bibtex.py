"""BibTeX and BibLaTeX, as people and databases write them. bibtexparser divides the file."""

import logging
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import regex

from elcrf_allennlp.references.libraries.items import Entry, Item

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # it would log each fault itself

_VARIABLES = {
    "title": "title",
    "container-title": "journal journaltitle booktitle",
    "collection-title": "series",
    "volume": "volume",
    "issue": "number issue",
    "page": "pages",
    "edition": "edition",
    "genre": "type",
    "publisher": "publisher school institution",
    "publisher-place": "address location",
    "ISBN": "isbn",
    "ISSN": "issn",
    "PMID": "pmid",
    "PMCID": "pmcid",
    "abstract": "abstract",
    "keyword": "keywords author_keywords",
    "note": "note",
    "archive": "source",
    "archive_location": "unique-id accession eid",
}
_TYPES = {
    "article-journal": "article",
    "book": "book mvbook proceedings collection",
    "chapter": "incollection inbook",
    "paper-conference": "inproceedings conference",
    "thesis": "phdthesis mastersthesis thesis",
    "report": "techreport report",
    "webpage": "online",
}
_TYPE_OF = {name: kind for kind, names in _TYPES.items() for name in names.split()}
_DEGREES = {"phdthesis": "PhD thesis", "mastersthesis": "Master's thesis"}
_BRACED = r"(?P<braced>\{(?:[^{}\\]++|\\.|(?&braced))*+\})"
_ENCLOSED = rf'(?:{_BRACED}|"(?:[^"{{}}\\]++|\\.|(?&braced))*+")'
_REMARK = regex.compile(rf"(?s)(?P<value>[=#]\s*{_ENCLOSED})|%[^\n]*")
_PART = regex.compile(rf'(?s)\s*(?P<part>{_ENCLOSED}|[^\s#{{}}"=]+)\s*(?:#|$)')
_NO_KEY = re.compile(r"(?mi)^([ \t]*@(?!string)\w+\s*\{)(?=\s*[\w-]+\s*=)")
_NAME_PART = re.compile(r"(family|given|prefix|suffix)\s*=\s*(\{.*?\}|[^,]*)")
_LINK = re.compile(r"\\href\s*\{[^{}]*\}")


def entries(text: str) -> Iterator[Entry]:
    import bibtexparser
    from bibtexparser import model

    text = _NO_KEY.sub(r"\1,", _REMARK.sub(lambda found: found["value"] or "", text))
    macros: dict[str, str] = {}
    found: list[tuple[Entry, str]] = []  # each with the key of its `crossref`
    for given in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        number = (given.start_line or 0) + 1
        block = getattr(given, "ignore_error_block", None) or given  # a key may repeat
        try:
            if isinstance(block, model.ParsingFailedBlock):
                raise ValueError(getattr(block.error, "abort_reason", block.error))
            if isinstance(block, model.String):
                macros[block.key.lower()] = _joined(block.value, macros)
            elif isinstance(block, model.Entry):
                fields = {_name(one.key): _joined(one.value, macros) for one in block.fields}
                item = _item(block.entry_type.lower(), fields) | {"id": block.key}
                found.append((Entry(number, item), fields.get("crossref", "").lower()))
        except ValueError as error:
            found.append((Entry(number, {}, f"it can't be read: {str(error).strip()}"), ""))
    by_key = {one.item["id"].lower(): one.item for one, _ in found if one.item.get("id")}
    for one, parent in found:
        yield one._replace(item=_inherited(by_key[parent]) | one.item) if parent in by_key else one


def _name(key: str) -> str:
    """Less any stray words that end the line above."""
    return key.rpartition("\n")[2].strip().lower()


def _joined(value: str, macros: Mapping[str, str]) -> str:
    """A macro that the file doesn't define, such as `jan`, stands for itself."""
    parts, position = [], 0
    while position < len(value):
        if not (found := _PART.match(value, position)):
            raise ValueError(f"a comma or a brace is missing in {value[:60]!r}")
        part, position = found["part"], found.end()
        parts.append(part[1:-1] if part[0] in '{"' else macros.get(part.lower(), part))
    return "".join(parts)


def _inherited(parent: Item) -> Item:
    shared = {name: value for name, value in parent.items() if name not in ("title", "DOI")}
    return {"container-title": parent.get("title", "")} | shared


def _item(kind: str, fields: Mapping[str, str]) -> Item:
    item: Item = {"type": _TYPE_OF.get(kind, "")}
    for variable, names in _VARIABLES.items():
        if value := next(filter(None, map(fields.get, names.split())), ""):
            item[variable] = _unescaped(value)
    if subtitle := fields.get("subtitle"):
        item["title"] = f"{item.get('title', '')}: {_unescaped(subtitle)}"
    if kind in _DEGREES:
        item.setdefault("genre", _DEGREES[kind])
    elif item["type"] not in ("report", "thesis"):  # databases put "Article" there
        item.pop("genre", None)
    if item["type"] == "report" and "issue" in item:
        item["number"] = item.pop("issue")
    if "arxiv" in (fields.get("eprinttype") or fields.get("archiveprefix", "")).lower():
        item |= {"number": f"arXiv:{fields['eprint']}"} if "eprint" in fields else {}
    for name in fields.keys() & {"doi", "url"}:
        item[name.upper()] = re.sub(r"\\url|[\\{}]", "", fields[name])
    if date := fields.get("date") or f"{fields.get('month', '')} {fields.get('year', '')}".strip():
        item["issued"] = date
    for role in fields.keys() & {"author", "editor", "translator"}:
        item[role] = _people(fields[role])
    return item


def _people(text: str) -> list[dict[str, str]]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    names = split_multiple_persons_names(" ".join(text.split()))
    return [_person(name) for name in names if name and name != "others"]


def _person(name: str) -> dict[str, str]:
    from bibtexparser.middlewares.names import parse_single_name_into_parts

    if parts := dict(_NAME_PART.findall(name)):  # BibLaTeX's own form
        parts["non-dropping-particle"] = parts.pop("prefix", "")
    elif name.count(",") > 2 or regex.fullmatch(_BRACED, name):
        parts = {"literal": name}
    else:
        found = parse_single_name_into_parts(name, strict=False)
        family, given = " ".join(found.von + found.last), " ".join(found.first)
        parts = {"family": family, "given": given, "suffix": " ".join(found.jr)}
    return {part: _unescaped(text) for part, text in parts.items()}


def _unescaped(latex: str) -> str:
    latex = _LINK.sub("", latex)
    if "\\" in latex or "$" in latex:  # few values, and the library takes a millisecond
        try:
            return _reader().latex_to_text(re.sub(r"(?<!\\)([%&#])", r"\\\1", latex))
        except (ValueError, LookupError, AttributeError, TypeError):  # a macro lacks its parts
            pass
    return latex.replace("{", "").replace("}", "").replace("~", " ").replace("--", "–")


@cache
def _reader() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
