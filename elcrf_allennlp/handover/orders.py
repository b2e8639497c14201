"""Whether a note says that a medicine is not taken, or is not to be given.

The words on each side are read outwards, as far as they are about giving it. A "not" or a "stop"
denies it, and the two together cancel. A denial that may be of something else asks for a check.
"""

import re
from collections.abc import Sequence
from enum import Enum

Place = tuple[int, int]


class Verdict(Enum):
    STATED, UNSURE, DENIED = range(3)


# What each word does. Any other, such as the name of a symptom, ends the reading.
_WORDS = {
    "not": "no not n't never nil none neither nor without cannot unable nothing",
    "stop": """stop stops stopped stopping cease ceases ceased ceasing discontinue discontinued
        withhold withheld withholding hold held holding omit omitted avoid avoided avoiding refuse
        refuses refused refusing decline declines declined suspend suspended miss missed skip
        skipped off cancel cancelled pause paused forget forgot forgotten deny denies denied
        contraindicated""",
    "instead": "instead",
    "give": """give gives given giving gave administer administered take takes taken taking took
        start started starting commence commenced restart restarted recommence recommenced resume
        resumed continue continues continued use used using prescribe prescribed chart charted
        need needs needed needing require requires required requiring receive received receiving
        get gets getting got want wants wanted indicated offer offered due""",
    "hedge": """if unless whether when once may might maybe consider possibly perhaps probably
        unsure sure certain think query ? will tomorrow""",
    "doubt": "allergic allergy allergies intolerant tolerate tolerating tolerated reaction",
    "with": "on for to of with after since despite from following under at in by while until",
    "and": ", and & /",
    "or": "or",
    "be": "is are was were be been being has have had do does did must should can could would",
    "end": ". ; ! but however although though except so because as which who then",
    "": """a an the any all both his her their him she he they it them we i you patient pt nurses
        please further more longer other regular usual morning evening night today tonight this
        that these dose doses tablet tablets iv im po sc oral orally prn yet ever now currently
        still also again circumstances account definitely absolutely strictly ca wo : - ( ) #""",
}
_ROLE = {word: role for role, words in _WORDS.items() for word in words.split()}
_CUES = frozenset(("not", "stop", "hedge"))  # these count even inside what was taken for a dose
_TOKEN = re.compile(r"[^\W\d_]+?(?=n't)|n't|\d[\w.]*\w|\w+|[^\w\s]")
_NEW_LINE = re.compile(r"\n(?=\s*(?:\n|[-*•A-Z]))")
_DRUG, _REACH = "#", 160  # what stands for another medicine or a dose; characters on each side


def verdict(text: str, place: Place, others: Sequence[Place]) -> Verdict:
    """`others` are the places of the note's medicines and doses."""
    start, end = place
    leftwards = _roles(text, max(0, start - _REACH), start, others)[::-1]
    rightwards = _clause(_roles(text, end, end + _REACH, others), ("end", "instead"))
    before = _before(["stop" if role == "instead" else role for role in leftwards], rightwards)
    after = _after(rightwards)
    if after is None or _denials(_roles(text, start, end, ())):  # its own "no" reads rightly
        return before
    if after is Verdict.STATED and "and" not in leftwards[:1]:  # as in "no morphine given"
        return before
    return after


def _roles(text: str, start: int, end: int, others: Sequence[Place]) -> list[str]:
    letters = list(_NEW_LINE.sub(".", text[start:end]).replace("’", "'"))
    for first, past in others:
        first, past = max(first, start) - start, min(past, end) - start
        words = _TOKEN.findall("".join(letters[first : max(first, past)]).lower())
        if words and _CUES.isdisjoint(map(_ROLE.get, words)):
            letters[first:past] = _DRUG.center(past - first)
    words = _TOKEN.findall("".join(letters).lower())
    return ["drug" if w == _DRUG or w[0].isdigit() else _ROLE.get(w, "other") for w in words]


def _denials(roles: Sequence[str]) -> int:
    """A list may repeat its "no", as in "no aspirin nor heparin"."""
    return ("not" in roles) + roles.count("stop")


def _clause(roles: list[str], ends: Sequence[str] = ("end",)) -> list[str]:
    return roles[: next((i for i, role in enumerate(roles) if role in ends), len(roles))]


def _before(roles: list[str], rightwards: list[str]) -> Verdict:
    """`roles` run from the medicine backwards."""
    roles, read = _clause(roles), list[str]()
    for role in roles:
        has_own_verb = not {"give", "stop", "not", "with", "be"}.isdisjoint(read)
        if role == "other" or (role in ("and", "drug") and has_own_verb):
            break
        read.append(role)
    rest = _clause(roles[len(read) :], ("and",))
    if "and" in read and "other" in rest[:1]:  # the denial was said of an earlier thing
        read = read[: read.index("and") + 1]
    if _denials(read) == 2:
        return Verdict.STATED
    if _denials(read):
        is_hedged = "hedge" in (*roles, *_clause(rightwards, ("and",)))
        is_tangled = _denials(read) > 2 or "doubt" in read or "not" in rest  # can't do without it
        is_listed = "give" in read or "or" in _clause(rightwards, ("other", "give"))
        may_be_another = read[0] == "and" and "not" in read and not is_listed
        return Verdict.UNSURE if is_hedged or is_tangled or may_be_another else Verdict.DENIED
    if "doubt" in read:
        return Verdict.UNSURE
    is_apart = "with" in read or ("and" in read and "or" not in read)  # no pain on paracetamol
    is_apart &= "give" not in read or "with" in read[: read.index("give")]
    return Verdict.UNSURE if _denials(rest) and not is_apart else Verdict.STATED


def _after(roles: list[str]) -> Verdict | None:
    """None if the words that follow say nothing of it."""
    read = list[str]()
    for role, following in zip(roles, [*roles[1:], ""], strict=False):
        has_own_verb = not {"give", "stop", "not"}.isdisjoint(read)
        goes_on = following == "drug" and not has_own_verb  # the list of medicines does
        if role == "other" or (role in ("and", "or") and not goes_on):
            break
        read.append(role)
        if role in ("give", "stop") and following != "with":
            break
    if not {"give", "stop"} & set(read):  # "not helping" is no denial
        is_bare = "not" in read and len(read) == len(_clause(roles, ("and", "or")))
        return Verdict.UNSURE if is_bare else None
    is_shared, rest = "and" in read, roles[len(read) :]
    if _denials(read) != 1:
        return None if is_shared else Verdict.STATED
    takes_an_object = read[-1] == "stop" and "be" not in read and "other" in rest[:2]
    is_hedged = "hedge" in roles or (takes_an_object and rest[0] not in ("with", "and"))
    return Verdict.UNSURE if is_hedged else Verdict.DENIED
