"""Draws labelled text from the grammars in `grammars/`.

    rule = one | 3*another      alternatives, weighted; an indented line adds more
    rule += more                adds to the rule of an earlier file
    rule ~ word two_words       a list of words
    !rule = ...                 keeps its first choice for the rest of an outermost field

An alternative holds text, `<a|b|>` for a choice, `{rule}`, `{label:rule}`, `{rule.upper}` and
`{1-99}` for a number. A function of the caller's takes the place of the rule of its name.
"""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of

_SMALL = frozenset(
    ["a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"]
)
_FILTERS: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "cap": lambda text: text[:1].upper() + text[1:],
    "initial": lambda text: text[:1].upper(),
    "short": lambda text: text[:3],
    "bare": lambda text: text.replace(".", ""),
    "pad": lambda text: text.zfill(2),
    "headline": lambda text: " ".join(
        w if i and w in _SMALL else w[:1].upper() + w[1:] for i, w in enumerate(text.split(" "))
    ),
}
ESCAPES = str.maketrans({"<": "{lt}", ">": "{gt}", "|": "{bar}", "{": "(", "}": ")"})
_LITERALS = {"lt": "<", "gt": ">", "bar": "|", "open": "{", "close": "}"}
_LITERALS |= {"space": " ", "nothing": ""}
_RULE = re.compile(r"(!?)([\w-]+) (=|\+=|~) ?(.*)")
_WEIGHTED = re.compile(r"(?:(\d+)\*)?(.+)")
_CALL = re.compile(r"\{(?:([\w-]+):)?([\w-]+)(?:\.(\w+))?\}")


class _Call(NamedTuple):
    label: str
    rule: str
    filter: str


@cache
def _parsed(template: str) -> list:
    """Strings, calls, and for a choice a list of such lists."""
    stack: list[list] = [[[]]]
    for part in re.findall(r"[<|>]|\{[^{}]*\}|[^<|>{]+", template):
        if part == "<":
            stack.append([[]])
        elif part == "|":
            stack[-1].append([])
        elif part == ">":
            options = stack.pop()
            stack[-1][-1].append(options)
        else:
            call = _CALL.fullmatch(part)
            stack[-1][-1].append(_Call(*call.groups("")) if call else part)
    ((sequence,),) = stack
    return sequence


def _alternatives(line: str) -> list[str]:
    found: list[str] = []
    for part in line.split(" | "):
        within_a_choice = found and found[-1].count("<") > found[-1].count(">")
        found.append(f"{found.pop()} | {part}" if within_a_choice else part)
    return found


class Grammar:
    def __init__(
        self, names: Sequence[str], functions: Mapping[str, Callable[[], str]], rng: random.Random
    ) -> None:
        self.rules: dict[str, list[str]] = {}
        self.functions, self._rng = dict(functions), rng
        self._sticky: set[str] = set()
        self._chosen: dict[tuple[str, str], str] = {}
        for name in names:
            text = (Path(__file__).parent / "grammars" / f"{name}.txt").read_text("utf-8")
            for block in re.findall(r"(?m)^[^#\s].*(?:\n +.*)*", text):
                self._add(*block.split("\n"))

    def _add(self, head: str, *more: str) -> None:
        rule = _RULE.fullmatch(head)
        assert rule is not None, head
        sticky, name, kind, first = rule.groups()
        lines = [line.strip() for line in (first, *more) if line.strip()]
        found = [word.replace("_", " ") for line in lines for word in line.split()]
        if kind != "~":
            options = (_WEIGHTED.findall(one)[0] for line in lines for one in _alternatives(line))
            found = [option for weight, option in options for _ in range(int(weight or 1))]
        self.rules[name] = self.rules[name] + found if kind == "+=" else found
        self._sticky |= {name} if sticky else set()

    def __call__(self, template: str, afresh: bool = True) -> Pieces:
        """Unless `afresh`, the `!` rules keep their choices from the call before."""
        if afresh:
            self._chosen.clear()
        found: Pieces = []
        self._expand(_parsed(template), "", found)
        return found

    def _expand(self, sequence: list, path: str, found: Pieces) -> None:
        for part in sequence:
            if isinstance(part, str):
                found.append(Piece(part, path))
            elif isinstance(part, list):
                self._expand(self._rng.choice(part), path, found)
            else:
                inner, start = "/".join(filter(None, (path, part.label))), len(found)
                self._call(part.rule, inner, found)
                made = found[start:]
                if (part.label or part.filter) and all(piece.label == inner for piece in made):
                    found[start:] = [Piece(_FILTERS.get(part.filter, str)(text_of(made)), inner)]

    def _call(self, rule: str, path: str, found: Pieces) -> None:
        if rule in self.functions:
            found.append(Piece(self.functions[rule](), path))
        elif rule in self.rules:
            option = self._rng.choice(self.rules[rule])
            if rule in self._sticky:
                option = self._chosen.setdefault((rule, path.partition("/")[0]), option)
            self._expand(_parsed(option), path, found)
        elif rule in _LITERALS:
            found.append(Piece(_LITERALS[rule], path))
        else:
            found.append(Piece(str(self._rng.randint(*map(int, rule.split("-")))), path))
