"""Whether two titles are one, word for word. Each is looked for in the other's whole text, since
the parser may have cut either too long or too short."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import IntEnum

from rapidfuzz.distance import Levenshtein

from elcrf_allennlp.references.fields import words
from elcrf_allennlp.references.matching import slips
from elcrf_allennlp.references.matching.agreement import Anchor, abbreviates
from elcrf_allennlp.references.matching.works import COUNTED, NOTICES, SIGNS, Work

_ARTICLES = frozenset(("a", "an", "the", "and"))
_SIGNS = frozenset(SIGNS.values())
_SMALL = frozenset((*words.listed("small"), "or", *_SIGNS))
_PARTS = frozenset(word.rstrip(".") for word in words.listed("part"))
_LATIN = {name: name[0] for name in ("alpha", "beta", "gamma", "delta", "epsilon", "kappa")}
_NEVER_DROPPED = NOTICES | {"no", "not", "non", "without"}
# In a subtitle, these tell one report of a study from another.
_OF_ANOTHER_REPORT = NOTICES.union(
    ("protocol", "rationale", "baseline", "interim", "followup", "follow", "update", "updated"),
    ("extension", "secondary", "subgroup", "substudy", "hoc"),
)
_MAY_BE_DROPPED = 0.25  # the share of its words that a title may lose or gain, if it is anchored
_SHORTEST_PART = 3  # words of a title that may stand for it without the heading before them
# How likely a slip must be: the more else agrees, the less. They were set on development data.
_LIKELY_SLIP = {Anchor.NONE: 0.5, Anchor.PAGE: 0.3, Anchor.WORK: 0.15}
_SURE_SLIP = 0.85  # one letter for another often makes a rare word, as dysphasia of dysphagia


class Coverage(IntEnum):
    """How much of a title a text holds."""

    NONE, PART, WHOLE = range(3)


def titles_differ(a: Work, b: Work, anchor: Anchor) -> bool:
    """An absent subtitle is no difference, but two subtitles are."""
    if not (a.title and b.title) or a.title.replace(" ", "") == b.title.replace(" ", ""):
        return False
    if anchor is Anchor.WORK and (a.is_translated or b.is_translated):
        return False  # each database has its own translation
    if anchor and a.page == b.page != "" and (_is_no_title(a, b) or _is_no_title(b, a)):
        return False
    first = _coverage(a, b, anchor)
    if first is Coverage.NONE:
        return True
    second = _coverage(b, a, anchor)
    if second is Coverage.NONE or first is second is Coverage.PART:
        return True
    return first is second and _an_end_is_replaced(a, b, anchor)


def _is_no_title(work: Work, other: Work) -> bool:
    """In a style that has none, the parser may take a name or the journal for a title."""
    return not work.is_exact and f" {work.title}" in f" {other.text}".replace(other.title, "")


def _an_end_is_replaced(a: Work, b: Work, anchor: Anchor) -> bool:
    """Words at an end may have been dropped from one title, but not from both."""
    for end in (0, -1):
        pairs = ((a.title.split()[end], _text(b, a)), (b.title.split()[end], _text(a, b)))
        if not any(_is_slip(own, word, anchor) for own, text in pairs for word in text):
            return anchor > Anchor.NONE
    return False


def same_titles(a: Work, b: Work) -> bool:
    """Whether each is whole in the other's text, but for slips."""
    sides = ((a, b), (b, a)) if a.title and b.title else ()
    whole = [_holds(_text(other, one), one.title.split(), Anchor.NONE, 0) for one, other in sides]
    return whole == [True, True]


def same_words(first: Sequence[str], second: Sequence[str]) -> bool:
    return _holds(second, first, Anchor.NONE, 0) and _holds(first, second, Anchor.NONE, 0)


def _text(work: Work, beside: Work) -> list[str]:
    return (work.title if work.is_exact and beside.is_exact else work.text).split()


def _coverage(work: Work, other: Work, anchor: Anchor) -> Coverage:
    title, text = work.title.split(), _text(other, work)
    # One page may hold several meeting abstracts by the same people, but people cite carelessly.
    may_drop = anchor is Anchor.WORK or (anchor and not (work.is_exact and other.is_exact))
    spare = int(_MAY_BE_DROPPED * len(title)) if may_drop else 0
    if _holds(text, title, anchor, spare):
        return Coverage.WHOLE
    before, found, after = f" {work.title} ".partition(f" {other.title} ")
    beyond = set(f"{before} {after}".split())
    if found and _NEVER_DROPPED.isdisjoint(beyond) and _may_run_on(work, other, beyond, anchor):
        return Coverage.PART
    for start in work.breaks:
        names_a_part = title[start] in _PARTS or _as_number(title[start]).isdecimal()
        is_needed = names_a_part or not (anchor or _OF_ANOTHER_REPORT.isdisjoint(title[start:]))
        if (may_drop or not is_needed) and _holds(text, title[:start], anchor, 0):
            return Coverage.PART
        is_optional = anchor or (start == work.second_start and work.volume == other.volume)
        is_telling = len(title) - start >= _SHORTEST_PART
        if is_optional and is_telling and _holds(text, title[start:], anchor, 0):
            return Coverage.PART
    return Coverage.NONE


