"""Scores finding and cutting references: `python -m experiments.documents [dev|test|all] [SET...]`.

Of each set's files, in the order of their names, the first and every other one are for development.
None is trained on. The gold passes through none of the code that is scored.
"""

import logging
import re
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import pypdfium2
from lxml import etree

import elcrf_allennlp
from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.outputs.tables import percent, text_table
from elcrf_allennlp.recipes.corpora import data_folder, references
from elcrf_allennlp.recipes.pieces import text_of
from elcrf_allennlp.recipes.sections import sections
from elcrf_allennlp.references.finding.labels import START
from experiments.parser import essence

ALIKE = 0.95  # of the letters, where the gold is the printed text
NOTES_ALIKE = 0.8  # that gold is loose about cues, numbers and page references
SHARED_WORDS = 0.7  # where the gold is JATS, whose order and marks are not the print's
MATCHED = 0.95  # a paper is right if it has the right count, and this share of them match
_JATS = {
    **{"title": "article-title|chapter-title", "container-title": "source", "issued": "year"},
    **{"volume": "volume", "issue": "issue", "page": "fpage"},
}
_IBID = re.compile(r"(?i)[\d\W]*(?:vgl\.? )?(?:ebd|ebenda|ibid)")
_PARTLY_LABELLED = "4930"
parse = elcrf_allennlp.load()


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def files(folder: str, ending: str, part: str) -> list[Path]:
    return sorted((data_folder() / folder).glob(f"*.{ending}"))[
        part == "test" :: 1 if part == "all" else 2
    ]


def results(path: Path) -> list[dict[str, Any]]:
    return list(parse.files(path, on_error=lambda error: None))


def pairs(found: Sequence[str], gold: Sequence[str], alike: float) -> dict[int, int]:
    """From gold to found, each counting once."""
    left, matched = dict(enumerate(map(letters, found))), {}
    for g, reference in enumerate(map(letters, gold)):
        for f, text in left.items():
            matcher = SequenceMatcher(None, text, reference, False)
            if (
                min(matcher.real_quick_ratio(), 1) >= alike <= matcher.quick_ratio()
                and matcher.ratio() >= alike
            ):
                matched[g] = f
                del left[f]
                break
    return matched


def by_words(found: Sequence[str], gold: Sequence[tuple[list[str], int]]) -> dict[int, int]:
    """A match holds most of the gold's letters, a word at a time, and is not much longer."""
    texts, scored = list(map(letters, found)), []
    for g, (words, whole) in enumerate(gold):
        size = sum(map(len, words))
        for f, text in enumerate(texts):
            if len(text) < 1.6 * whole + 60:
                share = sum(len(word) for word in words if word in text) / max(size, 1)
                scored += [(-share, abs(f - g), g, f)] if share >= SHARED_WORDS else []
    matched: dict[int, int] = {}
    for *_, g, f in sorted(scored):
        if g not in matched and f not in matched.values():
            matched[g] = f
    return matched


def jats(path: Path) -> Iterator[tuple[tuple[list[str], int], dict[str, str]]]:
    """Each reference's words and number of letters, and its fields. Identifiers and later authors
    are often unprinted, so they are not among the words."""
    for ref in etree.parse(str(path), etree.XMLParser(recover=True)).iter("ref"):
        size = len(letters("".join(ref.itertext())))
        etree.strip_elements(ref, "pub-id", "label", with_tail=False)
        fields = {
            field: "".join(found[0].itertext())
            for field, names in _JATS.items()
            if (found := ref.xpath("|".join(f".//{name}" for name in names.split("|"))))
        }
        if "title" not in fields and ref.xpath(".//*[@publication-type='book']"):
            fields["title"] = fields.pop("container-title", "")
        fields["author"] = (ref.xpath(".//surname/text()") or [""])[0]
        for name in ref.xpath(".//name|.//string-name")[3:]:
            name.clear()
        words = (letters(word) for text in ref.itertext() for word in text.split())
        yield ([word for word in words if len(word) > 2], size), fields


def field_tally(record: dict[str, Any], gold: dict[str, str]) -> Tally:
    """The first author's family name, the first page, and the others as `parser.py` has them."""
    ours = {field: record.get(field, "") for field in _JATS}
    people = record.get("author") or record.get("editor") or [{}]
    ours["author"], ours["page"] = people[0].get("family", ""), ours["page"].partition("-")[0]
    ours["issued"] = str(ours["issued"] and ours["issued"]["date-parts"][0][0])
    both = [(essence(field, ours[field]), essence(field, gold.get(field, ""))) for field in ours]
    return total(Tally(bool(a) and a == b, bool(a), bool(b)) for a, b in both)


def total(tallies: Any) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def scanned(path: Path) -> list[dict[str, Any]]:
    """From pictures, at 200 dots an inch, of the pages on which its own text has references."""
    pages = [one["page"] for one in results(path)]
    document = pypdfium2.PdfDocument(path)
    wanted = sorted({*pages, min(pages[-1] + 1, len(document))})
    first, *rest = (document[page - 1].render(200 / 72, grayscale=True).to_pil() for page in wanted)
    with tempfile.TemporaryDirectory() as folder:
        scan = Path(folder, "scan.pdf")
        first.save(scan, save_all=True, append_images=rest, resolution=200)
        return results(scan)


