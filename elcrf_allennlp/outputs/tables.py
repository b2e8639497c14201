"""Tables for the terminal. They are Markdown too."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate


def percent(value: float, signed: bool = False) -> str:
    return f"{100 * value:+.2f}" if signed else f"{100 * value:.2f}"


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head, *cells = ([str(cell).replace("|", "\\|") for cell in row] for row in (header, *rows))
    return tabulate(cells, head, "github", disable_numparse=bool(cells)) + "\n"
