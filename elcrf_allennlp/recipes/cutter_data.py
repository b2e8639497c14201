"""The cutter's training set: real lists and papers, and documents put together from their parts."""

import random
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from elcrf_allennlp.recipes.pieces import Piece, Pieces
from elcrf_allennlp.recipes.sections import ENTRY, as_lines, papers, sections
from elcrf_allennlp.recipes.splitter_data import Stock, unmarked
from elcrf_allennlp.recipes.typesetting import Row, Rows, read_back
from elcrf_allennlp.references.finding.labels import BODY, FURNITURE, MORE, NOTE, NOTE_MORE, START

_MARKERS = "[{}] ", "[{}] ", "[{}]\t", "{}. ", "{}. ", "{}.\t", "{}) ", "({}) ", "{} ", "{} ", "{}"
_BULLETS = ("• ", "- ", "* ", "– ", "▪ ")
_MARKDOWN = ("### {}", "## {}", "**{}**", "**{}:**", "__{}__", "*{}*", "{}:", "#### **{}**")
_RULES = ("---", "___", "* * *")
_ASIDES = ("[Online]. Available:", "[Online].", "[Accessed 3 May 2021].", "[Internet].", "[Video].")
_FIELD_END = re.compile(r"(?<=[a-z)]{2}\.) ")
_WINDOW = 120  # lines of a real paper in one example
_KEPT_WINDOWS = 0.35  # of those with no reference in them
_KINDS = {"pasted": 42, "paper": 30, "with notes": 12, "no list": 11, "typeset": 6}
_EITHER = f"{BODY}|{FURNITURE}"  # both are left out
_UNWRAPPED = 10_000


def lists(parts: Sequence[str], copies: int, invented: int, seed: int) -> Iterator[Rows]:
    real, rng = list(sections(parts)), random.Random(seed)
    yield from (_plain(as_lines(section)) for section in real)
    for paper in papers("train" not in parts):
        for first in range(0, len(paper), _WINDOW):
            window = paper[first : first + _WINDOW]
            if any(ENTRY in label for _, label in window) or rng.random() < _KEPT_WINDOWS:
                yield _plain(window)
    for section in real * copies:
        part = section[rng.randrange(len(section)) * rng.randrange(2) :][: rng.randint(10, 60)]
        if rng.random() < 0.5:
            part = [Piece(unmarked(t) if label == START else t, label) for t, label in part]
        yield _plain(as_lines(part))
    if invented:
        stock = Stock(parts, rng)
        yield from (_Document(stock).rows() for _ in range(invented))


def _plain(lines: Pieces) -> Rows:
    return [Row(f"\n{text}", label) for text, label in lines]


