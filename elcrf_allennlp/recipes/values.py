"""Real titles, names, journals and publishers, for the grammars to fill styles with.

Each value is a piece whose label is a field, or the pool that it belongs in.
"""

import gzip
import random
import re
import unicodedata
from collections.abc import Iterator

from elcrf_allennlp.recipes import pmc
from elcrf_allennlp.recipes.corpora import json_lines, required
from elcrf_allennlp.recipes.pieces import Piece, Pieces

# Of each source's records, so that no field of study leads.
_SHARES = {"pmc": 0.5, "glottolog": 0.6, "dblp": 0.4, "journals": 0.4}
_OF_BIBTEX = {
    **{"journal": "journal", "booktitle": "container-title", "series": "collection-title"},
    **{"title": "title", "publisher": "publisher", "address": "location"},
}
# Catalogues put remarks and other fields into a value. Only what looks clean is taken.
_CLEAN_NAME = re.compile(r"(?!and )[^\W\d_][^\d:;()\[\]\\_=]{1,60}")
_CLEAN_TITLE = re.compile(r"[^\\$\[\]=/]{6,220}")
_ACRONYM = re.compile(r"([A-Z][\w-]{1,9}) \d{4}")


def values(rng: random.Random) -> Iterator[Pieces]:
    for pieces in (*_of_pmc(rng), *_of_bibtex(rng), *_journals(rng)):
        trimmed = (Piece(text.strip(" ,;:“”"), label) for text, label in pieces)
        yield [_less_its_stop(piece) for piece in trimmed if _is_clean(piece)]


def _is_clean(piece: Piece) -> bool:
    is_title = piece.label in ("title", "container-title", "proceedings")
    return bool(
        _CLEAN_NAME.fullmatch(piece.text) or (is_title and _CLEAN_TITLE.fullmatch(piece.text))
    )


def _less_its_stop(piece: Piece) -> Piece:
    is_short = piece.label in ("journal", "abbreviation") and ". " in piece.text
    return piece if is_short else piece._replace(text=piece.text.rstrip("."))


def _of_pmc(rng: random.Random) -> Iterator[Pieces]:
    for name in ("tagged", "fields"):
        for article in json_lines(f"pmc/{name}.jsonl.gz"):
            is_free = pmc.part_of(article["doi"]) == "train"
            for citation in pmc.citations(article) if is_free else ():
                if citation.get("publication-type") != "journal" or rng.random() < _SHARES["pmc"]:
                    yield [piece for piece in pmc.printed(citation) if piece.label]


def _of_bibtex(rng: random.Random) -> Iterator[Pieces]:
    for name in ("glottolog", "dblp"):
        for entry in json_lines(f"values/{name}.jsonl.gz"):
            if rng.random() < _SHARES[name]:
                entry = {key: _plain(str(value)) for key, value in entry.items()}
                meeting = [_meeting(entry.pop("booktitle", ""), rng)] if name == "dblp" else []
                fields = [Piece(entry[k], label) for k, label in _OF_BIBTEX.items() if k in entry]
                yield [*fields, *meeting, *_names(entry)]


def _plain(value: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[{}]", "", value).replace("ı\u0301", "í"))


def _meeting(title: str, rng: random.Random) -> Piece:
    """DBLP adds the acronym, the place and the days. Citations mostly have a part of that."""
    parts = title.split(", ")
    acronym = next(filter(None, map(_ACRONYM.fullmatch, parts)), None)
    forms = [parts[0], *([acronym[1], f"{parts[0]} ({acronym[0]})"] if acronym else ())]
    return Piece(rng.choice(forms), "proceedings")


def _names(entry: dict[str, str]) -> Iterator[Piece]:
    """Only where the form shows which part is which."""
    for person in entry.get("author", "").split(" and ")[:3]:
        parts = person.split(", ") if "," in person else person.split()[::-1]
        if len(parts) == 2 and parts[0].count(" ") < 3 and "." not in parts[0]:
            yield from (Piece(parts[0], "family"), Piece(parts[1].partition(" ")[0], "given"))


def _journals(rng: random.Random) -> Iterator[Pieces]:
    with gzip.open(required("values/journals.tsv.gz"), "rt", encoding="utf-8") as file:
        for line in file:
            name, _, short = line.rstrip("\n").partition("\t")
            if rng.random() < _SHARES["journals"]:
                yield [Piece(name, "journal"), Piece(short, "abbreviation")]
