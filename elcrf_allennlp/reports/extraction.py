"""The page that `elcrf extract` writes."""

from collections.abc import Iterable
from typing import IO, Any

from elcrf_allennlp.reports import page

DOUBTFUL = 0.9
_TITLES = {"citation": "References", "nursing_handover": "Handover notes"}


def write_page(predictions: Iterable[dict[str, Any]], file: IO[str], task: str | None) -> None:
    file.write(page.head(_TITLES.get(task or "", "Tagged text")))
    file.write(page.element("p", f"A dashed outline marks a confidence under {DOUBTFUL:.0%}."))
    if task == "nursing_handover":
        file.write(page.element("p", "A model filled these forms. A clinician must review them."))
    for one in predictions:
        file.write(
            "<section>\n" + page.element("div", f"{one['file']}, line {one['line']}", "where")
        )
        file.write(page.highlighted(one["text"], [_mark(span, task) for span in one["spans"]]))
        if task == "nursing_handover":
            rows = (
                (section, field, value["text"], _percent(value["confidence"]))
                for section, fields in one["record"].items()
                for field, values in fields.items()
                for value in values
            )
            file.write(page.table(("Section", "Field", "Value", "Confidence"), rows))
        file.write("</section>\n")
    file.write(page.FOOT)


def _percent(confidence: float) -> str:
    """Rounded down, so that a doubtful field never shows the threshold."""
    return f"{int(100 * confidence)}%"


def _mark(span: dict[str, Any], task: str | None) -> page.Mark:
    label, doubtful = span["label"], span["confidence"] < DOUBTFUL
    name = label.rpartition("/")[2] if task == "citation" else label
    name = name.partition("_")[2] if task == "nursing_handover" else name.removeprefix("person-")
    note = f" {_percent(span['confidence'])}" if doubtful else ""
    return page.Mark(span["start"], span["end"], label, name, doubtful, note)
