"""A sequence to tag, with its place in the user's text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from elcrf_allennlp.engine import shapes
from elcrf_allennlp.engine.labels.schemes import Scheme, Span
from elcrf_allennlp.engine.text.tokens import Offsets, Split
from elcrf_allennlp.errors import MAX_TOKENS, InputError


@dataclass
class Document:
    text: str
    offsets: Offsets  # each token's start and end in `text`
    tags: list[str] | None = None
    scheme: Scheme = Scheme()
    where: str = ""

    def __post_init__(self) -> None:
        if len(self.offsets) > MAX_TOKENS:
            raise InputError(
                f"{len(self.offsets):,} tokens in one sequence are over the limit of "
                f"{MAX_TOKENS:,}; split it",
                self.where,
            )

    @property
    def tokens(self) -> list[str]:
        if isinstance(self.offsets, Split):
            return self.offsets.words
        text = self.text
        return [text[start:end] for start, end in self.offsets]

    @property
    def text_alone(self) -> str:
        """Without its spaces, so that it is the same from any format of file."""
        return "".join(self.text.split())

    @property
    def cuts(self) -> list[int]:
        """The offsets end to end: start, end, start, end."""
        offsets = self.offsets
        return offsets.cuts if isinstance(offsets, Split) else list(chain.from_iterable(offsets))

    def placed(self, span: Span) -> shapes.Span:
        """A span of tokens as predictions give it: with its text and character offsets."""
        start, end = self.offsets[span.start][0], self.offsets[span.end - 1][1]
        return {"label": span.label, "text": self.text[start:end], "start": start, "end": end}

    def to_json(self) -> dict[str, object]:
        """For AllenNLP, which calls this when it writes a batch's metadata."""
        return {"text": self.text, "tags": self.tags, "where": self.where}


def spaced(tokens: Sequence[str]) -> tuple[str, Offsets]:
    """The tokens joined by spaces, and where each one stands."""
    text = " ".join(tokens)
    return text, locate(tokens, text)


def locate(tokens: Iterable[str], text: str) -> Offsets:
    offsets, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0:
            raise InputError(f"the tokenizer gave {token!r}, which is not in the text")
        end = start + len(token)
        offsets.append((start, end))
    return offsets
