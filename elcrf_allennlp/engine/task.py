"""What an application tells the engine about its kind of text. `tasks.py` lists the tasks."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import InputError

Prediction = dict[str, Any]
Layout = Callable[[Iterable[Line]], Iterator[Passage]]  # one way to divide lines into texts to tag
# From the spans, the text, a threshold and the model's fields, what a prediction gains.
MakeRecord = Callable[[list[dict[str, Any]], str, float | None, list[str]], Prediction]
KEY = "\0"  # in an entry, stands for its key, which depends on the entries before. No text has one.


class Kind(NamedTuple):
    """Of a file that we write. Only one of the same kind may be replaced."""

    name: str
    media_type: str
    endings: tuple[str, ...]
    opening: bytes  # a pattern for how such a file starts


class Format(NamedTuple):
    """An entry is made from one prediction alone, so that workers can do that part."""

    entry: Callable[[Prediction], str]
    kind: Kind
    endings: tuple[str, ...] = ()  # that choose this format
    head: Callable[[], str] = str
    separator: str = ""
    foot: str = ""
    key: Callable[[Prediction], str] | None = None  # if its entries have one
    arranged: Callable[[Iterable[Prediction]], Iterable[Prediction]] = iter
    is_of_works: bool = False  # it implies --merge
    # For a table whose columns depend on the model's fields and on the input's own columns.
    with_columns: Callable[[list[str], list[str]], Any] | None = None
    # For a table that gains the columns of imported ones: from the results, it and they again.
    widened: Callable[[Iterable[Prediction]], tuple[Any, Iterable[Prediction]]] | None = None


@dataclass(frozen=True)
class Task:
    name: str | None  # as a reader or an exported model gives it
    title: str
    layouts: Mapping[str, Layout]  # by name; `auto` serves unless the user names another
    formats: Mapping[str, Format]  # where two share an ending, it means the first
    record: MakeRecord | None = None
    is_a_find: Callable[[Prediction], bool] = lambda _: True  # or else the text was something else
    short_name: Callable[[str], str] = str  # of a label, to show beside its text
    caution: str = ""  # to show with every result
    takes_threshold: bool = False
    keeps_columns: bool = False  # whether a result has the `columns` of its row in a table
    # In place of `auto`, for a PDF or a Word file, most of which may be other text.
    find: Layout | None = None
    # From a file's first lines, how to read it if its records are in fields already.
    of_export: Callable[[Sequence[Line]], Layout | None] | None = None
    # For a text that leans on others: `link` notes on which, and `amend` is then given its result,
    # its passage, and the result of the text above.
    link: Callable[[Iterable[Passage]], Iterator[Passage]] = iter
    amend: Callable[[Prediction, Passage, Prediction], Prediction] = lambda own, *_: own
    model: str = ""  # the path of the one that comes with the package, if there is one
    labels: Sequence[str] = ()  # if the task fixes them; the first is the outside one
    for_the_page: Mapping[str, Any] = field(default_factory=dict)  # what `/v1/model` adds
    plugin: str = ""  # a module that registers its own names with AllenNLP
    # By name, each as `module:function`, so that a command imports only those that it uses.
    operations: Mapping[str, str] = field(default_factory=dict)

    def operation(self, name: str) -> Callable[..., Any]:
        if name not in self.operations:
            raise InputError(f"a model of {self.title.lower()} has no `{name}`")
        return pkgutil.resolve_name(self.operations[name])
