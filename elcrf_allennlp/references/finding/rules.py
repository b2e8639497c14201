"""The rules around the cutter, in the order in which they run.

Each gains on the development sets, or prevents a wrong result that a test names.
`python -m experiments.rules` scores those sets with each rule switched off.
"""

from collections.abc import Callable, Iterable, Sequence

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.finding import corrections, margins
from elcrf_allennlp.references.finding.cutting import Entry, Tagged
from elcrf_allennlp.references.finding.disowned import without_disowned
from elcrf_allennlp.references.finding.isolated_finds import without_strays
from elcrf_allennlp.references.finding.lost_notes import with_lost_notes
from elcrf_allennlp.references.finding.own_citation import without_own_citation
from elcrf_allennlp.references.finding.scan_heads import without_scan_heads

# On a document's pages, before anything else reads them.
ON_PAGES: list[Callable[[Sequence[Line]], Iterable[Line]]] = [without_scan_heads]

# On the lines that the cutter is to read, as a stream.
ON_LINES: list[Callable[[Iterable[Line]], Iterable[Line]]] = [
    margins.without_quote_marks,
    margins.without_line_numbers,
    without_own_citation,
]

# On its labels. These and the next see the whole of a document, or one chunk of a text.
ON_LABELS: list[Callable[[list[Tagged]], list[Tagged]]] = [
    corrections.with_terse_notes,
    corrections.with_a_lone_link,
    corrections.one_a_line,
    corrections.numbered_on,
    with_lost_notes,
    corrections.with_ends_of_links,
]

# On the passages, once the splitter has divided them. These only leave some out.
ON_FINDS: list[Callable[[list[Passage], Sequence[Entry | Tagged]], list[Passage]]] = [
    without_disowned,
    without_strays,
]
