"""DOIs, links and catalogue numbers. They are found in the whole text, by pattern."""

import re
from urllib.parse import unquote

from elcrf_allennlp.references.fields.text import partners, trimmed

_STANDS_ALONE = r"(?<![\d.])(?:(?<!\w)|(?<=doi)|(?<=DOI))"  # unlike the 10 of 192.168.10.25
_REGISTRANT, _SUFFIX = r"10\.\d{4,9}(?:\.\d+)*", r"\S+(?: \.\w\S*)*"
_DOI = re.compile(rf"{_STANDS_ALONE}{_REGISTRANT} ?(?:/|%2[fF]) ?{_SUFFIX}")
_URL = re.compile(r"(?i)\b(?:https?://|ftp://|www\.)[^\s<>]+")
_VIEW = re.compile(r"(?i)(?:[/.](?:full|abstract|e?pdf|meta|summary|html?|fulltext|long)){1,4}$")
_ISBN = r"(?i)ISBN(?:[- ]?1[03](?![\d-]))?\s*:? *"
_NUMBER_WORD = re.compile(r"^N[or]\. ?")
_NUMBERS = {
    "ISBN": re.compile(_ISBN + r"((?:97[89][- ]?)?(?:\d[- ]?){9}[\dX])\b"),
    "ISSN": re.compile(r"ISSN:? *(\d{4}-?\d{3}[\dX])\b"),
    "PMID": re.compile(r"PMID:? *(\d{1,9})\b"),
    "PMCID": re.compile(r"\b(PMC\d{4,9})\b"),
}
_ARCHIVES = r"astro-ph|cond-mat|gr-qc|hep-\w+|nucl-\w+|quant-ph|math(?:-ph)?|nlin|physics|cs|q-bio"
_NEW_ID = r"arxiv(?:\.org/(?:abs|pdf)/|[: ]+(?:preprint +)?)(\d{4}\.\d{4,5}(?:v\d+)?)"
_OLD_ID = rf"\b((?:{_ARCHIVES})(?:\.[A-Z]{{2}})?/\d{{7}}(?:v\d+)?)\b"
_ARXIV = re.compile(f"{_NEW_ID}|{_OLD_ID}", re.IGNORECASE)


def identifiers(text: str) -> dict[str, str]:
    """By CSL variable. An arXiv id is the `number`."""
    found: dict[str, str] = {}
    lowered = text.lower()  # a look for a few letters spares most texts every pattern
    if "isbn" in lowered or "PM" in text or "ISSN" in text:
        found = {name: match[1] for name, form in _NUMBERS.items() if (match := form.search(text))}
    if ("arxiv" in lowered or "/0" in text or "/9" in text) and (arxiv := _ARXIV.search(text)):
        found["number"] = f"arXiv:{arxiv[1] or arxiv[2]}"
    url = _URL.search(text) if "://" in text or "www." in lowered else None
    doi = _DOI.search(text) if "10." in text and ("/" in text or "%" in text) else None
    if doi:
        found["DOI"] = _unpunctuated(doi[0].replace(" ", ""))
        if url and url.start() < doi.start() < url.end():
            found["DOI"] = _VIEW.sub("", re.split("[?#&]", found["DOI"])[0])
        found["DOI"] = _unpunctuated(unquote(found["DOI"]))
    if url and not (doi and "doi.org/" in url[0]):
        found["URL"] = _unpunctuated(url[0])
    return found


def isbn(text: str) -> str:
    return trimmed(re.sub(_ISBN, "", text))


def other_number(text: str) -> str:
    """A report's number or the like. Empty if this is an identifier with a variable of its own."""
    return "" if identifiers(text) or "://" in text else trimmed(_NUMBER_WORD.sub("", text))


def _unpunctuated(link: str) -> str:
    """Less the sentence's marks after it."""
    link = link.rstrip(".,;:>”’'\"。")
    unopened = {mark: link.count(mark) - link.count(partners(mark)) for mark in ")]"}
    end = len(link)
    while end and (link[end - 1] in ".,;:" or unopened.get(link[end - 1], 0) > 0):
        end -= 1
        unopened[link[end]] = unopened.get(link[end], 0) - 1
    return link[:end]
