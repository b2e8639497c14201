"""Family and given names in a list that a corpus leaves whole, where its form leaves no doubt."""

import re
from itertools import groupby

from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.recipes.pieces import Piece, Pieces
from elcrf_allennlp.references.fields import words

_PARTICLES = re.compile("v[ao]n|de[nrl]?|della|d[iaou]|d[ao]s|l[ae]|te[nr]|zu|el")
_JOINS = frozenset((*words.listed("and"), "&", ";", "/", "y", "with", "·", "․", "、", "，", "・"))
_ORGANISATION = frozenset(words.listed("organisation"))

# Over a letter a token: Initials, a Word, a particle, an Uncased name, a suffix (j) and a joiner.
# The group `either` is a middle name or the start of a family name.
_INITIALS_FIRST = r"(?P<given>I[I.]*)(?P<either>W*?)(?P<family>p*W)(?:,?j\.?)?"
_INITIALS_LAST = r"(?P<family>p*W[Wp]*)j?,?(?P<given>I(?:\.?I)*p*)\.?(?:,?j\.?)?"
_NATURAL = r"(?P<given>WI*)(?P<either>W*?)(?P<family>p*W)(?:,?j\.?)?"
_INVERTED = r"(?P<family>p*W+),(?P<given>W[WI]*p*)(?:,?j\.?)?"
_CAPITALS_FIRST = r"(?P<family>W)(?P<given>WI*)"  # MARTIN Paul
# The forms that the first person may have, and those of the others.
_LISTS = (
    ([_INITIALS_LAST], [_INITIALS_LAST]),
    ([_INITIALS_FIRST, _NATURAL], [_INITIALS_FIRST, _NATURAL]),
    ([_INVERTED, _INITIALS_LAST], [_INVERTED, _INITIALS_LAST]),
    ([_INVERTED, _INITIALS_LAST], [_INITIALS_FIRST, _NATURAL]),
    (["(?P<family>U)"], ["(?P<family>U)"]),
)


def _kind(token: str) -> str:
    if token in (",", "."):
        return token
    if token in _JOINS:
        return "&"
    if token in ("Jr", "Sr", "III"):
        return "j"
    if _PARTICLES.fullmatch(token):
        return "p"
    letters = re.sub(r"[-.]", "", token)
    if letters.isupper() and len(letters) < 4:
        return "I"
    if letters.isalpha() and letters.upper() == letters.lower():
        return "U"
    return "W" if token[0].isupper() and token.lower() not in _ORGANISATION else "x"


def _read(kinds: str, first: list[str], others: list[str]) -> list[str] | None:
    parts, position = [""] * len(kinds), 0
    while position < len(kinds):
        forms = (re.compile(rf"{form}(?:[,&]+|$)") for form in (others if position else first))
        person = next(filter(None, (form.match(kinds, position) for form in forms)), None)
        if person is None:
            return None
        for part in person.groupdict():
            parts[person.start(part) : person.end(part)] = [part] * len(person[part])
        position = person.end()
    return parts


def name_parts(text: str, role: str) -> Pieces:
    split = find_tokens("reference", text)
    kinds = "".join(map(_kind, split.words))
    opens_in_capitals = kinds[:2] == "WW" and split.words[0].isupper() and split.words[1].istitle()
    lists = [([_CAPITALS_FIRST], [_CAPITALS_FIRST])] if opens_in_capitals else _LISTS
    parts = next(filter(None, (_read(kinds, *forms) for forms in lists)), None)
    any_part = f"{role}/family|{role}/given"
    may_be_a_body = set(kinds) <= set("Wp") and not opens_in_capitals  # a few bare words
    if parts is None or may_be_a_body:
        any_part += f"|{role}/organisation" * (role != "translator")
        named = (
            kind in "WIU" or (kind == "x" and token.istitle())
            for kind, token in zip(kinds, split.words, strict=True)
        )
        labels = [any_part if is_name else f"{role}/?" for is_name in named]
    else:
        labels = [any_part if p == "either" else f"{role}/{p}" if p else role for p in parts]
    found: Pieces = []
    done = 0
    for label, run in groupby(range(len(labels)), labels.__getitem__):
        first, *rest = run
        start, end = split[first][0], split[max(rest, default=first)][1]
        found += Piece(text[done:start], role), Piece(text[start:end], label)
        done = end
    return [*found, Piece(text[done:], role)]
