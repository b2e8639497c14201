"""What each format calls a field, and a type of work."""

import re
from functools import cache, lru_cache

RIS, MEDLINE, WOS = "ris", "medline", "web-of-science"
BIBTEX, CSL, ENDNOTE, TABLE = "bibtex", "csl", "endnote-xml", "table"

# A field is a variable of CSL's, or a part of one. Its tags in RIS, in MEDLINE and in Web of
# Science's text come first, and then its names in BibTeX and in tables; in each, the best first.
_FIELDS = {
    "id": ("ID LB", "", "", "citationkey id key recordid refid"),
    "type": ("TY", "", "DT PT", "entrytype itemtype referencetype documenttype publicationtype"),
    "author": ("AU", "FAU AU", "AF AU", "author authors authornames firstauthors creator"),
    "body": ("A1", "CN", "CA", "groupauthors corporateauthor"),
    "editor": ("A2 ED", "FED ED", "BE", "editor editors bookeditors"),
    "translator": ("A4", "", "", "translator"),
    "title": (
        *("TI T1 CT", "TI", "TI"),
        "title articletitle documenttitle itemtitle primarytitle papertitle",
    ),
    "subtitle": ("", "", "", "subtitle"),
    "container-title": (
        *("T2 BT JF JO JA J2", "JT BTI TA", "SO JI"),
        "containertitle journal journaltitle journalname booktitle sourcetitle publicationtitle "
        "journalbook secondarytitle publication",
    ),
    "collection-title": ("T3", "CTI", "SE", "collectiontitle series seriestitle bookseriestitle"),
    "volume": ("VL", "VI", "VL", "volume vol journalvolume"),
    "issue": ("IS", "IP", "IS", "issue journalissue"),
    "number": ("", "", "", "number"),
    "page": ("SP", "PG", "BP", "page pages pagination pagestart startpage firstpage"),
    "last page": ("EP", "", "EP", "pageend endpage lastpage"),
    "article number": ("C7", "", "AR", "artnumber artno articlenumber articleno"),
    "year": ("", "", "PY", "year publicationyear pubyear publishedyear yearpublished"),
    "date": (
        *("PY Y1 DA", "DP", "PD EA"),
        "issued date dateofpublication publicationdate pubdate datepublished",
    ),
    "month": ("", "", "", "month"),
    "day": ("", "", "", "day"),
    "accessed": ("Y2", "", "", "accessed urldate accessdate"),
    "original-date": ("OP", "", "", "originaldate origdate"),
    "publisher": ("PB PU", "PB", "PU", "publisher school institution organization"),
    "publisher-place": ("CY PI", "", "PI", "publisherplace address location place"),
    "edition": ("ET", "EN", "", "edition"),
    "version": ("", "", "", "version"),
    "status": ("", "", "", "pubstate"),
    "genre": ("", "", "", "genre type"),
    "ISBN": ("", "ISBN", "BN", "isbn isbns"),
    "ISSN": ("", "IS", "SN EI", "issn eissn"),
    "ISBN or ISSN": ("SN", "", "", ""),
    "DOI": ("DO DI L3", "LID AID", "DI", "doi itemdoi"),
    "PMID": ("PM", "PMID", "PM", "pmid pubmedid medlinepmid"),
    "PMCID": ("", "PMC", "", "pmcid"),
    "eprint": ("", "", "", "eprint"),
    "eprint kind": ("", "", "", "eprinttype archiveprefix"),
    "URL": ("UR", "", "", "url link"),
    "other link": ("L2 LK", "", "", "doilink fulltextlink openurllink"),
    "custom": ("C2 C5 U1", "", "", ""),
    "extra": ("M2", "", "", "extra"),
    "abstract": ("AB N2", "AB", "AB", "abstract abstractnote"),
    "keyword": (
        *("KW", "OT MH", "DE ID"),
        "keyword keywords authorkeywords indexkeywords keywordsplus manualtags automatictags",
    ),
    "language": ("LA", "LA", "LA", "language languageoforiginaldocument articlelanguage"),
    "note": ("N1", "", "", "note notes"),
    "archive": ("DB DP", "", "", "archive database librarycatalog"),
    "source": ("", "", "", "source"),
    "archive_location": (
        *("AN U2", "PMID", "UT"),
        "archivelocation accession accessionnumber uniqueid utuniquewosid eid pui "
        "embaseaccessionid",
    ),
    "citation": ("", "", "", "citation"),
    # CSL has no variable for these, and RIS has a tag.
    "affiliation": ("AD", "AD", "C1", "affiliation affiliations"),
    "publication type": ("M3", "PT", "DT", "documenttype publicationtype"),
}
_TAGGED = (RIS, MEDLINE, WOS)
BEST_IN_RIS = {field: tags.split()[0] for field, (tags, *_) in _FIELDS.items() if tags}