class _Document:
    """One invented document. The chances here are guesses at how common each form is."""

    def __init__(self, stock: Stock) -> None:
        self._stock, self._rng = stock, stock.rng
        rng = self._rng
        (self._kind,) = rng.choices(list(_KINDS), list(_KINDS.values()))
        self._language = stock.writer.language()
        self._width = rng.choice([rng.randint(38, 70), rng.randint(65, 125), rng.randint(65, 150)])
        self._width //= 2 if self._language == "zh" else 1
        if self._kind in ("pasted", "paper", "no list") and self._chance(0.28):  # as Word has it
            self._width = _UNWRAPPED
        may_be_pdf = self._kind != "pasted" and self._width < _UNWRAPPED
        self._size = float(self._kind == "typeset" or (may_be_pdf and self._chance(0.7)))
        self._hyphens, self._ragged = self._chance(0.5), rng.choice([0, 3, 6, 10])

    def _chance(self, chance: float) -> bool:
        return self._rng.random() < chance

    @property
    def _prose_language(self) -> str:
        return "de" if self._language == "de" else "en"

    def _text(self, rule: str) -> str:
        return self._stock.text(rule, self._prose_language)

    def rows(self) -> Rows:
        if self._kind == "with notes" or (self._kind == "typeset" and self._chance(0.3)):
            found = self._pages_with_notes()
        elif self._kind == "no list":
            found = self._body() + self._body() + self._body()
        else:
            found = self._around_a_list(0.15 if self._kind == "pasted" else 0.85)
            if self._kind != "typeset" and self._width < _UNWRAPPED and self._chance(0.45):
                found = self._paged(found)
            elif self._kind == "paper" and self._size and self._chance(0.45):
                found = self._one_page(found)
        if self._kind == "typeset" and self._language != "zh":
            return read_back(found, self._width, self._text("running_head"), self._rng)
        if self._size and self._chance(0.3):  # a line in italics may measure differently
            sizes = (row.size * self._rng.choice([1] * 5 + [0.8, 0.9, 1.15]) for row in found)
            found = [row._replace(size=size) for row, size in zip(found, sizes, strict=True)]
        if self._chance(0.06):  # double spacing
            found = [row._replace(text="\n" + row.text) for row in found]
        return found

    def _around_a_list(self, chance_of_text: float) -> Rows:
        found = self._body() if self._chance(chance_of_text) else []
        chatty = self._kind == "pasted" and self._chance(0.14)
        found += self._paragraph(self._text("remark"), _EITHER) if chatty else []
        if self._chance(0.85 if found else 0.25):
            found += self._heading(self._text("heading"))
        style = _ListStyle(self._rng, self._size)
        dress = self._rng.choice(_MARKDOWN) if chatty or self._chance(0.15) else "{}"
        if chatty and self._chance(0.5):
            style.marker = self._rng.choice(_BULLETS[1:3])
        for part in range(self._rng.choice([1] * (2 if chatty else 8) + [2, 3])):
            if part or (chatty and self._chance(0.5)):
                found += self._heading(dress.format(self._text("subheading")))
            found += self._list(style, short=bool(part) or (chatty and self._chance(0.5)))
        found += self._heading(self._rng.choice(_RULES)) if chatty and self._chance(0.4) else []
        found += self._paragraph(self._text("remark"), _EITHER) if chatty else []
        for _ in range(self._rng.choice([0, 1, 1, 2]) if self._kind != "pasted" else 0):
            found += self._paragraph(self._text("closing"), _EITHER, style.size)
        if self._chance(chance_of_text * 0.2):
            found += self._appendix()
        return found + (self._body() if self._chance(chance_of_text * 0.7) else [])

    def _appendix(self) -> Rows:
        """A table or a program, straight after the list."""
        found = self._heading(self._text("appendix_title")) if self._chance(0.7) else []
        size, space = self._size * self._rng.choice([1, 0.9, 0.8]), self._rng.choice("112")
        texts = self._stock.data_rows() if self._chance(0.7) else self._stock.listing()
        return found + [Row("\n" * int(space) + text, _EITHER, size) for text in texts]

    def _heading(self, text: str) -> Rows:
        space, size = "\n" * self._rng.randint(1, 2), self._size * self._rng.choice([1, 1.1, 1.3])
        return [Row(space + " " * self._rng.choice([0, 0, 0, 25]) + text, _EITHER, size)]

    def _references(self, short: bool) -> list[str]:
        rng = self._rng
        count = rng.choice([rng.randint(1, 4), rng.randint(3, 12), rng.randint(10, 24)])
        found = self._stock.references(self._language, min(count, 6) if short else count)
        if self._chance(0.06):  # terse ones, as in a list of one's own
            found = [re.sub(r"(?: [^\W\d]+){2,}", "", text) for text in found]
        elif self._chance(0.1):  # reports and pages, by organisations
            found = [self._stock.text("by_a_body") for _ in found[: rng.choice([2, 2, 3, 24])]]
        elif self._chance(0.1):  # as physicists cite
            found = [self._stock.text(rng.choice(["terse", "terse", "compound"])) for _ in found]
        if self._chance(0.3 if self._width == _UNWRAPPED else 0.06):  # some are only jotted down
            found = [self._jotted(text) if self._chance(0.2) else text for text in found]
        if self._width == _UNWRAPPED and self._chance(0.2):  # a web page, by its address alone
            place = rng.choice([len(found), rng.randint(0, len(found))])
            found.insert(place, self._text("address"))
        if self._chance(0.04):  # LaTeX adds the pages that cite each
            rule = rng.choice(["citing_pages", "citing_pages", "cited_on"])
            found = [f"{text} {self._text(rule)}" for text in found]
        if self._chance(0.03):  # as a spreadsheet quotes some
            found = [f'"{text}"' if self._chance(0.5) else text for text in found]
        if self._chance(0.08):
            found = [f"{text} {self._text('inline_labels')}" for text in found]
        for _ in range(rng.choice([0, 0, 0, 0, 1, 2])):
            found.insert(rng.choice([0, len(found), rng.randint(0, len(found))]), self._text("law"))
        return found

    def _jotted(self, text: str) -> str:
        short = " ".join(text.split()[: self._rng.randint(3, 8)]).rstrip(".,;:")
        return self._rng.choice([short, self._text("jotted")])

    def _marked(self, references: list[str], style: "_ListStyle") -> list[str]:
        if style.marker == "none":
            return sorted(references, key=str.lower) if self._chance(0.6) else references
        if style.marker == "key":
            return [f"[{self._stock.text('key')}] {text}" for text in references]
        found = []
        for text in references:
            found.append(style.marker.format(style.number) + text)
            style.number = max(1, style.number + self._rng.choice(style.steps))
        return found

    def _list(self, style: "_ListStyle", short: bool) -> Rows:
        rng, found = self._rng, Rows()
        references = self._marked(self._references(short), style)
        if self._kind == "pasted" and self._chance(0.04):
            return [Row("\n" + " ".join(references), START)]
        for text in references:
            if self._width < _UNWRAPPED and self._chance(style.links_apart):
                text = re.sub(r" (?=http|doi:|DOI)", "\n", text, count=1)
            if self._width < _UNWRAPPED and self._chance(0.03):
                text += f"\n{rng.choice(_ASIDES)} {self._stock.text('address')}"
            if style.by_field:
                text = _FIELD_END.sub(lambda _: rng.choice(" \n"), text)
            first, *rest = (n for part in text.split("\n") for n in self._wrapped(part, style.rest))
            space = "\n" * (1 + self._chance(style.apart))
            found.append(Row(space + " " * style.first + first, START, style.size))
            found += [Row("\n" + " " * style.rest + line, MORE, style.size) for line in rest]
            if style.remarks == "labels":
                labels = (self._text("label_line") for _ in range(rng.choice(style.label_lines)))
                found += [Row(space + label, FURNITURE, style.size) for label in labels]
            elif style.remarks == "annotations" and self._chance(0.9):
                sentences = " ".join(self._text("aside") for _ in range(rng.randint(1, 4)))
                found += self._paragraph(sentences, BODY, style.size, style.apart)
        return found

    def _wrapped(self, text: str, indent: int = 0) -> Iterator[str]:
        while text := text.strip():
            room = max(12, self._width - indent - self._rng.randint(0, self._ragged))
            line = text if len(text) <= room else textwrap.wrap(text[: room + 30], room)[0]
            breaks_a_word = len(text) > room + 3 and text[room - 4 : room + 2].isalpha()
            if self._hyphens and breaks_a_word and room - len(line) > 4:
                line = text[: room - 1]
                yield f"{line}-"
            else:
                yield line
            text = text[len(line) :]

    def _paragraph(self, text: str, label: str, size: float = 0, apart: float = 0.5) -> Rows:
        lead = "\n" * (1 + self._chance(apart)) + " " * self._rng.choice([0, 0, 3])
        lines = enumerate(self._wrapped(text))
        return [Row(("\n" if i else lead) + line, label, size or self._size) for i, line in lines]

    def _body(self) -> Rows:
        """Prose, and perhaps something that looks like a list."""
        found = self._prose()
        if self._chance(0.6 if self._kind == "no list" else 0.3):
            size, apart = self._size * self._rng.choice([1, 0.9, 0.8, 0.75]), self._chance(0.4)
            for i, text in enumerate(self._stock.look_alikes(self._prose_language)):
                found += self._paragraph(text, _EITHER, size, apart or not i)
            found = found[-self._rng.randint(5, 60) :] + (self._prose()[:9] * self._chance(0.7))
        return found

    def _prose(self) -> Rows:
        """A stretch of a real paper, with its tables and formulas, or invented text."""
        rng, found = self._rng, Rows()
        if self._language == "de" or self._chance(0.15):
            for _ in range(rng.randint(1, 4)):
                rule = rng.choice(["aside"] * 6 + ["paragraph", "fragment", "section_title"])
                text = " ".join(self._text(rule) for _ in range(3 if rule == "aside" else 1))
                found += self._paragraph(text, BODY)
            return found
        paper = [text for text, label in rng.choice(self._stock.papers) if label == BODY] or ["1"]
        near_the_end = max(0, len(paper) - rng.randint(10, 80))
        first = rng.choice([0, rng.randrange(len(paper)), rng.randrange(len(paper)), near_the_end])
        size = self._size * rng.choice([1, 1, 1, 0.9, 0.8])
        stretch = paper[first : first + rng.randint(5, 40)]
        is_rewrapped = self._width == _UNWRAPPED or self._kind == "typeset"
        for is_prose, run in groupby(stretch, lambda text: len(text) > 40):
            if is_prose and (is_rewrapped or self._chance(0.5)):
                found += self._paragraph(" ".join(run), BODY, size)
            else:
                found += [Row(self._lead() + text, BODY, size) for text in run]
        return found

    def _lead(self) -> str:
        """In a PDF, a line of a table or a formula may be set apart or indented."""
        if not self._size:
            return "\n"
        return "\n" * self._rng.choice([1] * 5 + [2]) + " " * self._rng.choice([0, 0, 0, 3, 14])

    def _pages_with_notes(self) -> Rows:
        rng, found = self._rng, Rows()
        self._language = rng.choice(["de", "en"])
        number, form = rng.randint(1, 80), rng.choice(["{} "] * 5 + ["{}", "{}. ", "{}) ", "{}\n"])
        size, hang = self._size * rng.choice([0.75, 0.8, 0.85, 0.9, 1]), rng.choice([0, 0, 2, 4])
        at_the_end, apart = self._chance(0.2), rng.choice([0, 0, 0, 1])
        rules = ["note_body"] + ["terse_note"] * rng.choice([0, 0, 0, 1, 3])
        for page in range(1 if at_the_end else rng.randint(2, 3)):
            body = self._body()
            if page and self._size:
                body[0] = body[0]._replace(text="\n\f" + body[0].text.lstrip("\n"))
            found += body
            found += self._heading(rng.choice(["Notes", "Anmerkungen"])) if at_the_end else []
            if at_the_end and not self._size and self._chance(0.6):  # the notes alone, pasted
                found, self._width = [], rng.choice([self._width, _UNWRAPPED])
            for i in range(rng.randint(3, 16) if at_the_end else rng.randint(1, 5)):
                text, number = form.format(number) + self._text(rng.choice(rules)), number + 1
                first, *rest = (n for part in text.split("\n") for n in self._wrapped(part, hang))
                is_apart = apart or (not i and self._chance(0.8))
                found.append(Row("\n" * (1 + is_apart) + first, NOTE, size))
                found += [Row("\n" + " " * hang + line, NOTE_MORE, size) for line in rest]
        return found

    def _one_page(self, rows: Rows) -> Rows:
        """As a scan gives it. With no other page to show it, its running head is still there."""
        rng = self._rng
        listed = [t for t, row in enumerate(rows) if row.label in (START, MORE)]
        first = rng.choice([0, rng.choice(listed), rng.choice(listed)])
        own = rows[first : first + rng.randint(25, 130)]
        if own[0].label == MORE:  # the rest of an entry, and so all that there is of it
            own[0] = own[0]._replace(label=f"{START}|{MORE}")

        def margin(lead: str) -> Row:
            text = " " * rng.choice([0, 0, 12, 40]) + self._text("page_head")
            return Row(lead + text, FURNITURE, rng.choice([0.8, 0.9, 1, 1, 1.1]))

        own[0] = own[0]._replace(text=rng.choice(["\n\n", "\n"]) + own[0].text.lstrip("\n"))
        heads = [margin("\n") for _ in range(rng.choice([0, 1, 1, 1, 1, 2]))]
        return [*heads, *own, *[margin("\n\n")] * self._chance(0.5)]

    def _paged(self, rows: Rows) -> Rows:
        rng = self._rng
        every, number = rng.randint(8, 45), rng.randint(1, 300)
        form = rng.choice(["{}"] * 6 + ["- {} -", "Page {}", "{} of 312", "Seite {}", ""])
        heads = [self._text("running_head") for _ in range(rng.choice([0, 1, 1, 2]))]
        joined, space = self._chance(0.4), rng.choice(["\n", "\n", "\n\n"])
        feed = "\f" if self._size or self._chance(0.3) else ""
        if self._size and self._chance(0.6):  # the PDF's reader has taken them out
            form, heads = "", []
        found: Rows = []
        for t, row in enumerate(rows, rng.randrange(every)):
            if found and not t % every:
                number += 1
                texts = [form.format(number), *(heads[number % 2 :][:1] or heads)]
                texts = list(filter(None, texts[:: rng.choice([1, 1, -1])]))
                texts = [" ".join(texts)] if joined and texts else texts
                found += [Row(space + feed + text, FURNITURE, 0.85 * self._size) for text in texts]
                row = row._replace(text=(space if texts else "\n" + feed) + row.text.lstrip("\n"))
            found.append(row)
        return found


