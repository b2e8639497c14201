"""The kinds of text that a model may tag. A reader or an exported model names one."""

from collections.abc import Callable
from typing import Any, NamedTuple

from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.handover.form import CAUTION, TITLES
from elcrf_allennlp.references.fields.record import described


class Task(NamedTuple):
    name: str | None
    title: str
    layout: str  # what separates the records of a file, unless the user says
    # From the spans, the text and a threshold, what a prediction gains: `record`, and more.
    record: Callable[[list[dict[str, Any]], str, float | None], dict[str, Any]] | None = None
    bibliographic: bool = False  # its records are CSL-JSON items
    form: bool = False  # its records are sections of fields
    caution: str = ""
    short_name: Callable[[str], str] = str  # of a label, to show beside its text


CITATION = Task(
    "citation",
    "References",
    "auto",
    lambda spans, text, threshold: described(spans, text),
    bibliographic=True,
    short_name=lambda label: label.rpartition("/")[2].removeprefix("person-"),
)
HANDOVER = Task(
    "nursing_handover",
    "Handover notes",
    "file",
    filled,
    form=True,
    caution=CAUTION,
    short_name=lambda label: TITLES.get(label, label),
)
PLAIN = Task(None, "Tagged text", "lines")
TASKS = {task.name: task for task in (CITATION, HANDOVER, PLAIN)}
