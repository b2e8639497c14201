"""RIS and PubMed's MEDLINE format, in which each line has a tag. rispy reads both."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from elcrf_allennlp.references.fields import identifiers, names
from elcrf_allennlp.references.libraries.items import Entry, Item

Tags = dict[str, list[str]]
RIS_START, MEDLINE_START = re.compile(r"\s*TY\s+[-–]"), re.compile(r"\s*PMID\s*[-–]")
_RIS_LINE = re.compile(r"\s*([A-Z][A-Z0-9])\s{1,3}[-–](?:\s|$)(.*)")
_MEDLINE_LINE = re.compile(r"(?=.{4}[-–]|\S+ [-–])([A-Z]{2,4})\s*[-–]\s?(.*)")
# The tags that may hold each variable, the likeliest first.
_OF_RIS = {
    "title": "TI T1 CT BT",
    "container-title": "T2 JF JO JA J2",
    "collection-title": "T3",
    "volume": "VL",
    "issue": "IS",
    "issued": "PY Y1 DA",
    "publisher": "PB",
    "publisher-place": "CY",
    "edition": "ET",
    "DOI": "DO",
    "URL": "UR",
    "id": "ID LB",
    "abstract": "AB N2",
    "archive": "DB DP",
    "archive_location": "AN",
}
_OF_MEDLINE = {
    "title": "TI BTI",
    "container-title": "JT TA",
    "volume": "VI",
    "issue": "IP",
    "page": "PG",
    "issued": "DP",
    "publisher": "PB",
    "PMID": "PMID",
    "PMCID": "PMC",
    "abstract": "AB",
    "archive_location": "PMID",
}
_RIS_TYPES = {
    "JOUR": "article-journal",
    "BOOK": "book",
    "EDBOOK": "book",
    "CHAP": "chapter",
    "CONF": "paper-conference",
    "CPAPER": "paper-conference",
    "RPRT": "report",
    "THES": "thesis",
    "ELEC": "webpage",
}
_OF_SN = {"book": "ISBN", "chapter": "ISBN", "report": "number"}
_WHOLE = ("book", "report", "thesis")  # whose T2 is a series, and SP a count of pages


def of_ris(texts: list[str]) -> Iterator[Entry]:
    for number, tags in _entries(texts, _RIS_LINE, "TY"):
        yield Entry(number, _ris_item(tags))


def of_medline(texts: list[str]) -> Iterator[Entry]:
    for number, tags in _entries(texts, _MEDLINE_LINE, "PMID"):
        yield Entry(number, _medline_item(tags))


def _entries(texts: list[str], form: re.Pattern[str], opening: str) -> Iterator[tuple[int, Tags]]:
    """Each one's line and its values. An entry ends at `ER`, or else where the next one opens."""
    import rispy

    class Parser(rispy.RisParser):
        START_TAG = ""  # so that tags above the opening one count too

        def parse_line(self, line: str) -> tuple[str | None, str]:
            found = form.match(line)
            return (found[1], found[2].strip()) if found else (None, line.strip())

    tags = {number: found[1] for number, text in enumerate(texts) if (found := form.match(text))}
    starts, is_open, before = [], False, "ER"
    for number, tag in tags.items():
        if before == "ER" or (tag == opening and is_open):
            starts.append(number)
            is_open = False
        is_open, before = is_open or tag == opening, tag
    known = {tag: tag for tag in ("", "UK", *tags.values())}
    parser = Parser(mapping=known, list_tags=list(known), delimiter_tags_mapping={})
    for start, end in pairwise([*starts, len(texts)]):
        end = next((i for i in range(start, end) if tags.get(i) == "ER"), end)
        lines = ["", *_unwrapped(texts[start:end], form), "ER  - "]
        yield start + 1, parser.parse_lines(iter(lines))[0]


def _unwrapped(texts: list[str], form: re.Pattern[str]) -> list[str]:
    found: list[str] = []
    for text in texts:
        found.append(text if form.match(text) else f"{found.pop()} {text.strip()}")
    return found


def _first_values(tags: Tags, table: Mapping[str, str]) -> Item:
    values = {name: _all(tags, some) for name, some in table.items()}
    return {name: some[0] for name, some in values.items() if some}


def _all(tags: Tags, names: str) -> list[str]:
    return [value for name in names.split() for value in tags.get(name, ()) if value]


def _ris_item(tags: Tags) -> Item:
    item = _first_values(tags, _OF_RIS)
    item["type"] = _RIS_TYPES.get("".join(tags.get("TY", ())).upper(), "")
    item["author"] = list(map(person, _all(tags, "AU A1")))
    item |= {"keyword": "; ".join(_all(tags, "KW")), "note": "; ".join(_all(tags, "N1"))}
    is_whole = item["type"] in _WHOLE
    item["editor"] = list(map(person, _all(tags, "A2 A3 ED" if is_whole else "A2 ED")))
    if is_whole:
        item["collection-title"] = item.pop("container-title", item.get("collection-title"))
    else:
        item["page"] = "-".join(_all(tags, "SP")[:1] + _all(tags, "EP")[:1])
    if item["type"] == "paper-conference":  # elsewhere, C3 may be an affiliation
        item |= _first_values(tags, {"container-title": "C3"})
    if variable := _OF_SN.get(item["type"]):
        item[variable] = " ".join(_all(tags, "SN"))
    return item


def _medline_item(tags: Tags) -> Item:
    item = _first_values(tags, _OF_MEDLINE)
    item["title"] = item.get("title", "").removesuffix(".")
    item |= {"type": "article-journal", "archive": "PubMed"}
    item["keyword"] = "; ".join(_all(tags, "OT MH"))
    if "BTI" in tags:
        item["type"] = "chapter" if "TI" in tags else "book"
        item["container-title"] = tags["BTI"] if "TI" in tags else ""
    people = map(person, _all(tags, "FAU") or _all(tags, "AU"))
    item["author"] = [*people, *({"literal": name} for name in _all(tags, "CN"))]
    item["editor"] = list(map(person, _all(tags, "FED") or _all(tags, "ED")))
    dois = [value for value in _all(tags, "LID AID") if value.endswith("[doi]")]
    return item | identifiers.identifiers("".join(dois[:1]))


def person(name: str) -> dict[str, str]:
    """`Abara, Tunde K.`, or with no comma, `Abara T.K.` or an organisation."""
    parts = [part.strip() for part in name.split(",", 2) if part.strip()]
    if len(parts) > 1:
        return dict(zip(("family", "given", "suffix"), parts, strict=False))
    whole = "".join(parts)
    if names.has_initials(whole) and not names.is_organisation(whole):
        people = names.split_names(whole)
        return people[0] if len(people) == 1 else {"literal": whole}
    return {"literal": whole}
