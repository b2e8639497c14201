"""One result for a work, which has no less than the fullest of its mentions."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import cast

from elcrf_allennlp.references.fields.variables import ROLES, in_order
from elcrf_allennlp.references.matching import agreement
from elcrf_allennlp.references.matching.works import is_our_id, plain, work_of
from elcrf_allennlp.references.shapes import Record, Reference, Source

_PUBLICATION = ("issued", "container-title", "volume", "issue", "page")  # never mixed from rivals
_OF_ONE_LIST = ("citation-number", "year-suffix")
_PLACE = ("file", "line", "entry", "page", "text", "cited_in", "ocr", "imported")
OF_CALLOUTS = ("callouts", "callout_problems")
_ORIGINAL = ("original_format", "original")
_GATHERED = ("keyword", "archive", "archive_location")  # from every export that has the work
_COMPARED = 20  # of the mentions, for a subtitle
_DOUBTED = 0.5  # a list of people that the parser is less sure of gains nothing by its length
_CUT_SHORT = 0.8  # an abstract under this share of another's length is only a part of it


def source_of(one: Reference) -> Source:
    """Where a mention stands, and for an imported one, what its database calls it."""
    source = {key: one[key] for key in (*_PLACE, *OF_CALLOUTS) if key in one}
    record = one.get("record", {})
    own = {"id": one.get("id")}
    if one.get("imported"):
        key = None if is_our_id(record.get("id", "")) else record.get("id")
        accession = record.get("archive_location")
        own = {"id": key or accession or record.get("PMID") or record.get("DOI")}
        own["accession"] = accession
    return cast(Source, source | {name: value for name, value in own.items() if value})


def trail_of(one: Reference) -> list[tuple[Source, str]]:
    """Each mention that a result stands for, with why it was removed; for the kept one, nothing."""
    sources, reasons = one.get("sources") or [source_of(one)], one.get("reasons", ())
    if len(reasons) != len(sources):  # it was never merged, or a client has changed it since
        reasons = ["", *["a repeat"] * (len(sources) - 1)]
    return list(zip(sources, reasons, strict=True))


def united(mentions: Sequence[Reference], reasons: Sequence[str]) -> Reference:
    """`reasons` says of each mention why it is of this work. The one that is kept gives the text,
    the spans and the `original`: it is the fullest imported one, or else the first."""
    full = [one for one in mentions if "refers_to" not in one] or mentions
    imported = [one for one in full if one.get("imported")]
    kept = max(imported, key=_fullness) if imported else full[0]
    result: Reference = {**kept, "sources": [], "reasons": []}
    for one, reason in zip(mentions, reasons, strict=True):
        for source, why in trail_of(one):
            is_removed_now = one is not kept and not why
            original = {key: one[key] for key in _ORIGINAL if is_removed_now and key in one}
            result["sources"].append(source | cast(Source, original))
            result["reasons"].append(reason if is_removed_now else why)
    result.pop("reviewed", None)
    if len(full) == 1:
        return result
    ordered = [kept, *(one for one in full if one is not kept)]
    givers = _of_the_publication(ordered)
    for name in {name for one in full for name in one["confidence"]}:
        if name not in (*_PUBLICATION, *_OF_ONE_LIST):
            givers[name] = _best(name, [one for one in ordered if name in one["confidence"]])
    record = {name: one["record"][name] for name, one in givers.items()}
    for name in record.keys() & set(_GATHERED):
        parts = (part for one in ordered for part in str(one["record"].get(name, "")).split("; "))
        record[name] = "; ".join(dict.fromkeys(filter(None, parts)))
    notes = [one["record"]["note"] for one in ordered if "note" in one["record"]]
    if len(notes) > 1 and imported and not givers["note"].get("reviewed"):
        record["note"] = reduce(lambda every, n: every if n in every else f"{every}; {n}", notes)
    result["record"] = in_order({"id": kept["record"].get("id", ""), **record})
    result["confidence"] = {name: givers[name]["confidence"][name] for name in in_order(givers)}
    result.pop("et_al", None)
    shortened = [name for name, one in givers.items() if name in one.get("et_al", ())]
    return result | {"et_al": sorted(shortened)} if shortened else result


def _fullness(one: Reference) -> tuple[int, bool, int, int]:
    record = one["record"]
    return _placed(one), "abstract" in record, len(record), len(one.get("original", ()))


def _placed(one: Reference) -> int:
    """How much it says of where the work appeared. Ovid's page `Suppl-87` says nothing."""
    has_a_page = any(map(str.isdecimal, one["record"].get("page", "").partition("-")[0]))
    return has_a_page + sum(name in one["confidence"] for name in _PUBLICATION[:-1])


