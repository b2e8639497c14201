"""Whether two titles are one, word for word. Each is looked for in the other's whole text, since
the parser may have cut either too long or too short."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA, Indel, Levenshtein
from rapidfuzz.fuzz import partial_ratio

from elcrf_allennlp.references import hyphens
from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.matching.agreement import abbreviates
from elcrf_allennlp.references.matching.works import COUNTED, Work

_ARTICLES = frozenset(("a", "an", "the", "and"))
_SMALL = frozenset(words.listed("small"))
_PARTS = frozenset(word.rstrip(".") for word in words.listed("part"))
# Each pair is a British or an OCR spelling, and the one that it is compared as.
_RESPELLINGS = (
    (re.compile(r"[ao]e(?=\w\w)"), "e"),
    (re.compile(r"(?<=\w\w\w)our"), "or"),
    (re.compile(r"(?<=\w\w[a-z][iy])s(?=e|ing|ation)"), "z"),
    (re.compile(r"(?<=\w\w[tb])re(?=s?$)"), "er"),
    (re.compile(r"(?<=\w\w\w)ll"), "l"),
    (re.compile(r"rn"), "m"),
)
_MISREAD = str.maketrans("cl", "ei")
_SHORTEST_SLIP, _LONG_WORD = 4, 8  # letters
_MAY_BE_DROPPED = 0.25  # the share of its words that a title may lose or gain, if it is anchored
_SEVERAL, _REMOTE = 3, 60  # words; a likeness in percent, below which no slips explain them
_PREFIX = 5  # letters, in which hyper- and hypo- or inter- and intra- differ


class Coverage(IntEnum):
    """How much of a title a text holds."""

    NONE, MAIN_TITLE, WHOLE = range(3)


def titles_differ(a: Work, b: Work, is_anchored: bool) -> bool:
    """An absent subtitle is no difference, but two subtitles are. `is_anchored` says that something
    else agrees exactly, so that more counts as a slip."""
    if not (a.title and b.title) or a.title.replace(" ", "") == b.title.replace(" ", ""):
        return False
    if is_anchored and a.page == b.page != "" and (_is_no_title(a, b) or _is_no_title(b, a)):
        return False
    first = _coverage(a, b.text.split(), is_anchored)
    if first is Coverage.NONE:
        return True
    second = _coverage(b, a.text.split(), is_anchored)
    if second is Coverage.NONE or first is second is Coverage.MAIN_TITLE:
        return True
    return is_anchored and _an_end_is_replaced(a, b)


def _is_no_title(work: Work, other: Work) -> bool:
    """In a style that has none, the parser may take a name or the journal for a title."""
    return f" {work.title}" in other.text.replace(other.title, "")


def _an_end_is_replaced(a: Work, b: Work) -> bool:
    """Words at an end may have been dropped from one title, but not from both."""
    for end in (slice(None, 1), slice(-1, None)):
        pairs = ((a.title.split()[end], b.text.split()), (b.title.split()[end], a.text.split()))
        if not any(_is_slip(own, word, True) for (own,), text in pairs for word in text):
            return True
    return False


def same_words(first: Sequence[str], second: Sequence[str], is_anchored: bool) -> bool:
    return _holds(second, first, is_anchored) and _holds(first, second, is_anchored)


def _coverage(work: Work, text: list[str], is_anchored: bool) -> Coverage:
    title = work.title.split()
    if _holds(text, title, is_anchored):
        return Coverage.WHOLE
    for length in work.subtitle_starts:
        names_a_part = title[length] in _PARTS or _as_number(title[length]).isdecimal()
        if (is_anchored or not names_a_part) and _holds(text, title[:length], is_anchored):
            return Coverage.MAIN_TITLE
    return Coverage.NONE


def _holds(text: Sequence[str], title: Sequence[str], is_anchored: bool) -> bool:
    spare = int(_MAY_BE_DROPPED * len(title)) if is_anchored else 0
    changes = SequenceMatcher(None, title, text, autojunk=False).get_opcodes()
    for kind, start, end, first, past in changes:
        if kind == "equal":
            continue
        ours, theirs = title[start:end], text[first:past]
        opens, closes = start == 0, end == len(title)
        if not is_anchored and len(ours) >= _SEVERAL and _are_remote(ours, theirs):
            return False
        stretches = _stretches(theirs, len(ours), opens, closes)
        if any(_are_slips(ours, stretch, is_anchored) for stretch in stretches):
            continue
        is_replaced = ours and theirs and not (opens or closes)
        spare -= len(ours) or len(theirs)
        if is_replaced or spare < 0:
            return False
    return True


def _are_remote(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """So unlike that no stretch of theirs is worth trying."""
    kept = "".join(word for word in ours if word not in _ARTICLES and word not in COUNTED)
    return len(kept) > 2 * _LONG_WORD and not partial_ratio(
        kept, "".join(theirs), score_cutoff=_REMOTE
    )


def _stretches(
    text: Sequence[str], length: int, opens: bool, closes: bool
) -> Iterator[Sequence[str]]:
    """What may stand for so many words. Beyond a title's ends, the text may hold anything."""
    if not (opens or closes):
        yield text
        return
    for count in range(min(len(text), 2 * length + 1) + 1):
        if opens and closes:
            yield from (text[i : i + count] for i in range(len(text) - count + 1))
        else:
            yield text[:count] if closes else text[len(text) - count :]


