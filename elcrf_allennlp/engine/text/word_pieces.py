"""Words as a pretrained encoder's pieces, in windows. Training and serving both align them here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from elcrf_allennlp.engine.text.features import plain, remembered
from elcrf_allennlp.engine.text.stretches import Lengths, stretches
from elcrf_allennlp.errors import InputError

if TYPE_CHECKING:
    from tokenizers import Tokenizer

CASES = 5
NO_WORD = -1  # of the marks that open and close a window


class Pieces(NamedTuple):
    """The pieces of one sequence, window after window."""

    ids: np.ndarray
    cases: np.ndarray  # of each one's word, which an uncased encoder wouldn't see
    words: np.ndarray  # the position of each one's word
    places: np.ndarray  # within its window, from 0

    def windows(self) -> list[np.ndarray]:
        """Each as (2, places): its ids and their cases."""
        return np.split(np.stack([self.ids, self.cases]), np.flatnonzero(self.places == 0)[1:], 1)

    def means(self, vectors: np.ndarray, length: int) -> np.ndarray:
        """A word is the mean of its pieces, over every window. One that has none is zero."""
        order = np.argsort(self.words, kind="stable")[(self.words == NO_WORD).sum() :]
        words, firsts, counts = np.unique(self.words[order], return_index=True, return_counts=True)
        means = np.zeros((length, vectors.shape[1]), np.float32)
        means[words] = vectors[order[firsts]]
        for word, first, count in np.stack([words, firsts, counts], 1)[counts > 1].tolist():
            means[word] = vectors[order[first : first + count]].mean(0)
        return means


class WordPieces:
    def __init__(self, tokenizer: str, window: int, lengths: Lengths | None = None) -> None:
        """`tokenizer` is the text of a `tokenizer.json`, and `window` counts the marks too."""
        self._tokenizer = _tokenizer(tokenizer)
        self.window, self.lengths, self._ids = window, lengths, remembered(self._of_word)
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

    def __reduce__(self) -> tuple[object, ...]:
        return WordPieces, (self._tokenizer.to_str(), self.window, self.lengths)

    def _of_word(self, word: str) -> list[tuple[int, int]]:
        whole = plain(word).encode("utf-8", "replace").decode()  # half an emoji would be refused
        ids = self._tokenizer.encode(" " + whole, add_special_tokens=False).ids
        return [(piece, case_of(word)) for piece in ids]

    def __call__(self, words: Sequence[str]) -> Pieces:
        opening = [(piece, 0, NO_WORD) for piece in self._opening]
        closing = [(piece, 0, NO_WORD) for piece in self._closing]
        rows = []
        for stretch in stretches(words, self.lengths):
            placed = enumerate(words[stretch], stretch.start)
            inner = [(*piece, position) for position, word in placed for piece in self._ids(word)]
            for start in range(0, max(len(inner) - self._room, 0) + self._step, self._step):
                window = [*opening, *inner[start : start + self._room], *closing]
                rows += [(*piece, place) for place, piece in enumerate(window)]
        return Pieces(*np.array(rows, np.int64).reshape(-1, len(Pieces._fields)).T)


def _tokenizer(text: str) -> "Tokenizer":
    import tokenizers

    try:
        return tokenizers.Tokenizer.from_str(text)
    except Exception as error:  # it raises no narrower class
        raise InputError(
            f"`tokenizers` {tokenizers.__version__} can't read the model's tokenizer "
            f"({error!s:.100}); upgrade that package, or else the model is damaged"
        ) from error


def case_of(word: str) -> int:
    """0 if it has no case, and then lower, capitalised, upper and mixed."""
    if word.lower() == word.upper():
        return 0
    return 1 if word.islower() else 2 if word.istitle() else 3 if word.isupper() else 4
