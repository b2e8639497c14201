"""Rules as automata over a model's labels."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.labels.schemes import continuing
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.rules.kinds import Rule, machine_of, penalty_of, spelt
from elcrf_allennlp.errors import InputError

MAX_RULE_STATES = 256
_MAX_SEARCHED = 20_000


class Automaton(NamedTuple):
    """It starts in state 0."""

    rule: Rule
    penalty: float  # of a breach; infinite for a hard rule
    targets: np.ndarray  # (labels, states): where each label leads
    breaches: np.ndarray  # (labels, states): how often that step breaks the rule
    owed: np.ndarray  # (states,): the breaches of ending there

    @property
    def name(self) -> str:
        return spelt(self.rule)

    @property
    def is_hard(self) -> bool:
        return self.penalty == math.inf

    def breaches_in(self, labels: np.ndarray) -> np.ndarray:
        """The breaches in each row of (batch, time) ids. Any id of -1 is skipped."""
        matters = self.breaches.any(1) | (self.targets != np.arange(len(self.owed))).any(1)
        rows, places = np.nonzero(np.append(matters, False)[labels])
        moving, turn = labels[rows, places], np.arange(len(rows)) - np.searchsorted(rows, rows)
        state, total = np.zeros((2, len(labels)), np.int64)
        for n in range(turn.max(initial=-1) + 1):
            row, label = rows[turn == n], moving[turn == n]
            total[row] += self.breaches[label, state[row]]
            state[row] = self.targets[label, state[row]]
        return total + self.owed[state]

    def can_hold(self, allowed: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """For each row, whether some choice from (batch, time, labels) booleans has no breach."""
        reached = np.tile(np.arange(len(self.owed)) == 0, (len(allowed), 1))
        for t in range(allowed.shape[1]):
            rows, labels, states = np.nonzero(
                allowed[:, t, :, None] & mask[:, t, None, None] & reached[:, None]
            )
            kept = self.breaches[labels, states] == 0
            reached[mask[:, t]] = False
            reached[rows[kept], self.targets[labels, states][kept]] = True
        return (reached & (self.owed == 0)).any(1)


def compiled(rules: Sequence[Rule], space: LabelSpace) -> list[Automaton]:
    if isinstance(rules, str | Mapping):
        raise InputError("the rules must be a list, such as [{type: 'at_most', label: 'title'}]")
    found = []
    for rule in rules:
        try:
            found.append(_automaton(rule, space))
        except InputError as error:
            raise InputError(f"the rule {spelt(rule)}: {error.cause}") from error
    _refuse_contradiction([one for one in found if one.is_hard], space)
    return found


def _automaton(rule: Rule, space: LabelSpace) -> Automaton:
    machine, scheme = machine_of(rule, space.fields), space.scheme
    levels = [scheme.levels(label) for label in space.labels]

    def step(state: Hashable, before: int, label: int) -> tuple[tuple[Hashable, int], int]:
        """A bare label opens a field unless it goes on from the last, so that is kept too."""
        here, total, start = levels[label], 0, state
        if scheme.kind == "bare":
            kept = int(label == before)
        else:
            kept = continuing([level._replace(prefix="I") for level in here], here)
        for depth in range(kept, len(here)):
            state, breaches = machine.step(state, "/".join(n.name for n in here[: depth + 1]))
            total += breaches
        if scheme.kind != "bare" or not here:
            return (state, -1), total
        opening_again_counts = machine.step(state, here[0].name) != (state, 0)
        matters = state != start or total or label == before or opening_again_counts
        return (state, label if matters else -1), total

    states, arcs = [(machine.first, -1)], []
    numbers = {states[0]: 0}
    for state in states:
        arcs.append([step(*state, label) for label in range(len(levels))])
        for target, _ in arcs[-1]:
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
        if len(states) > MAX_RULE_STATES:
            raise InputError(f"its automaton has over {MAX_RULE_STATES} states; use a simpler one")
    table = np.array([[(numbers[target], n) for target, n in row] for row in arcs]).T
    owed = np.array([machine.owed(state) for state, _ in states])
    return Automaton(rule, penalty_of(rule), table[0], table[1], owed)


def _refuse_contradiction(hard: list[Automaton], space: LabelSpace) -> None:
    """Looks for one sequence that obeys all, heeding only the rules that earlier tries broke."""
    heeded: list[Automaton] = []
    while (labels := _shortest(heeded, space)) is not None:
        broken = next((one for one in hard if one.breaches_in(np.array([labels]))[0]), None)
        if broken is None or not labels:
            return
        heeded.append(broken)
    for one in heeded[:-1]:
        rest = [other for other in heeded if other is not one]
        heeded = rest if _shortest(rest, space) is None else heeded
    raise InputError(f"no sequence obeys these rules: {' and '.join(one.name for one in heeded)}")


def _shortest(rules: list[Automaton], space: LabelSpace) -> list[int] | None:
    """None if there is no such sequence, and empty if the search was given up."""
    n = len(space.labels)
    follows: dict[int, list[int]] = {}
    for source, target in space.constraints:
        follows.setdefault(source, []).append(target)
    waiting, seen = [((0,) * len(rules), [n])], set()
    for states, path in waiting:
        pairs = list(zip(rules, states, strict=True))
        for label in follows.get(path[-1], ()):
            if label > n:
                if path[1:] and not any(rule.owed[state] for rule, state in pairs):
                    return path[1:]
            elif not any(rule.breaches[label, state] for rule, state in pairs):
                after = tuple(rule.targets[label, state] for rule, state in pairs)
                if (after, label) not in seen:
                    seen.add((after, label))
                    waiting.append((after, [*path, label]))
        if len(seen) > _MAX_SEARCHED:
            return []
    return None