def _are_slips(ours: Sequence[str], theirs: Sequence[str], is_anchored: bool) -> bool:
    if _is_slip("".join(ours), "".join(theirs), is_anchored):  # a space may be lost or added
        return True
    if is_anchored and len(ours) != len(theirs) and _is_spelt_out(ours, theirs):
        return True
    trifles = _SMALL if is_anchored else _ARTICLES
    ours, theirs = ([word for word in side if word not in trifles] for side in (ours, theirs))
    if len(ours) != len(theirs):
        return _are_scattered(ours, theirs, is_anchored)
    return all(_is_slip(a, b, is_anchored) for a, b in zip(ours, theirs, strict=True))


def _are_scattered(ours: Sequence[str], theirs: Sequence[str], is_anchored: bool) -> bool:
    """Words that ran together, with a stray letter here and there in what is no word."""
    a, b = "".join(ours), "".join(theirs)
    if not (a + b).isalpha() or not (a + b).isascii():
        return False
    distance, every = Levenshtein.distance(a, b), (*ours, *theirs)
    # Looking a word up is slow, and the count of all words mostly settles it.
    if distance > len(every) or distance > sum(not hyphens.is_known(word) for word in every):
        return False
    edits = Levenshtein.editops(a, b)
    places = [-1, *(edit.src_pos for edit in edits), len(a) + 1]
    are_apart = all(after - before > 1 for before, after in pairwise(places))
    return are_apart and (is_anchored or all(edit.tag != "replace" for edit in edits))


def _is_slip(a: str, b: str, is_anchored: bool) -> bool:
    if _as_number(a) == _as_number(b):
        return True
    if min(len(a), len(b)) < _SHORTEST_SLIP or not (a + b).isalpha() or not (a + b).isascii():
        return False
    if abs(len(a) - len(b)) > 3:
        return False
    if _respelt(a) == _respelt(b):
        return True
    is_misread = a.translate(_MISREAD) == b.translate(_MISREAD)
    if is_misread and not (hyphens.is_known(a) and hyphens.is_known(b)):
        return True
    if not is_anchored:
        return _is_mistyped(a, b)
    edits = OSA.distance(a, b, score_cutoff=2)
    is_long = min(len(a), len(b)) >= _LONG_WORD and a[:_PREFIX] == b[:_PREFIX]
    return edits <= 1 + is_long or _is_mistyped(a, b)


def _is_mistyped(a: str, b: str) -> bool:
    """A letter added, or two swapped, within what is then no word. One letter for another makes
    another word too often, as in microeconomics and macroeconomics."""
    if a[0] != b[0] or a[-1] != b[-1] or (hyphens.is_known(a) and hyphens.is_known(b)):
        return False
    if Indel.distance(a, b) == 1 or (OSA.distance(a, b) == 1 and sorted(a) == sorted(b)):
        return True
    meant = set.intersection(*({w[:i] + w[i + 1 :] for i in range(len(w))} for w in (a, b)))
    return any(map(hyphens.is_known, meant))


def _is_spelt_out(a: Sequence[str], b: Sequence[str]) -> bool:
    """As a formula's `DDCT` is by `Delta Delta C(T)`."""
    first, second = "".join(a), "".join(b)
    return min(len(first), len(second)) > 1 and abbreviates(first, second)


def _as_number(word: str) -> str:
    return COUNTED.get(word, word)


@lru_cache(maxsize=1 << 12)
def _respelt(word: str) -> str:
    for pattern, usual in _RESPELLINGS:
        word = pattern.sub(usual, word)
    return word
