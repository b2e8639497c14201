"""The page that `elcrf extract` writes, a section at a time."""

from typing import Any

from elcrf_allennlp.handover.form import TITLES, full_title
from elcrf_allennlp.outputs import page
from elcrf_allennlp.tasks import Task

DOUBTFUL = 0.9
FOOT = "</body>\n</html>\n"


def head(task: Task) -> str:
    return page.render("extraction.html", task=task, doubtful=DOUBTFUL).removesuffix(FOOT)


def section(one: dict[str, Any], task: Task) -> str:
    pieces = page.pieces(one["text"], [_mark(span, task) for span in one["spans"]])
    form = [
        (
            TITLES.get(part, part),
            [
                (TITLES.get(f"{part}_{f}", f), "; ".join(v["shown"] for v in values))
                for f, values in fields.items()
            ],
        )
        for part, fields in (one["record"] if task.form else {}).items()
    ]
    review = [
        (full_title(v["label"]), v["shown"], _percent(v["confidence"]))
        for v in one.get("review", ())
    ]
    return page.render("section.html", one=one, pieces=pieces, form=form, review=review)


def _percent(confidence: float) -> str:
    """Rounded down, so that a doubtful field never shows the threshold."""
    return f"{int(100 * confidence)}%"


def _mark(span: dict[str, Any], task: Task) -> page.Mark:
    label, doubtful = span["label"], span["confidence"] < DOUBTFUL
    note = f" {_percent(span['confidence'])}" if doubtful else ""
    note = ", NEGATED" * span.get("negated", False) + note
    return page.Mark(span["start"], span["end"], label, task.short_name(label), doubtful, note)