def articles(
    part: str, read: Any = results, title: str = "`articles`"
) -> Iterator[tuple[str, list[Tally]]]:
    found, fields = [], []
    for path in files("articles", "pdf", part):
        ours, gold = read(path), list(jats(path.with_suffix(".xml")))
        matched = by_words([one["text"] for one in ours], [words for words, _ in gold])
        found.append(Tally(len(matched), len(ours), len(gold)))
        records = [
            (ours[matched[g]]["record"] if g in matched else {}, f) for g, (_, f) in enumerate(gold)
        ]
        records += [(one["record"], {}) for f, one in enumerate(ours) if f not in matched.values()]
        fields.append(total(field_tally(*pair) for pair in records))
    yield f"{title}: references found", found
    yield f"{title}: their fields", fields


def lines_beside(path: Path) -> list[str]:
    return list(filter(str.strip, path.with_suffix(".txt").read_text("utf-8").splitlines()))


def excite(folder: str, part: str, alike: float) -> Iterator[tuple[str, list[Tally]]]:
    found = []
    for path in files(folder, "pdf", part):
        ours = [one["text"] for one in results(path)]
        gold = lines_beside(path)
        found.append(Tally(len(pairs(ours, gold, alike)), len(ours), len(gold)))
    yield f"`{folder}`: references found", found


def footnotes(part: str) -> Iterator[tuple[str, list[Tally]]]:
    """Then allowing for two faults of the gold: it lacks a bare "Ibid.", and most of one paper."""
    yield from excite("footnotes", part, NOTES_ALIKE)
    found = []
    for path in files("footnotes", "pdf", part):
        ours, gold = [one["text"] for one in results(path)], lines_beside(path)
        ours = [text for text in ours if not _IBID.match(text)]
        gold = [text for text in gold if not _IBID.match(text)]
        if path.stem != _PARTLY_LABELLED:
            found.append(Tally(len(pairs(ours, gold, NOTES_ALIKE)), len(ours), len(gold)))
    yield "`footnotes`: found, where the gold is complete", found


def theses(part: str) -> Iterator[tuple[str, list[Tally]]]:
    """Over runs of 12 letters, so that a line counts by its length, however it was cut."""

    def runs(text: str) -> Counter[str]:
        plain = letters(text)
        return Counter(plain[i : i + 12] for i in range(len(plain) - 11))

    found = []
    for path in files("theses", "ttx", part):
        label, lines, gold = "", [], []
        for row in path.read_text("utf-8").split("\n"):
            given, _, text = row.partition("|")
            label = given.strip() or label
            lines.append(text.removeprefix(" "))
            gold += [text] if label == "ref" else []
        try:
            ours = runs("".join(one["text"] for one in parse("\n".join(lines))))
        except elcrf_allennlp.InputError:
            ours = Counter()
        wanted = runs("".join(gold))
        found.append(Tally((ours & wanted).total(), ours.total(), wanted.total()))
    yield "`theses`: letters of reference lines", found


def cut_text(text: str) -> str:
    """Some gold has a publisher's link labels inside its references."""
    return re.sub("(?:crossref|medline|pubmed|googlescholar)+$", "", letters(text))


def lists(part: str) -> Iterator[tuple[str, list[Tally]]]:
    found = []
    for section in sections([part]):
        text = "".join(text for text, _ in section)
        ours = [
            one["text"] for one in parse("\n".join(filter(None, map(str.strip, text.split("\n")))))
        ]
        gold = [text for text, label in section if label == START]
        same = Counter(map(cut_text, ours)) & Counter(map(cut_text, gold))
        found.append(Tally(same.total(), len(ours), len(gold)))
    yield "GROBID's lists, cut exactly", found


def whole_lines(part: str) -> Iterator[tuple[str, list[Tally]]]:
    """The parser's references of this part, one a line, in lists of 60."""
    texts = [" ".join(text_of(one.pieces).split()) for one in references() if one.part == part]
    found = []
    for gold in (texts[first : first + 60] for first in range(0, len(texts), 60)):
        ours = [one["text"] for one in parse("\n".join(gold))]
        same = Counter(map(cut_text, ours)) & Counter(map(cut_text, gold))
        found.append(Tally(same.total(), len(ours), len(gold)))
    yield "Lists with one a line, cut exactly", found


SETS = {
    "articles": articles,
    "scans": lambda part: articles(part, scanned, "Their scans"),
    "papers": lambda part: excite("papers", part, ALIKE),
    "theses": theses,
    "footnotes": footnotes,
    "lists": lists,
    "lines": whole_lines,
}


def report(part: str, names: Sequence[str]) -> str:
    rows = []
    for title, tallies in (row for name in names for row in SETS[name](part)):
        whole = total(tallies)
        right = sum(t.predicted == t.gold and t.correct >= MATCHED * t.gold for t in tallies)
        is_counted = "found" in title or "cut" in title
        scores = map(percent, (whole.precision, whole.recall, whole.f1))
        rows.append([title, len(tallies), *scores, right if is_counted else ""])
    return text_table(["", "Files", "Precision", "Recall", "F1", "Files right"], rows)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print(report((*sys.argv[1:], "dev")[0], sys.argv[2:] or list(SETS)))
