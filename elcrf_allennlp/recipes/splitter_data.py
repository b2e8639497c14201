"""The splitter's training set: footnotes, and entries with one work, several, or remarks too."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from elcrf_allennlp.recipes import csl, venice
from elcrf_allennlp.recipes.generator import Writer
from elcrf_allennlp.recipes.parser_data import real
from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of
from elcrf_allennlp.recipes.pmc import pmc_lists
from elcrf_allennlp.recipes.sections import papers, sections
from elcrf_allennlp.references.finding.labels import BODY, SHORT, START, WORK
from elcrf_allennlp.references.finding.line_features import MARKER

_KINDS = {
    **{"one": 26, "note": 36, "notes": 6, "compound": 9, "paragraph": 16, "annotated": 6},
    "none": 16,
}
_MARKERS = ("[{}] ", "{}. ", "{} ", "({}) ", "{}) ")
_LISTED = {  # rules of the grammar, and how their paragraphs may be marked
    "affiliation": ("{} ", "{} ", "{}", "{}. ", "* ", ""),
    "contribution": ("",),
    "point": ("{}. ", "{}) ", "({}) ", "• ", "– "),
}
_LONGEST = 900  # characters of an example, unless its first part is longer


def unmarked(text: str) -> str:
    marker = MARKER.match(text.lstrip())
    return text.lstrip()[marker.end() :] or text if marker else text


def _entries(section: Pieces) -> list[str]:
    texts = (text.replace("-\n", "") for text, label in section if label == START)
    return [unmarked(" ".join(text.split())) for text in texts]


class Stock:
    """Real references and real prose, and a writer whose grammars draw on them."""

    def __init__(self, parts: Sequence[str], rng: random.Random) -> None:
        references, self.rng = real(parts), rng
        self.writer = Writer(rng, references, csl.templates(), notes=True)
        listed = map(_entries, sections(parts))
        texts = [unmarked(" ".join(text_of(pieces).split())) for pieces in references]
        self.lists = [texts[i : i + 40] for i in range(0, len(texts), 40)]
        self.lists += [some for some in listed if some] + pmc_lists() * ("train" in parts)
        self.papers = papers("train" not in parts)
        prose = " ".join(text for paper in self.papers for text, label in paper if label == BODY)
        sentences = re.split(r"(?<=[a-z]\.) (?=[A-Z][a-z])", prose.replace("- ", ""))
        self.sentences = [s for s in sentences if 40 < len(s) < 300 and s.count(".") < 3]
        for language, grammar in self.writer.grammars.items():
            grammar.functions["real_sentence"] = lambda: rng.choice(self.sentences)
            grammar.functions["cited"] = partial(self._cited, language)

    def _cited(self, language: str) -> str:
        return self.references(language, 1)[0].rstrip(".")

    def references(self, language: str, count: int) -> list[str]:
        """Of one style, as far as may be."""
        found, share = self._references(language, count), self.rng.choice([0] * 9 + [0.6])
        return [f"{t} {self.text('access')}" if self.rng.random() < share else t for t in found]

    def _references(self, language: str, count: int) -> list[str]:
        rng = self.rng
        if language == "en" and rng.random() < 0.8:
            texts = rng.choice(self.lists)
            first = rng.randrange(max(1, len(texts) - count))
            return texts[first : first + count]
        made = [text_of(self.writer.reference(language, afresh=not i)) for i in range(count)]
        return [unmarked(" ".join(text.split())) for text in made]

    def drawn(self, rule: str, language: str) -> Pieces:
        """With the labels of the works alone. The mark that ends a work goes with it."""
        found: Pieces = []
        pieces = self.writer.grammars[language](f"{{{rule}}}")
        for label, run in groupby(pieces, lambda piece: piece.label.partition("/")[0]):
            text = re.sub(r"\s+", " ", text_of(run))
            if label not in (WORK, SHORT):
                if found and found[-1].label and text[:1] in (".", ";"):
                    mark = "" if found[-1].text.endswith(text[0]) else text[0]
                    found[-1], text = Piece(found[-1].text + mark, found[-1].label), text[1:]
                label = ""
            found.append(Piece(text, label))
        return found

    def look_alikes(self, language: str) -> list[str]:
        """Paragraphs that stand in a paper as a list does, and cite nothing."""
        rng, count = self.rng, self.rng.randint(2, 14)
        kind = rng.choice(["table", "table", "data", "data", "code", "contents", "front", *_LISTED])
        if kind in ("data", "code"):
            return self.data_rows() if kind == "data" else self.listing()
        if kind == "table":
            cells = ["row_name", *["table_cell"] * rng.randint(1, 7)]
            form = rng.choice(["", "", "{} "])
            return [form.format(i + 1) + " ".join(map(self.text, cells)) for i in range(count)]
        if kind == "contents":
            dots, width = rng.choice([".", ".", ". ", ""]), rng.randint(60, 150)
            entries = (self.text("contents_entry", language) for _ in range(count))
            pages = sorted(rng.sample(range(1, 200), count))
            return [
                f"{text} {(dots * width)[len(text) : width]} {page}"
                for text, page in zip(entries, pages, strict=True)
            ]
        if kind == "front":
            return [self.text("front_line") for _ in range(count // 2)]
        form = rng.choice(_LISTED[kind])
        return [form.format(i + 1) + self.text(kind, language) for i in range(1 + count // 3)]

    def data_rows(self) -> list[str]:
        """A long table, whose rows may be numbered as a list is, and whose columns keep a form."""
        rng, first = self.rng, self.rng.choice([1, 1, self.rng.randint(1, 200)])
        head = rng.choice(["city", "city", "row_head", "row_head", "one_family", "row_name"])
        kinds = ("class_mark", "class_mark", "measure", "measure", "measure", "table_cell", "city")
        columns = [head, *rng.choices(kinds, k=rng.randint(0, 5)), rng.choice(kinds[:-1])]
        form = rng.choice(["{} ", "{} ", "{} ", "{}. ", "{}) ", ""])
        numbers = range(first, first + rng.randint(4, 50))
        rows = [form.format(number) + " ".join(map(self.text, columns)) for number in numbers]
        return sorted(rows, key=lambda row: row[len(form) :]) if not form else rows

    def listing(self) -> list[str]:
        """Lines of a program, with their indents and perhaps their numbers."""
        rng, depth, found = self.rng, 0, []
        form = rng.choice(["", "", "", "{} ", "{} ", "{}: ", "{}. "])
        for number in range(1, rng.randint(3, 25)):
            line = self.text("code_line")
            depth = max(0, depth - line.startswith(("}", "end")))
            found.append(form.format(number) + "  " * depth + line)
            depth += line.endswith(("{", ":"))
        return found

    def text(self, rule: str, language: str = "en") -> str:
        return text_of(self.drawn(rule, language)).strip()


def _marked(marker: str, pieces: Pieces) -> Pieces:
    """A number goes with a work that follows it directly."""
    first, *rest = (piece for piece in pieces if piece.text)
    return [Piece(marker + first.text, first.label), *rest]


def _as_of_the_web(text: str, stock: Stock) -> str:
    """Such an entry ends in a bare link, and often has no date."""
    if stock.rng.random() < 0.4:
        text = re.sub(r"\(\d{4}\)", "(n.d.)", text, count=1)
    sentences = text.rstrip(".").split(". ")
    kept = sentences[: max(3, len(sentences) - stock.rng.randrange(3))]
    return f"{'. '.join(kept)}. {stock.text('address')}"


def _misspaced(pieces: Pieces, rng: random.Random) -> Pieces:
    """Some PDFs have a space one character late, as in `Angew.C hem.`"""

    def late(found: re.Match[str]) -> str:
        return f"{found[1]} " if rng.random() < 0.3 else found[0]

    return [Piece(re.sub(r"(?<=[.,]) (\w)(?=.)", late, text), label) for text, label in pieces]


def _example(stock: Stock) -> Pieces:
    rng = stock.rng
    (kind,) = rng.choices(list(_KINDS), list(_KINDS.values()))
    language = rng.choice(["en", "en", "de"]) if "note" in kind else stock.writer.language()
    form, number = rng.choice(_MARKERS), rng.randint(1, rng.choice([9, 60, 300]))
    if kind in ("note", "notes"):
        unnumbered = [""] * 3 * (kind == "note")
        form = rng.choice(["{} "] * 6 + ["{}. ", "{}", "[{}] ", "{}) ", *unnumbered])
        count = 1 if kind == "note" else rng.randint(2, 4)
        parts = [stock.drawn("note_body", language) for _ in range(count)]
    elif kind == "compound":
        parts = [stock.drawn("compound", "en")]
        parts = [_misspaced(parts[0], rng)] if rng.random() < 0.15 else parts
    elif kind == "none":
        paper, form = [text for text, label in rng.choice(stock.papers) if label == BODY], ""
        first = rng.randrange(len(paper) + 1)
        texts = paper[first:] if rng.random() < 0.4 else []
        texts = texts or stock.look_alikes(rng.choice(["en", "en", "de"]))
        parts = [[Piece(" ".join(text.split()))] for text in texts[: rng.choice([1, 1, 2, 3])]]
    else:
        form = form if rng.random() < 0.4 else ""
        texts = stock.references(language, rng.randint(2, 5) if kind == "paragraph" else 1)
        parts = [
            [Piece(_as_of_the_web(t, stock) if rng.random() < 0.15 else t, WORK)] for t in texts
        ]
        if kind == "one" and rng.random() < 0.04:  # a trial's many authors
            people = ", ".join(stock.text("trial_author") for _ in range(rng.randint(12, 40)))
            parts = [[Piece(f"{people}. {stock.text('trial')}", WORK)]]
        if kind == "annotated":
            remarks = (stock.text("aside") for _ in range(rng.randint(1, 3)))
            parts[0].append(Piece(" " + " ".join(remarks)))
    found: Pieces = []
    for i, part in enumerate(parts):
        if len(text_of(found)) < _LONGEST:
            found += [Piece(" ")] * bool(i) + _marked(form.format(number + i), part)
    return found


def _venice() -> Iterator[Pieces]:
    """Stretches of the Italian footnotes of LinkedBooks, each starting where a reference does."""
    found: Pieces = []
    for token, _, _, place in venice.rows("train"):
        if place == "b-r" and len(text_of(found)) > 250:
            yield found
            found = []
        label = "" if place == "o" else f"{WORK}|{SHORT}"
        text = token if token[0] in ".,;:)" else f" {token}"
        if found and place != "b-r" and found[-1].label == label:
            found[-1] = Piece(found[-1].text + text, label)
        else:
            found += Piece(" "), Piece(text.lstrip(), label)


def notes(parts: Sequence[str], copies: int, invented: int, seed: int) -> Iterator[Pieces]:
    """`copies` is the number of real Italian examples to add."""
    rng = random.Random(seed)
    stock = Stock(parts, rng)
    yield from (_example(stock) for _ in range(invented))
    if copies:
        italian = [pieces for pieces in _venice() if len(text_of(pieces)) < _LONGEST]
        yield from rng.sample(italian, min(copies, len(italian)))
