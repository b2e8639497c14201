"""The tables and the page that `elcrf compare` writes."""

from collections.abc import Iterator, Sequence
from typing import Any

from elcrf_allennlp.engine.labels.partial import is_partial
from elcrf_allennlp.engine.text.documents import spaced
from elcrf_allennlp.evaluation.tagged import Tagged
from elcrf_allennlp.outputs import page
from elcrf_allennlp.outputs.tables import percent

Table = tuple[str, list[str], list[list[str]]]


def tables(comparison: dict[str, Any], unit: str, top: int) -> Iterator[Table]:
    rows = [
        [
            name,
            *(percent(found[side]) for side in "ab"),
            percent(found["difference"], True),
            f"{percent(found['low'], True)} to {percent(found['high'], True)}",
            f"{found['p_value']:.4f}",
        ]
        for name, found in comparison["metrics"].items()
    ]
    title = f"Paired bootstrap over {comparison['documents']} documents"
    yield title, ["Metric", "A", "B", "B - A", "95% interval", "p"], rows
    if sum(map(len, comparison["runs"].values())) > 2:
        rows = [
            [f"{side.upper()}{number}", *(percent(run[name]) for name in comparison["metrics"])]
            for side, runs in comparison["runs"].items()
            for number, run in enumerate(runs, 1)
        ]
        yield "Each run", ["Run", *comparison["metrics"]], rows
    fields = comparison["fields"][unit]
    for verb, sign in (("gain", 1), ("lose", -1)):
        rows = [
            [
                f["field"],
                percent(f["a"]),
                percent(f["b"]),
                percent(f["difference"], True),
                str(f["support"]),
            ]
            for f in fields[::sign][:top]
            if sign * f["difference"] > 0
        ]
        yield (
            f"Fields that {verb} most, by {unit} F1",
            ["Field", "A", "B", "B - A", "Support"],
            rows,
        )


def comparison_page(
    names: Sequence[str], summary: Sequence[Table], a: Sequence[Tagged], b: Sequence[Tagged]
) -> str:
    differing = [
        (
            x.where,
            {
                "Gold": _tagged(x, x.gold),
                "A": _tagged(x, x.predicted),
                "B": _tagged(y, y.predicted),
            },
        )
        for x, y in zip(a, b, strict=True)
        if _fields(x) != _fields(y)
    ]
    return page.render("comparison.html", names=names, summary=summary, differing=differing)


def _fields(row: Tagged) -> list[tuple[int, str, str]]:
    return [
        (len("".join(row.tokens[: s.start])), "".join(row.tokens[s.start : s.end]), s.label)
        for s in row.spelling.spans(row.predicted)
    ]


def _tagged(row: Tagged, tags: list[str]) -> list[page.Piece]:
    text, offsets = spaced(row.tokens)
    shown, gold = (
        row.spelling.spans([row.outside if is_partial(tag) else tag for tag in one])
        for one in (tags, row.gold)
    )
    marks = [
        page.Mark(offsets[s.start][0], offsets[s.end - 1][1], s.label, s.path[-1], s not in gold)
        for s in shown
    ]
    return page.pieces(text, marks)
