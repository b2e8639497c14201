"""A row's text, retyped, cut and joined. Its marks, and the spans that were seen, move with it."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.web.shapes import Part, Text

_PIECE = re.compile(r"[^\W_]+|.", re.DOTALL)
_WORD = re.compile(r"[^\W_]+")


def retyped(row: Text, text: str) -> Text:
    """A span takes in whatever replaces one of its words."""
    old, new = _PIECE.findall(row["text"]), _PIECE.findall(text)
    before, after = ([0, *accumulate(map(len, pieces))] for pieces in (old, new))
    blocks = SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_matching_blocks()
    kept = [(0, 0, 0), *((before[a], after[b], before[a + n] - before[a]) for a, b, n in blocks)]

    def moved(span: Span) -> Span:
        first, opens, size = next(one for one in reversed(kept) if one[0] <= span["start"])
        last, closes, rest = next(one for one in kept if one[0] + one[2] >= span["end"])
        start = opens + min(span["start"] - first, size)
        return span | {"start": start, "end": closes + min(max(span["end"] - last, 0), rest)}

    return _with(row, text, moved)


def loose_words(row: Text) -> int:
    """How many lie in no span that was seen."""
    starts = (word.start() for word in _WORD.finditer(row["text"]))
    return sum(not any(s["start"] <= at < s["end"] for s in row["seen"]) for at in starts)


def divided(row: Text, cuts: Sequence[int]) -> list[Part]:
    parts = []
    for start, end in pairwise([0, *cuts, len(row["text"])]):
        whole = row["text"][start:end]
        text = whole.rstrip() if end < len(row["text"]) else whole
        own = _with(row, text, _shift(-start))
        lines = row["text"].count("\n", 0, start)
        parts.append(Part(**own, glue=whole[len(text) :], lines_above=lines))
    return parts


def joined(first: Text, second: Text, text: str) -> Text:
    """`text` is the two together, perhaps less a hyphen. A field that the cut ran through is one
    again."""
    seam = len(text) - len(second["text"])
    head, tail = _with(first, text[:seam], _shift(0)), _with(second, text, _shift(seam))

    def both(before: list[Span], after: list[Span]) -> list[Span]:
        ending = {one["label"]: one for one in before if not text[one["end"] : seam].strip()}
        for span in after:
            if span["start"] == seam and span["label"] in ending:
                ending[span["label"]]["end"] = span["end"]
            else:
                before.append(span)
        return before

    fixed, seen = both(head["fixed"], tail["fixed"]), both(head["seen"], tail["seen"])
    return Text(text=text, fixed=fixed, seen=seen)


def _shift(by: int) -> Callable[[Span], Span]:
    return lambda span: span | {"start": span["start"] + by, "end": span["end"] + by}


def _with(row: Text, text: str, move: Callable[[Span], Span]) -> Text:
    """Each span is moved, and then cut to the words of the new text that it still has."""

    def kept(spans: Iterable[Span]) -> list[Span]:
        found = []
        for span in map(move, spans):
            start = max(span["start"], 0)
            words = text[start : max(span["end"], 0)]
            start += len(words) - len(words.lstrip())
            if words.strip():
                found.append(span | {"start": start, "end": start + len(words.strip())})
        return found

    return Text(text=text, fixed=kept(row["fixed"]), seen=kept(row["seen"]))
