"""The kinds of long-range rule. Each is a small machine that reads the fields as they open."""

import json
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from difflib import get_close_matches
from inspect import signature
from typing import Any, NamedTuple

from elcrf_allennlp.engine.rules.patterns import ANY, Pattern
from elcrf_allennlp.errors import InputError

Rule = Mapping[str, object]  # as a config gives it: its `type`, and the settings of that kind
Fields = Callable[[str], set[str]]  # from a name in a rule to the model's fields that it means


class Machine(NamedTuple):
    first: Hashable
    step: Callable[[Any, str], tuple[Hashable, int]]  # the next state, and breaches on the way
    owed: Callable[[Any], int] = lambda state: 0  # breaches, if the sequence ends here


def _counted(count: int) -> int:
    if type(count) not in (int, float) or count < 0 or count % 1:
        raise InputError("`count` must be a whole number")
    return int(count)


def at_most(fields: Fields, label: str, count: int = 1) -> Machine:
    named, most = fields(label), _counted(count)
    return Machine(0, lambda n, f: (min(n + (f in named), most), int(f in named and n == most)))


def at_least(fields: Fields, label: str, count: int = 1) -> Machine:
    named, least = fields(label), _counted(count)
    return Machine(0, lambda n, f: (min(n + (f in named), least), 0), lambda n: least - n)


def requires(fields: Fields, label: str, other: str) -> Machine:
    """`label` occurs only in a sequence that has `other` somewhere."""
    needy, needed = fields(label), fields(other)

    def step(state: str, field: str) -> tuple[str, int]:
        met = state == "met" or field in needed
        return "met" if met else "owed" if field in needy else state, 0

    return Machine("", step, lambda state: int(state == "owed"))


def before(fields: Fields, label: str, other: str) -> Machine:
    """No `label` comes after an `other`."""
    early, late = fields(label), fields(other)
    return Machine(False, lambda seen, f: (seen or f in late, int(seen and f in early)))


def pattern(fields: Fields, pattern: str) -> Machine:
    """The fields that it names match it, in their order. With a `.`, outermost fields all count."""
    if not isinstance(pattern, str) or not pattern.strip():
        raise InputError("`pattern` must be a string such as 'author title? date+'")
    graph = Pattern(pattern)
    meant = {name: fields(name) for name in graph.names - {ANY}}

    def step(nodes: frozenset[int], field: str) -> tuple[frozenset[int], int]:
        names = {name for name, named in meant.items() if field in named}
        if not names and (ANY not in graph.names or "/" in field):
            return nodes, 0
        after = graph.after(nodes, names | {ANY})
        return after, int(bool(nodes) and not after)

    return Machine(graph.start, step, lambda nodes: int(bool(nodes) and not graph.accepts(nodes)))


KINDS: dict[str, Callable[..., Machine]] = {
    k.__name__: k for k in (at_most, at_least, requires, before, pattern)
}
_FIRST_PENALTY = 2.0


def penalty_of(rule: Mapping[str, Any]) -> float:
    """What one breach costs at first: infinite, unless the rule is soft."""
    soft, penalty = rule.get("soft", "penalty" in rule), rule.get("penalty", _FIRST_PENALTY)
    if type(soft) is not bool or type(penalty) not in (int, float) or not 0 < penalty < math.inf:
        raise InputError("`soft` must be true or false, and `penalty` a positive number")
    return float(penalty) if soft else math.inf


def spelt(rule: object) -> str:
    return json.dumps(rule, ensure_ascii=False, default=str)


def machine_of(rule: object, known: Sequence[str]) -> Machine:
    def fields(name: str) -> set[str]:
        """A whole path; or else its last parts, which may stand for several."""
        found = {name} if name in known else {f for f in known if f.endswith(f"/{name}")}
        if not found:
            near = get_close_matches(str(name), known, 1)
            raise InputError(
                f"there is no field {name!r}; "
                + (f"is {near[0]!r} meant?" if near else f"there are {', '.join(known)}")
            )
        return found

    if not isinstance(rule, Mapping) or str(rule.get("type")) not in KINDS:
        raise InputError(f"its `type` must be one of {', '.join(KINDS)}")
    kind = KINDS[rule["type"]]
    settings = {key: value for key, value in rule.items() if key not in ("type", "soft", "penalty")}
    try:
        signature(kind).bind(fields, **settings)
    except TypeError as error:
        raise InputError(
            f"it takes {', '.join(list(signature(kind).parameters)[1:])}: {error}"
        ) from error
    return kind(fields, **settings)
