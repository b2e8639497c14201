"""Handover notes on the page: each form is filled from the note's spans, under a person's marks."""

from collections.abc import Sequence
from typing import cast

from typing_extensions import NotRequired

from elcrf_allennlp.engine.shapes import Prediction, Span
from elcrf_allennlp.engine.tagging.predictions import Model
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.handover.form import MARKS, values_of
from elcrf_allennlp.handover.patients import starts
from elcrf_allennlp.handover.sentences import sentences_of
from elcrf_allennlp.handover.shapes import Added, EditedSpan, Form
from elcrf_allennlp.web.desk import Desk, Entry
from elcrf_allennlp.web.marks import tagged
from elcrf_allennlp.web.shapes import NewRow, Row, Text


class Note(Row):
    added: NotRequired[list[Added]]


def refilled(
    model: Model, text: str, given: Sequence[Span], threshold: float | None, added: Sequence[Added]
) -> Form:
    """The marks that spans had on an earlier form are worked out again."""
    spans = [cast(EditedSpan, {k: v for k, v in one.items() if k not in MARKS}) for one in given]
    form = filled(spans, text, threshold, added)
    return cast(Form, tagged(model, text, spans) | form)


def _place(span: Span) -> tuple[str, int, int]:
    return span["label"], span["start"], span["end"]


class NotesDesk(Desk[Form]):
    teaches_in = "conll"

    def new_row(self, passage: Passage, result: Form, column: str | None) -> NewRow:
        if "division" in result:
            passage = passage.with_keys(division=result["division"])
        return super().new_row(passage, result, column)

    def marked(self, row: Text, marks: Sequence[Span]) -> Text:
        """A value keeps its edits. What is left of one loses a wording that was for the whole."""
        for mark in cast(Sequence[EditedSpan], marks):
            fixed = cast(list[EditedSpan], row["fixed"])
            old = {_place(one): one.get("edits", {}) for one in fixed}
            edits = old.get(_place(mark), {}) | mark.get("edits", {})
            row = super().marked(row, [mark | {"edits": edits} if edits else mark])
            for side in cast(list[EditedSpan], row["fixed"][:-1]):
                if "edits" in side and _place(side) not in old:
                    side["edits"] = side["edits"].copy()
                    side["edits"].pop("wording", None)
        return row

    def is_read_again(self, old: Text, new: Text) -> bool:
        return True

    def cuts(self, text: str, how: str, at: int) -> list[int]:
        """By "patients"; or the cut `at` moves "up" or "down" by a sentence."""
        if how == "patients":
            read = next(self.parser.many([text]))
            found = starts(read.get("spans", []), text)
            remedy = "Select the next patient's first word, and split there."
        else:
            every = [sentence.start for sentence in sentences_of(text)[1:]]
            above, below = [n for n in every if n < at], [n for n in every if n > at]
            found, remedy = above[-1:] if how == "up" else below[:1], "Join the two instead."
        if not found:
            raise InputError(f"No place to divide it was found. {remedy}")
        return found

    def _trouble(self, entry: Entry[Form]) -> str:
        """A tick settles all but a cue."""
        form, is_checked = entry.result, entry.rows[0].get("checked")
        values = values_of(form)
        is_marked = any(one["check"] or (one["conflict"] and not is_checked) for one in values)
        waiting = f"{len(form['review'])} for review" * bool(form["review"])
        return super()._trouble(entry) or (
            "a value is marked for a check" if is_marked else waiting
        )

    def _confidence(self, result: Form) -> float:
        return 1.0  # a value that is unsure is under review

    def _is_touched(self, row: Row) -> bool:
        return super()._is_touched(row) or bool(row.get("added"))

    def _read(self, row: Row, guess: Prediction) -> Form:
        """A tick accepts the values under review."""
        threshold, added = 0 if row.get("checked") else None, cast(Note, row).get("added", ())
        form = refilled(self.model, row["text"], self._spans(row, guess), threshold, added)
        return cast(Form, self._how_sure(row, guess) | form)

    def _placed(self, row: Row, result: Form) -> Form:
        """A doubt about where the patients were divided lasts until the note's text changes."""
        form = super()._placed(row, result)
        if row["text"] != row["origin"].get("text"):
            form.pop("division", None)
        if "division" in form:
            form["warning"] = "; ".join(filter(None, (form.get("warning"), form["division"])))
        return form
