"""A loaded model, ready to turn text into records. `elcrf_allennlp.load` gives one."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import IO, Any, TypeVar

from elcrf_allennlp.engine.tagging.predictions import Model, Prediction, predict
from elcrf_allennlp.engine.tagging.requests import OPTIONS
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.formats import FORMATS, Entries, Joiner, choose_format
from elcrf_allennlp.references.fields.record import with_repeated_authors
from elcrf_allennlp.references.finding.lists import passages
from elcrf_allennlp.sources.files import find_files, replacing
from elcrf_allennlp.sources.layouts import LAYOUTS
from elcrf_allennlp.sources.reading import Reading, file_passages, paged
from elcrf_allennlp.sources.text import check_encoding, lines_of
from elcrf_allennlp.tasks import Task

logger = logging.getLogger(__name__)

Item = str | Mapping[str, Any]
Path = str | os.PathLike[str]
T = TypeVar("T")
_WINDOW, _WINDOW_CHARACTERS = 1024, 400_000  # how much is held at once, to be sorted by length


class Parser:
    """Each result is a prediction, as `allennlp predict` gives it.

    The `options` of a method are the keys of a request: `nbest`, `samples`, `entropy`,
    `threshold`, `fixed` and `forbidden`.
    """

    def __init__(self, model: Model) -> None:
        self.model, self.task = model, model.task.name

    def __call__(
        self, text: Item | Iterable[Item], layout: str = "auto", **options: Any
    ) -> list[Prediction]:
        """The references of a pasted list, or one note, each with its `file` and `line`.

        Corrections point into the text, so with them it is one record. Anything but a string goes
        to `many`.
        """
        if not isinstance(text, str):
            return list(self.many([text] if isinstance(text, Mapping) else text, **options))
        if known_layout(layout) == "auto" and {"fixed", "forbidden"} & options.keys():
            layout = "file"
        found = passages(paged(lines_of([text], "text")), layout, self.model.task)
        return list(self._located(found, _checked(options), _raise))

    def many(self, items: Iterable[Item], **options: Any) -> Iterator[Prediction]:
        """One result for each string or request object, lazily and in order.

        A bad item's result is `{"error": ...}`. An item's `id` is passed through.
        """
        if isinstance(items, str | bytes | Mapping):
            raise TypeError("many() takes several items; put a single one in a list")
        defaults = _checked(options)
        batches = windows(items, lambda item: len(item if isinstance(item, str) else str(item)))
        return (result for batch in batches for result in predict(self.model, batch, defaults))

    def files(
        self,
        *paths: Path,
        layout: str = "auto",
        on_error: Callable[[InputError], None] | None = None,
        column: str | None = None,
        encoding: str | None = None,
        **options: Any,
    ) -> Iterator[Prediction]:
        """Streams files, folders, globs or "-", in order and in bounded memory.

        A bad record or file raises `InputError`, or is handed to `on_error` and passed over.
        """
        reading = Reading(known_layout(layout), column, check_encoding(encoding))
        found = read_passages(paths, reading, self.model.task)
        return self._located(found, _checked(options), on_error or _raise)

    def write(
        self, results: Iterable[Prediction], to: Path | IO[str], format: str | None = None
    ) -> None:
        """Writes to a path, whose ending implies the format, or to an open text file.

        Only `jsonl` and `json` can hold an error; the other formats pass over one with a warning.
        """
        path, task = os.fspath(to) if isinstance(to, str | os.PathLike) else "", self.model.task
        name = choose_format(format, path, task)
        opened: Any = replacing(path) if path else nullcontext(to)
        with opened as file:
            file.write(FORMATS[name].head(task))
            join = Joiner(name)
            for number, result in enumerate(results, 1):
                written = Entries([], [])
                try:
                    if "error" in result and name not in ("jsonl", "json"):
                        raise InputError(result["error"])
                    written.add(result, name, task)
                except InputError as error:
                    logger.warning("result %d is not written: %s", number, error)
                file.write(join(written))
            file.write(FORMATS[name].foot)

    def _located(
        self, found: Iterable[Passage], options: Mapping[str, Any], report: Callable[..., None]
    ) -> Iterator[Prediction]:
        for window in windows(found, lambda passage: len(passage.text)):
            for result in tag_passages(self.model, window, options):
                if isinstance(result, InputError):
                    report(result)
                else:
                    yield result


def read_passages(paths: Iterable[Path], reading: Reading, task: Task) -> Iterator[Passage]:
    for path in paths:
        try:
            names = ["-"] if path == "-" else find_files(path)
        except InputError as error:
            yield Passage(error.where, 0, "", error.cause)
            continue
        for name in names:
            yield from file_passages(name, reading, task)


def tag_passages(
    model: Model, window: Sequence[Passage], options: Mapping[str, Any]
) -> Iterator[Prediction | InputError]:
    items = [passage.request or passage.text for passage in window if not passage.problem]
    results = iter(predict(model, items, options))
    texts = list({passage.above for passage in window} - {""})
    above = dict(zip(texts, predict(model, texts, {}), strict=True))
    for passage in window:
        result = {"error": passage.problem} if passage.problem else next(results)
        if "error" in result:
            yield InputError(result["error"], passage.where)
            continue
        if passage.above:
            result = with_repeated_authors(result, above[passage.above])
        yield {**passage.place, **result}


def windows(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """They start small, so that the first results come soon."""
    window, size, most = [], 0, 16
    for item in items:
        window.append(item)
        size += size_of(item)
        if len(window) >= most or size >= _WINDOW_CHARACTERS:
            yield window
            window, size, most = [], 0, min(4 * most, _WINDOW)
    if window:
        yield window


def known_layout(layout: str) -> str:
    if layout not in ("auto", *LAYOUTS):
        raise InputError(f"the layout must be auto or one of {', '.join(LAYOUTS)}")
    return layout


def _checked(options: Mapping[str, Any]) -> Mapping[str, Any]:
    if unknown := sorted(options.keys() - set(OPTIONS)):
        raise TypeError(f"there is no option {unknown[0]!r}; there are {', '.join(OPTIONS)}")
    return options


def _raise(error: InputError) -> None:
    raise error
