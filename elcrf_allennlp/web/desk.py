"""Works out the page's screen, and its downloads, from what a person gave it.

Nothing here is state. What is remembered is keyed by all that it was worked out from, so a new
desk gives the same answers, only more slowly.
"""

import hashlib
import io
import secrets
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from typing_extensions import NamedTuple

from elcrf_allennlp.engine.shapes import Mark, Prediction, Span
from elcrf_allennlp.engine.task import Result
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.tables import TEXT_COLUMNS
from elcrf_allennlp.web.marks import laid_over, tagged, with_marks
from elcrf_allennlp.web.shapes import Item, NewRow, Origin, Row, Shown, Text, View

if TYPE_CHECKING:
    from elcrf_allennlp.parser import Parser

T = TypeVar("T")
UNSURE = 0.6  # a confidence under which a row is flagged


class Entry(NamedTuple, Generic[Result]):
    """One row of the screen, and of a download."""

    key: str
    rows: list[Row]  # the first gives its text
    result: Result


class Learned(NamedTuple):
    """A model that was fitted to the page's labels, and guesses in place of the served one."""

    name: str
    guess: Callable[[Sequence[str]], list[Prediction]]


class Wanted(NamedTuple):
    """Of a download."""

    format: str
    order: Sequence[str] = ()  # the ids of the rows, where the screen has sorted them
    only_new: bool = False


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


def of_kind(work: Iterable[Item], kind: str, _shape: type[T]) -> list[T]:
    return [cast(T, item) for item in work if item["kind"] == kind]


def _teaches(row: Row) -> bool:
    """A record that came in fields wasn't read from the spans, so nobody has judged those."""
    return bool(row["text"].strip() and (row["fixed"] or "known" not in row["origin"]))


