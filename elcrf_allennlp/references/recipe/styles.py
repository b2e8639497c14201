"""Citation styles, as templates.

A template is a list of items, split at `|`. Each item holds one `$field` with the words and marks
that go with it, and is left out when the work lacks that field. Text before a `~` lies outside the
field, and a `?` in front marks an item that is often left out. ` / ` offers a choice between whole
templates. Spacing around marks is not modelled, since the tokenizer ignores it.
"""

from typing import NamedTuple


class Style(NamedTuple):
    weight: int
    numbered: float  # the share of references that have a marker
    names: str  # a key of `rendering.NAME_FORMS`, or several to choose from
    conjunction: str  # before the last author
    article: str
    book: str
    chapter: str
    other: str  # where `$source` stands for the thesis, report, preprint or address fields
    abbreviates: float = 0.3  # the share of journal names that are abbreviated
    first_page_only: bool = False


_IDS = "|doi:$doi|$web"
_AMS_BOOK = "$authors,|$title,|$edition ed.,|$series,|vol. $volume,|$publisher,|$address,|$year."
_AMS_CHAPTER = (
    "$authors,|$title,|in ~$booktitle|($editor, eds.),|$series,|vol. $volume,|$publisher,"
    "|$address,|$year,|pp. $pages."
)
_PHYSICS_BOOK = "$authors,|$title|($publisher,|$address,|$year)."
_PHYSICS_CHAPTER = (
    "$authors,|in ~$booktitle,|edited by $editor|($publisher,|$address,|$year),|p. $pages."
)
_PHYSICS_OTHER = "$authors,|?$title,|$source,|?($year)."
_ASTRO_BOOK = "$authors|$year,|$title|($address:|$publisher)"
_ASTRO_CHAPTER = "$authors|$year,|in ~$booktitle,|ed. $editor|($address:|$publisher),|$pages"
_ASTRO_OTHER = "$authors|$year,|$source,"
_YEAR_BOOK = "$authors|($year).|$title.|$edition edn.|$series|$volume.|$publisher,|$address."
_YEAR_CHAPTER = (
    "$authors|($year).|$title.|In ~$booktitle|($editor, eds.)|$pages.|$publisher,|$address."
)
_YEAR_OTHER = "$authors|($year).|$title.|$source,|Available at ~$web."
_PLAIN_BOOK = "$authors.|$title.|$series.|$publisher,|$address,|$edition edition,|$year."
_PLAIN_CHAPTER = (
    "$authors.|$title.|In ~$editor, editors,|In ~$booktitle,|volume $volume of|$series,"
    "|pages $pages,|$address,|$month|$year.|$publisher."
    " / $authors.|$title.|In ~$booktitle,|pages $pages.|$publisher,|$year."
)
_PLAIN_OTHER = "$authors.|$title.|$source,|$month|$year.|$web."