class _ListStyle:
    def __init__(self, rng: random.Random, size: float) -> None:
        markers = {"none": 50, "key": 6, rng.choice(_BULLETS): 6, rng.choice(_MARKERS): 38}
        (self.marker,) = rng.choices(list(markers), list(markers.values()))
        self.steps = rng.choice([[1]] * 10 + [[1, 1, 2, 5], [1, 3, 11], [-1], [-1]])
        self.number = rng.choice([1, 1, rng.randint(1, 400)])
        self.number += rng.randint(25, 80) * (self.steps == [-1])  # so that it can count down
        indents = [(0, 0), (0, rng.randint(2, 8)), (3, 0), (4, 4)]
        ((self.first, self.rest),) = rng.choices(indents, [20 if size else 55, 37, 4, 4])
        self.apart = rng.choice([0] * 6 + [1] * 4 + [0.9, 0.1])  # the chance of an empty line
        self.by_field = self.apart == 1 and not size and rng.random() < 0.25  # broken by hand
        self.links_apart = rng.choice([0, 0.2, 0.2, 1])
        self.size = size * rng.choice([1, 1, 0.9, 0.85, 0.8])
        (self.remarks,) = rng.choices(["", "labels", "annotations"], [87, 7, 6])
        self.label_lines = rng.choice([[1], [0, 1, 2, 3]])