class Desk(Generic[Result]):
    """As it stands, it serves a task that makes no record."""

    teaches_in = "doccano"  # the format of "Save for training"
    is_blank = False  # the served model knows only the names of the fields

    def __init__(self, parser: "Parser[Result]") -> None:
        self.parser, self.model, self.task = parser, parser.model, parser.task
        self._name = secrets.token_hex(4)  # in its keys, since another may have another model
        self.learned: Learned | None = None
        self._used: dict[Hashable, object] = {}
        self._earlier: dict[Hashable, object] = {}

    def new_row(self, passage: Passage, result: Result, column: str | None) -> NewRow:
        """`column` is the one that the person named."""
        text, request = result["text"], passage.request or {}
        keys = {**passage.place, **({"id": request["id"]} if "id" in request else {})}
        origin = Origin(text=text, keys=keys | (passage.about or {}), above=passage.above)
        if passage.is_repeat:
            origin["is_repeat"] = True
        if passage.known:
            origin["known"] = dict(passage.known)
        if cells := passage.columns:
            wanted = [column.strip().lower()] if column else TEXT_COLUMNS
            names = (name for one in wanted for name in cells if name.lower() == one)
            origin |= {"cells": list(cells.items()), "column": next(names, "")}
        return {"text": text, "fixed": cast(list[Mark], request.get("fixed", [])), "origin": origin}

    def view(self, work: Sequence[Item], has: Container[str] = ()) -> View:
        self._earlier, self._used = self._used, {}
        return self._view(work, has)

    def written(self, work: Sequence[Item], wanted: Wanted) -> str:
        """A sheet keeps its own order."""
        entries, ranks = self._to_write(work, wanted), {id: n for n, id in enumerate(wanted.order)}
        if ranks and not any("cells" in one.rows[0]["origin"] for one in entries):
            entries.sort(key=lambda one: min(ranks.get(r["id"], len(ranks)) for r in one.rows))
        return self._text([one.result for one in entries], wanted.format)

    def taught(self, work: Sequence[Item]) -> str:
        """The training file: each row that a person has touched, whatever is merged or hidden."""
        own = [one for one in self._readings(work) if self._is_touched(one.rows[0])]
        return self._text([one.result for one in own if _teaches(one.rows[0])], self.teaches_in)

    # A task's own desk may replace those below.

    def marked(self, row: Text, marks: Sequence[Span]) -> Text:
        return row | {"fixed": with_marks(row["text"], row["fixed"], marks, self.model.space)}

    def is_read_again(self, old: Text, new: Text) -> bool:
        """Whether an edit of the text ends what a person had vouched for."""
        return False

    def together(self, first: str, second: str) -> str:
        """Two rows' texts as one, which ends in the second."""
        return first + " " * (not first[-1:].isspace()) + second

    def cuts(self, text: str, how: str, at: int) -> list[int]:
        """Where to cut a text, in a way that is the task's own."""
        raise InputError(f"a text can't be cut by {how!r}")

    def _view(self, work: Sequence[Item], has: Container[str]) -> View:
        return self._listed(self._readings(work), has)

    def _to_write(self, work: Sequence[Item], wanted: Wanted) -> list[Entry[Result]]:
        """A row that no model and no person has read is not sure to have no field."""
        is_blank = self.is_blank and not self.learned
        return [
            one._replace(result=cast(Result, {**one.result, "probability": 0.0}))
            if is_blank and not self._is_touched(one.rows[0])
            else one
            for one in self._readings(work)
        ]

    def _is_touched(self, row: Row) -> bool:
        return bool(row["fixed"] or row.get("checked") or "seen" in row)

    def _shown(self, entry: Entry[Result]) -> Shown:
        ids, is_touched = [row["id"] for row in entry.rows], any(map(self._is_touched, entry.rows))
        trouble, doubt = self._trouble(entry), 0.0
        if trouble or not any(row.get("checked") for row in entry.rows):
            doubt = 2.0 if trouble else 1 - self._confidence(entry.result)
        reason = trouble or "unsure" * (doubt > 1 - UNSURE)
        shown = {"key": entry.key, "rows": ids, "result": entry.result, "touched": is_touched}
        return cast(Shown, shown | {"doubt": doubt, "reason": reason})

    def _trouble(self, entry: Entry[Result]) -> str:
        """Why it must be looked at, whatever its confidences. A tick settles a warning."""
        is_checked = any(row.get("checked") for row in entry.rows)
        return "" if is_checked else str(entry.result.get("warning", ""))

    def _confidence(self, result: Result) -> float:
        return result["probability"]

    def _guesses(self, rows: Sequence[Row]) -> list[Prediction]:
        if self.learned:
            return self.learned.guess(["" if self._is_touched(r) else r["text"] for r in rows])
        return list(self.parser.many("" if "seen" in row else row["text"] for row in rows))

    def _read(self, row: Row, guess: Prediction) -> Result:
        spans = self._spans(row, guess)
        record = self.task.record(spans, row["text"], None, self.model.space.fields)
        return cast(
            Result, tagged(self.model, row["text"], spans) | self._how_sure(row, guess) | record
        )

    def _marks(self, row: Row, guess: Prediction) -> list[Span]:
        sure = Span(label="", text="", start=0, end=0, confidence=1.0)
        return [cast(Span, sure | one | {"corrected": n}) for n, one in enumerate(row["fixed"], 1)]

    def _readings(self, work: Sequence[Item]) -> list[Entry[Result]]:
        """One for each row."""
        rows, model = (
            of_kind(work, "row", Row),
            self._name + (self.learned.name if self.learned else ""),
        )
        known = self._used.keys() | self._earlier.keys()
        unread = [row for row in rows if row["stamp"] + model not in known]
        guesses = dict(zip((row["id"] for row in unread), self._guesses(unread), strict=True))

        def reading(row: Row) -> Entry[Result]:
            result = self._placed(row, self._read(row, guesses[row["id"]]))
            return Entry(row["stamp"] + model, [row], result)

        return [self._kept(row["stamp"] + model, partial(reading, row)) for row in rows]

    # And it may use these.

    def _kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """What goes unused for two views is forgotten."""
        if key not in self._used:
            self._used[key] = self._earlier[key] if key in self._earlier else make()
        return cast(T, self._used[key])

    def _listed(self, entries: Iterable[Entry[Result]], has: Container[str]) -> View:
        return {"entries": [one.key if one.key in has else self._shown(one) for one in entries]}

    def _spans(self, row: Row, guess: Prediction) -> list[Span]:
        under = row.get("seen", guess.get("spans", []))
        return laid_over(row["text"], under, self._marks(row, guess), self.model.space)

    def _how_sure(self, row: Row, guess: Prediction) -> Prediction:
        if "error" in guess:
            return {"probability": 0.0, "warning": guess["error"]}
        return {"probability": 1.0 if "seen" in row else guess["probability"]}

    def _placed(self, row: Row, result: Result) -> Result:
        origin = row["origin"]
        keys = dict(origin["keys"])
        if "cells" in origin:
            cells, column = dict(origin["cells"]), origin["column"]
            keys["columns"] = cells | {column: row["text"]} if column in cells else cells
        place = {name: keys.pop(name) for name in ("file", "line", "page", "id") if name in keys}
        return cast(Result, {**place, **result, **keys})

    def _text(self, results: Sequence[Result], format: str) -> str:
        text = io.StringIO(newline="")
        self.parser.write(results, text, format)
        return text.getvalue()
