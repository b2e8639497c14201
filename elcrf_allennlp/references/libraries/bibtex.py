"""BibTeX and BibLaTeX, as people and databases write them. bibtexparser divides the file."""

import logging
import re
from collections.abc import Iterator, Mapping

import regex

from elcrf_allennlp.references.fields.variables import ROLES
from elcrf_allennlp.references.libraries.entries import Entry
from elcrf_allennlp.references.libraries.field_names import type_named
from elcrf_allennlp.references.libraries.items import Item
from elcrf_allennlp.references.libraries.latex import from_latex
from elcrf_allennlp.references.libraries.people import OTHERS
from elcrf_allennlp.references.shapes import Original

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # it would log each fault itself

TYPE, KEY = "ENTRYTYPE", "ID"  # in an `original`, the tags of what opens an entry
OF_CSL = "csl-"  # our own fields, for the variables that BibTeX has no place for
# The types whose `number` is no issue, and whose `type` is no database's "Article".
NUMBERED = frozenset(("report", "thesis", "patent", "standard", "document", "dataset", "article"))
_DEGREES = {"phdthesis": "PhD thesis", "mastersthesis": "Master's thesis"}
_BRACED = r"(?P<braced>\{(?:[^{}\\]++|\\.|(?&braced))*+\})"
_ENCLOSED = rf'(?:{_BRACED}|"(?:[^"{{}}\\]++|\\.|(?&braced))*+")'
_REMARK = regex.compile(rf"(?s)(?P<value>[=#]\s*{_ENCLOSED})|%[^\n]*")
_PART = regex.compile(rf'(?s)\s*(?P<part>{_ENCLOSED}|[^\s#{{}}"=]+)\s*(?:#|$)')
_NO_KEY = re.compile(r"(?mi)^([ \t]*@(?!string)\w+\s*\{)(?=\s*[\w-]+\s*=)")
_NAME_PART = re.compile(r"(family|given|prefix|suffix)\s*=\s*(\{.*?\}|[^,]*)")


def entries(text: str) -> Iterator[Entry]:
    import bibtexparser
    from bibtexparser import model

    text = _NO_KEY.sub(r"\1,", _REMARK.sub(lambda found: found["value"] or "", text))
    macros: dict[str, str] = {}
    found: list[Entry] = []
    for given in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        number = (given.start_line or 0) + 1
        block = getattr(given, "ignore_error_block", None) or given  # a key may repeat
        try:
            if isinstance(block, model.ParsingFailedBlock):
                raise ValueError(getattr(block.error, "abort_reason", block.error))
            if isinstance(block, model.String):
                macros[block.key.lower()] = _joined(block.value, macros)
            elif isinstance(block, model.Entry):
                fields = [[_name(one.key), _joined(one.value, macros)] for one in block.fields]
                found.append(Entry(number, [[TYPE, block.entry_type], [KEY, block.key], *fields]))
        except ValueError as error:
            found.append(Entry(number, [], f"it can't be read: {str(error).strip()}"))
    by_key = {one.original[1][1].lower(): one.original for one in found if one.original}
    for one in found:
        parents = (
            by_key.get(key.lower()) for tag, key in one.original if tag.lower() == "crossref"
        )
        yield one._replace(parent=next(parents, None))


def _name(key: str) -> str:
    """Less any stray words that end the line above."""
    return key.rpartition("\n")[2].strip()


def _joined(value: str, macros: Mapping[str, str]) -> str:
    """A macro that the file doesn't define, such as `jan`, stands for itself."""
    parts, position = [], 0
    while position < len(value):
        if not (found := _PART.match(value, position)):
            raise ValueError(f"a comma or a brace is missing in {value[:60]!r}")
        part, position = found["part"], found.end()
        parts.append(part[1:-1] if part[0] in '{"' else macros.get(part.lower(), part))
    return "".join(parts)


def text_of_field(value: str, field: str) -> str:
    """Names stay as they are until they are divided, and a link is no LaTeX."""
    if field in ("DOI", "URL"):
        return re.sub(r"\\url|[\\{}]", "", value).strip()
    return " ".join((value if field in (*ROLES, "id") else from_latex(value)).split())


def settle(item: Item, fields: Mapping[str, list[str]], original: Original) -> None:
    """The fields whose meaning depends on the type, and our own."""
    given = {tag.lower(): value for tag, value in original}
    own = {tag[len(OF_CSL) :]: value for tag, value in given.items() if tag.startswith(OF_CSL)}
    kind, subtype = given[TYPE.lower()].lower(), type_named(given.get("entrysubtype", ""))
    item["type"] = from_latex(own.get("type", "")) or subtype or type_named(kind) or "document"
    if item["type"] not in NUMBERED:
        item |= {"genre": "", "number": "", "issue": "".join(fields["number"][:1]) or item["issue"]}
    elif "type" not in own:
        item["genre"] = item["genre"] or _DEGREES.get(kind, "")
    if fields["eprint"] and "arxiv" in "".join(fields["eprint kind"]).lower():
        item["number"] = f"arXiv:{fields['eprint'][0]}"
    published = given.get("howpublished", "")
    is_a_link = published.removeprefix("\\url{").startswith("http")
    place = "URL" if is_a_link else "container-title"
    item[place] = item[place] or text_of_field(published, place)
    if "authority" in own and given.keys().isdisjoint(("publisher", "school")):
        item["publisher"] = ""
    for name, value in own.items():
        item[name] = people(value) if name in ROLES else from_latex(value)
    repeated = [item.get(name) for name in ("status", "medium", "source", "number")]
    for value in filter(None, reversed(repeated)):  # we put them there for the styles to print
        item["note"] = f"; {item['note']}".removesuffix(f"; {value}")[2:]


def people(text: str) -> list[dict[str, str]]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    names = split_multiple_persons_names(" ".join(text.split()))
    return [OTHERS if name == "others" else _person(name) for name in names if name]


def _person(name: str) -> dict[str, str]:
    from bibtexparser.middlewares.names import parse_single_name_into_parts

    if parts := dict(_NAME_PART.findall(name)):  # BibLaTeX's own form
        parts["non-dropping-particle"] = parts.pop("prefix", "")
    elif name.count(",") > 2 or regex.fullmatch(_BRACED, name):
        parts = {"literal": name}
    else:
        found = parse_single_name_into_parts(name, strict=False)
        family, given = " ".join(found.von + found.last), " ".join(found.first)
        given = given.replace(".{} ", ".")  # a space that is there only for BibTeX
        parts = {"family": family, "given": given, "suffix": " ".join(found.jr)}
    return {part: from_latex(text) for part, text in parts.items()}
