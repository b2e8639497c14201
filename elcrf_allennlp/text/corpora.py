"""How to tell a labelled corpus from text that is still to be tagged."""

import re
from collections.abc import Sequence

_NAME = r"[^\W\d][\w-]*"
TAG = re.compile(rf"<(/<?)?(\?|{_NAME}(?:\|{_NAME})*)>")
XML_START = re.compile(r"(?i)\s*<(\?xml|!doctype|!--|(dataset|tei|teicorpus|citations|listbibl)\b)")
_STYLE = {"i", "b", "u", "em", "strong", "sub", "sup", "p", "li", "span", "br"}
_LABELLED = re.compile(r'\S+(\s+\S+)*?\s+"?(O|NA|[BIESLUM]([-_]\S+)?|[A-Z][\w/]+_[A-Z]\S*)"?\s*')
_CONLLU = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
_BIBTEX = re.compile(r"\s*@[a-zA-Z]+\s*[{(]")


def kind_of_corpus(lines: Sequence[str]) -> str:
    """What a file's first lines that aren't blank are, or "" if they look like plain text."""
    lines = [line[:2000] for line in lines if not line.startswith(("#", "%"))]
    if lines and XML_START.match(lines[0]):
        return "XML"
    if lines and _BIBTEX.match(lines[0]):
        return "BibTeX"
    marked = ({tag[2].lower() for tag in TAG.finditer(line) if tag[1]} - _STYLE for line in lines)
    if sum(map(bool, marked)) > len(lines) / 2:
        return "a corpus with its labels as tags"
    narrow = [line for line in lines if "\t" in line or len(line.split()) <= 4]
    labelled = sum(bool(_LABELLED.fullmatch(line) or _CONLLU.fullmatch(line)) for line in narrow)
    return "a corpus with its labels in columns" if labelled > max(1, 0.8 * len(lines)) else ""
