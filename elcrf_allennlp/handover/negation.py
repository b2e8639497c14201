"""Whether the words around a value deny it, after NegEx (Chapman et al., 2001).

The libraries that do this need spaCy, which the parse-only install lacks. A value that holds its
own "no" reads rightly as it stands, so only a denial outside it counts. `orders.py` has medicines.
"""

import re


def _any(*phrases: str) -> str:
    return f"(?:{'|'.join(phrases)})"


_CUES = _any(
    *("no", "not", "nil", "never", "none", "neither", "nor", "without", "non", "cannot", "off"),
    *("den(?:y|ies|ied|ying)", "refus(?:es|ed|ing)", "declin(?:es|ed)", "unable to"),
    *("free (?:of|from)", "negative for", "absence of", "ruled out"),
    *("stopped", "ceased", "discontinued", "withheld"),
)
_BEFORE = re.compile(rf"(?i)\b{_CUES}\b|n['’]t\b")
_FALSE_CUES = _any(
    *("not only", "not sure", "not certain", "no (?:change|increase|improvement|better|doubt)"),
    *("not (?:been )?(?:yet )?rule", "n['’]t (?:forget|rule)", "not forget", "cannot rule"),
    *(r"no\.? ?\d", "off (?:to|the ward)", "nil by mouth"),
)
_NO_DENIAL = re.compile(_FALSE_CUES, re.IGNORECASE)

_ANSWERED_NO = r"[:–-]\s*(?:no|nil|none|negative)\s*(?:[.,;\n]|$)"
_AUXILIARIES = r"(?:(?:is|was|are|were|has|have|had|been|now)\s+){0,3}"
_DONE = _any("given", "required", "needed", "present", "seen", "noted", "found", "done", "taken")
_DENIED = _any(
    *("ruled out", "excluded", "denied", "negative", "absent", "refused", "declined", "cancelled"),
    *("ceased", "stopped", "discontinued", "withheld"),
    rf"(?:not|n['’]t|no longer)\s+(?:been\s+)?(?:{_DONE}|indicated)",
)
_AFTER = re.compile(rf"(?i)\s*(?:{_ANSWERED_NO}|{_AUXILIARIES}{_DENIED}\b|-free\b)")

_SENTENCE_END = r"[;:!?]|\.(?!\d)|\n\s*(?:\n|[-*•])|(?-i:\n\s*[A-Z])"
_TURNS = _any(
    *("but", "however", "although", "though", "except", "apart from", "other than", "so"),
    *("because", "since", "which", "who", "while", "when", "if", "after", "despite", "due to"),
    *("still", "she", "he", "they", "we", "please"),
)
_ENDS = re.compile(rf"(?i){_SENTENCE_END}|\b{_TURNS}\b")
_JOINS = re.compile(r"(?i),|\band\b")
_GOES_ON = re.compile(r"(?i)[^.;:!?\n]{0,60}?\b(?:or|nor)\b")
_CLAUSE_OPENERS = r"is|was|are|has|had|have|on|for|with|needs?|will|now|in|to|came|\w+ing|\w+ed"
_NEW_CLAUSE = re.compile(rf"(?i)(?:,|\band)\s*(?:{_CLAUSE_OPENERS})\b")
_STOP = re.compile(r"(?i)\b(?:stop|cease|discontinue|withhold|remove|omit|miss)\b")
_STOPPED = re.compile(r"(?i)stopped|ceased|discontinued|withheld|refused|declined")
# It says what to do about an allergy, and doesn't deny one.
_ORDER = re.compile(r"(?i)\b(?:giv(?:e|en)|administer(?:ed)?|prescribed?|take|used?|for)\b")
_REACH, _LOOK_BACK = 7, 120  # how far before a value its cue may stand: in words, and characters


def is_negated(text: str, start: int, end: int, listed: bool, is_allergy: bool = False) -> bool:
    """`listed` says that the value before it is of the same field, so a list may run on."""
    own = _BEFORE.search(text, start, end)
    if own and not text[start : own.start()].strip():
        return False
    if not own and (after := _AFTER.match(text, end)):
        return not (is_allergy and (_ORDER.search(after[0]) or _STOPPED.search(after[0])))
    lead = max(0, start - _LOOK_BACK)
    cues = [
        cue
        for cue in _BEFORE.finditer(text, lead, start)
        if not _NO_DENIAL.match(text, cue.start())
    ]
    if not cues:
        return False
    between = text[cues[-1].end() : start]
    is_order = _ORDER.search(between) or _STOPPED.fullmatch(cues[-1][0])
    if _STOP.search(between) or (is_allergy and is_order):
        return False
    first_word = "" if listed else text[start:end].partition(" ")[0]
    if _ENDS.search(between + text[start : start + 1]) or _NEW_CLAUSE.search(between + first_word):
        return False
    if len(_JOINS.split(between)[-1].split()) > _REACH:
        return False
    if not _JOINS.search(between):
        return True
    by_or = re.search(r"(?i)\b(?:or|nor)\s*$", between) or _GOES_ON.match(text, end)
    return bool(by_or) or (listed and cues[-1][0].lower().startswith(("den", "without", "not")))
