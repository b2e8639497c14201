"""What an application tells the engine about its kind of text. `tasks.py` lists the tasks."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic

from typing_extensions import NamedTuple, TypeVar

from elcrf_allennlp.engine.shapes import Options, Prediction, Span
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage, without_asides
from elcrf_allennlp.errors import InputError

if TYPE_CHECKING:
    from fastapi import APIRouter

    from elcrf_allennlp.parser import Parser
    from elcrf_allennlp.references.matcher import Matcher
    from elcrf_allennlp.service.engine import Engine
    from elcrf_allennlp.web.desk import Desk

Result = TypeVar("Result", bound=Prediction, default=Prediction)  # with an application's own keys
Layout = Callable[[Iterable[Line]], Iterator[Passage]]  # one way to divide lines into texts to tag
MakeRecord = Callable[[list[Span], str, float | None, list[str]], Prediction]
KEY = "\0"  # in an entry, stands for its key, which depends on the entries before. No text has one.


class Kind(NamedTuple):
    """Of a file that we write. Only one of the same kind may be replaced."""

    name: str
    media_type: str
    endings: tuple[str, ...]
    opening: bytes  # a pattern for how such a file starts


class Format(NamedTuple, Generic[Result]):
    """An entry is made from one prediction alone, so that workers can do that part."""

    entry: Callable[[Result], str]
    kind: Kind
    endings: tuple[str, ...] = ()  # that choose this format
    head: Callable[[], str] = str
    separator: str = ""
    foot: str = ""
    key: Callable[[Result], str] | None = None  # if its entries have one
    is_of_works: bool = False  # it implies --merge
    # For a table whose columns depend on the model's fields and on the input's own columns.
    with_columns: Callable[[list[str], list[str]], "Format[Result]"] | None = None
    # For one that must first see all the results: the format that they call for, and its rows.
    arranged: Callable[[Iterable[Result]], tuple["Format[Any]", Iterable[Any]]] | None = None


class Plan(Generic[Result]):
    """What a task's own flags ask of `elcrf extract`."""

    is_whole = False  # whether `finished` needs every result before any is written
    has_failed = False  # whether `finished` could not do all that was asked

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or {}  # of every request
        self.inputs: list[str] = []  # more files that it reads
        self.outputs: dict[str, str] = {}  # more that it writes, by flag

    def finished(self, results: Sequence[Result]) -> Iterator[Result]:
        return iter(results)


class Task(Generic[Result]):
    """As it stands, it tags text and makes no record. An application subclasses it, and imports
    what is slow to load in the method that needs it."""

    name: str | None = None  # as a reader or an exported model gives it
    title: str
    shape: type[Prediction] = Prediction  # of its results, for the service's schema
    layouts: Mapping[str, Layout]  # by name; `auto` serves unless the user names another
    formats: Mapping[str, Format[Result]]  # where two share an ending, it means the first
    labels: Sequence[str] = ()  # if the task fixes them; the first is the outside one
    takes = "plain text"  # what to give, in place of a file that is refused
    links = False  # whether a text may lean on an earlier one
    keeps_columns = False  # whether a result has the `columns` of its row in a table

    def in_document(self, lines: list[Line]) -> Iterator[Passage]:
        """In place of `auto`, for a PDF or a Word file."""
        return without_asides(lines, self.layouts["auto"])

    def of_export(self, head: Sequence[Line]) -> Layout | None:
        """From a file's first lines, how to read it if its records are in fields already."""
        return None

    def linked(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """Notes on each text which earlier one it leans on."""
        return iter(passages)

    def record(
        self, spans: list[Span], text: str, threshold: float | None, fields: list[str]
    ) -> Prediction:
        """The keys that a prediction gains. `fields` are all those that the model has."""
        return {}

    def amended(self, own: Result, passage: Passage, above: Result) -> Result:
        """Of a text that leans on the one `above`, or whose record the file gave."""
        return own

    def divided(
        self,
        passage: Passage,
        result: Result | InputError,
        tag: Callable[[Passage], Result | InputError],
    ) -> Iterator[tuple[Passage, Result | InputError]]:
        """The parts of a passage that `may_be_several`, by what the model found in it."""
        yield passage, result

    def is_a_find(self, result: Result) -> bool:
        """Or else the text was something else."""
        return True

    def short_name(self, label: str) -> str:
        """To show beside the label's text."""
        return label

    def matcher(self) -> "Matcher":
        raise InputError(f"a model of {self.title.lower()} can't compare, merge or match")

    def add_flags(self, parser: argparse._ActionsContainer) -> None:
        """Its own, to `elcrf extract`."""

    def plan(self, flags: argparse.Namespace, format: str, inputs: list[str]) -> Plan[Result]:
        return Plan()

    def routes(self, engine: "Engine") -> "APIRouter | None":
        """Its own, for the service."""
        return None

    def desk(self, parser: "Parser[Result]") -> "Desk[Result]":
        """What works out the page."""
        raise NotImplementedError

    def described(self) -> dict[str, object]:
        """What `/v1/model` says of it."""
        return {"task": self.name, "title": self.title, "caution": ""}
