"""The note's own words about a value, whether or not the model tagged its other mentions."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from elcrf_allennlp.handover import cues
from elcrf_allennlp.handover.form import AGE, ALLERGY, GENDER, GIVEN, LAST, MEDICINE, TITLE
from elcrf_allennlp.handover.sentences import Sentence, headings_of, sentences_of
from elcrf_allennlp.handover.shapes import Value
from elcrf_allennlp.handover.values import typed

# As in "All her meds are on hold.", but not the heading of another list.
_ALL_MEDICINES = re.compile(r"(?is)(?!.*:).*\b(?:medications?|medicines|meds|tablets|drugs)\b")


class Note:
    def __init__(self, text: str) -> None:
        self.text, self.sentences = text, sentences_of(text)
        self._starts = [sentence.start for sentence in self.sentences]
        self._headings = list(headings_of(self.sentences, text))
        self._naming: dict[str, set[int]] = defaultdict(set)  # the sentences that have a word
        for number, sentence in enumerate(self.sentences):
            for name in cues.names(sentence.text):
                self._naming[name].add(number)
        general = (n for n, one in enumerate(self.sentences) if _ALL_MEDICINES.match(one.text))
        self._of_every_medicine = set(filter(self._has_a_cue, general))

    def strays(self, medicines: Sequence[Value]) -> list[Sentence]:
        """Sentences that hold or stop something, name none of these medicines and head no list."""
        named = {
            n for one in medicines for word in cues.names(one["text"]) for n in self._naming[word]
        }
        heads = {heading.start for headings in self._headings for heading in headings}
        return [
            one
            for number, one in enumerate(self.sentences)
            if number not in named and one.start not in heads and cues.HELD.search(one.text)
        ]

    def around(self, start: int, end: int) -> range:
        """The numbers of the sentences that a place touches."""
        first, past = (bisect_right(self._starts, at) for at in (start, end - 1))
        return range(max(first - 1, 0), past)

    def about(self, label: str, mentions: Sequence[Sequence[int]]) -> list[Sentence]:
        """The sentences that mention a value, under their headings. Any word of a medicine or an
        allergy names it, and the next sentence may go on about it."""
        words = self.text[slice(*mentions[0])].lower()
        numbers = {number for place in mentions for number in self.around(*place)}
        if label == GENDER:  # nearly every sentence has a pronoun, and a plain one is enough
            numbers = set(sorted(numbers, key=lambda n: (self._has_a_cue(n), n))[:1])
        elif label in (MEDICINE, ALLERGY):
            for name in cues.names(words.partition(" for ")[0]):
                numbers |= self._naming[name]
            after = [number + 1 for number in numbers if number + 1 < len(self.sentences)]
            numbers.update(n for n in after if not self.sentences[n].text.endswith(":"))
            numbers.update(self._of_every_medicine if label == MEDICINE else ())
        elif not (typed(label) or label.startswith("Medication")) and (names := cues.names(words)):
            numbers |= set.intersection(*(self._naming[name] for name in names))
        found = {heading.start: heading for n in numbers for heading in self._headings[n]}
        found |= {self.sentences[n].start: self.sentences[n] for n in numbers}
        return [found[start] for start in sorted(found)]

    def _has_a_cue(self, number: int) -> bool:
        return bool(cues.FOR_OTHERS.search(self.sentences[number].text))

    def cues(
        self, value: Value, sentences: list[Sentence], others: Sequence[Sentence]
    ) -> list[Sentence]:
        """`others` are the words that may stand for another person, and are cues like the rest."""
        label = value["label"]
        table = cues.FOR_MEDICINES if label.startswith("Medication") else cues.FOR_OTHERS
        if label in (GIVEN, LAST, TITLE, AGE, GENDER) and value["value"] is not None:
            table = cues.RELATIVES  # a name is never stopped, but it may be someone else's
        found = (cue for one in sentences for cue in table.finditer(self.text, one.start, one.end))
        every = [Sentence(cue[0], *cue.span()) for cue in found]
        for other in () if typed(label) else others:
            is_quoted = any(one.start <= other.start < other.end <= one.end for one in sentences)
            if is_quoted and not any(c.start < other.end and other.start < c.end for c in every):
                every.append(other)
        return sorted(every, key=lambda cue: cue.start)
