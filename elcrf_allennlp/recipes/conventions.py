"""The corpora in the parser's labels. Marks and words such as "pp." go outside the fields, and
where a corpus says less than the labels do, a piece gets all that it may be."""

import re
from collections.abc import Iterator

from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.recipes.name_parts import name_parts
from elcrf_allennlp.recipes.pieces import Piece, Pieces
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.text import letters_in

_LABELS = {
    **dict.fromkeys(("doi", "url", "isbn"), "identifier"),
    **dict.fromkeys(("medium", "source", "chapter"), "note"),
    **dict.fromkeys(("director", "producer"), "?"),
    "institution": "publisher",
}


def _any(*kinds: str, more: str = "") -> frozenset[str]:
    listed = (word for kind in kinds for word in words.listed(kind))
    return frozenset(re.findall(r"[^\W\d]+", " ".join((*listed, more))))


_SHORT_ROLES = "ed eds edd hg hgg and with compiled comp compilador comps org orgs coordinador en"
_IN_NAMES = frozenset(("von", "de", "la", "v", "a", "c", "di", "it"))  # as well as in roles
_ROLES = _any("in", "editor", "translator", more=_SHORT_ROLES) - _IN_NAMES
_LOCATORS = _any("volume", "issue", "page", more="n nº of 제 권 호 집 쪽 第 卷 期 页 号 巻")
_LINKS = _any("accessed", more="doi url available at from online on last retirado de le en em am")
_EDGES = {
    "editor": _ROLES,
    "translator": _ROLES | {"par"},
    "author": frozenset(("ed", "eds", "editor", "editors", "hrsg", "dir", "by")),
    **dict.fromkeys(("container-title", "journal"), frozenset(("in", "dans", "en"))),
    **dict.fromkeys(("pages", "volume", "issue"), _LOCATORS),
    "identifier": _LINKS,
    "edition": _any("edition"),
}
_OUTSIDE = _ROLES | _LOCATORS | _LINKS | {"et", "al", "italic", "i"}
_UNTAGGED = "|note|edition|citation-number|genre|identifier|accessed|status|version"
_LOOSE = ("pmc", "venice")  # these leave whole fields untagged
_STATUS = re.compile(rf"\W*{words.pattern('status')}\W*")
_OWN_IN = re.compile(r"In (?:Vi[tv]r?o|Silico|Situ|Practice)\b")  # journals
_ACCESSED, _ISSUE = re.compile(words.pattern("accessed")), _any("issue", more="n nº")
_EDITION = re.compile(rf"\W*\w+\W* ?{words.pattern('edition')}\W*")
_GENRE = re.compile(
    rf"{words.pattern('thesis')}|(?i:report|paper|manuscript|preprint|patent|package)"
)
_NEWER = re.compile(rf"{words.pattern('status')}|(?i:version)")
_COUNTRY = re.compile(r"\W*U\W*S\W*A\W*")  # which ends a journal's name
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_OTHERS = re.compile(rf"[^\w.]*(?:{words.pattern('others')}|et\W*al)\W*$")
_CLOSERS = {")": "(", "]": "[", "”": "“", "»": "«", '"': '"'}


def harmonised(pieces: Pieces, source: str) -> Pieces:
    found: Pieces = []
    for text, label in pieces:
        label = _LABELS.get(label, label)
        lead = "".join(piece.text for piece in found[-6:])[-20:]
        if label == "note" and _EDITION.fullmatch(text):
            label = "edition"
        found = [piece for piece in found if piece.text]
        if label == "location" and _COUNTRY.fullmatch(text) and _ends_in_a_journal(found):
            text, label = found.pop(-2).text + found.pop().text + text, "journal"
        if label == "date" and _ACCESSED.search(lead):
            label = "accessed"
        if label in ("note", "date", "pages", "volume", "") and _STATUS.fullmatch(text):
            label = "status"
        if not label or (label == "note" and _ACCESSED.search(text)):
            found += _by_word(text, "?" if source in _LOOSE else _UNTAGGED)
        elif label == "note" and _LINKS.issuperset(_words(text)):
            found.append(Piece(text))
        elif label == "volume" and source not in ("grobid", *_LOOSE):
            found += _locators(text)
        else:
            before, core, after = _trimmed(text, label)
            found += Piece(before), *_field(core, label), Piece(after)
    return [piece for piece in found if piece.text]


