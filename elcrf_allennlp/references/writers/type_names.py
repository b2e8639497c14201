"""What each format calls a CSL type."""

from typing import NamedTuple

from elcrf_allennlp.references.shapes import Date, Record


class Names(NamedTuple):
    bibtex: str  # BibTeX's styles print a type that they don't know as `misc`; Zotero skips it
    ris: str
    jats: str


# Zotero's importer has no RIS type for a preprint. It makes an article of `UNPB` and of `GEN`, and
# a manuscript of `UNPD`.
_NAMES = {
    "article-journal": Names("article", "JOUR", "journal"),
    "article-magazine": Names("article", "MGZN", "magazine"),
    "article-newspaper": Names("article", "NEWS", "newspaper"),
    "article": Names("misc", "UNPD", "preprint"),
    "book": Names("book", "BOOK", "book"),
    "chapter": Names("incollection", "CHAP", "book"),
    "paper-conference": Names("inproceedings", "CPAPER", "confproc"),
    "thesis": Names("phdthesis", "THES", "thesis"),
    "report": Names("techreport", "RPRT", "report"),
    "manuscript": Names("unpublished", "UNPD", "other"),
    "webpage": Names("misc", "ELEC", "webpage"),
    "dataset": Names("misc", "DATA", "data"),
    "software": Names("software", "COMP", "software"),
    "patent": Names("patent", "PAT", "patent"),
    "standard": Names("misc", "STAND", "standard"),
    "legal_case": Names("jurisdiction", "CASE", "legal-case"),
    "legislation": Names("legislation", "STAT", "legislation"),
}
_OTHER = Names("misc", "GEN", "other")


def names_of(record: Record) -> Names:
    return _NAMES.get(record.get("type", ""), _OTHER)


def iso_date(date: Date) -> str:
    return "-".join(f"{part:02}" for part in date["date-parts"][0])
