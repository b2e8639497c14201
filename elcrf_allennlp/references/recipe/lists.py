"""The cutter's training set: GROBID's reference sections, and references laid out in many ways."""

import random
import re
import textwrap
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from elcrf_allennlp.engine.labels.schemes import Scheme
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.engine.text.line_features import BODY, FURNITURE, MARKER, MORE, START
from elcrf_allennlp.engine.text.tokens import find_tokens
from elcrf_allennlp.references.recipe import corpora, csl
from elcrf_allennlp.references.recipe.harmony import harmonised
from elcrf_allennlp.references.recipe.invention import Writer
from elcrf_allennlp.references.recipe.pieces import Piece, Pieces, text_of

_MARKERS = ("[{}] ", "[{}] ", "[{}]\t", "{}. ", "{}. ", "{}.\t", "{}) ", "({}) ", "{} ", "{}.\n")
_BULLETS = ("• ", "- ", "* ", "– ", "▪ ")


def sections(parts: Sequence[str]) -> Iterator[list[Piece]]:
    """Each of GROBID's, as its references (`START`) and what lies between, with their line ends."""
    for path in sorted(corpora.required("grobid/lists").glob("*.xml")):
        if corpora.part_of(path.name) in parts:
            found = []
            for section in _elements(path, "listBibl"):
                found.append(Piece(_flat(section.text), FURNITURE))
                for child in section:
                    label = START if _name_of(child) == "bibl" else FURNITURE
                    found += Piece(_inner(child), label), Piece(_flat(child.tail), FURNITURE)
            end = "\n" * all("\n" not in text for text, _ in found)  # a few files mark no line
            texts = (
                re.sub(r" *\n[\n ]*", "\n", text + end * bool(text.strip())) for text, _ in found
            )
            yield [
                Piece(t, label) for t, (_, label) in zip(texts, found, strict=True) if t.strip(" ")
            ]


def _elements(path: Path, name: str) -> Iterator[Any]:
    from lxml import etree

    parser = etree.XMLParser(recover=True, remove_comments=True, resolve_entities=False)
    return etree.parse(str(path), parser).iter(f"{{*}}{name}")


def _name_of(element: Any) -> str:
    return element.tag.rpartition("}")[2].lower()


