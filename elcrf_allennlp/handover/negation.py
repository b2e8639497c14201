"""Whether the words around a value deny it, after NegEx (Chapman et al., 2001).

The libraries that do this need spaCy, which the parse-only install lacks. A value that holds its
own "no" reads rightly as it stands, so only a denial outside it counts.
"""

import re

_BEFORE = re.compile(
    r"(?i)\b(?:no|not|nil|never|none|neither|nor|without|non|cannot|den(?:y|ies|ied|ying)|"
    r"refus(?:es|ed|ing)|declin(?:es|ed)|"
    r"unable to|free (?:of|from)|negative for|absence of|ruled out|stopped|ceased|discontinued|"
    r"withheld|off)\b|n['’]t\b"
)
_NO_DENIAL = re.compile(
    r"(?i)(?:not only|not sure|not certain|no (?:change|increase|improvement|better|doubt)|"
    r"not (?:been )?(?:yet )?rule|"
    r"n['’]t (?:forget|rule)|not forget|cannot rule|no\.? ?\d|off (?:to|the ward)|nil by mouth)"
)
_AFTER = re.compile(
    r"(?i)\s*(?:[:–-]\s*(?:no|nil|none|negative)\s*(?:[.,;\n]|$)|(?:(?:is|was|are|were|has|have|"
    r"had|been|now)\s+){0,3}"
    r"(?:ruled out|excluded|denied|negative|absent|refused|declined|cancelled|ceased|stopped|"
    r"discontinued|withheld|"
    r"(?:not|n['’]t|no longer)\s+(?:been\s+)?(?:given|required|needed|present|seen|noted|found|"
    r"done|taken|indicated))\b|-free\b)"
)
_ENDS = re.compile(
    r"(?i)[;:!?]|\.(?!\d)|\n\s*(?:\n|[-*•])|(?-i:\n\s*[A-Z])|\b(?:but|however|although|though|"
    r"except|apart from|other than|"
    r"so|because|since|which|who|while|when|if|after|despite|due to|still|she|he|they|we|please)\b"
)
_JOINS = re.compile(r"(?i),|\band\b")
_GOES_ON = re.compile(r"(?i)[^.;:!?\n]{0,60}?\b(?:or|nor)\b")
_NEW_CLAUSE = re.compile(
    r"(?i)(?:,|\band)\s*(?:is|was|are|has|had|have|on|for|with|needs?|will|now|in|to|came|\w+ing|"
    r"\w+ed)\b"
)
_REACH = 7  # words


def is_negated(text: str, start: int, end: int, listed: bool) -> bool:
    """`listed` says that the value before it is of the same field, so a list may run on."""
    own = _BEFORE.search(text, start, end)
    if own and not text[start : own.start()].strip():
        return False
    if not own and _AFTER.match(text, end):
        return True
    lead = max(0, start - 120)
    cues = [
        cue
        for cue in _BEFORE.finditer(text, lead, start)
        if not _NO_DENIAL.match(text, cue.start())
    ]
    if not cues:
        return False
    between = text[cues[-1].end() : start]
    if _ENDS.search(between + text[start : start + 1]) or _NEW_CLAUSE.search(
        between + text[start:end].partition(" ")[0] * (not listed)
    ):
        return False
    if len(_JOINS.split(between)[-1].split()) > _REACH:
        return False
    if not _JOINS.search(between):
        return True
    by_or = re.search(r"(?i)\b(?:or|nor)\s*$", between) or _GOES_ON.match(text, end)
    return bool(by_or) or (listed and cues[-1][0].lower().startswith(("den", "without", "not")))
