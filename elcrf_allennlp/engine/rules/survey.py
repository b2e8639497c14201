"""Which simple rules a corpus obeys."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from elcrf_allennlp.engine.rules.kinds import Rule, machine_of

Fields = Sequence[str]  # of one sequence, in the order in which they open


class Finding(NamedTuple):
    rule: Rule
    applies: int  # the sequences that could have broken it
    broken: int


def breaking(rule: Rule, corpus: Sequence[Fields], known: Sequence[str]) -> list[bool]:
    machine, found = machine_of(rule, known), []
    for fields in corpus:
        state, total = machine.first, 0
        for field in fields:
            state, breaches = machine.step(state, field)
            total += breaches
        found.append(total + machine.owed(state) > 0)
    return found


def survey(corpus: Sequence[Fields], least: int, tolerance: float) -> Iterator[Finding]:
    """The rules that apply to `least` sequences, and that at most this share of those break."""
    counts = Counter(field for fields in corpus for field in set(fields))
    known = sorted(counts)
    common = [field for field in known if counts[field] >= least]
    having = {field: [fields for fields in corpus if field in fields] for field in common}

    def tried(cases: Sequence[Fields], **rule: object) -> list[Finding]:
        broken = sum(breaking(rule, cases, known))
        holds = len(cases) >= least and broken <= tolerance * len(cases)
        return [Finding(rule, len(cases), broken)] * holds

    for field in common:
        bounds = (tried(having[field], type="at_most", label=field, count=n) for n in (1, 2))
        yield from next(filter(None, bounds), [])
        yield from tried(corpus, type="at_least", label=field, count=1)
    for a, b in permutations(common, 2):
        if a.rpartition("/")[0] == b.rpartition("/")[0]:
            if counts[b] < 0.5 * len(corpus):  # or it would say little
                yield from tried(having[a], type="requires", label=a, other=b)
            yield from tried([f for f in having[a] if b in f], type="before", label=a, other=b)
