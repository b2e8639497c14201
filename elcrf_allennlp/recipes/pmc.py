"""Publishers' own tagging of references, from PubMed Central, with the text that they print."""

import hashlib
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from lxml import etree

from elcrf_allennlp.recipes.corpora import Tagged, json_lines
from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of

_LABELS = {
    **dict.fromkeys(("article-title", "chapter-title"), "title"),
    **dict.fromkeys(("year", "month", "day"), "date"),
    **dict.fromkeys(("fpage", "lpage", "elocation-id"), "pages"),
    **dict.fromkeys(("ext-link", "uri", "pub-id"), "identifier"),
    **{"publisher-name": "publisher", "publisher-loc": "location", "conf-name": "container-title"},
    **{name: name for name in ("volume", "issue", "edition", "source")},
}
_PARTS = {"surname": "family", "given-names": "given", "collab": "organisation"}
_NAMES = ("name", "string-name", "collab", "etal")
# One publisher has most of the articles. These many of each one's references to journals are kept.
_MOST_ARTICLES = {"train": 700, "dev": 80, "test": 80}
_IN_AT_THE_END = re.compile(r"(?<=[,.?”\"])\s+in:?\s*$")
_EDITION_AT_THE_END = re.compile(r"[,.]? \(?(?:\d+\w\w|Second|Third) [Ee]d(?:n|ition)?\W*$")
_BETWEEN_PEOPLE = re.compile(r"(?:[\s,;.&…]|and|[JS]r|I+)*")


def part_of(doi: str) -> str:
    """The fifth that the first byte picks is never used."""
    digest = hashlib.sha256(doi.encode()).digest()
    return "unused" if digest[0] % 5 == 0 else {0: "dev", 1: "test"}.get(digest[1] % 8, "train")


def citations(article: Mapping[str, Sequence[str]]) -> Iterator[etree._Element]:
    parser = etree.XMLParser(recover=True, remove_comments=True, remove_pis=True)
    for ref in article["references"]:
        yield from etree.fromstring(ref, parser).iter("mixed-citation", "element-citation")


def pmc_lists(most: int = 60) -> list[list[str]]:
    """The reference lists of the `most` first articles of each publisher."""
    found, counts = [], Counter[str]()
    for article in json_lines("pmc/tagged.jsonl.gz"):
        counts[article["publisher"]] += 1
        if counts[article["publisher"]] <= most:
            found.append([text_of(printed(one)) for one in citations(article)])
    return [texts for texts in found if texts]


def references() -> Iterator[Tagged]:
    """All that aren't to journals, and a sample of the others from every publisher."""
    counts = Counter[tuple[str, str]]()
    for article in json_lines("pmc/tagged.jsonl.gz"):
        part = part_of(article["doi"])
        for number, citation in enumerate(citations(article) if part != "unused" else ()):
            kind, key = citation.get("publication-type", ""), (part, article["publisher"])
            if kind == "journal":
                share = 8 if "Frontiers" in article["publisher"] else 1  # so that more papers count
                if number % share or counts[key] >= _MOST_ARTICLES[part] * min(share, 3):
                    continue
                counts[key] += 1
            yield Tagged("pmc", part, printed(citation), kind)


def printed(citation: etree._Element) -> Pieces:
    """With the marks that a style sheet would add, and the parser's names for the fields."""
    rng = random.Random("".join(citation.itertext()))
    found = _merged(_walked(citation, "", "author", rng.random() < 0.7, rng.random()))
    labels = {piece.label for piece in found}
    names = {"source": "container-title" if "title" in labels else "title"}
    if citation.get("publication-type") == "journal":
        names = {"source": "journal"} | ({} if "pages" in labels else _article_number(found))
    return [part for p in found for part in _divided(p.text, names.get(p.label, p.label))]


def _article_number(pieces: Pieces) -> dict[str, str]:
    """Frontiers tags the 12 of `9:12` as an issue."""
    before = next((pieces[i - 1].text for i, p in enumerate(pieces) if p.label == "issue"), "")
    return {"issue": "pages"} if before.strip() == ":" else {}


def _divided(text: str, label: str) -> Pieces:
    """Some titles take in the words that follow them."""
    if label in ("title", "container-title"):
        for form, other in ((_IN_AT_THE_END, ""), (_EDITION_AT_THE_END, "edition")):
            if end := form.search(text):
                return [Piece(text[: end.start()], label), Piece(end[0], other)]
    return [Piece(text, label)]


def _walked(
    element: etree._Element, label: str, role: str, comma: bool, chance: float
) -> Iterator[Piece]:
    yield Piece(element.text or "et al." * (element.tag == "etal"), label)
    for child in element:
        if child.tag == "person-group":
            is_late = child.xpath("preceding-sibling::article-title|preceding-sibling::source")
            is_editor = is_late or child.get("person-group-type") == "editor"
            role = "editor" if is_editor else "author"
        elif child.tag in ("article-title", "chapter-title", "source"):
            role = "editor"
        own = f"{role}/{_PARTS[child.tag]}" if child.tag in _PARTS else _LABELS.get(child.tag, "")
        if child.tag == "pub-id":
            yield from _identifier(child, chance)
        else:
            yield from _walked(child, label or own, role, comma, chance)
        tail, following = child.tail or "", child.getnext()
        if not label and not tail.strip() and following is not None:
            dotted = child.tag == "surname" and "." in (following.text or "")
            listed = child.tag in _NAMES and following.tag in _NAMES
            tail = ", " if listed or (dotted and comma) else " "
        yield Piece(tail, label)


def _identifier(element: etree._Element, chance: float) -> Pieces:
    """A style sheet mostly names a DOI, and drops a PubMed id."""
    text, is_doi = element.text or "", element.get("pub-id-type") == "doi"
    if is_doi:
        named = "doi" in (element.getprevious() is not None and element.getprevious().tail or "")
        lead = "" if named else " doi: " if chance > 0.3 else " "
        return [Piece(lead), Piece(text, "identifier")]
    return [Piece(" "), Piece(text, "identifier")] if chance < 0.1 else []


def _merged(pieces: Iterator[Piece]) -> Pieces:
    """One piece for each field, and for a whole range of pages or a whole date."""
    found: Pieces = []
    for text, label in (piece for piece in pieces if piece.text):
        resumes = label in ("pages", "date") and len(found) > 1 and found[-2].label == label
        if resumes and not found[-1].label and not found[-1].text.strip(" -–‐−"):
            text = found.pop().text + text
        if found and found[-1].label == label:
            text = found.pop().text + text
        found.append(Piece(re.sub(r"\s+", " ", text), label))
    return [Piece(re.sub(r" (?=[,.;:)])|(?<=\() ", "", text), label) for text, label in found]


def with_lists_whole(pieces: Pieces) -> Pieces:
    """The marks between the parts of names lie in their list."""
    found, last = list(pieces), None
    for i, (_, label) in enumerate(pieces):
        role, _, part = label.partition("/")
        if part and last is not None and pieces[last].label.startswith(role):
            between = pieces[last + 1 : i]
            if _BETWEEN_PEOPLE.fullmatch(text_of(between)):
                found[last + 1 : i] = [Piece(text, role) for text, _ in between]
        last = i if part else last
    return found
