"""What the whole note says of a value, whether or not the model tagged its other mentions."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from elcrf_allennlp.handover.assertions import CUES, MEDICINE, PARTICULAR, Kind, Place, State, state
from elcrf_allennlp.handover.roles import OTHER, Word, words_of
from elcrf_allennlp.handover.sentences import Sentence, sentences_of

_ALL_MEDICINES = ("medication", "medications", "medicines", "meds", "drugs")
_REACH = 60  # words on each side of a mention that are read, in a note without full stops


class Finding(NamedTuple):
    own: State  # by its own sentence
    others: set[State]  # of its other mentions
    sentences: list[Sentence]


class Note:
    def __init__(self, text: str) -> None:
        self.sentences = sentences_of(text)
        self._starts = [sentence.start for sentence in self.sentences]
        self._words = list(map(words_of, self.sentences))
        self._roles = ["".join(word.role for word in words) for words in self._words]
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)  # sentence, position
        for number, words in enumerate(self._words):
            for position, word in enumerate(words):
                self._places[word.text].append((number, position))
        self._states: dict[tuple[int, Place, Kind], State] = {}
        self._mentioned: dict[tuple[tuple[str, ...], Kind], dict[Place, int]] = {}

    def _numbers(self, place: Place) -> range:
        """Of the sentences that a place touches."""
        first, last = (bisect_right(self._starts, at) for at in (place[0], place[1] - 1))
        return range(max(first - 1, 0), last)

    def _state(self, number: int, place: Place, kind: Kind, peers: Sequence[Place]) -> State:
        if (number, place, kind) not in self._states:
            words = self._words[number]
            first, past = (bisect_right(words, at, key=lambda word: word.end) for at in place)
            words = words[max(first - _REACH, 0) : past + _REACH]
            at = bisect_right(peers, words[0].start, key=lambda peer: peer[1])
            near = [peer for peer in peers[at : at + len(words)] if peer != place]
            self._states[number, place, kind] = state(words, place, kind, near)
        return self._states[number, place, kind]

    def finding(self, place: Place, kind: Kind, peers: Sequence[Place]) -> Finding:
        """`peers` are the places of the values of its field, in order."""
        numbers = self._numbers(place)
        states = {self._state(number, place, kind, peers) for number in numbers}
        own = states.pop() if len(states) == 1 else State.CHECK
        mentions = {} if kind is PARTICULAR else self._mentions(place, kind)
        bearing, others = {*numbers, *mentions.values()}, set()
        for other, number in mentions.items():
            if other[1] <= place[0] or place[1] <= other[0]:
                others.add(self._state(number, other, kind, peers))
        for number in sorted(bearing) if kind is not PARTICULAR else ():
            if said := self._going_on(number + 1, kind, peers):
                bearing.add(number + 1)
                others |= {said} - {State.STATED}
        return Finding(own, others, [self.sentences[number] for number in sorted(bearing)])

    def _mentions(self, place: Place, kind: Kind) -> dict[Place, int]:
        """Each with its sentence. Any word of a medicine names it, and all of anything else."""
        own = [
            word
            for number in self._numbers(place)
            for word in self._words[number]
            if place[0] < word.end and word.start < place[1]
        ]
        if kind is MEDICINE:  # without what it is for
            own = own[:1] + list(takewhile(lambda word: word.text != "for", own[1:]))
        inside = [word.text for word in own if word.role == OTHER]
        key = tuple(inside), kind
        if key not in self._mentioned:
            each = [[word] for word in dict.fromkeys(inside)]
            phrases = each if kind is MEDICINE else [inside] * bool(inside)
            found = dict(pair for phrase in phrases for pair in self._occurrences(phrase))
            for name in _ALL_MEDICINES if kind is MEDICINE else ():
                found |= {at: n for at, n in self._occurrences([name]) if "S" in self._roles[n]}
            self._mentioned[key] = found
        return self._mentioned[key]

    def _occurrences(self, phrase: list[str]) -> Iterator[tuple[Place, int]]:
        for number, position in self._places.get(phrase[0], ()):
            ahead = self._words[number][position : position + 3 * len(phrase)]
            words = [word for word in ahead if word.role == OTHER][: len(phrase)]
            if [word.text for word in words] == phrase:
                yield (words[0].start, words[-1].end), number

    def _going_on(self, number: int, kind: Kind, peers: Sequence[Place]) -> State | None:
        """What a sentence says of a thing in the one before, by a pronoun or by naming nothing."""
        if number == len(self.sentences):
            return None
        roles = self._roles[number]
        has_a_cue = not set("NDSRC").isdisjoint(roles)
        # "This morning" is no pronoun.
        pronoun = re.search("Y(?![FX])|Y(?=F*$)" if has_a_cue else "^Y(?![FX])", roles)
        if pronoun:
            word = self._words[number][pronoun.start()]
            said = self._state(number, (word.start, word.end), kind, peers)
            return said if has_a_cue or kind is MEDICINE else State.STATED
        if has_a_cue and kind is MEDICINE and ("Y" in roles or OTHER not in roles):
            return State.CHECK if re.search("[SC]|N[BFT]*G", roles) else None
        return None

    def unplaced(self, places: Sequence[Place], doubted: set[int]) -> list[dict[str, Any]]:
        """Those with none of the values' `places`, and those with a cue, unless the values hold
        all their words or a marked value shows them. `doubted` has the starts of those."""
        own: dict[int, list[Place]] = defaultdict(list)
        for place in places:
            for number in self._numbers(place):
                own[number].append(place)
        return [
            sentence._asdict()
            for number, sentence in enumerate(self.sentences)
            if sentence.start not in doubted and not _is_placed(self._words[number], own[number])
        ]


def _is_placed(words: Sequence[Word], places: Sequence[Place]) -> bool:
    if not any(word.role in CUES or word.text.startswith("no-") for word in words):
        return bool(places) or not any(word.text[0].isalnum() for word in words)
    telling = (word for word in words if word.role in CUES + OTHER or word.text.startswith("no-"))
    return all(any(a < word.end and word.start < b for a, b in places) for word in telling)
