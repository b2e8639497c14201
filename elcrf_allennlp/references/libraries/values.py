"""Dates, pages and identifiers, which databases spread over several fields."""

import re
from collections import defaultdict
from urllib.parse import unquote

from elcrf_allennlp.references.fields import dates, identifiers
from elcrf_allennlp.references.fields.variables import DATES
from elcrf_allennlp.references.libraries.field_names import MEDLINE, type_named
from elcrf_allennlp.references.libraries.items import Item

Fields = defaultdict[str, list[str]]  # each one's values, from its best tag first
_NO_PAGE = re.compile(r"(?i)n\.?pag|no\b|\+$")  # Ovid's is "No Pagination Specified"
_ISSN = re.compile(r"(?<![\d-])\d{4}-?\d{3}[\dXx](?![\d-])")
_ISBN = re.compile(r"(?<![\d-])(?:97[89]-?)?(?:\d-?){9}[\dXx](?![\d-])")
_NUMERIC_DATE = re.compile(r"(\d{4})(?:[-/ ](\d\d?)?(?:[-/ ](\d\d?)?)?)?(?:/.*|[ T]\d\d:.*)?")


def best(fields: Fields, *names: str) -> str:
    return next((value for name in names for value in fields[name]), "")


def _date(text: str) -> tuple[int, ...]:
    if numeric := _NUMERIC_DATE.fullmatch(text):
        return dates.real(*(int(part or 0) for part in numeric.groups()))
    return dates.date_parts(text)


def dates_in(fields: Fields) -> Item:
    """The year may stand in one field, and the rest in another."""
    years = [dates.date_parts(text)[:1] for text in fields["year"]] + [*map(_date, fields["date"])]
    year = next(filter(None, years), ())[:1]
    month, day = best(fields, "month"), best(fields, "day")
    fuller = [
        _date(text)
        for whole in year
        for text in (
            *(one if dates.date_parts(one) else f"{one} {whole}" for one in fields["date"]),
            f"{whole}/{month}/{day}" if month.isdecimal() else f"{month} {day} {whole}",
        )
    ]
    found = {"issued": max((one for one in fuller if one[:1] == year), key=len, default=year)}
    for name in DATES[1:]:  # other programs use these tags for a meeting's days, or for a title
        found[name] = _date(text) if _NUMERIC_DATE.fullmatch(text := best(fields, name)) else ()
    return {name: {"date-parts": [list(parts)]} for name, parts in found.items() if parts}


def pages_in(fields: Fields) -> Item:
    """An article's number stands for its pages, as it does in a citation."""
    first, last = best(fields, "page"), best(fields, "last page")
    first = "" if _NO_PAGE.match(first) else first
    is_a_range = first and last and "-" not in first and not _NO_PAGE.match(last)
    pages = f"{first}-{last}" if is_a_range else first
    number = best(fields, "article number").removeprefix("UNSP ").removeprefix("ARTN ")
    return {"page": pages or number} | ({"number": number} if pages and number not in pages else {})


def identifiers_in(fields: Fields, maker: str) -> Item:
    links = [unquote(link) for link in fields["other link"] + fields["URL"]]
    dois = [doi for doi in fields["DOI"] if not doi.endswith("[pii]")]
    dois += [m[1] for link in links if (m := re.search(r"(?:doi\.org/|id=doi:)([^&]+)", link))]
    named = identifiers.identifiers(" ".join(fields["extra"] + fields["custom"]))
    numbers = [text.removesuffix(" [PMID]") for text in fields["custom"] if "[PMID]" in text]
    numbers += fields["custom"] if maker in ("scopus", "embase") else []
    numbers += fields["archive_location"] if maker == MEDLINE else []
    numbers += [one[8:] for one in fields["archive_location"] if one.startswith("MEDLINE:")]
    numbers = [one.partition(" ")[0] for one in (*fields["PMID"], named.get("PMID", ""), *numbers)]
    found = {
        "DOI": next(filter(None, (identifiers.identifiers(one).get("DOI") for one in dois)), ""),
        "PMID": next((one for one in numbers if one.isdecimal() and len(one) < 9), ""),
        "PMCID": best(fields, "PMCID") or named.get("PMCID", ""),
    }
    serials = " ".join(fields["ISBN"] + fields["ISSN"] + fields["ISBN or ISSN"])
    for name, form in (("ISSN", _ISSN), ("ISBN", _ISBN)):
        found[name] = ", ".join(dict.fromkeys(form.findall(serials)))
    if serials and not (found["ISSN"] or found["ISBN"]):
        is_periodical = fields["ISSN"] or type_named(best(fields, "type")).startswith("article-")
        found["ISSN" if is_periodical and not fields["ISBN"] else "ISBN"] = serials
    return found
