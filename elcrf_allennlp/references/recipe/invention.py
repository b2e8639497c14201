"""Synthetic references: the grammars and CSL's styles, filled with real and invented values."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.record import NO_REFERENCE
from elcrf_allennlp.references.recipe import csl, lexicon
from elcrf_allennlp.references.recipe.grammar import Grammar
from elcrf_allennlp.references.recipe.pieces import Piece, Pieces, text_of
from elcrf_allennlp.references.recipe.works import Inventor

# Each language's share, and its locale in Faker.
_LANGUAGES = {
    "en": (58, "en_US"),
    "de": (22, "de_DE"),
    "fr": (8, "fr_FR"),
    "es": (5, "es_ES"),
    "ru": (4, "ru_RU"),
    "zh": (3, "zh_CN"),
}
_FOREIGN = (
    "it_IT",
    "nl_NL",
    "pl_PL",
    "pt_BR",
    "sv_SE",
    "tr_TR",
    "en_IN",
    "cs_CZ",
    "de_DE",
    "en_US",
)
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
# What is drawn in place of each kind of real value, where the corpora are absent.
_STAND_INS = {
    **dict.fromkeys(("title", "book", "collection"), "{invented_title.cap}"),
    **dict.fromkeys(("journal", "abbreviation"), "<{invented_journal}|{invented_abbreviation}>"),
    **dict.fromkeys(("place", "city"), "{fake_city}"),
    **{"family": "{fake_last_name}", "given": "{fake_first_name}", "organisation": "{agency}"},
    **{"proceedings": "{invented_meeting}", "series": "{invented_series}", "note": "{status}"},
    "publisher": "{invented_publisher}",
}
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
        self, real: Sequence[Pieces], styles: Sequence[list[str]], rng: random.Random
    ) -> None:
        self._rng, self._pools, self._inventor = rng, _pools(real), Inventor(rng)
        self._styles = defaultdict(list)
        for language, kind, template in styles:
            self._styles[language, kind].append(template)
        shared = self._functions()
        self.grammars = {
            language: Grammar(
                list(dict.fromkeys(("fields", "en", "prose", language))),
                {**shared, **self._of_language(language)},
                rng,
            )
            for language in csl.LANGUAGES
        }

    def language(self) -> str:
        return self._rng.choices(list(_LANGUAGES), [share for share, _ in _LANGUAGES.values()])[0]

    def reference(self, language: str, afresh: bool = True) -> Pieces:
        rng = self._rng
        (kind,) = rng.choices(list(_KINDS), list(_KINDS.values()))
        styles = self._styles[language, kind]
        from_csl = styles and rng.random() < (0.4 if language == "en" else 0.2)
        template = rng.choice(styles) if from_csl else "<{marker}||||>" + f"{{a_{kind}}}"
        return list(_mended(self.grammars[language](template, afresh)))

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

    def _functions(self) -> dict[str, Callable[[], str]]:
        rng, inventor = self._rng, self._inventor
        tables = {
            "title": lexicon.TITLES,
            "noun": lexicon.NOUNS,
            "meeting": lexicon.MEETINGS,
            "series": lexicon.SERIES,
            "publisher": lexicon.PUBLISHERS,
        }
        found: dict[str, Callable[[], str]] = {
            "coined": inventor.word,
            "invented_journal": partial(inventor.journal, False),
            "invented_abbreviation": partial(inventor.journal, True),
            "page_range": self._page_range,
        }
        for name, table in tables.items():
            found[f"invented_{name}"] = partial(lambda t: inventor.fill(rng.choice(t)), table)
        for name, rule in _STAND_INS.items():
            found[f"real_{name}"] = partial(lambda r: text_of(self.grammars["en"](r, False)), rule)
        for name, values in self._pools.items():
            found[f"real_{name}"] = partial(rng.choice, values)
        for name in _FAKED[:2]:
            names = [value for locale in _FOREIGN for value in self._faked(locale, name, 400)]
            found[f"foreign_{name}"] = partial(rng.choice, names)
        return found

    def _of_language(self, language: str) -> dict[str, Callable[[], str]]:
        rng, titles = self._rng, self._pools.get(language, self._pools.get("en"))
        titles = titles or [self._inventor.fill(t).capitalize() for t in lexicon.TITLES * 30]

        def spliced() -> str:
            first, second = (rng.choice(titles).split() for _ in range(2))
            return " ".join(
                first[: rng.randint(1, len(first))] + second[rng.randrange(len(second)) :]
            )

        def some(most: int) -> str:
            plain = re.findall(r"[^\W\d]+", rng.choice(titles)) or ["notes"]
            return " ".join(plain[: rng.randint(2, most)]) if most > 1 else max(plain, key=len)

        found: dict[str, Callable[[], str]] = {
            "spliced_title": spliced,
            "real_words": partial(some, 5),
            "real_word": partial(some, 1),
        }
        for name in _FAKED:
            values = self._faked(_LANGUAGES[language][1], name, 3000 if "name" in name else 600)
            found[f"fake_{name}"] = partial(rng.choice, values)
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


def _mended(pieces: Pieces) -> Iterator[Piece]:
    """No full stop follows another or a question mark, and no space comes before a comma."""
    before = ""
    for label, run in groupby(pieces, lambda piece: piece.label):
        group = text_of(run)
        text = group if label else re.sub(r" +(?=,)", "", re.sub(r"\.\.(?!\.)", ".", group))
        if not label and before[-1:] in tuple(".?!") and text[:1] == ".":
            text = text[1:]
        yield Piece(text, label)
        before = text or before
