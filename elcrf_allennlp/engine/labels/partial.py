"""Partial annotation: tags that stand for a set of labels.

?                    any label
B-PER|B-ORG          one of these
I-authors/?          this, with anything or nothing nested inside it
?-venue/?-journal    these fields, whether they begin here or not
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial

from elcrf_allennlp.engine.labels.schemes import Level, Scheme, continuing, joined

UNKNOWN = "?"
_AS_IOB = {"S": "B", "E": "I"}


@lru_cache(maxsize=1 << 16)
def is_partial(tag: str) -> bool:
    return "|" in tag or tag == UNKNOWN or tag.endswith("/?") or tag[:2] == "?-" or "/?-" in tag


def matches(pattern: str, label: str, scheme: Scheme) -> bool:
    """`B-` and `I-` in a pattern cover `S-` and `E-` too, so it reads alike in either scheme."""
    levels = scheme.levels(label)
    for option in pattern.split("|"):
        wanted = scheme.levels(option.removesuffix("/?"))
        deep_enough = len(levels) == len(wanted) or (
            option.endswith("/?") and len(levels) > len(wanted)
        )
        if option == UNKNOWN or (deep_enough and all(map(_covers, wanted, levels))):
            return True
    return False


def _covers(wanted: Level, level: Level) -> bool:
    prefixes = (UNKNOWN, _AS_IOB.get(level.prefix, level.prefix))
    return wanted.name == level.name and _AS_IOB.get(wanted.prefix, wanted.prefix) in prefixes


def recode(tags: Sequence[str], source: Scheme, target: Scheme) -> list[str]:
    """The same spans in another scheme. IOB1 and other loose spellings come out strict."""
    padded = [source.outside, *tags, source.outside]
    return list(map(_recoder(source, target), padded, tags, padded[2:]))


@cache
def _recoder(source: Scheme, target: Scheme) -> Callable[[str, str, str], str]:
    return lru_cache(maxsize=1 << 16)(partial(_recoded, source, target))


def _recoded(source: Scheme, target: Scheme, before: str, tag: str, after: str) -> str:
    if is_partial(tag):
        return "|".join(_option(option, source, target) for option in tag.split("|"))
    levels = source.levels(tag)
    # Beside a partial tag, the token's own prefixes say all that is known.
    old = continuing(_neutral(levels) if is_partial(before) else source.levels(before), levels)
    kept = continuing(levels, _neutral(levels) if is_partial(after) else source.levels(after))
    unsure_start = is_partial(before) and source.kind == "bare"
    unsure_end = is_partial(after) and source.kind != "iobes"
    spellings = {
        joined((target.prefix(d >= a, d >= b), level.name) for d, level in enumerate(levels))
        for a in ({0, old} if unsure_start else {old})
        for b in (range(kept + 1) if unsure_end else [kept])
    }
    return "|".join(sorted(spellings)) or target.outside


def _neutral(levels: Sequence[Level]) -> list[Level]:
    return [Level("I", level.name) for level in levels]


def _option(option: str, source: Scheme, target: Scheme) -> str:
    if option == source.outside:
        return target.outside
    if option == UNKNOWN or (source.kind == "bare") == (target.kind == "bare"):
        return option
    return "/".join(source.path(option)) if target.kind == "bare" else f"?-{option}"


def relabel(tags: Sequence[str], fields: Mapping[str, str]) -> list[str]:
    """Turns flat IOB tags into partial annotation for another, perhaps nested, set of labels.

    A field becomes a path such as `venue/journal` or `authors/?`, several joined by `|`, `?` or
    `O`. With one path the field keeps its boundaries; with several it may be divided among them.
    """
    targets = (fields.get(tag[2:]) if tag != "O" and not is_partial(tag) else None for tag in tags)
    return [_patterns(to, tag[0]) if to else tag for tag, to in zip(tags, targets, strict=True)]


@cache
def _patterns(target: str, prefix: str) -> str:
    paths = target.split("|")
    return "|".join(_pattern(path, prefix if len(paths) == 1 else UNKNOWN) for path in paths)


def _pattern(path: str, prefix: str) -> str:
    if path in (UNKNOWN, "O"):
        return path
    *outer, name = path.removesuffix("/?").split("/")
    levels = [*(("I" if prefix == "I" else UNKNOWN, parent) for parent in outer), (prefix, name)]
    return joined(levels) + ("/?" if path.endswith("/?") else "")
