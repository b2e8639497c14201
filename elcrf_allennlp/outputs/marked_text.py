"""The page that `elcrf extract` writes, a section at a time."""

from collections.abc import Callable, Sequence

from elcrf_allennlp.engine.shapes import Prediction, Span
from elcrf_allennlp.outputs import page

Part = tuple[str, Sequence[tuple[str, Sequence[tuple[str, str]]]]]  # a title, and named values
DOUBTFUL = 0.9
FOOT = "</body>\n</html>\n"


def head(title: str) -> str:
    return page.render("extraction.html", title=title, doubtful=DOUBTFUL).removesuffix(FOOT)


def section(
    one: Prediction,
    short_name: Callable[[str], str] = str,
    form: Sequence[Part] = (),
    remarks: Sequence[tuple[str, bool]] = (),
) -> str:
    """`form` is a table to set beside the text, in titled parts. Each of the `remarks` is
    a sentence, and whether it needs attention."""
    pieces = page.pieces(one["text"], [_mark(span, short_name) for span in one["spans"]])
    return page.render("section.html", one=one, pieces=pieces, form=form, remarks=remarks)


def percent(confidence: float) -> str:
    """Rounded down, so that a doubtful field never shows the threshold."""
    return f"{int(100 * confidence)}%"


def _mark(span: Span, short_name: Callable[[str], str]) -> page.Mark:
    label, doubtful = span["label"], span["confidence"] < DOUBTFUL
    note = "".join(f", {mark.upper()}" for mark, value in span.items() if value is True)
    note += f" {percent(span['confidence'])}" if doubtful else ""
    return page.Mark(span["start"], span["end"], label, short_name(label), doubtful, note)
