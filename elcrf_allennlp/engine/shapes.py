"""What goes into any model, and what comes out. All of it is plain JSON.

An application's results have more keys, which its own `shapes.py` names.
"""

from typing_extensions import NotRequired, TypedDict  # pydantic takes no others before 3.12


class Mark(TypedDict):
    """A label over some characters of a text."""

    label: str
    start: int
    end: int


class Span(Mark):
    text: str
    confidence: NotRequired[float]  # the spans of `nbest` and `samples` have none
    corrected: NotRequired[int]  # its position among those that were `fixed`, from 1


class Options(TypedDict, total=False):
    """What may be asked about a text."""

    nbest: int
    samples: int
    entropy: bool
    threshold: float | None
    fixed: list[Mark]
    forbidden: list[Mark]


class Request(Options, total=False):
    """It has one of `text`, `sentence` and `tokens`."""

    text: str
    sentence: str
    tokens: list[str]
    id: object


class Place(TypedDict, total=False):
    file: str
    line: int
    page: int


class LeftOut(Place, total=False):
    """A line that is in no result."""

    text: str
    reason: str


class Alternative(TypedDict):
    tags: list[str]
    spans: list[Span]
    probability: NotRequired[float]  # a sample has none


class Prediction(Place, total=False):
    """A result. That of a bad item has an `error`, and little else."""

    id: object
    text: str
    tokens: list[str]
    tags: list[str]
    probability: float
    spans: list[Span]
    nbest: list[Alternative]
    nbest_proven: bool
    samples: list[Alternative]
    entropy: float
    approximate: bool
    columns: dict[str, object]
    ocr: bool
    warning: str
    error: str
