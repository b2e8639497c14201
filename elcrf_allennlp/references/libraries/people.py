"""The people of an export, whose names come one to a value or all in one cell."""

import re

from elcrf_allennlp.references.fields import names
from elcrf_allennlp.references.fields.names import Name

COMMA = "\N{SINGLE LOW-9 QUOTATION MARK}"  # it looks like one, and divides no name
OTHERS = {"literal": "others"}  # ends a list that is cut short
_PARTS = ("family", "given", "suffix")
_OTHERS = re.compile(r"(?i)(?:^|[,;\s]+)(?:(?:and\s)?others|et\.?\sal\.?|…|\.\.\.),?$")
_NOBODY = re.compile(r"(?i)\[?no authors? (?:name |id )?(?:available|listed|found)\W*")


def person(name: str, is_divided: bool = False) -> Name:
    """`Abara, Tunde K.`, or with no comma, `Abara T.K.` or an organisation. EndNote ends a name
    that is not to be divided with a comma, and doubles any within it; so there, any other
    `is_divided`."""
    if ",," in name:
        return {"literal": name.rstrip(",").replace(",,", ",")}
    parts = [part.strip(" ,").replace(COMMA, ",") for part in name.split(",", 2)]
    if parts[0] and any(parts[1:]):
        return {key: part for key, part in zip(_PARTS, parts, strict=False) if part}
    whole = " ".join(filter(None, parts))
    has_initials, is_body = names.has_initials(whole), names.is_organisation(whole)
    if name.endswith(","):
        is_a_name = not (is_body or "," in whole or (has_initials and re.search(r"\w\w", whole)))
        return {"family" if is_a_name else "literal": whole}
    is_a_person = (has_initials or is_divided) and not is_body and COMMA not in name
    people = names.split_names(whole) if is_a_person and " " in whole else []
    return people[0] if len(people) == 1 else {"literal": whole}


def listed(values: list[str], are_divided: bool) -> list[Name]:
    found: list[Name] = []
    for value in values:
        name = _OTHERS.sub("", value)
        found += [person(name, are_divided)] if name and not _NOBODY.fullmatch(name) else []
        found += [OTHERS] * (name != value)
    return found


def in_a_cell(text: str) -> list[Name]:
    """Parted by semicolons, by `and`, or only by commas."""
    people = "" if _NOBODY.fullmatch(text) else _OTHERS.sub("", text)
    if ";" in people:
        parts = people.split(";")
    elif names.is_organisation(people) and "," not in people:
        parts = [people]
    else:
        parts = people.split(" and ")
    parts = list(filter(None, map(str.strip, parts)))
    are_inverted = len(parts) > 1 and (";" in people or all(one.count(",") == 1 for one in parts))
    found = [one for part in parts for one in _in_a_part(part, are_inverted)]
    return found + [OTHERS] * bool(_OTHERS.search(text))


def _in_a_part(text: str, is_inverted: bool) -> list[Name]:
    family, _, given = text.partition(",")
    is_a_list = "," in given.removesuffix(", Jr.") or (" " in family and names.has_initials(family))
    are_whole_names = " " in family and " " in given.strip() and not names.has_initials(given)
    if is_a_list or (are_whole_names and not is_inverted) or not given:
        return names.split_names(text)
    return [person(text)]
