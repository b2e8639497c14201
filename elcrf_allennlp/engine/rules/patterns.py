"""A regular expression over field names, as a graph that is walked a set of nodes at a time.

Libraries build the whole automaton before one can look at its size, so they can't refuse quickly.
"""

import re
from collections.abc import Iterable

from elcrf_allennlp.errors import InputError

ANY = "."
_TOKEN = re.compile(r"[()|?*+]|\{\d*,?\d*\}|[^\s()|?*+{]+|\S")
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_MAX_NODES, _MAX_DEPTH = 5000, 50


class Pattern:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(text)
        self.names = {token for token in self._tokens if token[0] not in "()|?*+{"}
        self._arcs: list[list[tuple[str, int]]] = [[]]  # by node: a name or "", and where it leads
        if text.count("(") > _MAX_DEPTH:
            raise InputError(f"it has over {_MAX_DEPTH} groups")
        self._last, position = self._options(0, 0)
        if position < len(self._tokens):
            raise InputError("its brackets don't pair")
        self.start = self._closed([0])

    def after(self, nodes: frozenset[int], names: set[str]) -> frozenset[int]:
        return self._closed(to for node in nodes for name, to in self._arcs[node] if name in names)

    def accepts(self, nodes: frozenset[int]) -> bool:
        return self._last in nodes

    def _closed(self, nodes: Iterable[int]) -> frozenset[int]:
        found, waiting = set(), list(nodes)
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += (to for name, to in self._arcs[node] if not name)
        return frozenset(
            n for n in found if n == self._last or any(name for name, _ in self._arcs[n])
        )

    def _node(self, *sources: int, name: str = "") -> int:
        if len(self._arcs) > _MAX_NODES:
            raise InputError(f"written out, it has over {_MAX_NODES:,} parts")
        for source in sources:
            self._arcs[source].append((name, len(self._arcs)))
        self._arcs.append([])
        return len(self._arcs) - 1

    def _options(self, start: int, position: int) -> tuple[int, int]:
        """Each of these reads on from a node and a token, and gives those that it ends at."""
        ends: list[int] = []
        node = start
        while (token := self._at(position)) not in ("", ")"):
            if token == "|":
                ends, node, position = [*ends, node], start, position + 1
            else:
                node, position = self._repeated(node, position)
        return self._node(*ends, node), position

    def _repeated(self, start: int, position: int) -> tuple[int, int]:
        first = self._node(start)
        node, past = self._single(first, position)
        mark = self._at(past)
        if mark in _REPEATS:
            least, most = _REPEATS[mark]
        elif bounds := re.fullmatch(r"\{(\d{0,5})(,?)(\d{0,5})\}", mark):
            least = int(bounds[1] or 0)
            most = int(bounds[3]) if bounds[3] else None if bounds[2] else least
        else:
            return node, past
        if most is not None and most < max(least, 1):
            raise InputError(f"{mark} allows no repeat")
        exits = [start] * (least == 0)
        for copy in range(1, most or max(least, 1)):
            exits += [node] * (copy >= least)
            first = self._node(node)
            node, _ = self._single(first, position)
        if most is None:
            self._arcs[node].append(("", first))
        return self._node(*exits, node), past + 1

    def _single(self, start: int, position: int) -> tuple[int, int]:
        token = self._at(position)
        if token in self.names:
            return self._node(start, name=token), position + 1
        if token != "(":
            raise InputError(f"{token} follows nothing that it could repeat")
        node, position = self._options(self._node(start), position + 1)
        if self._at(position) != ")":
            raise InputError("its brackets don't pair")
        return node, position + 1

    def _at(self, position: int) -> str:
        return self._tokens[position] if position < len(self._tokens) else ""
