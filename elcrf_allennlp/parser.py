"""A loaded model, ready to turn text into records. `elcrf_allennlp.load` gives one."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import IO, TYPE_CHECKING, Generic, cast

from typing_extensions import Unpack

from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.model import ExportedModel
from elcrf_allennlp.engine.shapes import Options, Prediction, Request
from elcrf_allennlp.engine.tagging.predictions import Model, predict
from elcrf_allennlp.engine.tagging.requests import OPTIONS
from elcrf_allennlp.engine.task import Format, Result, Task
from elcrf_allennlp.engine.text.lines import lines_of, paged
from elcrf_allennlp.engine.text.passages import OnLeftOut, Passage, kept, surveyed, windows
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.destinations import MODEL, Destination
from elcrf_allennlp.outputs.entries import Entries, Joiner
from elcrf_allennlp.sources.reading import Reading, divided, read_passages
from elcrf_allennlp.sources.text import check_encoding
from elcrf_allennlp.tasks import TASKS, choose_format, choose_layout

if TYPE_CHECKING:
    from elcrf_allennlp.references.shapes import Answer, Comparison, Doubt, Record, Reference

logger = logging.getLogger(__name__)

Item = str | Request | Mapping[str, object]
Path = str | os.PathLike[str]


class Parser(Generic[Result]):
    """Each result is a prediction, as `allennlp predict` gives it.

    The `options` of a method are the keys of a request: `nbest`, `samples`, `entropy`,
    `threshold`, `fixed` and `forbidden`.
    """

    def __init__(self, model: Model) -> None:
        if model.task_name not in TASKS:
            raise InputError(f"the model is for {model.task_name!r}; upgrade elcrf_allennlp")
        self.model = model
        self.task: Task[Result] = TASKS[model.task_name]

    def __reduce__(self) -> tuple[type["Parser"], tuple[Model]]:
        return Parser, (self.model,)

    def __call__(
        self,
        text: Item | Iterable[Item],
        layout: str = "auto",
        on_left_out: OnLeftOut = None,
        **options: Unpack[Options],
    ) -> list[Result]:
        """The references of a pasted list, or one note, each with its `file` and `line`.

        Corrections point into the text, so with them it is one record. Anything but a string goes
        to `many`.
        """
        if not isinstance(text, str):
            return list(self.many([text] if isinstance(text, Mapping) else text, **options))
        if layout == "auto" and {"fixed", "forbidden"} & options.keys():
            layout = "file"
        found = kept(self.passages(text, layout), on_left_out)
        return list(self._located(found, _checked(options), _raise))

    def many(self, items: Iterable[Item], **options: Unpack[Options]) -> Iterator[Result]:
        """One result for each string or request object, lazily and in order.

        A bad item's result is `{"error": ...}`. An item's `id` is passed through.
        """
        if isinstance(items, str | bytes | Mapping):
            raise TypeError("many() takes several items; put a single one in a list")
        defaults = _checked(options)
        return (one for window in windows(items) for one in self._predict(window, defaults))

    def files(
        self,
        *paths: Path,
        layout: str = "auto",
        on_error: Callable[[InputError], None] | None = None,
        column: str | None = None,
        encoding: str | None = None,
        on_left_out: OnLeftOut = None,
        **options: Unpack[Options],
    ) -> Iterator[Result]:
        """Streams files, folders, globs or "-", in order and in bounded memory.

        A bad record or file raises `InputError`, or is handed to `on_error` and passed over.
        `on_left_out` is given each line that is in no result, with its place and the reason.
        """
        reading = Reading(choose_layout(layout, self.task), column, check_encoding(encoding))
        found = kept(read_passages(paths, reading, self.task), on_left_out)
        return self._located(found, _checked(options), on_error or _raise)

    def write(
        self, results: Iterable[Result], to: Path | IO[str], format: str | None = None
    ) -> None:
        """Writes to a path, whose ending implies the format, or to an open text file.

        Only `jsonl` and `json` can hold an error; the other formats pass over one with a warning.
        """
        path = os.fspath(to) if isinstance(to, str | os.PathLike) else ""
        name = choose_format(format, path, self.task)
        kinds: dict[tuple[str, ...], None] = {}  # of row
        if self.task.formats[name].with_columns:
            results = surveyed(results, lambda one: kinds.setdefault(_headings(one)))
        chosen = self.format(name, map(dict.fromkeys, kinds))
        target, has_found = Destination(path, chosen.kind), False
        if chosen.arranged:
            chosen, results = chosen.arranged(results)
        opened = target.opened() if path else nullcontext(cast(IO[str], to))
        with opened as file:
            file.write(chosen.head())
            join = Joiner(chosen)
            for number, result in enumerate(results, 1):
                written = Entries([], [])
                try:
                    if "error" in result and name not in ("jsonl", "json"):
                        raise InputError(result["error"])
                    written.add(result, chosen)
                    has_found = has_found or ("error" not in result and self.task.is_a_find(result))
                except InputError as error:
                    logger.warning("result %d is not written: %s", number, error)
                file.write(join(written))
            target.require(has_found)
            file.write(chosen.foot)

    def save(self, path: Path) -> None:
        """Writes an exported model, such as one from `fit`, as a `.elcrf` file."""
        if not isinstance(self.model, ExportedModel):
            raise InputError("only an exported model can be saved; an archive has `elcrf export`")
        with Destination(path, MODEL).opened("wb") as file:
            model_file.write(self.model.with_its_rules(), file)

    def compare(self, first: "Reference | Record", second: "Reference | Record") -> "Comparison":
        """The `probability` that two results, or records, are one work, and their `differences`."""
        return self.task.matcher().compared(first, second)

    def merge(
        self, results: Iterable["Reference"], answers: Iterable["Answer"] = ()
    ) -> list["Reference"]:
        """One result for each work, with the `sources` that cite it. Each of the `answers` has the
        `keys` of a doubtful pair, and an `answer` that is "same" or "different"."""
        return self.task.matcher().merged(results, answers)

    def doubts(
        self, results: Iterable["Reference"], answers: Iterable["Answer"] = ()
    ) -> list["Doubt"]:
        """The pairs that `merge` leaves to a person: their `keys`, `positions` and `reason`."""
        return self.task.matcher().doubtful(results, answers)

    def match(
        self,
        results: Iterable["Reference"],
        library: Path,
        mailto: str | None = None,
        address: str | None = None,
    ) -> list["Reference"]:
        """Each result with its `match` in a library file. The name "crossref" sends each
        reference to that service, or to the one at `address`."""
        matcher = self.task.matcher()
        catalogue = matcher.catalogue(library, mailto, address)
        return [matcher.matched(result, catalogue) for result in results]

    # The rest is for our own commands and service.

    def format(self, name: str, rows: Iterable[Mapping[str, object] | None]) -> Format[Result]:
        """`rows` are those of the input, and are read only if the format keeps their columns."""
        chosen = self.task.formats[name]
        if not chosen.with_columns:
            return chosen
        columns = {key: None for row in rows for key in row or ("file", "line", "text")}
        return chosen.with_columns(self.model.space.listed, list(columns))

    def passages(self, text: str, layout: str) -> Iterator[Passage]:
        lines = paged(lines_of([text], "text"))
        return divided(lines, choose_layout(layout, self.task), self.task)

    def tag(self, window: Sequence[Passage], options: Options) -> Iterator[Result | InputError]:
        items = [passage.request or passage.text for passage in window if not passage.problem]
        results = iter(self._predict(items, options))
        texts = list({passage.above for passage in window} - {""})
        above = dict(zip(texts, self._predict(texts, {}), strict=True))
        for passage in window:
            if problem := passage.problem or str((result := next(results)).get("error", "")):
                yield InputError(problem, passage.where)
                continue
            if passage.above or passage.is_repeat or passage.known:
                result = self.task.amended(
                    result, passage, above.get(passage.above, cast(Result, {}))
                )
            columns = {"columns": passage.columns} if passage.columns else {}
            yield cast(Result, {**passage.place, **result, **columns, **(passage.about or {})})

    def tag_and_divide(
        self, window: Sequence[Passage], options: Options
    ) -> Iterator[tuple[Passage, Result | InputError]]:
        """Each passage with its result, or each of its parts with theirs."""

        def tag_part(part: Passage) -> Result | InputError:
            return next(self.tag([part], options))

        for passage, result in zip(window, self.tag(window, options), strict=True):
            if passage.may_be_several:
                yield from self.task.divided(passage, result, tag_part)
            else:
                yield passage, result

    def _predict(self, items: Sequence[Item], options: Options) -> list[Result]:
        return cast(list[Result], predict(self.model, items, options, self.task.record))

    def _located(
        self, found: Iterable[Passage], options: Options, report: Callable[..., None]
    ) -> Iterator[Result]:
        for window in windows(found):
            for _, result in self.tag_and_divide(window, options):
                if isinstance(result, InputError):
                    report(result)
                else:
                    yield result


def _headings(one: Prediction) -> tuple[str, ...]:
    return tuple(one.get("columns", {}))


def _checked(options: Options) -> Options:
    if unknown := sorted(options.keys() - set(OPTIONS)):
        raise TypeError(f"there is no option {unknown[0]!r}; there are {', '.join(OPTIONS)}")
    return options


def _raise(error: InputError) -> None:
    raise error
