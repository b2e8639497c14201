"""Our reading of an entry, in the light of each database's habits."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from elcrf_allennlp.references.fields import locators
from elcrf_allennlp.references.fields.variables import OF_AN_EXPORT, ORDER, ROLES
from elcrf_allennlp.references.libraries import bibtex, people
from elcrf_allennlp.references.libraries.field_names import (
    BIBTEX,
    CSL,
    ENDNOTE,
    ENDNOTE_BY_TYPE,
    ENDNOTE_TAGS,
    MEDLINE,
    RIS,
    RIS_BY_TYPE,
    TABLE,
    WOS,
    fields_of,
    type_named,
)
from elcrf_allennlp.references.libraries.items import Item, key_of, record_of, text_of
from elcrf_allennlp.references.libraries.values import (
    Fields,
    best,
    dates_in,
    identifiers_in,
    pages_in,
)
from elcrf_allennlp.references.shapes import Original, Record

SHORTENED = "The list of {}s ends in et al."  # our own note in RIS
_OUR_NOTES = ("Cited in: ", "Found in: ", *map(SHORTENED.format, ROLES))
_ONE_TO_A_LINE = ("author", "editor", "body", "DOI", "URL", "extra", "affiliation")
_OF_ONE_TAG = ("author", "editor", "abstract", "archive")  # their other tags say the same again
# Web of Science's RIS lacks the line break after these tags.
_RUNS_ON, _RUN_IN = ("AD", "C3", "FU", "WE"), re.compile(r"([A-Z][A-Z0-9])  - ")
_OF_A_SHEET = re.compile(r"^'(?=[-=+@])|^(\d+)\.0$")  # a mark of text; a whole number's point
_NO_VALUE = frozenset(("NA", "N/A", "n/a", "NULL", "nan", "UNKNOWN"))  # in a table
_NO_ABSTRACT = re.compile(r"Copyright of |(?i:\[?no abstract(?: is)?(?: available)?[].]*$)")
_A_DAY = re.compile(r"\d{4}(?:/.*|\d{4})")  # EndNote's edition may be that of e-publication
_TITLE_NOTE = re.compile(
    r"\.? ?(\[(?:Review|\d+ refs|References|(?:Erratum|Retraction|Comment|Reprint|Update"
    r"|Republished) (?:appears )?in .*)(?:\]|$)|\((?:Structured|Provisional) abstract\)"
    r"|\(Brief record\))\.?"
)
_PLACE = r"(?P<volume>[^:(). ]*)"
_CITATIONS = (  # as Embase's and PubMed's tables give them
    re.compile(
        rf"(?P<journal>.+) \((?P<year>\d{{4}})\) ?{_PLACE}[: ]?(?P<issue>[^()]*?) ?"
        r"(?:\((?P<page>[^()]*)\))?(?: Article Number: (?P<article>\S+?))?"
        r"(?:\. Date of Publication: (?P<date>.*))?"
    ),
    re.compile(
        r"(?P<journal>.+?)\. (?P<date>\d{4}[^;:.]*)(?:;(?P<volume>[^:(.]*))?"
        r"(?:\((?P<issue>[^:]*)\))?(?::(?P<page>\S+?))?\.(?: .*)?"
    ),
)
_MAKERS = {
    **{"wos:": WOS, "web of science": WOS, "scopus": "scopus", "embase": "embase"},
    **{"nlm": MEDLINE, "pubmed": MEDLINE, "medline": MEDLINE, "ovid": "ovid"},
}
_CITED_AS = {"journal": "container-title", "article": "article number"}
_LISTS = ("keyword", "language", "archive", "archive_location")
_PLAIN = (
    *("id", "title", "collection-title", "volume", "issue", "publisher", "publisher-place"),
    *("authority", "edition", "version", "status", "genre", "number", "URL"),
)


class Reading(NamedTuple):
    record: Record  # its `id` is the entry's own key, if it has one
    shortened: list[str]  # the roles whose list ends in "et al."


def read(original: Original, format: str, parent: Original | None = None) -> Reading:
    item = dict(original) if format == CSL else _item(original, format)
    if parent:
        whole = _item(parent, format)
        shared = {name: value for name, value in whole.items() if name not in ("title", "DOI")}
        item = {"container-title": whole.get("title")} | shared | item
    record = record_of(item)
    beside = {name: text_of(item.get(name)) for name in (*OF_AN_EXPORT, "note", "source")}
    beside |= {"id": key_of(item), "year-suffix": text_of(item.get("year-suffix"))}
    custom = item.get("custom")
    marked = custom.get("et-al") if isinstance(custom, dict) else None
    shortened = [role for role in ROLES if isinstance(marked, list) and role in marked]
    for name in filter(beside.get, beside):
        record[name] = beside[name]
    return Reading(record, [role for role in shortened if role in record])


def fields_in(original: Original, format: str) -> Fields:
    pairs = list(_as_ris(original, format)) if format in (RIS, ENDNOTE) else original
    kind = next((type_named(value) for tag, value in pairs if tag == "TY"), "")
    changed = RIS_BY_TYPE.get(kind, {}) if format in (RIS, ENDNOTE) else {}
    if format == ENDNOTE:
        format, changed = RIS, changed | ENDNOTE_BY_TYPE.get(kind, {})
    ranked: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for tag, value in pairs:
        if not value or (format == TABLE and value in _NO_VALUE):
            continue
        fed = [(changed[tag], tag == "JO")] if tag in changed else fields_of(tag, format)
        for field, rank in fed:
            ranked[field] += [(rank, text) for text in _values(value, field, format) if text]
    found: Fields = defaultdict(list)
    for field, values in ranked.items():
        values.sort(key=lambda pair: pair[0])
        is_all = field not in _OF_ONE_TAG
        found[field] = [text for rank, text in values if is_all or rank == values[0][0]]
    return found


def _as_ris(original: Original, format: str) -> Iterator[tuple[str, str]]:
    for tag, value in original:
        if format == ENDNOTE:
            yield ENDNOTE_TAGS.get(tag, ""), value
        else:
            parts = [tag, *(_RUN_IN.split(value) if tag in _RUNS_ON else [value])]
            yield from zip(parts[::2], parts[1::2], strict=True)


def _values(value: str, field: str, format: str) -> list[str]:
    if format == BIBTEX:
        return [bibtex.text_of_field(value, field)]
    is_a_list = field in _ONE_TO_A_LINE or (field == "keyword" and format == RIS)
    if format == TABLE and field != "extra":
        value, is_a_list = _OF_A_SHEET.sub(r"\1", value), field == "keyword"
        value = value.replace(";", "\n") if is_a_list else value
    lines = value.splitlines() if is_a_list and format != MEDLINE else [value]
    return [" ".join(line.split()) for line in lines]


def _item(original: Original, format: str) -> Item:
    fields = fields_in(original, format)
    _settle_the_source(fields, format)
    maker = _maker(original, format)
    item: Item = {name: best(fields, name) for name in _PLAIN}
    item |= {name: "; ".join(_parts(fields[name])) for name in _LISTS}
    item["type"] = next(filter(None, map(type_named, fields["type"])), "")
    is_affiliation = maker == WOS and fields["container-title"]  # what it has in C3
    proceedings = "" if is_affiliation else "proceedings"
    container = best(fields, "periodical", proceedings, "container-title")
    item["container-title"] = re.sub(r" \(\d{7}[\dX]\)$", "", container)  # EBSCO adds an ISSN
    item["title"] = ": ".join(filter(None, (item["title"], best(fields, "subtitle"))))
    abstracts = [text for text in fields["abstract"] if not _NO_ABSTRACT.match(text)]
    item["abstract"] = " ".join(abstracts[:1] if format == TABLE else abstracts)
    item |= dates_in(fields) | identifiers_in(fields, maker) | pages_in(fields)
    item |= _people(fields, format, maker)
    notes = [note for note in fields["note"] if not note.startswith(_OUR_NOTES)]
    kinds = _parts(fields["publication type"])
    notes += [kind for kind in kinds if kind.startswith("Retracted") and kind not in str(notes)]
    item["note"] = "; ".join([*notes, *_TITLE_NOTE.findall(item["title"])])
    item["title"] = _TITLE_NOTE.sub("", item["title"])
    item["edition"] = "" if _A_DAY.fullmatch(item["edition"]) else item["edition"]
    _settle_the_type(item, fields, format)
    if format == TABLE:
        _settle_the_columns(item, fields, original)
    if format == BIBTEX:
        bibtex.settle(item, fields, original)
    else:
        _add_extras(item, fields["extra"])
    return {name: value for name, value in item.items() if value}


def _parts(values: list[str]) -> dict[str, None]:
    return dict.fromkeys(part for value in values for part in value.split("; "))


def _maker(original: Original, format: str) -> str:
    """The database, where the meaning of a tag of RIS depends on it."""
    if format not in (RIS, ENDNOTE):
        return format
    for tag, value in _as_ris(original, format):
        if tag in ("WE", "PU", "PI"):
            return WOS
        said = value[:80].lower() if tag in ("DB", "DP", "AN", "UR", "L2") else ""
        if named := [maker for sign, maker in _MAKERS.items() if said and sign in said]:
            return named[0]
    return ""


def _settle_the_source(fields: Fields, format: str) -> None:
    """A `source` is a database, or in a table that names no other, the journal. It may be a whole
    citation."""
    cited = best(fields, "citation", "source") if format == TABLE else ""
    if found := next(filter(None, (form.fullmatch(cited) for form in _CITATIONS)), None):
        for name, value in found.groupdict().items():
            fields[_CITED_AS.get(name, name)] += [value.strip()] if value else []
    elif format == TABLE and not fields["container-title"] and not fields["archive_location"]:
        fields["container-title"] = fields["source"]
    else:
        fields["archive"] += fields["source"]
    fields["archive"] += {MEDLINE: ["PubMed"], WOS: ["Web of Science"]}.get(format, [])


def _settle_the_type(item: Item, fields: Fields, format: str) -> None:
    if format == MEDLINE:
        item["title"] = item["title"].removesuffix(".")
        item["type"] = "chapter" if item["publisher"] else "article-journal"
        if item["publisher"] and not item["title"]:
            item |= {"type": "book", "title": item.pop("container-title")}
    if item["type"] == "manuscript" and item.get("genre") == "Preprint":
        item |= {"type": "article", "genre": ""}
    if best(fields, "type") in ("EDBOOK", "Edited Book") and not item["editor"]:
        item["editor"] = item.pop("author")


def _settle_the_columns(item: Item, fields: Fields, original: Original) -> None:
    """What those headed "type" and "number" mean depends on the others."""
    kind = type_named(item["genre"])
    if kind and (not item["type"] or kind == item["genre"]):
        item |= {"type": kind, "genre": ""}
    if not item["type"] and item["container-title"]:
        item["type"] = "article-journal"
    has_issues = any("issue" in dict(fields_of(heading, TABLE)) for heading, _ in original)
    if not (has_issues or item["issue"]) and item["type"] not in bibtex.NUMBERED - {"document"}:
        item["issue"] = best(fields, "number")
        item["number"] = "" if item["number"] == item["issue"] else item["number"]


def _people(fields: Fields, format: str, maker: str) -> Item:
    def named(values: list[str]) -> list[dict[str, str]]:
        if format in (BIBTEX, TABLE):
            divided = bibtex.people if format == BIBTEX else people.in_a_cell
            return [one for value in values[:1] for one in divided(value)]
        return people.listed(values, are_divided=format == ENDNOTE)

    found = {role: named(fields[role]) for role in ("author", "editor", "translator")}
    if format not in (RIS, ENDNOTE):
        found["author"] += [{"literal": name} for name in fields["body"]]
    elif not (found["author"] and maker == WOS):  # whose A1 is a body such as IEEE
        found["author"] += named(fields["body"])
    if fields["periodical"] and (maker == "ovid" or best(fields, "editor").count(",") > 2):
        found["editor"] = []  # they are the authors whom it cites
    item: Item = {role: [n for n in some if n != people.OTHERS] for role, some in found.items()}
    shortened = [role for role in ROLES if SHORTENED.format(role) in fields["note"]]
    shortened += [role for role, some in found.items() if people.OTHERS in some]
    return item | {"custom": {"et-al": shortened}}


def _add_extras(item: Item, lines: list[str]) -> None:
    """Lines of Zotero's "Extra", each a variable's name and its value, fill what has no tag."""
    for line in lines:
        name, _, value = line.partition(": ")
        if name == "arXiv":
            item["number"] = f"arXiv:{value}"
        elif name in ROLES:
            item[name] = [*item.get(name, ()), people.person(value)]
        elif name == "type":
            item |= {"type": value} | ({"genre": "Preprint"} if item["type"] == "article" else {})
        elif name == "page" and "-".join(locators.first_and_last(value)) == item["page"]:
            item["page"] = value
        elif name in ORDER and not item.get(name):
            item[name] = value