STYLES = {
    "AMS": Style(
        14, 0.85, "F.Last F.Last First_Last", "and",
        "$authors,|$title,|$journal|$volume|($year),|?no. $number,|$pages.|?$review"
        " / $authors,|$title,|$journal,|$volume|($year),|pp. $pages."
        " / $authors,|$title.|$journal|$volume|($year),|$pages.|$reference_id.",
        _AMS_BOOK, _AMS_CHAPTER, "$authors,|$title,|$source,|?$year.", 0.75,
    ),
    "APS": Style(
        14, 0.85, "F.Last", "and",
        "$authors,|$journal|$volume,|$pages|($year).|[$reference_id]."
        " / $authors,|$journal|$volume,|$pages|($year);"
        " / $authors,|?$title,|$journal|$volume,|$pages|($year).",
        _PHYSICS_BOOK, _PHYSICS_CHAPTER, _PHYSICS_OTHER, 0.9, True,
    ),
    "Elsevier physics": Style(
        9, 0.5, "F.Last", "",
        "$authors,|$journal|$volume|($year)|$pages;|$reference_id;"
        " / $authors,|?“$title,”|$journal|$volume|($year)|$pages.|[$reference_id]."
        " / $authors,|$journal|$volume,|$year,|$pages",
        _PHYSICS_BOOK, _PHYSICS_CHAPTER, _PHYSICS_OTHER, 0.9, True,
    ),
    "AAS": Style(
        13, 0.05, "Last,F.", "&", "$authors|$year,|$journal,|$volume,|$pages",
        _ASTRO_BOOK, _ASTRO_CHAPTER, _ASTRO_OTHER, 1.0, True,
    ),
    "MNRAS": Style(
        6, 0.05, "Last_F.", "", "$authors,|$year,|$journal,|$volume,|$pages",
        _ASTRO_BOOK, _ASTRO_CHAPTER, _ASTRO_OTHER, 1.0, True,
    ),
    "BibTeX plain": Style(
        12, 0.85, "F.Last First_Last", "and",
        "$authors.|$title.|$journal,|$volume|($number):|$pages,|$month|$year." + _IDS
        + " / $authors.|$title.|$journal,|$volume:|$pages,|$year.",
        _PLAIN_BOOK, _PLAIN_CHAPTER, _PLAIN_OTHER,
    ),
    "IMS": Style(
        6, 0.5, "Last,F.", "and", "$authors|($year).|$title.|$journal|$volume|$pages.|?$review",
        _YEAR_BOOK, _YEAR_CHAPTER, _YEAR_OTHER, 0.8,
    ),
    "APA": Style(
        6, 0.05, "Last,F.", "&",
        "$authors|($year).|$title.|$journal,|$volume|($number),|$pages.|https://doi.org/$doi"
        " / $authors|($year).|$title.|$journal,|$volume,|$pages.|Retrieved from ~$web",
        "$authors|($year).|$title|($edition ed.).|$address:|$publisher.",
        "$authors|($year).|$title.|In ~$editor (Eds.),|In ~$booktitle"
        "|(pp. $pages).|$address:|$publisher.",
        _YEAR_OTHER, 0.0,
    ),
    "Harvard": Style(
        5, 0.05, "Last,F. Last_F.", "and",
        "$authors|($year)|‘$title’,|$journal,|$volume|($number),|pp. $pages." + _IDS
        + " / $authors|($year)|$title,|$journal,|$volume,|$number:|$pages."
        " / $authors,|$year.|$title.|$journal|$volume,|$pages.",
        "$authors|($year)|$title.|$edition edn.|$address:|$publisher.", _YEAR_CHAPTER, _YEAR_OTHER,
    ),
    "IEEE": Style(
        5, 0.85, "F.Last", "and",
        "$authors,|“$title,”|$journal,|vol. $volume,|?no. $number,|pp. $pages,"
        "|$month|$year.|doi: $doi.",
        "$authors,|$title,|$edition ed.|$address:|$publisher,|$year.",
        "$authors,|“$title,”|in ~$booktitle,|$editor, Eds.|$address,|$month|$year,|pp. $pages.",
        "$authors,|“$title,”|$source,|$year.", 0.6,
    ),
    "Vancouver": Style(
        5, 0.5, "Last_FM", "",
        "$authors.|$title.|$journal.|$year;|$volume|($number):|$pages." + _IDS
        + " / $authors.|$title.|$journal|$year;|$volume:|$pages."
        " / $authors|($year)|$title.|$journal|$volume:|$pages",
        "$authors.|$title.|$edition ed.|$address:|$publisher;|$year.",
        "$authors.|$title.|In: ~$editor, editors.|In: ~$booktitle.|$address:"
        "|$publisher;|$year.|p. $pages.",
        "$authors.|$title.|$source;|$year.", 0.9,
    ),
    "Springer LNCS": Style(
        4, 0.85, "Last,F.", "",
        "$authors:|$title.|$journal|$volume|?($number),|$pages|($year)" + _IDS,
        "$authors:|$title.|$publisher,|$address|($year)",
        "$authors:|$title.|In: ~$editor (eds.)|In: ~$booktitle.|$series,|vol. $volume,|pp. $pages."
        "|$publisher,|$address|($year)",
        "$authors:|$title.|$source|($year)", 0.7,
    ),
    "Chicago": Style(
        3, 0.05, "Last,First", "and",
        "$authors.|“$title.”|$journal|$volume,|no. $number|($year):|$pages.|https://doi.org/$doi."
        " / $authors.|$year.|“$title.”|$journal|$volume|($number):|$pages.",
        "$authors.|$title.|$edition ed.|$address:|$publisher,|$year."
        " / $authors.|$year.|$title.|$address:|$publisher.",
        "$authors.|“$title.”|In ~$booktitle,|edited by $editor,|$pages."
        "|$address:|$publisher,|$year.",
        "$authors.|“$title.”|$source,|$year.", 0.0,
    ),
    "MLA": Style(
        2, 0.05, "Last,First", "and",
        "$authors.|“$title.”|$journal,|vol. $volume,|no. $number,|$year,|pp. $pages.|$web.",
        "$authors.|$title.|$edition ed.,|$publisher,|$year.",
        "$authors.|“$title.”|$booktitle,|edited by $editor,|$publisher,|$year,|pp. $pages.",
        "$authors.|$title.|$source,|$year.", 0.0,
    ),
    "Nature": Style(
        3, 0.85, "Last,F.", "&", "$authors|$title.|$journal|$volume,|$pages|($year).",
        "$authors|$title|($publisher,|$year).", _PHYSICS_CHAPTER, "$authors"
        "|$title.|$source|($year).", 0.9,
    ),
    "IOP": Style(
        2, 0.85, "Last_F", "and", "$authors|$year|?$title|$journal|$volume|$pages|($reference_id)",
        "$authors|$year|$title|($address:"
        "|$publisher)", _ASTRO_CHAPTER, "$authors|$year|$title|$source", 0.9,
    ),
    "ACM": Style(
        2, 0.85, "First_Last", "and",
        "$authors.|$year.|$title.|$journal|$volume,|$number,|$pages.|https://doi.org/$doi",
        "$authors.|$year.|$title|($edition ed.).|$publisher,|$address.",
        "$authors.|$year.|$title.|In ~$booktitle.|$publisher,|$address,|$pages.",
        "$authors.|$year.|$title.|$source.",
    ),
}  # fmt: skip
