"""Synthetic references: the grammars and CSL's styles, filled with real and invented values."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from elcrf_allennlp.recipes.grammar import Grammar
from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.fields.variables import NO_REFERENCE

Functions = dict[str, Callable[[], str]]  # each gives the text of the rule of its name
# Each language's share, and its locale in Faker.
_LANGUAGES = {
    "en": (60, "en_US"),
    "de": (15, "de_DE"),
    "pt": (7, "pt_BR"),
    "fr": (6, "fr_FR"),
    "it": (4, "it_IT"),
    "es": (4, "es_ES"),
    "ru": (2, "ru_RU"),
    "zh": (2, "zh_CN"),
}
_SHARED_GRAMMARS = ("words", "fields", "en", "kinds", "sciences", "prose")
_FOREIGN = "it_IT nl_NL pl_PL pt_BR sv_SE tr_TR en_IN cs_CZ de_DE en_US"  # for names in any list
# The share of each CSL type. The rarer ones have grammars in a few languages alone.
_KINDS = {
    **{"article-journal": 32, "book": 22, "chapter": 19, "paper-conference": 9},
    **{"thesis": 4, "report": 6, "webpage": 6},
}
_RARE_KINDS: dict[str, dict[str, float]] = {
    "en": {
        **{"article": 5, "article-newspaper": 3, "dataset": 2, "software": 2.5},
        **{"patent": 2, "standard": 2, "legal_case": 2, "legislation": 1.5},
    },
    "pt": {"article-newspaper": 3, "legislation": 4},
    **dict.fromkeys(("de", "fr", "es", "it"), {"article-newspaper": 2}),
}
_TELLTALE = {
    "de": re.compile(r"\b(und|der|die|zur|im|für)\b"),
    "pt": re.compile(r"ão\b|ões\b|língua|\b(dos|em|uma)\b|\b(do|da|no|na)\b.*[ãçõêá]"),
    "it": re.compile(r"\b(di|della|delle|nel|nella|dei|degli|il)\b"),
    "fr": re.compile(r"\b(et|les|du|le|une|dans)\b|\b[dl][’']"),
    "es": re.compile(r"\b(y|los|las|del|el)\b"),
}
_CSL_ENGLISH, _CSL_OTHER = 0.4, 0.2  # the share of references in a CSL style, and not our own
_MEETING = re.compile(words.pattern("meeting"))
_POOLS = {"container-title": "collection", "collection-title": "series", "location": "place"}
_OTHER_SCRIPT = re.compile("[\u0400-\u1dff\u2070-\uffff]")
_OWN_STOP = re.compile(r"\w\w\.$")
_FORENAME = re.compile(r"\w[a-zà-ÿ]{2,}")
_FAKED = ("last_name", "first_name", "city", "company", "word", "address", "email", "phone_number")


def _pools(real: Sequence[Pieces]) -> dict[str, list[str]]:
    """The corpora's values by the rule that draws them. A title is in its language's pool too.

    A value is listed as often as the root of its count, so common ones lead and don't drown others.
    """
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for pieces in real:
        is_part = any(p.label in ("journal", "container-title", "proceedings") for p in pieces)
        for text, label in pieces:
            if label and "|" not in label and not _OTHER_SCRIPT.search(text):
                for name in _pools_of(text, label, is_part):
                    found[name][text] += 1
    return {
        name: [text for text in sorted(counts) for _ in range(math.isqrt(counts[text]))]
        for name, counts in found.items()
    }


def _pools_of(text: str, label: str, is_part: bool) -> Iterator[str]:
    name = _POOLS.get(label, label.rpartition("/")[2])
    if label == "title" and not is_part:
        name = "book"
    if label == "container-title" and _MEETING.search(text):
        name = "proceedings"
    if name != "given" or _FORENAME.fullmatch(text):
        yield name
    if name == "journal" and "." in text:
        yield "abbreviation"
    if name in ("journal", "abbreviation") and text.startswith("J. "):
        yield "j_abbreviation"
    if name == "place" and "," not in text:
        yield "city"
    if name in ("title", "book"):
        yield next((language for language, form in _TELLTALE.items() if form.search(text)), "en")


class Writer:
    def __init__(
        self,
        rng: random.Random,
        real: Sequence[Pieces] = (),
        styles: Sequence[list[str]] = (),
        faker: bool = True,
        notes: bool = False,
    ) -> None:
        """Without `faker`, which takes seconds to start, it writes English alone. `notes`
        adds the grammars of footnotes, which need the functions that `splitter_data.py` gives."""
        self._rng, self._pools = rng, _pools(real)
        self._styles = defaultdict(list)
        for language, kind, template in styles:
            self._styles[language, kind].append(template)
        shared: Functions = {
            f"real_{name}": partial(rng.choice, pool) for name, pool in self._pools.items()
        }
        shared |= self._foreign_names() if faker else {}
        self.grammars = {}
        for language in _LANGUAGES if faker else ["en"]:
            files = list(dict.fromkeys((*_SHARED_GRAMMARS, language)))
            files += ["notes", *["notes_de"] * (language == "de")] if notes else []
            own = self._of_titles(language) | (self._of_faker(language) if faker else {})
            functions = {"page_range": self._page_range, **shared, **own}
            self.grammars[language] = Grammar(files, functions, rng)

    def language(self) -> str:
        return self._rng.choices(list(_LANGUAGES), [share for share, _ in _LANGUAGES.values()])[0]

    def kind(self, language: str) -> str:
        shares = {**_KINDS, **_RARE_KINDS.get(language, {})}
        return self._rng.choices(list(shares), list(shares.values()))[0]

    def reference(self, language: str, afresh: bool = True, kind: str = "") -> Pieces:
        rng, kind = self._rng, kind or self.kind(language)
        styles = self._styles[language, kind]
        from_csl = styles and rng.random() < (_CSL_ENGLISH if language == "en" else _CSL_OTHER)
        template = rng.choice(styles) if from_csl else f"<{{marker}}||||>{{a_{kind}}}"
        return list(mended(self.grammars[language](template, afresh)))

    def with_citing_pages(self, pieces: Pieces) -> Pieces:
        """As LaTeX adds them. They are bare numbers only where they can't be the work's own."""
        labels, end = [label for _, label in pieces if label], text_of(pieces).rstrip()[-1:]
        ends_in_its_date = labels[-1:] == ["date"] and end == "."
        is_whole = "pages" in labels or "journal" not in labels or ends_in_its_date
        is_bare = "title" in labels and is_whole and end in ".)" and self._rng.random() < 0.55
        added = text_of(self.grammars["en"](" {citing_pages}" if is_bare else " {cited_on}"))
        if added.endswith(").") and not pieces[-1].label:
            pieces = [*pieces[:-1], Piece(pieces[-1].text.rstrip(". "))]
        return [*pieces, Piece(added)]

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

    def _foreign_names(self) -> Functions:
        found: Functions = {}
        for name in ("last_name", "first_name"):
            names = [one for locale in _FOREIGN.split() for one in self._faked(locale, name, 400)]
            found[f"foreign_{name}"] = partial(self._rng.choice, names)
        return found

    def _of_titles(self, language: str) -> Functions:
        rng, titles = self._rng, self._pools.get(language, self._pools.get("en", []))

        def spliced() -> str:
            first, second = (rng.choice(titles).split() for _ in range(2))
            start, end = first[: rng.randint(1, len(first))], second[rng.randrange(len(second)) :]
            return " ".join(start + end)

        def some(most: int) -> str:
            plain = re.findall(r"[^\W\d]+", rng.choice(titles)) or ["notes"]
            return " ".join(plain[: rng.randint(2, most)]) if most > 1 else max(plain, key=len)

        found: Functions = {"real_words": partial(some, 5), "real_word": partial(some, 1)}
        found |= {"spliced_title": spliced, "native_title": partial(rng.choice, titles)}
        return found if titles else {}

    def _of_faker(self, language: str) -> Functions:
        found: Functions = {}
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


def mended(pieces: Pieces) -> Iterator[Piece]:
    """No full stop follows another or a question mark, and no space comes before a comma.

    As in the corpora, a field's last stop lies outside it, unless that belongs to an initial.
    """
    before = ""
    for label, run in groupby(pieces, lambda piece: piece.label):
        group = text_of(run)
        text = group if label else re.sub(r" +(?=,)", "", re.sub(r"\.\.(?!\.)", ".", group))
        if not label and before[-1:] in tuple(".?!") and text[:1] == ".":
            text = text[1:]
        if label.partition("/")[0] not in ("", "author", "editor") and _OWN_STOP.search(text):
            yield Piece(text[:-1], label)
            text, label = ".", ""
        yield Piece(text, label)
        before = text or before
