"""Words as a pretrained encoder's pieces, in windows. Training and serving both align them here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from elcrf_allennlp.engine.text.features import plain

CASES = 5
NO_WORD = -1  # of the marks that open and close a window


class Pieces(NamedTuple):
    """The pieces of one sequence, window after window."""

    ids: np.ndarray
    cases: np.ndarray  # of each one's word, which an uncased encoder wouldn't see
    words: np.ndarray  # the position of each one's word
    places: np.ndarray  # within its window, from 0

    def windows(self) -> list[slice]:
        starts = np.flatnonzero(self.places == 0).tolist()
        return list(map(slice, starts, [*starts[1:], len(self.places)]))

    def means(self, vectors: np.ndarray, length: int) -> np.ndarray:
        """A word is the mean of its pieces, over every window. One that has none is zero."""
        is_own = self.words != NO_WORD
        sums = np.zeros((length, vectors.shape[1]), np.float32)
        np.add.at(sums, self.words[is_own], vectors[is_own])
        counts = np.bincount(self.words[is_own], minlength=length).astype(np.float32)
        return sums / np.maximum(counts, 1)[:, None]


class WordPieces:
    def __init__(self, tokenizer: str, window: int) -> None:
        """`tokenizer` is the text of a `tokenizer.json`, and `window` counts the marks too."""
        from tokenizers import Tokenizer

        self.window, self._tokenizer = window, Tokenizer.from_str(tokenizer)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a text's own "[SEP]" is just text
        probe = self._tokenizer.encode("a")
        own = np.flatnonzero(np.equal(probe.special_tokens_mask, 0))
        self._opening, self._closing = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]
        self._room = window - len(self._opening) - len(self._closing)
        self._step = self._room - window // 4  # so windows overlap by a quarter
        if self._step < 1:
            raise ValueError(f"a window of {window} word pieces is too short")

    def __call__(self, words: Sequence[str]) -> Pieces:
        inner = [
            (piece, case_of(word), position)
            for position, word in enumerate(words)
            for piece in self._tokenizer.encode(" " + plain(word), add_special_tokens=False).ids
        ]
        opening = [(piece, 0, NO_WORD) for piece in self._opening]
        closing = [(piece, 0, NO_WORD) for piece in self._closing]
        rows = []
        for start in range(0, max(len(inner) - self._room, 0) + self._step, self._step):
            window = [*opening, *inner[start : start + self._room], *closing]
            rows += [(*piece, place) for place, piece in enumerate(window)]
        return Pieces(*np.array(rows, np.int64).reshape(-1, len(Pieces._fields)).T)


def case_of(word: str) -> int:
    """0 if it has no case, and then lower, capitalised, upper and mixed."""
    if word.lower() == word.upper():
        return 0
    return 1 if word.islower() else 2 if word.istitle() else 3 if word.isupper() else 4
