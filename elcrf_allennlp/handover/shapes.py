"""A filled form, and what a person may change in it. All of it is plain JSON."""

from typing_extensions import TypedDict

from elcrf_allennlp.engine.shapes import Prediction, Span


class Quotation(TypedDict):
    text: str
    start: int
    end: int


class Edits(TypedDict, total=False):
    wording: str
    negated: bool
    conflict: bool
    medicine: str
    accepted: bool
    seen: list[str]  # the sentences that `negated` answers


class EditedSpan(Span, total=False):
    """With a person's edits, and the marks of its value."""

    edits: Edits
    negated: bool
    check: bool
    conflict: bool


class Added(TypedDict):
    """A value that a person typed in."""

    label: str
    edits: Edits


class Value(TypedDict, total=False):
    """Only the last three keys may be absent from a form."""

    label: str
    text: str
    start: int | None  # None if it was typed in
    end: int | None
    confidence: float
    mentions: list[list[int]]
    sentences: list[Quotation]
    cues: list[Quotation]
    check: bool
    negated: bool
    conflict: bool
    shown: str
    value: int | str | None
    medicine: str
    added: int


class Form(Prediction, total=False):
    """The result of a handover model."""

    record: dict[str, dict[str, list[Value]]]  # by section, and then by field
    review: list[Value]
    unplaced: list[Quotation]
    caution: str
    division: str
