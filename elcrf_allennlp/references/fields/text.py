"""Mends what typesetting and PDF extraction did to a value, and drops the marks around it."""

import html
import re
import unicodedata

from elcrf_allennlp.references.rejoining import rejoined

_ACCENTS = dict(
    zip("¨´˜ˆˇ¸˘˚`", "\u0308\u0301\u0303\u0302\u030c\u0327\u0306\u030a\u0300", strict=True)
)
_DETACHED = re.compile(r"([¨´˜ˆˇ˘˚]|(?<=[^\W\d])`)([^\W\d])|([cCsStT])(¸)|(¸)([cCsStT])")
_TYPESET = re.compile("[ﬀ-ﬆſ！-～]")  # ligatures, the long s, and full-width forms
_LOOSE_SPACE = re.compile(r" (?:(?<=[(\[] )|(?=[.,;:)\]](?: |$)))")
_UNTIDY = re.compile(
    "[\t-\r\x1c-\x1f`\x85\xa0¨\xad´¸ſˆ-\u036f\u1680\u2000-\u200b\u2028-\u205f\u3000ﬀ-ﬆ\ufeff-～]"
)
_LOOSE = re.compile(r" (?:[ .,;:)\]_]|(?<=[(\[] ))|[*<]|&[#a-z]|^_")

_PAIRS = dict(zip("([{“‘«„\"'`《「", ")]}”’»“\"''》」", strict=True))
_QUOTES = '"“”«»„'
_MARKS = " ,;:/。、–—"
_MAY_BE_STYLED = re.compile("[*<&_]")
_STYLING = re.compile(r"</?(?:i|b|em|strong|italic|bold|sub|sup|u|scp?)>")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])([^*_]{1,500})(?<=\S)\1(?![\w*])")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|nbsp|#\d{2,5});")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ABBREVIATIONS = ("Inc", "Ltd", "Co", "Jr", "Sr", "etc", "al")
_ABBREVIATION = re.compile(rf"\b(?:{'|'.join(_ABBREVIATIONS)})\.$")


def is_tidy(text: str) -> bool:
    """Whether `tidied` would leave every part of this text as it is."""
    composed = text.isascii() or unicodedata.is_normalized("NFC", text)
    return composed and not _UNTIDY.search(text) and not _LOOSE.search(text)


def tidied(text: str) -> str:
    if _UNTIDY.search(text):
        text = text.replace("\u200b", "").replace("\ufeff", "")
        text = re.sub(r"\xad\s*", "", rejoined(text.splitlines()))
    if _MAY_BE_STYLED.search(text):
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), _unstyled(text))
    if not text.isascii() or "`" in text:
        text = _TYPESET.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = unicodedata.normalize("NFC", _DETACHED.sub(_accented, text))
    return _LOOSE_SPACE.sub("", " ".join(text.split()))


def _unstyled(text: str) -> str:
    """Less HTML's and Markdown's emphasis. A span may hold only the opening or the closing half."""
    text = _EMPHASIS.sub(r"\2", _STYLING.sub("", text))
    return re.sub(r"^\*{1,3}|(?<!\b[A-Z])\*{1,3}$", "", text)  # but A* is a name


def _accented(match: re.Match[str]) -> str:
    accent, letter = sorted(filter(None, match.groups()), key=lambda part: part not in _ACCENTS)
    joined = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return joined if len(joined) == 1 and not (accent == "´" and letter in "sB") else match[0]


def trimmed(text: str, abbreviated: bool = False) -> str:
    """Drops marks at the ends, quotes or brackets around the whole, and any without a partner.

    A full stop stays if it opens a word, or ends an initial or the last of `abbreviated` words.
    """
    before = None
    while text != before:
        if text[:1].isalnum() and text[-1].isalnum():
            break
        before, text = text, text.strip(_MARKS)
        if text[:1] == "." and not text[1:2].isalnum():
            text = text[1:]
        if text[-1:] == "." and not _ends_short(text, abbreviated):
            text = text.rstrip(".")
        if not (text[:1].isalnum() and (text[-1].isalnum() or text[-1] == ".")):
            text = _unwrapped(text)
    return text


def _ends_short(text: str, abbreviated: bool) -> bool:
    if not text[-2:-1].isalpha():
        return False
    if not text[-3:-2].isalnum() or (abbreviated and ". " in text[:-1]):
        return True
    return text.endswith(_ABBREVIATIONS, 0, -1) and bool(_ABBREVIATION.search(text[-5:]))


def _unwrapped(text: str) -> str:
    first, last = text[:1], text[-1:]
    if len(text) > 1 and _PAIRS.get(first) == last:
        inner = text[1:-1]
        if first in "‘'`" or last not in inner or inner.find(first) in range(inner.find(last)):
            return inner
    if first and first in "([" + _QUOTES and not any(map(text[1:].__contains__, partners(first))):
        return text[1:]
    if last and last in ")]" + _QUOTES and not any(map(text[:-1].__contains__, partners(last))):
        return text[:-1]
    return text


def partners(mark: str) -> str:
    return _QUOTES if mark in _QUOTES else {"(": ")", ")": "(", "[": "]", "]": "["}[mark]


def letters_in(text: str) -> str:
    """And digits, in lower case. Two printings of one text mostly agree in these."""
    return _NOT_LETTERS.sub("", text).lower()


def without(words: re.Pattern[str], text: str) -> str:
    return trimmed(" ".join(words.sub(" ", text).split()))