# By type, the tags of RIS that mean another field there, or with "", none.
_PERIODICAL = {"JF": "periodical", "JO": "periodical"}  # EBSCO's T2 may be a second title
_WHOLE = {"T2": "collection-title", "BT": "title", "A3": "editor"}
_NUMBERED = {"SN": "number", "M3": "genre"}
RIS_BY_TYPE = {
    **dict.fromkeys(("article-journal", "article-magazine", "article-newspaper"), _PERIODICAL),
    "book": _WHOLE | {"SP": "", "EP": ""},  # they count its pages
    "thesis": _WHOLE | {"SP": "", "EP": "", "M3": "genre"},
    "report": _WHOLE | _NUMBERED,
    "standard": _WHOLE | _NUMBERED,
    "patent": {"SN": "number"},
    "manuscript": {"M3": "genre"},
    "paper-conference": {"C3": "proceedings"},
    "software": {"ET": "version"},
    "dataset": {"ET": "version"},
    "legal_case": {"PB": "authority", "A2": "container-title"},
}

# EndNote's XML has the fields of its RIS, under other names.
ENDNOTE_TAGS = {
    **{"rec-number": "ID", "label": "LB", "ref-type": "TY", "contributors/authors/author": "AU"},
    "contributors/secondary-authors/author": "A2",
    "contributors/tertiary-authors/author": "A3",
    "contributors/subsidiary-authors/author": "A4",
    **{"titles/title": "TI", "titles/secondary-title": "T2", "titles/tertiary-title": "T3"},
    **{"periodical/full-title": "JA", "titles/alt-title": "J2", "auth-address": "AD"},
    **{"volume": "VL", "number": "IS", "pages": "SP", "edition": "ET", "isbn": "SN"},
    **{"dates/year": "PY", "dates/pub-dates/date": "DA", "publisher": "PB", "pub-location": "CY"},
    **{"electronic-resource-num": "DO", "accession-num": "AN", "work-type": "M3"},
    **{"urls/related-urls/url": "UR", "urls/web-urls/url": "UR", "language": "LA"},
    **{"abstract": "AB", "keywords/keyword": "KW", "notes": "N1"},
    **{"remote-database-name": "DB", "remote-database-provider": "DP"},
    **{f"custom{n}": f"C{n}" for n in (2, 3, 5, 7)},
}
# EndNote's own meanings, beyond those of RIS. A whole work's `A2` is the editor of its series.
_OF_A_SERIES = {"A2": "", "IS": ""}
ENDNOTE_BY_TYPE = {
    **dict.fromkeys(("book", "report"), _OF_A_SERIES),
    "thesis": _OF_A_SERIES | {"T2": "", "VL": "genre"},  # its department, and its degree
    "chapter": {"IS": ""},
    "webpage": {"VL": "", "IS": "", "ET": ""},  # when it was seen, and what it is
}

_TYPES = {
    "article-journal": "jour ejour jfull abst inpr j article journalarticle electronicarticle "
    "review letter editorial editorialmaterial note erratum correction meetingabstract "
    "conferenceabstract articleinpress",
    "article-magazine": "mgzn magazinearticle magazine",
    "article-newspaper": "news newspaperarticle newspaper",
    "article": "preprint",
    "book": "book ebook edbook b editedbook electronicbook mvbook proceedings collection",
    "chapter": "chap echap chapter incollection inbook booksection bookchapter",
    "paper-conference": "conf cpaper c inproceedings conference conferencepaper proceedingspaper "
    "conferenceproceedings",
    "thesis": "thes thesis phdthesis mastersthesis dissertation",
    "report": "rprt govdoc report techreport governmentdocument",
    "manuscript": "unpd unpb manscpt manuscript unpublished unpublishedwork",
    "webpage": "elec web blog webpage online blogpost",
    "dataset": "data dbase dataset",
    "software": "comp software computerprogram",
    "patent": "pat p patent",
    "standard": "stand standard",
    "legal_case": "case jurisdiction",
    "legislation": "stat statute legislation",
    "document": "gen generic document",
}
_TYPE_OF = {name: kind for kind, names in _TYPES.items() for name in names.split()}
_TYPE_OF |= {re.sub("[-_]", "", kind): kind for kind in _TYPES if kind != "article"}


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    """`Art. No.` is `artno`."""
    return re.sub(r"[\W_]", "", name.lower())


def type_named(name: str) -> str:
    """Of `Article; Early Access`, the first counts. It is empty for a name that we don't know."""
    return _TYPE_OF.get(bare(name.partition(";")[0]), "")


@cache
def _tags(format: str) -> dict[str, list[tuple[str, int]]]:
    found: dict[str, list[tuple[str, int]]] = {}
    for field, (*tagged, named) in _FIELDS.items():
        tags = tagged[_TAGGED.index(format)] if format in _TAGGED else named
        for rank, tag in enumerate(tags.split()):
            found.setdefault(tag, []).append((field, rank))
    return found


def fields_of(tag: str, format: str) -> list[tuple[str, int]]:
    """Those that a tag feeds, each with the tag's rank among that field's."""
    if format in _TAGGED:
        return _tags(format).get(tag, [])
    of_wos = _tags(WOS).get(tag, []) if format == TABLE else []  # its tab-delimited export
    return _tags(format).get(bare(tag), of_wos)
