"""What merging and matching found, in words, for the page and the spreadsheet."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import cast

from elcrf_allennlp.references.callouts.findings import mentions
from elcrf_allennlp.references.shapes import Date, Match, Reference
from elcrf_allennlp.references.writers.type_names import iso_date

# The most pressing first.
_STATUSES = {
    "differs": "It was found, but differs.",
    "not-found": "It was not found.",
    "ambiguous": "Several entries fit it.",
    "failed": "It could not be checked.",
    "found": "It was found.",
}


def flat(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(", ".join(name.values()) for name in value)
    return iso_date(cast(Date, value)) if isinstance(value, dict) else str(value)


def cited_by(one: Reference) -> str:
    counts = Counter(source["file"] for source in one.get("sources", ()) if "file" in source)
    return "; ".join(name if n == 1 else f"{name} ({n} times)" for name, n in counts.items())


def citers(one: Reference) -> str:
    """The papers that cite a work and the databases that list it, each once, in words."""
    cited, listed = dict[str, None](), dict[str, None]()
    for source in one.get("sources", ()):
        paper = source.get("cited_in", {})
        first = paper.get("author", [{}])[0]
        year = f"({iso_date(paper['issued'])})" if "issued" in paper else ""
        parts = first.get("family"), year, paper.get("title"), paper.get("DOI")
        file = os.path.basename(source.get("file", ""))  # a shared library needs no one's folders
        said = " ".join(filter(None, (*parts, f"[{file}]" if paper else file)))
        (listed if source.get("imported") else cited)[said] = None
    kinds = (("Cited in", cited), ("Found in", listed))
    return ". ".join(f"{lead}: {'; '.join(some)}" for lead, some in kinds if any(some))


def differences(match: Match) -> list[str]:
    return [
        f"{name}: “{flat(both['ours'])}” here, “{flat(both['theirs'])}” there"
        for name, both in match.get("differences", {}).items()
    ]


def urgency(one: Reference) -> int:
    """0 is the most: a retraction, an expression of concern, or a DOI of another work."""
    match = one.get("match", {"status": "found"})
    if not match.keys().isdisjoint(("retracted", "concern", "doi_belongs_to")):
        return 0
    return 1 + list(_STATUSES).index(match["status"])


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def remarks(one: Reference) -> Iterator[tuple[str, bool]]:
    if "sources" in one:
        times, files = _times(len(one["sources"])), cited_by(one)
        yield f"Listed {times}{f', in {files}' if files else ''}.", False
    if any("cited_in" in source for source in one.get("sources", ())):
        yield citers(one), False
    for mention in mentions(one):
        if callouts := mention.get("callouts"):
            yield f"Cited {_times(len(callouts))} in {mention.get('file', 'the paper')}:", False
            for callout in callouts:
                page = f"Page {callout['page']}: " if "page" in callout else ""
                yield page + callout["sentence"], False
    if match := one.get("match"):
        note = match.get("note", "")
        entries = match.get("candidates") or filter(None, [match["record"]])
        names = ", ".join(entry.get("id") or entry.get("DOI", "") for entry in entries)
        said = [_STATUSES[match["status"]], names.strip(", ") and f"See {names}."]
        said.append(note and f"{note[0].upper()}{note[1:]}.")
        yield " ".join(filter(None, said)), urgency(one) < len(_STATUSES)
        yield from ((line, True) for line in differences(match))


def attention_first(results: Iterable[Reference]) -> Iterable[Reference]:
    """And then the most listed. Results that were neither merged nor matched stay a stream."""
    rest = iter(results)
    first = next(rest, None)
    every = rest if first is None else chain([first], rest)
    if first is None or first.keys().isdisjoint(("match", "sources")):
        return every
    return sorted(every, key=lambda one: (urgency(one), -len(one.get("sources", ()))))
