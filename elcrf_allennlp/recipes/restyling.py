"""A real work in the generator's styles, alone or beside works that are easily taken for it."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.recipes import csl
from elcrf_allennlp.recipes.damage import damaged
from elcrf_allennlp.recipes.generator import Writer, mended
from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of
from elcrf_allennlp.recipes.umass import umass_markup
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.variables import OUR_LABELS, people_in, year_in
from elcrf_allennlp.references.libraries.reading import library_records
from elcrf_allennlp.references.shapes import Record

Values = dict[str, list[str]]  # by label
_YEAR = re.compile(r"\d{4}")
_SIBLINGS, _WRONG_YEAR = 0.4, 0.04  # of the works, and of the mentions
_PARTS = (("I", "II"), ("II", "III"), ("1", "2"), ("one", "two"))
_NOTICES = ("Erratum: {}", "Correction to: {}", "Corrigendum to {}", "{}: Erratum", "Reply to {}")
_ARTICLE, _NO_NAME = "article-journal", {"family": "", "given": ""}
_OF_THE_STYLE = ("", "author", "editor", "citation-number")  # labels that hold no value
_FILLED = (  # the variables of a user's entry that go into a style, beside its people and year
    *("title", "container-title", "collection-title", "volume", "issue", "edition", "publisher"),
    *("genre", "page", "publisher-place", "number", "DOI"),
)
_ATTEMPTS = 200  # at a style whose fields the work has


def in_several_styles(
    works: Sequence[Pieces], count: int, rng: random.Random, near_misses: bool = False
) -> Iterator[tuple[str, str]]:
    """A name for the work, and a text. With `near_misses`, each work has a closer relative."""
    writer = Writer(rng, styles=csl.templates(), faker=False)
    usable = {v["title"][0].lower(): v for v in map(_values, works) if _is_whole(v)}
    titles = [values["title"][0] for values in usable.values()]
    for i, values in enumerate(rng.sample(list(usable.values()), min(count, len(usable)))):
        family = _siblings(values, titles, rng) if rng.random() < _SIBLINGS else [values]
        family = [values, _near_miss(values, rng)] if near_misses else family
        for j, member in enumerate(family):
            for _ in range(rng.randint(2, 4)):
                style = _style_for(member, _ARTICLE if "journal" in member else "book", writer)
                if pieces := list(_filled(style, _carelessly(member, rng))):
                    yield f"{i}.{j}", text_of(damaged(pieces, rng))


def _values(pieces: Pieces) -> Values:
    found: Values = {}
    for text, label in pieces:
        found.setdefault(label, []).append(text.strip(" .,"))
    return found


def _is_whole(values: Values) -> bool:
    needed = ("journal", "volume", "pages") if "journal" in values else ("publisher", "location")
    is_named = len(values.get("author/family", ())) == len(values.get("author/given", [0])) > 0
    is_dated = _YEAR.search(values.get("date", [""])[0])
    is_plain = "container-title" not in values and {"title", *needed} <= values.keys()
    return bool(is_named and is_dated and is_plain)


def _siblings(values: Values, titles: list[str], rng: random.Random) -> list[Values]:
    """Two editions, two parts, a paper and its erratum, or two papers of a year."""
    title, chance = values["title"][0], rng.random()
    if "journal" not in values:
        later = str(int(_YEAR.findall(values["date"][0])[0]) + rng.randint(1, 12))
        first, second = rng.choice((([], ["2nd"]), (["2nd"], ["3rd"])))
        return [values | {"edition": first}, values | {"edition": second, "date": [later]}]
    start = rng.randint(1, 2000)
    other = values | {"pages": [f"{start}-{start + rng.randint(1, 20)}"]}
    other |= {"volume": [str(rng.randint(1, 300))]} if rng.random() < 0.4 else {}
    if chance < 0.3:
        form = rng.choice(("{}. Part {}", "{}, part {}", "{}. {}"))
        one, two = (form.format(title, number) for number in rng.choice(_PARTS))
        return [values | {"title": [one]}, other | {"title": [two]}]
    if chance < 0.55:
        return [values, other | {"title": [rng.choice(_NOTICES).format(title)]}]
    changed = title.replace(rng.choice(title.split()), max(rng.choice(titles).split(), key=len))
    return [values, other | {"title": [changed if chance < 0.75 else rng.choice(titles)]}]


def _near_miss(values: Values, rng: random.Random) -> Values:
    """A title with another letter or a word less, a yearly issue, or the next of a column."""
    title, chance = values["title"][0], rng.random()
    start = rng.randint(1, 2000)
    other = values | ({"pages": [f"{start}-{start + 9}"]} if "journal" in values else {})
    if chance < 0.3:
        at = rng.choice([i for i, letter in enumerate(title) if letter.isalpha()] or [0])
        letter = rng.choice([one for one in "aeiou" if one != title[at].lower()])
        return other | {"title": [title[:at] + letter + title[at + 1 :]]}
    if chance < 0.5 and " " in title:
        return other | {"title": [title.rpartition(" ")[0]]}
    if chance < 0.8 or "journal" not in values:
        later = {"date": [str(int(_YEAR.findall(values["date"][0])[0]) + 1)]}
        return other | later | ({"volume": [str(start // 9)]} if "volume" in values else {})
    return other


def synthesized(
    libraries: Mapping[str, Sequence[Line]], copies: int, invented: int, seed: int
) -> Iterator[str]:
    """`elcrf synthesize`: a user's entries in many styles, and invented ones, as UMass's markup."""
    records = [one for name, lines in libraries.items() for one in library_records(lines, name)]
    writer = Writer(random.Random(seed), faker=False)
    for record in records * copies:
        values = _values_of(record)
        kind = record.get("type", "")
        has_styles = f"a_{kind}" in writer.grammars["en"].rules
        pieces = _style_for(values, kind if has_styles else "report", writer)
        filled = list(_filled(pieces, values)) or _unstyled(values)
        yield umass_markup(list(mended([one for one in filled if one.text])))  # Plato has one name
    for _ in range(invented):
        yield umass_markup(writer.reference("en"))


def _values_of(record: Record) -> Values:
    labels = OUR_LABELS | ({"container-title": "journal"} if record.get("type") == _ARTICLE else {})
    values = {labels.get(name, name): [record[name]] for name in _FILLED if name in record}
    if "issued" in record:
        values["date"] = [year_in(record)]
    for role in ("author", "editor"):
        for person in people_in(record, role):
            body = person.get("literal")
            parts = {"organisation": body} if body else _NO_NAME | person
            for part in (part for part in parts if part != "suffix"):
                values.setdefault(f"{role}/{part}", []).append(parts[part])
    return values


def _unstyled(values: Values) -> Pieces:
    """For a work that lacks what every style asks for."""
    found: Pieces = []
    for label, some in values.items():
        role, _, part = label.partition("/")
        found += Piece(some[0], label), Piece(", ", role) if part == "family" else Piece(". ")
    return found


def _style_for(values: Values, kind: str, writer: Writer) -> Pieces:
    """A synthetic reference that has no field which the work lacks, and as many people."""
    for _ in range(_ATTEMPTS):
        pieces = writer.reference("en", kind=kind)
        labels = Counter(label for _, label in pieces if label not in _OF_THE_STYLE)
        is_short = "et al" in text_of(pieces)
        fits = all(values.get(label) for label in labels)
        for label in ("author/family", "editor/family"):
            named, people = labels[label], len(values.get(label, ()))
            is_hidden = label == "editor/family" and not named
            fits &= is_hidden or (0 < named < people if is_short else named == people)
        if fits and (labels["edition"] or not values.get("edition")):
            return pieces
    return []


def _filled(pieces: Pieces, values: Values) -> Iterator[Piece]:
    people = {label: iter(some) for label, some in values.items() if "/" in label}
    for text, label in pieces:
        value = next(people[label], "") if label in people else values.get(label, [text])[0]
        if label.endswith("/given") and text.isupper():
            initials = [letter for letter in value if letter.isupper()]
            value = " ".join(f"{one}." for one in initials) if "." in text else "".join(initials)
        yield Piece(text if label in _OF_THE_STYLE else value, label)


def _carelessly(values: Values, rng: random.Random) -> Values:
    """As people cite: with fewer initials, a shortened journal, and at times the wrong year."""
    year = int(_YEAR.findall(values["date"][0])[0])
    year += rng.choice((-1, 1)) if rng.random() < _WRONG_YEAR else 0
    changes = {"date": [str(year)]}
    if rng.random() < 1 / 3:
        changes["author/given"] = [given[:1] for given in values["author/given"]]
    if "journal" in values and rng.random() < 0.4:
        changes["journal"] = [_abbreviated(values["journal"][0], rng)]
    return values | changes


def _abbreviated(journal: str, rng: random.Random) -> str:
    kept = [word for word in journal.split() if word.lower() not in words.listed("small")]
    return " ".join(word[: rng.randint(3, 6)] + "." if len(word) > 6 else word for word in kept)
