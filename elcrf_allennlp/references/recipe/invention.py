"""Synthetic references: the grammars and CSL's styles, filled with real and invented values."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.record import NO_REFERENCE
from elcrf_allennlp.references.recipe import csl
from elcrf_allennlp.references.recipe.grammar import Grammar
from elcrf_allennlp.references.recipe.pieces import Piece, Pieces, text_of

# Each language's share, and its locale in Faker.
_LANGUAGES = {
    "en": (58, "en_US"),
    "de": (22, "de_DE"),
    "fr": (8, "fr_FR"),
    "es": (5, "es_ES"),
    "ru": (4, "ru_RU"),
    "zh": (3, "zh_CN"),
}
_FOREIGN = "it_IT nl_NL pl_PL pt_BR sv_SE tr_TR en_IN cs_CZ de_DE en_US"  # for names in any list
_KINDS = {
    "article-journal": 30,
    "book": 22,
    "chapter": 22,
    "paper-conference": 8,
    "thesis": 4,
    "report": 7,
    "webpage": 7,
}
_TELLTALE = {
    "de": re.compile(r"\b(und|der|die|zur|im|für)\b"),
    "fr": re.compile(r"\b(et|les|du|le|une|dans)\b|\b[dl][’']"),
    "es": re.compile(r"\b(y|los|las|del|el)\b"),
}
_CSL_ENGLISH, _CSL_OTHER = 0.4, 0.2  # the share of references in a CSL style, and not our own
_MEETING = re.compile(words.pattern("meeting"))
_FAKED = ("last_name", "first_name", "city", "company", "word", "address", "email", "phone_number")


def _pools(real: Sequence[Pieces]) -> dict[str, list[str]]:
    """The corpora's values by the rule that draws them. A title is in its language's pool too."""
    found: dict[str, set[str]] = defaultdict(set)
    for pieces in real:
        is_part = any(piece.label in ("journal", "container-title") for piece in pieces)
        for text, label in pieces:
            if re.search("[\u0400-\uffff]", re.sub("[\u2000-\u206f]", "", text)):
                continue
            name = {
                "title": "title" if is_part else "book",
                "container-title": "proceedings" if _MEETING.search(text) else "collection",
                "collection-title": "series",
                "location": "place",
            }.get(label, "" if "|" in label else label.rpartition("/")[2])
            if name != "given" or re.fullmatch(r"\w[a-zà-ÿ]{2,}", text):
                found[name].add(text)
            if name == "journal" and "." in text:
                found["abbreviation"].add(text)
            if name == "place" and "," not in text:
                found["city"].add(text)
            if name in ("title", "book"):
                language = next((key for key, form in _TELLTALE.items() if form.search(text)), "en")
                found[language].add(text)
    return {name: sorted(values) for name, values in found.items()}


class Writer:
    def __init__(
        self,
        rng: random.Random,
        real: Sequence[Pieces] = (),
        styles: Sequence[list[str]] = (),
        faker: bool = True,
        notes: bool = False,
    ) -> None:
        """Without `faker`, which the parse-only install lacks, it writes English alone. `notes`
        adds the grammars of footnotes, which need the functions that `notes.py` gives."""
        self._rng, self._pools = rng, _pools(real)
        self._styles = defaultdict(list)
        for language, kind, template in styles:
            self._styles[language, kind].append(template)
        shared = {f"real_{name}": partial(rng.choice, pool) for name, pool in self._pools.items()}
        shared |= self._foreign_names() if faker else {}
        self.grammars = {}
        for language in csl.LANGUAGES if faker else ["en"]:
            files = list(dict.fromkeys(("words", "fields", "en", "prose", language)))
            files += ["notes", *["notes_de"] * (language == "de")] if notes else []
            own = self._of_titles(language) | (self._of_faker(language) if faker else {})
            functions = {"page_range": self._page_range, **shared, **own}
            self.grammars[language] = Grammar(files, functions, rng)

    def language(self) -> str:
        return self._rng.choices(list(_LANGUAGES), [share for share, _ in _LANGUAGES.values()])[0]

    def reference(self, language: str, afresh: bool = True) -> Pieces:
        rng = self._rng
        (kind,) = rng.choices(list(_KINDS), list(_KINDS.values()))
        styles = self._styles[language, kind]
        from_csl = styles and rng.random() < (_CSL_ENGLISH if language == "en" else _CSL_OTHER)
        template = rng.choice(styles) if from_csl else own_style(kind)
        return list(mended(self.grammars[language](template, afresh)))

    def other_text(self) -> Pieces:
        return [Piece(" ".join(text_of(self.grammars["en"]("{other}")).split()), NO_REFERENCE)]

    def refilled(self, pieces: Pieces) -> Pieces:
        """A real reference with about half of its values replaced."""
        is_part = any(piece.label in ("journal", "container-title") for piece in pieces)
        rules = {
            "title": "cased_title" if is_part else "cased_book",
            "journal": "journal_name",
            "publisher": "publisher_name",
            "location": "place_name",
            "author/family": "family",
            "editor/family": "family",
        }
        return [
            piece._replace(text=text_of(self.grammars["en"](f"{{{rules[piece.label]}}}")))
            if piece.label in rules and piece.text.isascii() and self._rng.random() < 0.5
            else piece
            for piece in pieces
        ]

    def _foreign_names(self) -> dict[str, Any]:
        found = {}
        for name in ("last_name", "first_name"):
            names = [one for locale in _FOREIGN.split() for one in self._faked(locale, name, 400)]
            found[f"foreign_{name}"] = partial(self._rng.choice, names)
        return found

    def _of_titles(self, language: str) -> dict[str, Any]:
        rng, titles = self._rng, self._pools.get(language, self._pools.get("en", []))

        def spliced() -> str:
            first, second = (rng.choice(titles).split() for _ in range(2))
            return " ".join(
                first[: rng.randint(1, len(first))] + second[rng.randrange(len(second)) :]
            )

        def some(most: int) -> str:
            plain = re.findall(r"[^\W\d]+", rng.choice(titles)) or ["notes"]
            return " ".join(plain[: rng.randint(2, most)]) if most > 1 else max(plain, key=len)

        found = {"real_words": partial(some, 5), "real_word": partial(some, 1)}
        return {"spliced_title": spliced, **found} if titles else {}

    def _of_faker(self, language: str) -> dict[str, Any]:
        found = {}
        for name in _FAKED:
            values = self._faked(_LANGUAGES[language][1], name, 3000 if "name" in name else 600)
            found[f"fake_{name}"] = partial(self._rng.choice, values)
        return found

    def _faked(self, locale: str, name: str, count: int) -> list[str]:
        from faker import Faker

        faker = Faker(locale, use_weighting=False)
        faker.seed_instance(self._rng.random())
        make = getattr(faker, name)
        return [make().replace("\n", ", ") for _ in range(count)]

    def _page_range(self) -> str:
        rng = self._rng
        first = rng.randint(1, rng.choice([100, 400, 1000, 5000]))
        last = str(first + rng.randint(1, 40))
        dash = rng.choices(["-", "–", "--", " - ", " – ", "—"], [45, 45, 2, 3, 3, 1])[0]
        return f"{first}{dash}{last[-2:] if rng.random() < 0.15 else last}"


def own_style(kind: str) -> str:
    """The template of a whole reference of this CSL type, in any style of the grammars."""
    return f"<{{marker}}||||>{{a_{kind}}}"


def mended(pieces: Pieces) -> Iterator[Piece]:
    """No full stop follows another or a question mark, and no space comes before a comma."""
    before = ""
    for label, run in groupby(pieces, lambda piece: piece.label):
        group = text_of(run)
        text = group if label else re.sub(r" +(?=,)", "", re.sub(r"\.\.(?!\.)", ".", group))
        if not label and before[-1:] in tuple(".?!") and text[:1] == ".":
            text = text[1:]
        yield Piece(text, label)
        before = text or before
