"""One real work in several of the generator's styles, beside works that are easily taken for it."""

import random
import re
from collections.abc import Iterator, Sequence

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.recipe import csl
from elcrf_allennlp.references.recipe.damage import damaged
from elcrf_allennlp.references.recipe.invention import Writer
from elcrf_allennlp.references.recipe.pieces import Piece, Pieces, text_of

Values = dict[str, list[str]]  # by label
_YEAR = re.compile(r"\d{4}")
_SIBLINGS, _WRONG_YEAR = 0.4, 0.04  # of the works, and of the mentions
_PARTS = (("I", "II"), ("II", "III"), ("1", "2"), ("one", "two"))
_NOTICES = ("Erratum: {}", "Correction to: {}", "Corrigendum to {}", "{}: Erratum", "Reply to {}")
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
                if pieces := _restyled(member, writer, rng):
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


def _restyled(values: Values, writer: Writer, rng: random.Random) -> Pieces:
    """A synthetic reference whose values are replaced by the work's."""
    kind, people = (
        "article-journal" if "journal" in values else "book",
        len(values["author/family"]),
    )
    for _ in range(_ATTEMPTS):
        pieces = writer.reference("en", kind=kind)
        labels = [label for _, label in pieces]
        named, is_short = labels.count("author/family"), "et al" in text_of(pieces)
        has_all = all(
            values.get(label) for label in set(labels) - {"", "author", "citation-number"}
        )
        shows_edition = "edition" in labels or not values.get("edition")
        if has_all and shows_edition and (0 < named < people if is_short else named == people):
            return list(_filled(pieces, values, rng))
    return []


def _filled(pieces: Pieces, values: Values, rng: random.Random) -> Iterator[Piece]:
    left = {label: iter(some) for label, some in values.items() if label.startswith("author/")}
    for text, label in pieces:
        if label == "author/given":
            initials = re.findall(r"[A-ZÀ-Ý]", next(left[label], ""))[: rng.choice((1, 3, 3))]
            text = (
                " ".join(f"{letter}." for letter in initials) if "." in text else "".join(initials)
            )
        elif label in left:
            text = next(left[label], "")
        elif label == "date":
            slip = rng.choice((-1, 1)) if rng.random() < _WRONG_YEAR else 0
            text = _YEAR.sub(str(int(_YEAR.findall(values[label][0])[0]) + slip), text)
        elif label == "journal" and rng.random() < 0.4:
            text = _abbreviated(values[label][0], rng)
        elif label not in ("", "author", "citation-number"):
            text = values[label][0]
        yield Piece(text, label)


def _abbreviated(journal: str, rng: random.Random) -> str:
    kept = [word for word in journal.split() if word.lower() not in words.listed("small")]
    return " ".join(word[: rng.randint(3, 6)] + "." if len(word) > 6 else word for word in kept)
