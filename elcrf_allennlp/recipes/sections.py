"""GROBID's reference sections and whole papers, as labelled lines.

Some of these files are not well-formed, and all that matters in them is where a zone or a line
begins, so they are read by their tags alone.
"""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path

from elcrf_allennlp.recipes import corpora
from elcrf_allennlp.recipes.pieces import Piece, Pieces
from elcrf_allennlp.references.fields.text import letters_in
from elcrf_allennlp.references.finding.labels import BODY, FURNITURE, MORE, NOTE, NOTE_MORE, START

_TAG = re.compile(r"<(/?)(\w+)([^<>]*)>")
_ZONES = ("front", "body", "listBibl", "page", "note", "div", "titlePage", "other", "toc")
ENTRY = f"{START}|{MORE}"  # the papers don't say where a reference begins
_ANY_NOTE = f"{NOTE}|{NOTE_MORE}"
_HEADING = re.compile(r"(?i)[\W\dIVX]*(references?|bibliogra|literatur|works cited|références)")
_SHARED_LINES = 5  # a paper with so many lines of a held-out list is that list's paper
_FEWEST_IN_A_LIST = 12  # lines; fewer between two stretches of text may be footnotes


def _content(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each stretch of text, after the name and the attributes of the tag before it."""
    text = path.read_text("utf-8").partition("</teiHeader>")
    parts = _TAG.split(text[2] or text[0])
    for i in range(1, len(parts), 4):
        slash, name, attributes, after = parts[i : i + 4]
        yield slash + name, attributes, re.sub(r"\s+", " ", html.unescape(after))


def sections(parts: Sequence[str]) -> Iterator[Pieces]:
    """Each list, as its references (`START`) and what lies between, with their line ends."""
    for path in sorted(corpora.required("grobid/lists").glob("*.xml")):
        if corpora.part_of(path.name) in parts:
            found: Pieces = []
            for tag, _, text in _content(path):
                if tag in ("bibl", "/bibl", "listBibl"):
                    found.append(Piece("", START if tag == "bibl" else FURNITURE))
                if found:
                    found[-1] = Piece(found[-1].text + "\n" * (tag == "lb") + text, found[-1].label)
            end = "\n" * all("\n" not in text for text, _ in found)  # a few files mark no line
            ended = (Piece(text + end * bool(text.strip()), label) for text, label in found)
            yield [
                Piece(re.sub(r" *\n[\n ]*", "\n", t), label) for t, label in ended if t.strip(" ")
            ]


def as_lines(section: Pieces) -> Pieces:
    """A piece for each line. Most references that lack the line end before them get one."""
    found: Pieces = []
    for (before, _), (text, label) in pairwise([Piece("\n"), *section]):
        for i, line in enumerate(filter(str.strip, text.split("\n"))):
            if not i and before.rstrip(" ").endswith(";"):  # a second work under one number
                found[-1] = found[-1]._replace(text=f"{found[-1].text} {line.strip()}")
            else:
                found.append(Piece(line.strip(), MORE if label == START and i else label))
    return found


@cache
def papers(for_development: bool) -> list[Pieces]:
    """A piece for each line. None is the paper of a list that cutting is scored on."""
    scored = (text for some in sections(["dev", "test"]) for text, _ in as_lines(some))
    held_out = {letters for letters in map(letters_in, scored) if len(letters) > 30}
    found = []
    for path in sorted(corpora.required("grobid/documents").glob("*.xml")):
        if (corpora.part_of(path.name) == "dev") == for_development:
            lines = _labelled(_zoned(path))
            if sum(letters_in(text) in held_out for text, _ in lines) < _SHARED_LINES:
                found.append(lines)
    return found


def _zoned(path: Path) -> Pieces:
    """A line is in the zone of its first word."""
    lines, zone, fresh = Pieces(), "body", True
    for tag, attributes, text in _content(path):
        if tag in _ZONES:
            zone, fresh = "footnote" if "footnote" in attributes else tag, True
        fresh = fresh or tag == "lb"
        if text.strip():
            before, own = ("", zone) if fresh else lines.pop()
            lines.append(Piece(f"{before} {text.strip()}".lstrip(), own))
            fresh = False
    return lines


def _labelled(zoned: Pieces) -> Pieces:
    found: Pieces = []
    runs = [(zone, [text for text, _ in run]) for zone, run in groupby(zoned, lambda p: p.label)]
    lengths = [len(texts) for zone, texts in runs if zone == "listBibl"]
    in_notes = len(lengths) > 2 and sorted(lengths)[len(lengths) // 2] < _FEWEST_IN_A_LIST
    labels = {
        "listBibl": f"{ENTRY}|{_ANY_NOTE}" if in_notes else ENTRY,
        "footnote": f"{FURNITURE}|{BODY}|{_ANY_NOTE}",
        **dict.fromkeys(("note", "page"), FURNITURE),
    }
    for zone, texts in runs:
        for text in texts:
            is_heading = zone == "listBibl" and len(text) < 30 and _HEADING.match(text)
            found.append(Piece(text, FURNITURE if is_heading else labels.get(zone, BODY)))
    return found
