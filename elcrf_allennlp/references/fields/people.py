"""The people of an author or editor span, by the model's own division where it has one."""

import re

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.references.fields import names, words
from elcrf_allennlp.references.fields.text import trimmed
from elcrf_allennlp.references.fields.variables import Spans

_PARTS = ("family", "given", "organisation")
_APART = re.compile(rf"[;&/、]|{words.pattern('and')}")
_SUFFIX = re.compile(r"\W*(Jr\.?|Sr\.?|II+|IV|\d(?:nd|rd|th))\W*")
_DASHES = r"[-–—_―─](?: ?[-–—_―─])*(?!\w)(?! [^\W\d])"  # but not a dash before a name
_IDEM = rf"{words.pattern('same')}(?=\W*[(\d:,.]|$)"
REPEAT = f"{_DASHES}|{_IDEM}"
_ONLY_REPEAT = re.compile(rf"(?:{REPEAT})[\W_]*")


def repeats_author(text: str) -> bool:
    """`———.`, `Ders.` or `idem`, which stand for the author of the entry above."""
    return len(text) < 30 and bool(_ONLY_REPEAT.fullmatch(text))


def people_of(span: Span, spans: Spans, text: str) -> list[names.Name]:
    if repeats_author(span["text"]):
        return []
    prefix, start, end = span["label"] + "/", span["start"], span["end"]
    inner = [
        (one["label"][len(prefix) :], one)
        for one in spans
        if start <= one["start"] < end and one["label"].startswith(prefix)
    ]
    found = _of_parts(inner, span, text) if inner and inner[0][0] in _PARTS else _of_persons(inner)
    return names.split_names(span["text"]) if found is None else found


def _of_parts(inner: list[tuple[str, Span]], span: Span, text: str) -> list[names.Name]:
    """Pairs each family name with a given name."""
    people: list[dict[str, str]] = []
    done, last = span["start"], ""
    closing: Span = {**span, "start": span["end"]}
    for kind, part in (*inner, ("", closing)):
        gap, done = text[done : part["start"]], part["end"]
        apart = gap not in (" ", ", ", "") and bool(_APART.search(gap))
        if len(gap) > 2 and people and (suffix := _SUFFIX.match(gap)):
            people[-1]["suffix"] = suffix[1]
        if not kind:
            break
        if kind == last and gap.strip() in ("", ".") and kind != "organisation":
            people[-1][kind] += gap + part["text"]
        elif apart or not people or "organisation" in (kind, last) or kind in people[-1]:
            people.append({kind: part["text"]})
        else:
            people[-1][kind] = part["text"]
        last = kind
    return [name for name in map(_named, people) if name]


def _named(parts: dict[str, str]) -> names.Name:
    if "organisation" in parts:
        return {"literal": literal} if (literal := trimmed(parts["organisation"])) else {}
    return names.name(parts.get("family", ""), parts.get("given", ""), parts.get("suffix", ""))


def _of_persons(inner: list[tuple[str, Span]]) -> list[names.Name] | None:
    """UMass's labels, which have a span for each person."""
    people: list[dict[str, str]] = []
    for label, part in inner:
        path = label.split("/")
        if len(path) == 1:
            people.append({path[0]: part["text"]})
        elif people:
            people[-1][path[-1]] = f"{people[-1].get(path[-1], '')} {part['text']}"
    return [name for parts in people for name in _person(parts) if name] if people else None


def _person(parts: dict[str, str]) -> list[names.Name]:
    whole = trimmed(parts.get("person", ""))
    # UMass has no label for an organisation. Two words may still be a person, as in Ann Bank.
    if whole.count(" ") > 1 and names.is_organisation(whole):
        return [{"literal": whole}]
    if "person-last" in parts:
        family = parts["person-last"]
        given = parts.get("person-first", "") + parts.get("person-middle", "")
        if " al" in whole:
            family, given = names.without_roles(family), names.without_roles(given)
        return [names.name(family, given, parts.get("person-affix", ""))]
    if "person" in parts:
        return names.split_names(parts["person"])
    literal = trimmed(next(iter(parts.values())))
    return [{"literal": literal}] if literal else []