def _ends_in_a_journal(pieces: Pieces) -> bool:
    return len(pieces) > 1 and pieces[-2].label == "journal" and not pieces[-1].text.strip(". ")


def _field(text: str, label: str) -> Pieces:
    if label in ("author", "editor", "translator"):
        return name_parts(text, label)
    if label == "collaboration":
        return [Piece(text, "author/organisation")]
    if label == "date" and len(set(_YEAR.findall(text))) > 1:
        return [Piece(text, "date|original-date|")]
    if label == "note":  # which holds whatever the labeller had no name for
        others = "|genre" * bool(_GENRE.search(text))
        others += "|identifier|" * bool(re.search(r"\d", text))
        others += "|status|version" * bool(_NEWER.search(text))
        return [Piece(text, "note" + others)]
    if label == "genre" and re.search(r"\d", text):
        return list(_by_word(text, "genre|identifier|version|", marks="genre|identifier|version|"))
    return [Piece(text, label)]


def _words(text: str) -> Iterator[str]:
    return filter(None, map(letters_in, find_tokens("reference", text).words))


def _by_word(text: str, label: str, marks: str = "?") -> Iterator[Piece]:
    """Words that we know as fillers are outside, and so are the marks if all are such words."""
    if _OUTSIDE.issuperset(_words(text)):
        yield Piece(text)
        return
    for part in re.split(r"(\w+)", text):
        yield Piece(part, label if letters_in(part) else marks)


def _trimmed(text: str, label: str) -> tuple[str, str, str]:
    split, edge = find_tokens("reference", text), _EDGES.get(label, frozenset())
    tokens, people = split.words, label in ("author", "editor", "translator")
    edge = frozenset() if _OWN_IN.match(text) else edge

    def kept(token: str) -> bool:
        named = people and token in ("Ed", "ED") and token == tokens[0]
        return bool(letters_in(token)) and (named or letters_in(token) not in edge)

    inner = [t for t, token in enumerate(tokens) if kept(token)]
    if label in ("pages", "volume", "issue") and inner and inner[0]:  # the S of S12
        lead = inner[0] - 1
        if split[lead][1] == split[lead + 1][0] and tokens[lead] in ("S", "P", "s", "v"):
            inner.insert(0, lead)
    if not inner:  # such as the dash that repeats an author
        inner = [t for t, token in enumerate(tokens) if people and set(token) <= set("-–—_")]
    if not inner:
        return text, "", ""
    first, last = inner[0], inner[-1]
    if label in ("title", "container-title", "journal"):  # "in" may end a title
        last = max(t for t, token in enumerate(tokens) if letters_in(token))
    while last + 1 < len(tokens):
        mark, held = tokens[last + 1], tokens[first : last + 1]
        unclosed = held.count(_CLOSERS.get(mark, "")) > held.count(mark) * (mark != '"')
        if not (mark in "?!" or (unclosed and (mark != '"' or held.count(mark) % 2))):
            break
        last += 1
    start, end = split[first][0], split[last][1]
    if people and (others := _OTHERS.search(text, start, end)) and others.start() > start:
        end = others.start()
    return text[:start], text[start:end], text[end:]


def _locators(text: str) -> Iterator[Piece]:
    """AnyStyle's `volume`, which may hold a year, an issue and pages."""
    expected, parts = "volume", re.split(r"(\w+(?:[-–/]\w+)*)", text)
    for i, part in enumerate(parts):
        if not i % 2 or letters_in(part) in _LOCATORS or part == "italic":
            expected = "issue" if letters_in(part) in _ISSUE else expected
            yield Piece(part)
        elif _YEAR.fullmatch(part) and parts[i + 1].startswith(";"):
            yield Piece(part, "date")
        elif re.fullmatch(r"\d+[-–]\d+", part) and ":" in parts[i - 1]:
            yield Piece(part, "pages")
        else:
            label = expected if re.search(r"\d|^[IVXLC]+$", part) else "?"
            yield Piece(part, label)
            expected = "issue" if label == "volume" else "?"