def _of_the_publication(mentions: Sequence[Reference]) -> dict[str, Reference]:
    """The mention that gives each variable. The fullest leads, and of several, the one most agreed
    with. Those that agree with it fill its gaps."""
    support = {name: _support(name, mentions) for name in _PUBLICATION}

    def rank(one: Reference) -> tuple[bool, int, bool, float]:
        agreed = sum(support[name][_wording(name, one)] for name in _PUBLICATION)
        is_imported = bool(one.get("imported"))
        return bool(one.get("reviewed")), _placed(one), is_imported, 0 if is_imported else agreed

    givers: dict[str, Reference] = {}
    for one in sorted(mentions, key=rank, reverse=True):
        so_far = {name: giver["record"][name] for name, giver in givers.items()}
        own = {name: one["record"][name] for name in _PUBLICATION if name in one["confidence"]}
        better = [name for name in own if name not in so_far or _adds(name, one, givers[name])]
        if better and _agree(in_order(so_far), in_order(own)):
            givers |= dict.fromkeys(better, one)
    return givers


def _agree(first: Record, second: Record) -> bool:
    """Two years are no disagreement in one volume. Journals' names vary too much to count."""
    a, b = work_of(first), work_of(second)
    found = agreement.of_numbers(a.volume, b.volume, a, b), agreement.of_issues(a, b)
    is_one_year = a.year == b.year or not (a.year and b.year) or found[0] != "absent"
    return is_one_year and "other" not in (*found, agreement.of_pages(a, b))


def _adds(name: str, one: Reference, other: Reference) -> bool:
    """Whether its value is the other's and more, as a range of pages is beside its first."""
    new, old = one["record"][name], other["record"][name]
    if other.get("reviewed"):
        return False
    if name == "issued":
        new, old = new["date-parts"][0], old["date-parts"][0]
        return len(new) > len(old) and new[: len(old)] == old
    return name == "page" and new.startswith(f"{old}-") and new != f"{old}-{old}"


def _best(name: str, mentions: Sequence[Reference]) -> Reference:
    """A person's word goes first, then the fuller value, then a database's, and then the one that
    the parser gave most often and most surely. Of equals it is the first."""
    support, longest = _support(name, mentions), max(len(m["record"][name]) for m in mentions)

    def rank(one: Reference) -> tuple[bool, object, bool, tuple[float, float]]:
        value, sure, is_imported = one["record"][name], one["confidence"][name], "imported" in one
        fullness: object = 0
        if name in ROLES:
            fullness = len(value) * (sure >= _DOUBTED), name not in one.get("et_al", ())
        elif name == "abstract":
            fullness = len(value) >= _CUT_SHORT * longest
        elif name == "type":
            fullness = value != "document"
        elif name == "title" and is_imported:
            fullness = not any(_has_more(other, one) for other in mentions[:_COMPARED])
        agreed = (0, 0) if is_imported else (support[_wording(name, one)], sure)
        return bool(one.get("reviewed")), fullness, is_imported, agreed

    return max(mentions, key=rank)


def _has_more(one: Reference, other: Reference) -> bool:
    """Whether a database has given it a subtitle that the other lacks."""
    title, short = one["record"]["title"], plain(other["record"]["title"])
    return "imported" in one and ":" in title and plain(title.rpartition(":")[0]) == short


def _wording(name: str, one: Reference) -> str:
    return str(one["record"].get(name, "")).casefold()


def _support(name: str, mentions: Sequence[Reference]) -> dict[str, float]:
    """Mentions that agree add up their confidences."""
    found: dict[str, float] = defaultdict(float)
    for one in mentions:
        found[_wording(name, one)] += one["confidence"].get(name, 0)
    return found
