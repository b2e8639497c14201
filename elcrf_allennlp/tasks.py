"""The tasks. A new one is a folder that makes a `Task`, and an entry here."""

import logging
import os
import pkgutil
from collections.abc import Callable
from typing import Any

from elcrf_allennlp.engine.task import Layout, Task
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.formats import common_formats
from elcrf_allennlp.sources.layouts import common_layouts

logger = logging.getLogger(__name__)

PLAIN = Task(
    None, "Tagged text", common_layouts("lines"), common_formats("Tagged text"), keeps_columns=True
)
_APPLICATIONS = [
    "elcrf_allennlp.references.task:REFERENCES",
    "elcrf_allennlp.handover.task:HANDOVER",
]
TASKS: dict[str | None, Task] = {
    task.name: task for task in (*map(pkgutil.resolve_name, _APPLICATIONS), PLAIN)
}

# Any model may be given any task's layout.
LAYOUTS = {name: one for task in TASKS.values() for name, one in task.layouts.items()}
FORMATS = {name: one for task in TASKS.values() for name, one in task.formats.items()}
_NOT_WRITTEN = ".xlsx .xls .ods .docx .doc .odt .rtf .pdf .enw .rdf .yaml"


def shipped_model() -> str:
    """The one that is used where none is named."""
    return next((task.model for task in TASKS.values() if task.model), "")


def operation(name: str) -> Callable[..., Any]:
    """For a command that takes no model, from the task that has it."""
    return next((task for task in TASKS.values() if name in task.operations), PLAIN).operation(name)


def choose_layout(name: str, task: Task) -> Layout | None:
    """None for `auto`, which leaves the choice to the task and the kind of file."""
    if name not in LAYOUTS:
        raise InputError(f"the layout must be one of {', '.join(LAYOUTS)}")
    return None if name == "auto" else task.layouts.get(name, LAYOUTS[name])


def choose_format(name: str | None, path: str, task: Task) -> str:
    """The format that is named, or else the one that the path's ending implies."""
    ending, offered = os.path.splitext(path)[1].lower(), ", ".join(task.formats)
    known = [*task.formats.items(), *(FORMATS.items() if ending != ".xml" else ())]
    name = name or next((name for name, one in known if ending in one.endings), None)
    if not name:
        if ending:
            logger.warning(
                "%s: written as JSONL, an object a line; --format offers %s", path, offered
            )
        return "jsonl"
    if name not in task.formats:
        raise InputError(f"this model can't write {name!r}; use one of {offered}")
    if ending in _NOT_WRITTEN.split():
        logger.warning("%s: written as %s, whatever its ending says", path, name)
    return name
