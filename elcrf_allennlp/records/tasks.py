"""The kinds of text that a model may tag. A reader or an exported model names one."""

from collections.abc import Callable
from typing import Any, NamedTuple

from elcrf_allennlp.records.citation import citation_record
from elcrf_allennlp.records.handover import handover_record


class Task(NamedTuple):
    name: str | None
    title: str
    layout: str  # what separates the records of a file, unless the user says
    record: Callable[[list[dict[str, Any]], str], dict[str, Any]] | None = None  # of spans and text
    bibliographic: bool = False  # its records are CSL-JSON items
    form: bool = False  # its records are sections of fields
    caution: str = ""
    short_name: Callable[[str], str] = str  # of a label, to show beside its text


CITATION = Task(
    "citation",
    "References",
    "auto",
    citation_record,
    bibliographic=True,
    short_name=lambda label: label.rpartition("/")[2].removeprefix("person-"),
)
HANDOVER = Task(
    "nursing_handover",
    "Handover notes",
    "file",
    handover_record,
    form=True,
    caution="A model filled these forms. A clinician must review them.",
    short_name=lambda label: label.partition("_")[2],
)
PLAIN = Task(None, "Tagged text", "lines")
TASKS = {task.name: task for task in (CITATION, HANDOVER, PLAIN)}
