"""How to tell a labelled corpus, or another program's export, from text that is to be tagged."""

import re
from collections.abc import Sequence

from elcrf_allennlp.engine.text.lines import Line

LOOKAHEAD = 20  # the lines at the top of a file that tell its kind
_SEEN = 2000  # the characters of each that count

_NAME = r"[^\W\d][\w-]*"
TAG = re.compile(rf"<(/<?)?(\?|{_NAME}(?:\|{_NAME})*)>")
XML_START = re.compile(
    r"(?i)\s*<(\?xml|!doctype|!--|(dataset|tei|teicorpus|citations|listbibl|xml|records|html)\b)"
)
_STYLE = {"i", "b", "u", "em", "strong", "sub", "sup", "p", "li", "span", "br"}
_LABEL = re.compile(r'"?(O|NA|[BIESLUM]([-_]\S+)?|[A-Z]{2}\S*[-_][BIESLU]|[A-Z][\w/]+_[A-Z]\S*)"?')
_CONLLU = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")

COLUMNS = "a corpus with its labels in columns"
JSON, BRAT = "JSON", "a brat annotation file"
_STRING = r'"(?:[^"\\]|\\.)*"'
# What opens the first key, or spaCy's `["text", {`. A corpus may start with the token `[` or `{`.
_JSON_START = re.compile(rf"[\s\[]*(?:\{{\s*{_STRING}\s*:|\[\s*{_STRING}\s*,\s*[\[{{\"])")
# By the line that opens an entry. Some programs write a few lines above the first.
_ENTRIES = {
    "BibTeX": re.compile(r"\s*@[a-zA-Z]+\s*[{(]\s*(?:[^\s,{}()]*\s*[,=\"]|\{|$)"),
    "RIS": re.compile(r"\s*TY\s{1,3}-\s*[A-Za-z]+\s*$"),
    "an EndNote export": re.compile(r"\s*%0\s+[A-Z]"),
    "a PubMed export": re.compile(r"PMID-\s\d+\s*$"),
    "a RefWorks export": re.compile(r"RT (?:Journal|Book|Generic|Report|Conference|Web|Diss)"),
    "a Web of Science export": re.compile(r"FN (?:Clarivate|Thomson|ISI)"),
    BRAT: re.compile(r"T\d+\s+\S+ \d+ \d+[;\s]"),
}


def foreign_kind(lines: Sequence[Line]) -> tuple[str, Line] | None:
    """What a file's first lines are if no corpus reader takes them, and the line that shows it."""
    filled = [line for line in lines if line.text.strip()]
    if _JSON_START.match("\n".join(line.text[:100_000] for line in filled[:4])):
        return JSON, filled[0]
    for line in filled:
        for kind, opening in _ENTRIES.items():
            if opening.match(line.text[:_SEEN]):
                return kind, line
    return None


def corpus_kind(lines: Sequence[Line]) -> str:
    """The kind of labelled corpus that a file's first lines belong to, or "" if none."""
    texts = [line.text[:_SEEN] for line in lines if not line.text.startswith(("#", "%"))]
    texts = list(filter(str.strip, texts))
    if texts and XML_START.match(texts[0]):
        return "XML"
    if sum(map(_has_label_tags, texts)) > len(texts) / 2:
        return "a corpus with its labels as tags"
    in_columns = sum(map(_is_labelled_token, texts)) > max(1, 0.8 * len(texts))
    return COLUMNS if in_columns else ""


def _has_label_tags(text: str) -> bool:
    closed = {tag[2].lower() for tag in TAG.finditer(text) if tag[1]}
    return bool(closed - _STYLE)


def _is_labelled_token(text: str) -> bool:
    cells = text.split()
    if len(cells) < 2 or ("\t" not in text and len(cells) > 4):
        return False
    return bool(_LABEL.fullmatch(cells[-1]) or _CONLLU.fullmatch(text))
