"""From the runs of a page to its rows in reading order."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median

from elcrf_allennlp.engine.text.lines import DOWN, UP
from elcrf_allennlp.sources.pdf_words import Run

_SAME_ROW = 0.5  # in heights of the type
_SMALLER, _UP = 0.8, 0.25  # likewise, the size of a superscript, and how far up it stands
_LONG = 20  # characters; only longer runs show where a column is
_MIDDLE = 0.22, 0.78  # the part of the text's width in which a second column may start
_LEAST_EVIDENCE = 2.5  # rows that stand side by side
_FULL_COLUMN = 10  # rows; beside so many, one row is evidence enough if nothing crosses the gutter
_BLOCK_GAP = 2  # heights of the type, from one row to the next
_PARAGRAPH_GAP = 1.15  # times the usual step between rows
_DEEPEST_INDENT = 40  # spaces


def grouped(runs: list[Run]) -> list[list[Run]]:
    """By row, from the top, and each from the left."""
    groups: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.base):
        top = groups[-1][0] if groups else None
        if top and run.base - top.base < _SAME_ROW * max(run.size, top.size):
            groups[-1].append(run)
        else:
            groups.append([run])
    return list(map(sorted, groups))


def joined(row: list[Run]) -> Run:
    if len(row) == 1:
        return row[0]
    longest, text = max(row, key=lambda run: len(run.text)), " ".join(run.text for run in row)
    marked = " ".join(_marked(run, longest) for run in row)
    return Run(
        row[0].left, row[-1].right, longest.base, longest.size, text, marked * (UP in marked)
    )


def _marked(run: Run, beside: Run) -> str:
    """A superscript that was drawn apart from its line is a run of its own."""
    is_raised = run.size < _SMALLER * beside.size and run.base < beside.base - _UP * beside.size
    return UP + run.text + DOWN if is_raised and run.text[-1].isdigit() else run.marked or run.text


def laid_out(runs: list[Run]) -> Iterator[Run]:
    """Each row, with its indent as spaces. A gap is a row with no text."""
    for column in _columns(runs):
        rows = list(map(joined, grouped(column)))
        if not rows:
            continue
        margin = min((row.left for row in rows if len(row.text) > _LONG), default=rows[0].left)
        letter = max(median((row.right - row.left) / len(row.text) for row in rows), 2)
        steps = [below.base - row.base for row, below in pairwise(rows)]
        pitch = sorted(steps)[len(steps) // 5] if steps else 0
        for row, step in zip(rows, [0, *steps], strict=True):
            if step > _PARAGRAPH_GAP * pitch + 0.5:
                yield Run(0.0, 0.0, 0.0, 0.0, "")
            indent = min(max(round((row.left - margin) / letter), 0), _DEEPEST_INDENT)
            yield row._replace(text=" " * indent + row.text) if indent else row


def _columns(runs: list[Run]) -> Iterator[list[Run]]:
    """Left before right, in each band between the rows that cross the gutter."""
    gutter = _gutter(runs)
    if gutter is None:
        yield runs
        return
    for wide, band in _bands(runs, gutter):
        if wide:
            yield from _columns(band) if len(band) < len(runs) else [band]
        else:
            yield from _columns([run for run in band if run.left < gutter])
            yield from _columns([run for run in band if run.left >= gutter])


def _bands(runs: list[Run], gutter: float) -> Iterator[tuple[bool, list[Run]]]:
    """From the top, each with whether it crosses the gutter. So does the whole of a block that has
    a gutter of its own elsewhere, as two columns below a table have."""
    crossing = [run.base for run in runs if run.left < gutter < run.right]
    marked: list[tuple[bool, Run]] = []
    for block in _blocks(runs):
        is_crossed = _crossing(block, gutter) > _LEAST_EVIDENCE and len(block) < len(runs)
        own = _gutter(block) if is_crossed else None
        is_apart = own is not None and _crossing(block, own) < _LEAST_EVIDENCE
        for run in block:
            is_level = any(abs(run.base - base) < _SAME_ROW * run.size for base in crossing)
            marked.append((is_apart or is_level, run))
    for wide, band in groupby(marked, itemgetter(0)):
        yield wide, [run for _, run in band]


def _blocks(runs: list[Run]) -> list[list[Run]]:
    """Between the gaps that go right across."""
    blocks: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.base):
        if not blocks or run.base - blocks[-1][-1].base > _BLOCK_GAP * run.size:
            blocks.append([])
        blocks[-1].append(run)
    return blocks


def _gutter(runs: list[Run]) -> float | None:
    """Between an edge at which many long runs start and the ends of as many to its left."""
    long = [run for run in runs if len(run.text) > _LONG]
    if len(long) < 2 * _LEAST_EVIDENCE:
        return None
    left, right = min(run.left for run in long), max(run.right for run in long)
    low, high = (left + share * (right - left) for share in _MIDDLE)
    best, found = _LEAST_EVIDENCE, None
    for edge in sorted({round(run.left) - 2 for run in long if low < run.left < high}):
        before = [run for run in long if run.right < edge]
        after = [run for run in long if run.left > edge]
        if not before or not after:
            continue
        top, bottom = min(run.base for run in after), max(run.base for run in after)
        level = [run for run in runs if top - run.size < run.base < bottom + run.size]
        beside = [run for run in level if run.right < edge and len(run.text) > _LONG]
        # Numbers may hang left of the edge, so the gutter goes as far left as it freely can.
        places = (
            *(max(run.right for run in some) + 0.5 for some in (beside, before) if some),
            edge,
        )
        crossed, in_all, place = min((_crossing(level, x), _crossing(runs, x), x) for x in places)
        score = min(len(beside), len(after)) - crossed / 2 + len(after) / 1000
        score += _LEAST_EVIDENCE * (not in_all and len(before) > _FULL_COLUMN)
        if score > best:
            best, found = score, place
    return found


def _crossing(runs: list[Run], x: float) -> int:
    return sum(run.left < x < run.right for run in runs)
