"""Where the note on another patient begins."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.handover.roles import words_of
from elcrf_allennlp.handover.sentences import Sentence, starts_of_sentences
from elcrf_allennlp.handover.values import NUMBER, place
from elcrf_allennlp.sources.layouts import as_one

_AGE = rf"\b{NUMBER}[ -]*(?:years?|yrs?)[ .-]*(?:old|of age)|\b\d+ ?(?:yo|y/o)\b|\baged? {NUMBER}"
_BED = rf"\b(?:bed|room) (?:number |no\.? ?)?{NUMBER}[a-d]?\b"
_DOCTOR = r"\bunder (?:the care of )?(?:dr|doctor|prof)"
_ARRIVAL = r"\b(?:came in|admitted|presented)\b|\b(?:next|new|another) patient\b"
_SIGNS = [re.compile(sign, re.IGNORECASE) for sign in (_AGE, _BED, _DOCTOR, _ARRIVAL)]

_LEAD = r"\W*(?:\d ?\. ?)?(?:(?:and|ok|okay|so|now|then|next|also|lastly|finally|over|up)\b\W*)*"
_WE_HAVE = r"we (?:also )?(?:have|'ve got)|we've got"
_PRESENTING = rf"(?:(?:there|this|that|next|up) ?(?:is|'s)|is|{_WE_HAVE}|(?:moving )?on to) "
_NO_NAME = r"(?!(?:Dr|Doctor|Prof|Nurse|Sister|The|Her|His|She|He)\b)"
_TITLED = r"(?:Mr|Mrs|Ms|Miss|Mx)\.? [A-Z][\w'-]+"
_IN_FULL = rf"{_NO_NAME}[A-Z][a-z]+(?: [A-Z][a-z'][\w'-]+){{1,2}}"
_NAME = rf"(?P<name>(?-i:{_TITLED}(?: [A-Z][\w'-]+)?|{_IN_FULL}))"
_BARE_AGE = rf"\s*(?:[,(]|is|who is)\s*(?:an? )?{NUMBER}(?:\s*(?:[,.)]|with\b|and\b|[MF]\b))"
_PARTICULARS = (
    rf"{_BARE_AGE}|.{{0,25}}?(?:{_AGE}|{_BED}|{_ARRIVAL}|{_DOCTOR}|is (?:in|here) (?:with|for))"
)
_ANOTHER = re.compile(
    rf"(?i){_LEAD}(?:{_PRESENTING})?(?:the |our |my |your )?"
    r"(?:next|new|another|second|third|last) (?:patient|lady|gentleman|man|woman)\b"
)
_IN_A_BED = re.compile(
    rf"(?i){_LEAD}(?:{_PRESENTING})?(?:in )?(?P<bed>{_BED})(?! is (?:free|empty))"
)
_BY_NAME = re.compile(rf"(?i){_LEAD}(?:{_PRESENTING})?{_NAME}(?:{_PARTICULARS})")
_PRESENTED = re.compile(rf"(?i){_LEAD}(?:{_PRESENTING}|(?<=next)\W+){_NAME}")

_CONTINUES = re.compile(r"(?i)\W*(?:he|she|his|her|they|this is a|and|who|under|came|admitted)\b")
_CLOSING_WORDS = r"that was|s?he(?: has| is in|'s in)"
_SIGNS_OFF = re.compile(rf"(?is).{{0,20}}\b(?:{_CLOSING_WORDS}) bed \w+\W*(?:\d\.\s*)?")
_NAME_ALONE = re.compile(r"(?:[A-Z][\w'-]+\.? ?){2,3}\W*")
_OPENING = 140  # characters in which an introduction shows itself
_SHORTEST_NOTE = 40  # characters
_LONGEST_NOTE = 5000  # characters that are searched for what was said before


def by_patient(lines: Iterable[Line]) -> Iterator[Passage]:
    for whole in as_one(lines):
        line = whole.line
        for start, end in pairwise([0, *introductions(whole.text), len(whole.text)]):
            yield whole._replace(line=line, text=whole.text[start:end])
            line += len(re.findall(r"\r\n?|\n", whole.text[start:end]))


def introductions(text: str) -> list[int]:
    """Where each patient after the first starts."""
    starts, found = starts_of_sentences(text), [0]
    for before, start, end in zip(starts, starts[1:], [*starts[2:], len(text)], strict=False):
        so_far, sentence = text[found[-1] : start][:_LONGEST_NOTE], text[start:end]
        if len(so_far) < _SHORTEST_NOTE or _SIGNS_OFF.fullmatch(sentence):
            continue
        if _names_another(so_far, " ".join(sentence[:_OPENING].split())):
            found.append(start)
        elif _repeats_signs(so_far, sentence, text[start : start + _OPENING]):
            after_a_name = start - before < _OPENING and _NAME_ALONE.fullmatch(text, before, start)
            first = before if after_a_name or _CONTINUES.match(sentence) else start
            found += [first] * (first - found[-1] >= _SHORTEST_NOTE)
    return found[1:]


def _opens_with_a_relative(sentence: str) -> bool:
    words = words_of(Sentence(sentence[:_OPENING], 0, _OPENING))
    return any(word.role == "K" and "patient" not in word.text for word in words[:6])


def _names_another(so_far: str, sentence: str) -> bool:
    """Whether a sentence opens with a new bed or name, once somebody has been introduced."""
    if not (any(sign.search(so_far) for sign in _SIGNS) or re.search(_NAME, so_far)):
        return False
    if _ANOTHER.match(sentence):
        return True
    if in_a_bed := _IN_A_BED.match(sentence):
        beds = {place(bed) for bed in _SIGNS[1].findall(so_far)}
        if beds and place(in_a_bed["bed"]) not in beds:
            return True
        sentence = sentence[in_a_bed.end() :]
    named = _BY_NAME.match(sentence) or _PRESENTED.match(sentence)
    if not named or _opens_with_a_relative(sentence):
        return False
    is_new = named["name"].lower() not in so_far.lower()
    is_new &= (
        not re.fullmatch(_TITLED, named["name"])
        or named["name"].split()[-1].lower() not in so_far.lower()
    )
    return is_new and bool(_SIGNS[0].search(so_far) or re.search(_NAME, so_far))


def _repeats_signs(so_far: str, sentence: str, opening: str) -> bool:
    """Whether a sentence, with its next few words, gives an age or a bed, and a second sign of an
    introduction. One of them must be a repeat within the note."""
    if not any(sign.search(sentence) for sign in _SIGNS) or _opens_with_a_relative(sentence):
        return False
    here = [sign for sign in _SIGNS if sign.search(opening)]
    is_repeat = any(sign.search(so_far) for sign in here)
    return len(here) >= 2 and here[0].pattern in (_AGE, _BED) and is_repeat