def _flat(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")


def _inner(element: Any) -> str:
    inside = "".join(_inner(child) + _flat(child.tail) for child in element)
    return "\n" if _name_of(element) == "lb" else _flat(element.text) + inside


def as_text(section: Pieces) -> Pieces:
    """A piece for each line. Most references that lack the line end before them get one."""
    found: Pieces = []
    for (before, _), (text, label) in pairwise([Piece("\n"), *section]):
        for i, line in enumerate(filter(str.strip, text.split("\n"))):
            if not i and before.rstrip(" ").endswith(";"):  # a second work under one number
                found[-1] = found[-1]._replace(text=f"{found[-1].text} {line.strip()}")
            else:
                found.append(Piece(f"\n{line.strip()}", MORE if label == START and i else label))
    return found


def labelled_lines(pieces: Pieces) -> Document:
    text, starts = text_of(pieces), [0, *accumulate(len(piece.text) for piece in pieces)]
    offsets, tags = find_tokens("lines", text), []
    for start, _ in offsets:
        index = bisect_right(starts, start) - 1
        label = pieces[index].label
        tags.append(MORE if label == START and start > starts[index] else label)
    return Document(text, offsets, tags, Scheme("bare"))


def lists(parts: Sequence[str], copies: int, invented: int, seed: int) -> Iterator[Pieces]:
    real, rng = list(sections(parts)), random.Random(seed)
    yield from map(as_text, real)
    if not copies and not invented:
        return
    tagged = corpora.references(parts)
    references = [harmonised(one.pieces, one.source) for one in tagged]
    page = _Page(Writer(rng, references, csl.templates()), rng)
    for section in real * copies:
        first, bare = rng.randrange(len(section)), rng.random() < 0.5
        part = section[first * rng.randrange(2) :][: rng.randint(10, 90)]
        if bare:
            part = [
                Piece(_unmarked(text) if label == START else text, label) for text, label in part
            ]
        if lines := as_text(part):
            yield lines
    texts = [_unmarked(" ".join(text_of(pieces).split())) for pieces in references]
    texts += [
        _unmarked(" ".join(text.replace("-\n", "").split()))
        for section in real
        for text, label in section
        if label == START
    ]
    for _ in range(invented):
        yield page.document(texts)


def _unmarked(text: str) -> str:
    marker = MARKER.match(text.lstrip())
    return text.lstrip()[marker.end() :] or text if marker else text


class _Page:
    def __init__(self, writer: Writer, rng: random.Random) -> None:
        self._writer, self._rng = writer, rng

    def _drawn(self, rule: str, language: str) -> str:
        return " ".join(text_of(self._writer.grammars[language](f"{{{rule}}}")).split())

    def document(self, texts: Sequence[str]) -> Pieces:
        rng, language = self._rng, self._writer.language()
        width = rng.choice([rng.randint(38, 70), rng.randint(65, 125), rng.randint(65, 125)])
        width = width // 2 if language == "zh" else width
        found = self._body(language, width) if rng.random() < 0.15 else []
        if found or rng.random() < 0.25:
            found.append(
                Piece("\n" * rng.randint(1, 2) + self._drawn("heading", language), FURNITURE)
            )
        for _ in range(1 + (rng.random() < 0.12)):
            found += self._list(self._references(texts, language), width)
        if rng.random() < 0.15:
            found += self._body(language, width)
        if rng.random() < 0.4:
            found = self._paged(found, language)
        if rng.random() < 0.07:  # double spacing
            found = [Piece("\n" * (text[0] == "\n") + text, label) for text, label in found]
        return found

    def _references(self, texts: Sequence[str], language: str) -> list[str]:
        rng = self._rng
        count = rng.choice(
            [rng.randint(1, 4), rng.randint(3, 12), rng.randint(10, 30), rng.randint(10, 30)]
        )
        if language == "en" and rng.random() < 0.75:
            first = rng.randrange(len(texts))
            return (
                list(texts[first : first + count])
                if rng.random() < 0.8
                else rng.choices(texts, k=count)
            )
        made = (text_of(self._writer.reference(language, afresh=not i)) for i in range(count))
        return [_unmarked(" ".join(text.split())) for text in made]

    def _marked(self, references: list[str]) -> list[str]:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.52:
            return sorted(references, key=str.lower) if rng.random() < 0.75 else references
        if kind < 0.59:
            bullet = rng.choice(_BULLETS)
            return [bullet + text for text in references]
        if kind < 0.67:
            return [f"[{self._drawn('key', 'en')}] {text}" for text in references]
        form, number = rng.choice(_MARKERS), rng.choice([1, 1, rng.randint(1, 400)])
        steps = rng.choice([[1]] * 6 + [[1, 1, 2, 5], [1, 3, 11], [-1]])
        number, found = number + 30 * (steps == [-1]), []
        for text in references:
            found.append(form.format(number) + text)
            number += rng.choice(steps)
        return found

    def _list(self, references: list[str], width: int) -> Pieces:
        rng = self._rng
        if rng.random() < 0.08:  # terse ones, as in a list of one's own
            references = [re.sub(r"(?: [^\W\d]+){2,}", "", text) for text in references]
        references = self._marked(references)
        wrapping = rng.choices(["wrapped", "whole", "run together"], [68, 26, 6])[0]
        if wrapping == "run together":
            return [
                Piece((" " if i else "\n") + text.replace("\n", " "), START)
                for i, text in enumerate(references)
            ]
        first, rest = rng.choices([(0, 0), (0, rng.randint(2, 8)), (3, 0), (4, 4)], [55, 37, 4, 4])[
            0
        ]
        apart, hyphens = rng.choice([0, 0, 0, 0, 1, 1, 0.9, 0.1]), rng.random() < 0.5
        ragged, found = rng.choice([0, 3, 6, 10]), []
        for text in references:
            lines = [text.replace("\n", " ")]
            if wrapping == "wrapped":
                if rng.random() < 0.2:  # a link often has a line to itself
                    text = re.sub(r" (?=http|doi:|DOI)", "\n", text, count=1)
                lines = [
                    n
                    for part in text.split("\n")
                    for n in self._wrapped(part, width - rest, ragged, hyphens)
                ]
            found.append(Piece("\n" * (1 + (rng.random() < apart)) + " " * first + lines[0], START))
            found += [Piece("\n" + " " * rest + line, MORE) for line in lines[1:]]
        return found

    def _wrapped(self, text: str, width: int, ragged: int, hyphens: bool) -> Iterator[str]:
        while text:
            room = max(12, width - self._rng.randint(0, ragged))
            line = textwrap.wrap(text[: room + 30], room)[0]
            if (
                len(text) > room + 3
                and room - len(line) > 4
                and hyphens
                and text[room - 4 : room + 2].isalpha()
            ):
                yield text[: room - 1] + "-"
                line = text[: room - 1]
            else:
                yield line
            text = text[len(line) :].lstrip()

    def _body(self, language: str, width: int) -> Pieces:
        found = []
        for _ in range(self._rng.randint(1, 4)):
            rule = self._rng.choice(
                ["paragraph"] * 4 + ["fragment", "table", "section_title", "footnote"]
            )
            text = self._drawn(rule, language if language in ("de", "en") else "en")
            lines = [
                n
                for part in text.split("¶")
                if part.strip()
                for n in self._wrapped(part.strip(), width, 4, True)
            ]
            found += [
                Piece("\n" * (1 if i else self._rng.randint(1, 2)) + n, BODY)
                for i, n in enumerate(lines)
            ]
        return found

    def _paged(self, lines: Pieces, language: str) -> Pieces:
        rng = self._rng
        every, number = rng.randint(8, 45), rng.randint(1, 300)
        form = rng.choice(["{}"] * 6 + ["- {} -", "Page {}", "{} of 312", "Seite {}"])
        heads = [self._drawn("running_head", language) for _ in range(rng.choice([0, 1, 1, 2]))]
        joined, space, feed = (
            rng.random() < 0.4,
            rng.choice(["\n", "\n", "\n\n"]),
            rng.choice(["", "", "\f"]),
        )
        found: Pieces = []
        for t, line in enumerate(lines, rng.randrange(every)):
            if found and not t % every and line.text[0] == "\n":
                number += 1
                texts = [form.format(number), *(heads[number % 2 :][:1] or heads)]
                texts = texts[:: rng.choice([1, 1, -1])]
                for text in [" ".join(texts)] if joined else texts:
                    found.append(Piece(space + feed + text, FURNITURE))
                line = line._replace(text=space + line.text.lstrip("\n"))
            found.append(line)
        return found
