"""A work to be cited, and a seeded source of invented ones."""

import random
import re
import string
from dataclasses import dataclass, field
from typing import NamedTuple

from elcrf_allennlp.references.recipe import lexicon


class Person(NamedTuple):
    given: tuple[str, ...]  # empty for an organisation
    family: str
    suffix: str = ""


@dataclass
class Work:
    kind: str  # article, book, chapter, thesis, report or preprint
    authors: list[Person]
    editors: list[Person] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)  # by UMass's names, and `doi`
    more_authors: bool = False


class Inventor:
    """Draws works whose names and titles mean nothing, but look as real ones do."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng

    def work(self, kind: str, abbreviated: bool) -> Work:
        rng, fill = self._rng, self.fill
        authors = [self._person() for _ in range(rng.choice([1, 1, 1, 2, 2, 2, 3, 3, 4, 5]))]
        work = Work(kind, authors, more_authors=rng.random() < 0.08)
        year = rng.randint(rng.choice([1900, 1970, 1995]), 2025)
        title = fill(rng.choice(lexicon.TITLES))
        capitals = rng.random() < (0.6 if kind == "book" else 0.2)
        title = _headline(title) if capitals else title[0].upper() + title[1:]
        place = rng.choice(lexicon.CITIES) + self._maybe(0.3, f", {rng.choice(lexicon.REGIONS)}")
        publisher, school = (
            fill(rng.choice(x)) for x in (lexicon.PUBLISHERS, lexicon.INSTITUTIONS)
        )
        volume, issue = str(rng.randint(1, rng.choice([30, 120, 800]))), rng.randint(1, 12)
        series = self._maybe(0.25, fill(rng.choice(lexicon.SERIES)))
        in_print = {
            "publisher": publisher,
            "address": self._maybe(0.7, place),
            "series": series,
            "volume": self._maybe(
                0.8 if series else 0.1, str(rng.randint(1, 2000 if series else 4))
            ),
        }
        by_kind = {
            "article": {
                "journal": self.journal(abbreviated),
                "volume": volume,
                "number": rng.choice(
                    [f"{issue}"] * 10 + [f"{issue}/{issue + 1}", f"{issue}-{issue + 1}"]
                ),
                "pages": self._pages(),
            },
            "book": {
                **in_print,
                "edition": self._maybe(0.2, rng.choice(["2nd", "3rd", "Second", "4th"])),
            },
            "chapter": {
                **in_print,
                "publisher": self._maybe(0.6, publisher),
                "booktitle": _headline(fill(rng.choice(lexicon.MEETINGS))),
                "pages": self._maybe(0.85, self._pages()),
            },
            "thesis": {
                "thesis": rng.choice(["PhD thesis", "Ph.D. dissertation", "Master's thesis"]),
                "school": school,
            },
            "report": {
                "tech": fill(
                    rng.choice(["Technical Report X-D", "Working Paper D", "Tech. Rep. D"])
                ),
                "institution": school,
            },
            "preprint": rng.choice(
                [{"reference_id": self._eprint()}] * 5
                + [
                    {
                        "status": rng.choice(
                            ["to appear", "submitted", "in press", "in preparation"]
                        )
                    },
                    {"tech": rng.choice(["preprint", "Preprint"])},
                ]
            ),
        }
        fields = {"title": title, "year": str(year), **by_kind[kind]}
        fields["month"] = self._maybe(0.15, rng.choice(lexicon.MONTHS))
        fields["doi"] = self._maybe(0.08, fill(rng.choice(["10.D/W.Y.D", "10.D/XD-D", "10.D/D"])))
        fields["web"] = self._maybe(
            0.04, fill(rng.choice(["http://www.W.edu/W/D.pdf", "https://W.org/W"]))
        )
        if kind == "article":
            fields["reference_id"] = self._maybe(0.06, self._eprint())
            fields["review"] = f"MR{rng.randint(100000, 3999999):07}"
            if rng.random() < 0.03:  # a title in translation
                fields["title"] = f"[{title}]"
        if kind == "chapter" and rng.random() < 0.4:
            work.editors = [self._person() for _ in range(rng.randint(1, 3))]
        work.fields = {name: value for name, value in fields.items() if value}
        return work

    def _maybe(self, chance: float, value: str) -> str:
        return value if self._rng.random() < chance else ""

    def word(self) -> str:
        syllables = self._rng.choices(lexicon.SYLLABLES, k=self._rng.choice([1, 2, 2, 3]))
        return "".join(syllables) + self._rng.choice(lexicon.NAME_ENDINGS)

    def _person(self) -> Person:
        rng = self._rng
        family = rng.choice(lexicon.SHORT_NAMES) if rng.random() < 0.1 else self.word().title()
        family += self._maybe(0.04, rng.choice("- ") + self.word().title())
        family = self._maybe(0.05, rng.choice(lexicon.PARTICLES) + " ") + family
        first = rng.choice(lexicon.GIVEN_NAMES) if rng.random() < 0.7 else self.word().title()
        middle = rng.choices(lexicon.GIVEN_NAMES, k=rng.choices([0, 1, 2], [65, 32, 3])[0])
        return Person((first, *middle), family, self._maybe(0.005, "Jr."))

    def journal(self, abbreviated: bool) -> str:
        rng = self._rng
        if rng.random() < (0.25 if abbreviated else 0.03):
            name = self.fill("X")
            return rng.choice(
                [name, name, f"{name[0]}{rng.choice('aeops')}{name[1:]}", f"{name[0]}&{name[1]}"]
            )
        name = self.fill(rng.choice(lexicon.JOURNALS)[abbreviated], abbreviated)
        return name + self._maybe(0.25 if abbreviated else 0.05, " " + rng.choice("ABCDE"))

    def _pages(self) -> str:
        first = self._rng.randint(1, self._rng.choice([100, 1000, 1000, 5000]))
        if self._rng.random() < 0.06:
            return self._rng.choice([f"0{self._rng.randint(10000, 99999)}", f"L{first % 200}"])
        return f"{first}-{first + self._rng.randint(1, 40)}"

    def _eprint(self) -> str:
        rng = self._rng
        month = f"{rng.randint(0, 24):02}{rng.randint(1, 12):02}"
        old = f"{rng.choice(lexicon.ARCHIVES)}/{month}{rng.randint(1, 300):03}"
        new = f"arXiv:{month}.{rng.randint(1, 9999):0{rng.choice([4, 4, 5])}}"
        return rng.choice([new, new, old, f"arXiv:{old}"]) + self._maybe(0.1, "v2")

    def fill(self, pattern: str, abbreviated: bool = False) -> str:
        """Replaces each lone capital by a word of its kind."""
        rng = self._rng
        kinds = {
            "A": lambda: rng.choice(lexicon.ADJECTIVES),
            "N": lambda: rng.choice(lexicon.NOUNS),
            "S": lambda: rng.choice(lexicon.SUBJECTS)[abbreviated],
            "Q": lambda: rng.choice(lexicon.QUALIFIERS)[abbreviated],
            "C": lambda: rng.choice(lexicon.CITIES),
            "W": self.word,
            "P": lambda: self.word().title(),
            "X": lambda: "".join(rng.choices(string.ascii_uppercase, k=rng.randint(2, 5))),
            "Y": lambda: str(rng.randint(1960, 2025)),
            "D": lambda: str(rng.randint(10, 9999)),
            "O": lambda: f"{rng.randint(4, 20)}th",
        }
        return re.sub(
            r"\bXD\b|\b[ANSQCWPXYDO]\b", lambda m: "".join(kinds[c]() for c in m[0]), pattern
        )


def _headline(text: str) -> str:
    small = {"a", "an", "and", "by", "for", "from", "in", "of", "on", "the", "to", "with"}
    words = text.split()
    return " ".join(w if i and w in small else w[0].upper() + w[1:] for i, w in enumerate(words))
