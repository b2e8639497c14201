"""The tasks. A new one is a folder that subclasses `Task`, and an entry here."""

import logging
import os
from typing import TYPE_CHECKING, Any

from elcrf_allennlp.engine.task import Layout, Result, Task
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.handover.task import Handover
from elcrf_allennlp.outputs.formats import common_formats
from elcrf_allennlp.references.task import References
from elcrf_allennlp.sources.layouts import common_layouts

if TYPE_CHECKING:
    from elcrf_allennlp.parser import Parser
    from elcrf_allennlp.web.desk import Desk

logger = logging.getLogger(__name__)


class Plain(Task):
    title = "Tagged text"
    layouts = common_layouts("lines")
    formats = common_formats(title)
    keeps_columns = True

    def desk(self, parser: "Parser") -> "Desk":
        from elcrf_allennlp.web.desk import Desk

        return Desk(parser)


_EVERY: list[Task[Any]] = [
    References(),
    Handover(),
    Plain(),
]
TASKS = {task.name: task for task in _EVERY}

# Any model may be given any task's layout.
LAYOUTS = {name: one for task in TASKS.values() for name, one in task.layouts.items()}
FORMATS = {name: one for task in TASKS.values() for name, one in task.formats.items()}
_NOT_WRITTEN = ".xlsx .xls .ods .docx .doc .odt .rtf .pdf .enw .rdf .yaml"


def choose_layout(name: str, task: Task[Result]) -> Layout | None:
    """None for `auto`, which leaves the choice to the task and the kind of file."""
    if name not in LAYOUTS:
        raise InputError(f"the layout must be one of {', '.join(LAYOUTS)}")
    return None if name == "auto" else task.layouts.get(name, LAYOUTS[name])


def choose_format(name: str | None, path: str, task: Task[Result]) -> str:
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
