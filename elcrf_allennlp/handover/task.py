"""Handover notes as a task."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, cast

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.engine.task import Plan, Task
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.handover.form import CAUTION, LABELS, TITLES
from elcrf_allennlp.handover.formats import FORMATS, title
from elcrf_allennlp.handover.shapes import EditedSpan, Form
from elcrf_allennlp.sources.layouts import as_one, common_layouts

if TYPE_CHECKING:
    from fastapi import APIRouter

    from elcrf_allennlp.parser import Parser
    from elcrf_allennlp.service.engine import Engine
    from elcrf_allennlp.web.desk import Desk


def _of_patients(lines: Iterable[Line]) -> Iterator[Passage]:
    return (whole._replace(may_be_several=True) for whole in as_one(lines))


class Handover(Task[Form]):
    name = "nursing_handover"
    title = "Handover notes"
    shape = Form
    layouts = {**common_layouts("file"), "auto": _of_patients, "patients": _of_patients}
    formats = FORMATS
    labels = LABELS

    def record(
        self, spans: list[Span], text: str, threshold: float | None, fields: list[str]
    ) -> Form:
        from elcrf_allennlp.handover.filling import filled

        return filled(cast(list[EditedSpan], spans), text, threshold)

    def divided(
        self,
        passage: Passage,
        result: Form | InputError,
        tag: Callable[[Passage], Form | InputError],
    ) -> Iterator[tuple[Passage, Form | InputError]]:
        from elcrf_allennlp.handover.patients import by_patient

        return by_patient(passage, result, tag)

    def short_name(self, label: str) -> str:
        return title(label)

    def add_flags(self, parser: argparse._ActionsContainer) -> None:
        parser.add_argument("--threshold", type=float, help="a less sure value goes to review")

    def plan(self, flags: argparse.Namespace, format: str, inputs: list[str]) -> Plan[Form]:
        if flags.threshold is None:
            return Plan()
        if not 0 <= flags.threshold <= 1:
            raise InputError("--threshold is a number from 0 to 1")
        return Plan({"threshold": flags.threshold})

    def desk(self, parser: "Parser[Form]") -> "Desk[Form]":
        from elcrf_allennlp.handover.desk import NotesDesk

        return NotesDesk(parser)

    def routes(self, engine: "Engine") -> "APIRouter":
        from elcrf_allennlp.handover.routes import routes

        return routes(engine)

    def described(self) -> dict[str, object]:
        return super().described() | {"caution": CAUTION, "form": TITLES}
