"""The headings that open a reference section, and those that end one."""

import re

_OPENING = {
    "en": "references?(?: (?:list|cited|and notes))?|(?:select(?:ed)? )?bibliography|(?:works|"
    "literature|sources) "
    "(?:cited|consulted)|cited (?:literature|works|references)|list of references|"
    "notes and references|"
    "literature|citations|(?:primary |secondary )?sources|further reading",
    "de": "(?:(?:verwendete|zitierte|weiterführende|benutzte|"
    "ausgewählte) )?literatur(?:verzeichnis|"
    "angaben|hinweise|liste|nachweise?)?|(?:internet)?quellen(?:verzeichnis|angaben)?|referenzen|"
    "bibliogra(?:f|ph)ie|(?:literatur|quellen)-? ?(?:und|/|&) ?(?:literatur|"
    "quellen)(?:verzeichnis)?",
    "fr": "références(?: bibliographiques)?|ouvrages cités",
    "es": "referencias(?: bibliográficas)?|bibliografía|obras citadas",
    "it, pt, nl": "bibliografia|riferimenti bibliografici|referências|literatuur",
    "ru": "(?:список )?(?:использованной )?литератур[аы]|библиография",
    "zh": "参考文献",
}
_CLOSING = (
    "(?:der|die) autor(?:in|en|innen)?|the authors?|kontakt|contact|impressum|korrespondenz\\w*|"
    "author biograph\\w+|notes? on contributors?|corresponding author|"
    "appendi(?:x|ces)|annexe?s?|anhang|anhänge|anlagen?|tabellenanhang|anexos?|apéndice|"
    "приложение|附录|"
    "supplementary (?:material|information)s?|acknowledge?ments?|danksagung|about the authors?|"
    "(?:über die|zu den|zum|zur) autor\\w*|figure (?:legends|captions)|curriculum vitae|index|"
    "chapter \\d+|kapitel \\d+"
)
_NUMBER = r"[\W_]*(?:(?:\d{1,2}|[IVX]{1,4}|[A-H])(?:\.\d)*[.):]?\s+)?"
_OPENS = re.compile(rf"(?i){_NUMBER}(?:{'|'.join(_OPENING.values())})(?: ?/ ?\w+)?[\s:.*_]*")
_CLOSES = re.compile(
    rf"{_NUMBER}(?=[^\Wa-z])(?i:{_CLOSING})(?:\s*[A-Z\d][.\d]*)?(?:\s*[:.–-]\s.*|"
    rf"\s+[A-Z][^.,]*)?:?\s*"
)
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page |seite )?\d{1,4}(?: (?:of|von) \d+)?[^\w.)]*")


def _closed_up(text: str) -> str:
    """`R E F E R E N C E S`, as letter-spaced type comes out of a PDF."""
    parts = text.split()
    return "".join(parts) if len(text) < 2.5 * len(parts) else " ".join(parts)


def opens_references(text: str) -> bool:
    return len(text) < 90 and bool(_OPENS.fullmatch(_closed_up(text)))


def closes_references(text: str) -> bool:
    return len(text) < 90 and bool(_CLOSES.fullmatch(_closed_up(text)))


def is_page_number(text: str) -> bool:
    return len(text) < 90 and bool(_PAGE_NUMBER.fullmatch(text))