def _may_run_on(work: Work, other: Work, beyond: set[str], anchor: Anchor) -> bool:
    """On the same several pages, a title may have a heading or an end that the other lacks. And the
    parser may have taken in words that the other has in its other fields."""
    if anchor is Anchor.WORK and work.last_page == other.last_page != "":
        return len(other.title.split()) >= _SHORTEST_PART
    own, theirs = (set(one.text.replace(one.title, "", 1).split()) for one in (work, other))
    beyond = beyond - _SMALL - {"by"}
    has_a_word = any(len(word) > 2 and word.isalpha() and word not in _PARTS for word in beyond)
    return not work.is_exact and has_a_word and beyond <= theirs - own


def _holds(text: Sequence[str], title: Sequence[str], anchor: Anchor, spare: int) -> bool:
    """`spare` words may be lost or added."""
    for start, end, first, past in _changes(title, text):
        ours, theirs = title[start:end], text[first:past]
        opens, closes = start == 0, end == len(title)
        if closes and ours[-1:] == ["a"] and "a" not in theirs[: len(ours)]:
            return False  # there it is a letter, and no article
        stretches = _stretches(theirs, len(ours), opens, closes)
        if any(_are_slips(ours, stretch, anchor) for stretch in stretches):
            continue
        is_replaced = set(ours) - _SIGNS and set(theirs) - _SIGNS and not (opens or closes)
        is_replaced = is_replaced or (len(ours) == len(theirs) == 1 and {*ours, *theirs} <= _SIGNS)
        spare -= len(ours) or len(theirs)
        if is_replaced or spare < 0 or not _NEVER_DROPPED.isdisjoint(ours or theirs):
            return False
    return True


def _changes(title: Sequence[str], text: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """The stretches of each between the runs of words that they share."""
    start = first = 0
    for end, past, length in SequenceMatcher(None, title, text, False).get_matching_blocks():
        if end > start or past > first:
            yield start, end, first, past
        start, first = end + length, past + length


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


def _are_slips(ours: Sequence[str], theirs: Sequence[str], anchor: Anchor) -> bool:
    if "".join(ours) == "".join(theirs):  # a space may be lost or added
        return True
    if anchor and len({"".join(_LATIN.get(w, w) for w in side) for side in (ours, theirs)}) == 1:
        return True
    trifles = _SMALL if anchor else _ARTICLES
    if len(ours) == len(theirs) == 1 and {*ours, *theirs} <= _SIGNS:
        return False
    ours, theirs = ([word for word in side if word not in trifles] for side in (ours, theirs))
    if len(ours) != len(theirs):
        ours, theirs = sorted((ours, theirs), key=len)
        most = len(theirs) + slips.MOST_EDITS
        if Levenshtein.distance("".join(ours), "".join(theirs), score_cutoff=most) > most:
            return False
        ours = _divided_like("".join(ours), theirs)
    return all(_is_slip(a, b, anchor) for a, b in zip(ours, theirs, strict=True))


def _divided_like(letters: str, words: Sequence[str]) -> list[str]:
    """Words that ran together, parted again where the others are."""
    found, whole = [""] * len(words), "".join(words)
    owners = [number for number, word in enumerate(words) for _ in word] + [len(words) - 1]
    for _, start, end, first, past in Levenshtein.opcodes(letters, whole).as_list():
        for offset, letter in enumerate(letters[start:end]):
            found[owners[min(first + offset, past)]] += letter
    return found


def _is_slip(a: str, b: str, anchor: Anchor) -> bool:
    is_replaced = not anchor and len(a) == len(b) and sorted(a) != sorted(b)
    needed = _SURE_SLIP if is_replaced else _LIKELY_SLIP[anchor]
    if _as_number(a) == _as_number(b) or slips.probability(a, b) >= needed:
        return True
    short, long = sorted((a, b), key=len)
    is_abbreviated = len(short) == 2 and len(long) > 3 and short.isalpha() and short not in COUNTED
    return anchor is Anchor.WORK and is_abbreviated and abbreviates(a, b)  # `vs` for `versus`


def _as_number(word: str) -> str:
    return COUNTED.get(word, word)
