"""DOIs, links and catalogue numbers. The model says where one is, and this cleans and checks it."""

import re
from urllib.parse import unquote

from elcrf_allennlp.references.fields.text import partners, trimmed

_DASHES = str.maketrans("‐‑‒–—−", "------", "\\")  # Markdown escapes with a backslash
_STANDS_ALONE = r"(?<![\d.])(?:(?<![^\W_])|(?<=doi)|(?<=DOI))"  # unlike the 10 of 192.168.10.25
_REGISTRANT = r"10 ?\. ?\d{4,9}(?:\.\d+)*"
_STRAY_SPACE = r" (?=[./-]\w)|(?<=[./-]) (?!\d{7,8}\b)(?=[a-z]{0,12}\d|[a-z]+\.\w)(?!https?:|www)"
_AT_A_BRACKET = r" (?=\(\d\d\)\d)|(?<=\(\d\d\)) (?=\d{4})|(?<=\d\() (?=\d)| (?=\)\d)"
_BROKEN = rf"(?:(?:{_STRAY_SPACE}|{_AT_A_BRACKET})\S+)*"
_DOI = re.compile(rf"{_STANDS_ALONE}{_REGISTRANT} ?(?:/|%2[fF]) ?\S+{_BROKEN}")
_URL = re.compile(r"(?i)\b(?:https?://|ftp://|www\.)[^\s<>]+")
_VIEWS = "full|abstract|e?pdf|meta|summary|html?|fulltext|long|short|full-text"
# What a publisher's site puts after a DOI: a query, a view, bioRxiv's version, or OUP's number.
_AFTER_DOI = (
    re.compile(r"[?#&].*"),
    re.compile(rf"(?i)(?:[/.](?:{_VIEWS})){{1,4}}/?$"),
    re.compile(r"(?<=\d)v\d{1,2}$"),
    re.compile(r"(?<=[a-z]\d{3})/\d{5,9}$"),
)
_ISBN = r"(?i:ISBN)(?:[- ]?1[03](?![\d-]))?\s*:? *"
_ISBN_DIGITS = r"((?:97[89][- ]?)?(?:\d[- ]?){9}[\dXx])\b"
_NUMBERS = {
    "ISBN": re.compile(rf"(?:{_ISBN}|^(?=97[89]-)){_ISBN_DIGITS}"),
    "ISSN": re.compile(r"(?i:ISSN):? *(\d{4}-?\d{3}[\dX])\b"),
    "PMID": re.compile(r"(?i)(?:PMID|PubMed(?: ID)?|Medline) ?:? *(\d{1,9})\b"),
    "PMCID": re.compile(r"\b(PMC\d{4,9})\b"),
}
_ARCHIVES = r"astro-ph|cond-mat|gr-qc|hep-\w+|nucl-\w+|quant-ph|math(?:-ph)?|nlin|physics|cs|q-bio"
_BEFORE_ID = r"arxiv(?:\.org/(?:abs|pdf)/|[:., ]{1,3}(?:preprint +)?)|\babs ?/ ?"
_NEW_ID = rf"(?:{_BEFORE_ID})(\d{{4}}\. ?\d{{4,5}}(?:v\d+)?)"
_OLD_ID = rf"\b((?:{_ARCHIVES})(?:\.[A-Z]{{2}})?/\d{{7}}(?:v\d+)?)\b"
_ARXIV = re.compile(f"{_NEW_ID}|{_OLD_ID}", re.IGNORECASE)
_NUMBER_WORD = re.compile(r"^N[or]\. ?")
_NAMED_BEFORE = re.compile(r"(?i)(?:isbn(?:-1[03])?|issn|pmid|pubmed|medline|arxiv)[ :]*$")
_NAME_REACH = len("ISBN-13:  ")


def identifiers(text: str) -> dict[str, str]:
    """Those in a text, by CSL variable. An arXiv id is the `number`."""
    text = text.translate(_DASHES).replace("](", "] (")  # a Markdown link has two parts
    doi, url = _DOI.search(text), _URL.search(text)
    found = {name: match[1] for name, form in _NUMBERS.items() if (match := form.search(text))}
    if arxiv := _ARXIV.search(text):
        found["number"] = f"arXiv:{arxiv[1] or arxiv[2]}".replace(" ", "")
    if doi:
        found["DOI"] = _unpunctuated(doi[0].replace(" ", ""))
        on_a_site = url and url.start() < doi.start() < url.end() and "doi.org/" not in url[0]
        for tail in _AFTER_DOI if on_a_site or "10.1101/" in doi[0] else ():
            found["DOI"] = tail.sub("", found["DOI"])
        found["DOI"] = _unpunctuated(unquote(found["DOI"]))
    while url and doi and "doi.org/" in url[0]:
        url = _URL.search(text, url.end())
    if url:
        found["URL"] = _unpunctuated(url[0])
    return found


def of_span(value: str, before: str) -> dict[str, str]:
    """What a span that is labelled as an identifier holds. The text `before` it may name its kind,
    and one of no known kind is a `number`, as a report's or a patent's is."""
    name = _NAMED_BEFORE.search(before[-_NAME_REACH:])
    found = identifiers(f"{name[0]} {value}" if name else value)
    return found or {"number": trimmed(_NUMBER_WORD.sub("", value))}


def isbn(text: str) -> str:
    return trimmed(re.sub(_ISBN, "", text))


def fails_its_check(value: str) -> bool:
    """An ISBN and an ISSN end in a check digit."""
    digits = [10 if one in "Xx" else int(one) for one in re.findall(r"[0-9Xx]", value)]
    if len(digits) == 13:
        return sum(digits[::2] + digits[1::2] * 3) % 10 != 0
    return sum(weight * digit for weight, digit in enumerate(digits[::-1], 1)) % 11 != 0


def _unpunctuated(link: str) -> str:
    """Less the sentence's marks after it."""
    link = link.rstrip(".,;:>”’'\"。*")
    unopened = {mark: link.count(mark) - link.count(partners(mark)) for mark in ")]"}
    end = len(link)
    while end and (link[end - 1] in ".,;:" or unopened.get(link[end - 1], 0) > 0):
        end -= 1
        unopened[link[end]] = unopened.get(link[end], 0) - 1
    return link[:end]
