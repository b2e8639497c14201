"""GROBID's and AnyStyle's references as their files have them, and the parts that corpora have."""

import gzip
import hashlib
import json
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from elcrf_allennlp.engine.labels.partial import UNKNOWN
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of
from elcrf_allennlp.references.fields.text import letters_in
from elcrf_allennlp.sources.corpora.xml_corpus import xml_references
from elcrf_allennlp.sources.text import read_lines

NEAR = 0.6  # the cosine of two references' word counts, weighted by rarity
_ANYSTYLE = ("anystyle/core.xml", "anystyle_more/gold.xml", "anystyle_more/good.xml")


class Tagged(NamedTuple):
    source: str  # grobid, pmc, venice, or the name of an AnyStyle set
    part: str
    pieces: Pieces
    kind: str = ""  # the publisher's type, where the corpus has one


def data_folder() -> Path:
    return Path(os.environ.get("ELCRF_DATA") or "data").absolute()


def required(name: str) -> Path:
    if not (path := data_folder() / name).exists():
        remedy = "docs/references/parser.md says where to get it; set ELCRF_DATA"
        raise InputError(f"the corpus is missing. {remedy}", str(path))
    return path


def part_of(name: str) -> str:
    """By the hash of a GROBID file's name. The fifth that the first byte picks is never used."""
    digest = hashlib.sha256(name.encode()).digest()
    if digest[0] % 5 == 0:
        return "unused"
    # Half of all references are in citations.xml, which is no one paper's.
    return "train" if name == "citations.xml" else ("dev", "test", "train", "train")[digest[1] % 4]


def json_lines(name: str) -> Iterator[Any]:
    with gzip.open(required(name), "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def far_from(held_out: Sequence[str], texts: Sequence[str]) -> list[int]:
    """The positions of the texts that are no near-duplicate of a held-out one."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectors = TfidfVectorizer(strip_accents="unicode").fit_transform([*held_out, *texts])
    nearest = (vectors[len(held_out) :] @ vectors[: len(held_out)].T).max(1).toarray()[:, 0]
    return [i for i, cosine in enumerate(nearest) if cosine < NEAR]


def references() -> list[Tagged]:
    """Each text once."""
    return list({letters_of(one.pieces): one for one in (*_anystyle(), *_grobid())}.values())


def letters_of(pieces: Pieces) -> str:
    return letters_in(text_of(pieces))


def _read(path: Path) -> Iterator[Pieces]:
    """A field that has no name of ours lies outside."""
    reader = logging.getLogger(xml_references.__module__)
    reader.disabled = True  # it would list the few faults that these files are known to have
    try:
        found = list(xml_references(read_lines(str(path), encoding="utf-8"), str(path)))
    finally:
        reader.disabled = False
    for pieces, _ in found:
        names = (parents[0].name.strip(UNKNOWN) if parents else "" for _, parents in pieces)
        yield [Piece(re.sub(r"\s+", " ", p.text), n) for p, n in zip(pieces, names, strict=True)]


def _anystyle() -> Iterator[Tagged]:
    """These have no files to hold out, so a reference's letters decide its part."""
    for name in reversed(_ANYSTYLE):  # where two sets have a text, the more careful one wins
        for read in _read(required(name)):
            fields = (Piece(text.strip(), label) for text, label in read if label)
            pieces = [piece for field in fields for piece in (Piece(" "), field)][1:]
            digest = hashlib.sha256(letters_of(pieces).encode()).digest()
            part = {0: "dev", 1: "test"}.get(digest[1] % 16, "train")
            yield Tagged(Path(name).stem, part, pieces)


def _grobid() -> Iterator[Tagged]:
    for path in sorted(required("grobid/citations").glob("*.xml")):
        for pieces in _read(path):
            if letters_of(pieces):
                yield Tagged("grobid", part_of(path.name), pieces)
