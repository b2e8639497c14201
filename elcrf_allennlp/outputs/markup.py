"""A prediction as a line of inline markup, which the `citation` reader trains on."""

from collections.abc import Sequence

from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.outputs.page import Mark, Piece, pieces
from elcrf_allennlp.sources.file_kinds import TAG


def markup(one: Prediction) -> str:
    marks = [
        Mark(s["start"], s["end"], s["label"], s["label"].rpartition("/")[2]) for s in one["spans"]
    ]
    line = " ".join(_written(pieces(one["text"], marks)).split())
    return f"{line}\n" if marks else f"<?>{line}</?>\n" if line else ""


def _written(some: Sequence[Piece]) -> str:
    """A tag in the user's own text gets a space, so that it stays text."""
    return "".join(
        TAG.sub(lambda tag: "< " + tag[0][1:], piece)
        if isinstance(piece, str)
        else f"<{piece[0].name}>{_written(piece[1])}</{piece[0].name}>"
        for piece in some
    )
