"""A paper's first author, as its first page shows. Metadata only helps to find the line."""

import re
from collections.abc import Sequence

from anyascii import anyascii

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.references.fields import names, words
from elcrf_allennlp.references.fields.text import tidied

# Whatever is no part of a name: a footnote's sign, a raised number or letter, or an icon.
_MARKS = re.compile(r"[^\w\s.'’‐-]|[\d_ª²³¹⁰-⁹ʰ-˿ᵃ-ᶿ]|(?<=[a-z]{2}) [a-e](?=[^\w\s]|$| [^\w\s])")
_NEXT_PERSON = re.compile(r",| and | und | et ")
_TITLED = re.compile(r"^(?:(?:[Bb]y|[Vv]on|Dr\.|Prof\.) (?=[A-Z]\S* \S))+")
_SUBTITLE = re.compile(rf"{words.pattern('subtitle')}")
_NAME_WORDS = range(2, 6)
_NEAR = 4  # lines below the title
_ALIKE = 0.06  # sizes of type that are the same


def letters(text: str) -> str:
    return re.sub("[^a-z0-9]", "", anyascii(text).lower())


def first_author(
    above: Sequence[Line], below: Sequence[Line], stated: Sequence[str]
) -> list[names.Name]:
    """`above` and `below` are the lines on each side of the title."""
    known = [person for text in stated for person in _people(text)]
    near = [*below[:_NEAR], *above[-1:]]
    # Where a line names somebody of the metadata, the byline starts with the first in its type.
    shown = [line for line in near if any(_is_in(person, line) for person in known)]
    bylines = [one for one in near if shown and abs(one.size - shown[0].size) <= _ALIKE * one.size]
    bylines += [*below[:1], *(line for line in near if len(_people(line.text)) > 1)]
    for line in bylines:
        if people := _people(line.text):
            return [next((one for one in known if _is_marked(one, people[0])), people[0])]
    opening = (_people(line.text)[:1] for line in (*above, *below))
    return next((one for one in opening if one and one[0] in known[:1]), [])


def _people(text: str) -> list[names.Name]:
    """Those that a text opens with."""
    plain = _TITLED.sub("", " ".join(_MARKS.sub(",", tidied(text)).split()))
    parts = [part.split() for part in _NEXT_PERSON.split(plain) if part.strip(" .")]
    if len(parts) > 1 and len(parts[0]) == 1:  # as in `Berg, Tove`
        parts = [parts[1] + parts[0]] if re.match(r"\s*[\w'’-]+, \w", text) else []
    found = []
    for part in parts:
        name = " ".join(part)
        is_a_name = len(part) in _NAME_WORDS and part[0][0].isupper() and part[-1][0].isupper()
        if not is_a_name or names.is_organisation(name) or _SUBTITLE.search(name):
            break
        found += names.split_names(name)[:1]
    return found


def _is_in(person: names.Name, line: Line) -> bool:
    return letters(person.get("given", "") + person["family"]) in letters(line.text)


def _is_marked(known: names.Name, shown: names.Name) -> bool:
    """The page may join a raised letter to a name, as in `Berga` for Berg of affiliation a."""
    is_longer = re.fullmatch(rf"{re.escape(known['family'])}[a-h]", shown["family"])
    return bool(is_longer) and known.get("given") == shown.get("given")
