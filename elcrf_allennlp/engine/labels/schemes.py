"""How tags spell spans.

A tag has one level for each span that its token lies in, outermost first: `I-venue/B-date/B-year`.
A bare tag has a single level and no prefix, and its spans are runs of the same tag.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

KINDS = ("iob", "iobes", "bare")
OPENS, CLOSES = frozenset("BS"), frozenset("ES")
PREFIXES = {"L": "E", "U": "S", "M": "I"}  # ours for those of BILOU and BMES
_NEXT_LEVEL = re.compile(r"/(?=[BIES?]-)")
_PREFIXED = re.compile(r"[BIES?]-.")
_OTHER_SPELLINGS = (
    re.compile(r"(?P<letter>[BIESLUM])(?:_(?P<name>.+))?"),
    re.compile(r"(?P<name>.+)[-_](?P<letter>[BIESLUM])"),
)
_UNNAMED = "span"  # the field that a plain B begins


class Level(NamedTuple):
    prefix: str
    name: str


class Span(NamedTuple):
    start: int
    end: int  # exclusive
    path: tuple[str, ...]

    @property
    def label(self) -> str:
        return "/".join(self.path)


def has_prefix(tag: str) -> bool:
    return _PREFIXED.match(tag) is not None


def respellings(labels: Iterable[str]) -> dict[str, str]:
    """`B_PER`, `PER-B` and `PER_B` as `B-PER`, and `B` as `B-span`, if all of a corpus's labels
    but the outside one are spelt in one such way, or some field has both its B and its I so."""
    labels = set(labels)
    for spelling in () if all(map(has_prefix, labels)) else _OTHER_SPELLINGS:
        found = [match for label in labels if (match := spelling.fullmatch(label))]
        letters, are_named = {one["letter"] for one in found}, all(one["name"] for one in found)
        is_scheme = "B" in letters and (are_named or letters & set("IEL"))
        begun, continued = ({one["name"] for one in found if one["letter"] == x} for x in "BI")
        if (len(found) == len(labels) and is_scheme) or begun & continued - {None}:
            return {one[0]: f"{one['letter']}-{one['name'] or _UNNAMED}" for one in found}
    return {}


def joined(levels: Iterable[tuple[str, str]]) -> str:
    return "/".join(f"{prefix}-{name}" if prefix else name for prefix, name in levels)


@lru_cache(maxsize=1 << 16)
def _levels(tag: str, bare: bool) -> tuple[Level, ...]:
    if bare or not has_prefix(tag):
        return (Level("", tag),)
    return tuple(Level(part[0], part[2:]) for part in _NEXT_LEVEL.split(tag))


def continuing(before: Sequence[Level], after: Sequence[Level]) -> int:
    """How many of one token's spans go on into the next, counted from the outermost."""
    depth = 0
    for a, b in zip(before, after, strict=False):
        if a.name != b.name or a.prefix in CLOSES or b.prefix in OPENS:
            break
        depth += 1
    return depth


@dataclass(frozen=True)
class Scheme:
    kind: str = "iob"
    outside: str = "O"

    @classmethod
    def infer(cls, tags: Iterable[str]) -> "Scheme":
        inside = set(tags) - {"O"}
        if not all(map(has_prefix, inside)):
            return cls("bare")
        prefixes = {level.prefix for tag in inside for level in _levels(tag, False)}
        return cls("iobes" if prefixes & CLOSES else "iob")

    def levels(self, tag: str) -> tuple[Level, ...]:
        return () if tag == self.outside else _levels(tag, self.kind == "bare")

    def path(self, tag: str) -> tuple[str, ...]:
        return tuple(level.name for level in self.levels(tag))

    def spans(self, tags: Sequence[str]) -> list[Span]:
        """Every span at every level, by start and outermost first.

        As in conlleval, an `I-` that continues nothing begins a span.
        """
        found: list[Span] = []
        unfinished: list[int] = []
        before: tuple[Level, ...] = ()
        for t, tag in enumerate([*tags, self.outside]):
            levels = self.levels(tag)
            kept = continuing(before, levels)
            while len(unfinished) > kept:
                index = unfinished.pop()
                found[index] = Span(found[index].start, t, found[index].path)
            for level in levels[kept:]:
                parent = found[unfinished[-1]].path if unfinished else ()
                unfinished.append(len(found))
                found.append(Span(t, t, (*parent, level.name)))
            before = levels
        return found

    def leaves(self, tags: Sequence[str]) -> list[Span]:
        """Runs of tokens that share their innermost span."""
        found: list[Span] = []
        before: tuple[Level, ...] = ()
        for t, tag in enumerate(tags):
            levels = self.levels(tag)
            if levels and len(before) == len(levels) == continuing(before, levels):
                found[-1] = found[-1]._replace(end=t + 1)
            elif levels:
                found.append(Span(t, t + 1, self.path(tag)))
            before = levels
        return found

    def tags(self, spans: Iterable[Span], length: int) -> list[str]:
        """The inverse of `spans`."""
        levels: list[list[tuple[str, str]]] = [[] for _ in range(length)]
        for span in sorted(spans, key=lambda span: len(span.path)):
            for t in range(span.start, span.end):
                levels[t].append((self.prefix(t == span.start, t == span.end - 1), span.path[-1]))
        return [joined(token) or self.outside for token in levels]

    def prefix(self, opens: bool, closes: bool) -> str:
        if self.kind == "bare":
            return ""
        if self.kind == "iobes" and closes:
            return "S" if opens else "E"
        return "B" if opens else "I"

    def may_follow(self, before: str, after: str) -> bool:
        """Each span that `after` doesn't inherit must open there, and each that it ends, close."""
        if self.kind == "bare":
            return True
        a, b = self.levels(before), self.levels(after)
        kept = continuing(a, b)
        closed = self.kind == "iob" or all(level.prefix in CLOSES for level in a[kept:])
        return closed and all(level.prefix in OPENS for level in b[kept:])

    def constraints(self, labels: Sequence[str]) -> list[tuple[int, int]]:
        """The legal (from, to) pairs, with N for the start and N + 1 for the end."""
        n = len(labels)
        sources = [*enumerate(labels), (n, self.outside)]
        targets = [*enumerate(labels), (n + 1, self.outside)]
        return [(i, j) for i, a in sources for j, b in targets if self.may_follow(a, b)]

    def span_sets(self, labels: Sequence[str], path: tuple[str, ...]) -> list[list[bool]]:
        """Which labels lie inside a span of this path, which open one, and which close one."""
        outer = [self.levels(label)[: len(path)] for label in labels]
        return [
            [tuple(level.name for level in levels) == path for levels in outer],
            [any(level.prefix in OPENS for level in levels) for levels in outer],
            [any(level.prefix in CLOSES for level in levels) for levels in outer],
        ]
