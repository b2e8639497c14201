"""The parser's own evidence on where one work ends and the next begins."""

import re

from elcrf_allennlp.engine.text.line_features import MARKER, YEAR
from elcrf_allennlp.references.rejoining import rejoined
from elcrf_allennlp.references.shipped import parsed

_SEMICOLON = r"(?:(?<=[\d)\]];)|(?<=[\d)\]] ;))\s*(?=[^\W\d]|\()"
_BETWEEN = re.compile(_SEMICOLON)
_UNDER_ONE_NUMBER = re.compile(
    rf"{_SEMICOLON}|(?<=[\d)\]]\.)\s+(?=\(?[b-z]\) ?[A-Z]|[A-Z]\.[ -]?(?:[A-Z]|de |van ))"
)
_LETTERED = re.compile(r"\(?[b-z] ?\)")
_PINNED = frozenset(("volume", "page", "publisher", "number", "DOI"))
_DATED = re.compile(rf"{YEAR.pattern}|arXiv")
_MAX_PARTS = 60


def works_of(text: str) -> list[str]:
    """Divides `[3] T. Ode, Phys. Rev. D 63, 72 (2001); F. Abe, ibid. 81, 13 (1998).`

    A cut needs a date on each side, and there the parser must find a whole work.
    """
    if len(_DATED.findall(text)) < 2:
        return [text]
    parts, dated = (_UNDER_ONE_NUMBER if MARKER.match(text) else _BETWEEN).split(text), [""]
    for part in parts if len(parts) <= _MAX_PARTS else ():
        if _DATED.search(dated[-1]) and (_DATED.search(part) or _LETTERED.match(part)):
            dated.append("")
        dated[-1] = f"{dated[-1]} {part}".lstrip()
    if len(dated) == 1:
        return [text]
    fields = [one.get("record", {}).keys() for one in parsed(dated)]
    found = [dated[0]]
    for part, before, own in zip(dated[1:], fields, fields[1:], strict=False):
        cited = bool(own & _PINNED) and "author" in own
        if _LETTERED.match(part) or (cited and before & _PINNED):
            found.append(part)
        else:
            found[-1] += f" {part}"
    return found if len(found) > 1 else [text]


def completes(first: str, second: str) -> bool:
    """Whether the second line, no reference itself, surely gives the first a new field."""
    results = parsed([first, second, f"{first} {second}"])
    alone, rest, joined = (one.get("confidence", {}) for one in results)
    gained = [joined[field] for field in joined.keys() - alone.keys() - {"note"}]
    is_own = {"author", "issued"} <= rest.keys() and "issued" in alone
    return not is_own and "warning" not in results[2] and max(gained, default=0) > 0.8


def missed_cut(lines: list[str]) -> int:
    """If the parser finds two references here, the line that best starts the second; or 0."""
    dated = [t for t, line in enumerate(lines) if _DATED.search(line)]
    cuts = (
        [t for t in range(dated[0] + 1, dated[-1] + 1) if lines[t][:1].isupper()] if dated else []
    )
    if not cuts or len(lines) > _MAX_PARTS or MARKER.match(lines[0]):
        return 0
    texts = [rejoined(lines), *(rejoined(side) for t in cuts for side in (lines[:t], lines[t:]))]
    whole, *sides = parsed(texts)
    chances = {
        t: first["probability"] * second["probability"]
        for t, first, second in zip(cuts, sides[::2], sides[1::2], strict=True)
        if all({"author", "issued"} < side.get("confidence", {}).keys() for side in (first, second))
    }
    best = max(chances, key=chances.__getitem__, default=0)
    return best if best and "warning" in whole and chances[best] > whole["probability"] else 0
