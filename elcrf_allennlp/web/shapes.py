"""The work on the page: what a person gave, and what follows from it. All of it is plain JSON."""

from typing_extensions import NotRequired, TypedDict

from elcrf_allennlp.engine.shapes import LeftOut, Mark, Prediction, Span


class Item(TypedDict):
    """One thing that a person gave. It is replaced and never changed, so its stamp names it."""

    kind: str  # "source" or "row", or one of the task's own
    id: str
    stamp: str


class Origin(TypedDict, total=False):
    """What a file or a paste said of a row."""

    text: str
    keys: dict[str, object]  # those that it gives to the result, such as `file` and `line`
    known: dict[str, object]  # these three are as in a `Passage`
    above: str
    is_repeat: bool
    cells: list[tuple[str, object]]  # of a table's row, in order
    column: str  # the one of those that holds the text


class Typed(TypedDict):
    """What a person put in place of one variable of a record."""

    value: str | list[dict[str, str]] | None
    earlier: NotRequired[str | None]  # the value typed before, which stands if this one is refused
    et_al: NotRequired[bool]
    shared: NotRequired[bool]  # it was typed for the whole work, while another mention was shown


class Row(Item):
    source: str
    origin: Origin
    text: str
    fixed: list[Span]  # a person's marks, which have no `text`
    seen: NotRequired[list[Span]]  # the spans that a person has vouched for, which no model changes
    typed: NotRequired[dict[str, Typed]]
    checked: NotRequired[bool | str]  # "work" if the tick was for a merged work
    mended: NotRequired[bool]  # its text was edited, split, joined or put in


class Text(TypedDict):
    """What an edit of a row's words changes."""

    text: str
    fixed: list[Span]
    seen: list[Span]


class Part(Text):
    glue: str  # what stood after it, for when the parts are joined again
    lines_above: int


class NewRow(TypedDict):
    text: str
    fixed: list[Mark]
    origin: Origin


class Opened(TypedDict):
    """A file or a paste, divided."""

    rows: list[NewRow]
    left_out: list[LeftOut]
    warnings: list[str]


class Shown(TypedDict):
    """One row of the screen. A task may add keys."""

    key: str  # stands for all that it was worked out from
    rows: list[str]  # the ids of its mentions; the first gives its text
    result: Prediction
    touched: bool
    doubt: float  # from 0 for sure, to 2 for one that must be looked at
    reason: str  # why it is doubtful, if it is


class View(TypedDict):
    """A task may add keys."""

    entries: list[Shown | str]  # just the key of each that the page has already
