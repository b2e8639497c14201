"""Whether one mention is plainly stated, clearly denied, or in doubt.

The patterns are over the letters of `roles.py`. Only a few plain shapes deny a thing, and any other
cue near it is a doubt. A medicine must also stand in a shape that is known to give it, so a way of
stopping one that no table lists is a doubt too.
"""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from elcrf_allennlp.handover.roles import PEER, Word

Place = tuple[int, int]


class State(Enum):
    STATED, CHECK, NEGATED = range(3)


class Kind(NamedTuple):
    """Of value, by the patterns that the words on its two sides are held to."""

    denied_before: str
    denied_after: str
    in_sentence: str  # the roles that are a doubt anywhere in its sentence
    in_clause: str  # and those that are one in its own clause
    strange_before: str
    strange_after: str


CUES = "NDSRCIK"
_NEVER = "(?!)"
_LIST_BEFORE, _LIST_AFTER = (
    "(?P<list>(?:[PF]+[AO]{1,2}){0,9})[PF]*$",
    "^[PF]*(?:[AO]{1,2}[PF]+){0,9}",
)
_PREDICATE = "^[PF]*B[BF]*[XN]"  # as in "was reversed"
MEDICINE = Kind(
    denied_before=f"(?:[ND][BGFT]*|S[FG]*){_LIST_BEFORE}",
    denied_after=f"{_LIST_AFTER}(?:[BF]*B[BF]*S|F*S(?![FT]*[XP])|[BF]*N[BFT]*G)",
    in_sentence="NDSRCIKMH",
    in_clause="",
    strange_before="(?:^|[^GTWFXP])[FXP]*X[FP]*$",
    strange_after=f"^[PF]*X|{_PREDICATE}",
)
_FINDING_DENIED = f"[ND][BFTM]*{_LIST_BEFORE}", f"{_LIST_AFTER}[BF]*(?:R|D(?![FT]*[XP]))|^FN(?:E|$)"
CONDITION = Kind(*_FINDING_DENIED, "K", "NDSRCIH", _NEVER, _PREDICATE)
HISTORY = CONDITION._replace(in_clause="NDSRIH")  # it is of the past already
OBSERVATION = Kind(*_FINDING_DENIED, "", "NDSRCIK", _NEVER, _NEVER)
PARTICULAR = Kind(_NEVER, _NEVER, "", "SRC", "K.{0,3}$", "^.{0,2}K")  # a name, an age or a bed

_DOUBLE = re.compile("N[BGFT]*S|S[FT]*T[FT]*S")  # "do not stop"
_CLAUSE_END = re.compile("E|A(?=[UBGTWNDY])|(?<=[XP])(?=U)")
_OF_ANOTHER = re.compile("[ND](?=[F]*X+(?:[TWAE]|$))")  # "no pain on", "not eating, on"


def state(words: Sequence[Word], place: Place, kind: Kind, peers: Sequence[Place] = ()) -> State:
    """`words` are its sentence's, and `peers` the places of the other values of its kind."""
    roles = "".join(
        PEER if word.role not in f"{CUES}H" and _is_in(word, peers) else word.role for word in words
    )
    own = [i for i, word in enumerate(words) if _is_in(word, [place])]
    if not own:
        return State.STATED
    first, past = own[0], own[-1] + 1
    inside = "".join(words[i].role for i in own)
    before, inside, after = map(_cancelled, (roles[:first], inside, roles[past:]))
    if kind is OBSERVATION and re.fullmatch("[BF]*[ND][^SGRCIK]*", inside):
        return State.STATED  # "nil pain" reads rightly as it stands
    if re.search(f"[{kind.in_sentence}{kind.in_clause}]", inside) and not _denies_allergies(
        words, own
    ):
        return State.CHECK
    return _denial(before, after, kind) or _doubt(before, after, kind)


def _cancelled(roles: str) -> str:
    return _DOUBLE.sub("G", roles)


def _is_in(word: Word, places: Sequence[Place]) -> bool:
    return any(start < word.end and word.start < end for start, end in places)


def _denies_allergies(words: Sequence[Word], own: Sequence[int]) -> bool:
    return bool(re.fullmatch("NF*M", "".join(words[i].role for i in own)))


def _denial(before: str, after: str, kind: Kind) -> State | None:
    left, right = re.search(kind.denied_before, before), re.search(kind.denied_after, after)
    if left and left["list"] and re.match(f"{_LIST_AFTER}[BF]*G", after):
        left = None  # "X ceased, Y commenced"
    if not (left or right):
        return None
    rest = before[: left.start()] if left else before
    near = _CLAUSE_END.split(rest)[-1] + _CLAUSE_END.split(after[right.end() if right else 0 :])[0]
    is_qualified = re.search("[IHK]", before + after) or re.search("[NDSRC]", near)
    has_a_subject = left and left[0][0] == "S" and re.search("[PX][BF]*$", rest)  # "pain stopped"
    may_be_no_list = (
        left
        and left["list"]
        and not re.search("[DGSO]", left[0])
        and not re.match("[APF]*O", after)
    )
    return State.CHECK if is_qualified or has_a_subject or may_be_no_list else State.NEGATED


def _doubt(before: str, after: str, kind: Kind) -> State:
    clause_before, clause_after = _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after)[0]
    if not re.match("[AXPF]*O", after):  # a denial reaches past a comma only in a list with "or"
        clause_before = re.sub("N[^A]*A", "A", clause_before)
    if not re.match(f"{_LIST_AFTER}[BF]*[SRC]", clause_after):
        clause_after = clause_after.partition("A")[0]
    clause_after = re.sub("(?<=[TW])[ND]|[TW]F*H", "", clause_after)  # "with no effect on"
    rest = _of_no_other(before, kind) + _of_no_other(after, kind)
    is_doubtful = (
        not set(kind.in_sentence).isdisjoint(rest)
        or not set(kind.in_clause).isdisjoint(clause_before + clause_after)
        or re.search(kind.strange_before, before)
        or re.search(kind.strange_after, after)
    )
    return State.CHECK if is_doubtful else State.STATED


def _of_no_other(roles: str, kind: Kind) -> str:
    """Without the denials that clearly belong to another thing."""
    if kind is not MEDICINE:
        return roles
    return _OF_ANOTHER.sub(
        "", re.sub("(?:N[BGFT]*|SF*)P|(?<=P)[BF]*(?:S|N[BFT]*G)(?=[AE]|$)", "", roles)
    )
