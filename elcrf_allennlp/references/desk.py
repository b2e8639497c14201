"""References on the page: rows are read, merged and checked by what the command line runs."""

from collections.abc import Container, Sequence
from functools import partial
from itertools import groupby
from typing import cast

from typing_extensions import NotRequired, TypedDict

from elcrf_allennlp.engine.shapes import Prediction, Request, Span
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references import review
from elcrf_allennlp.references.callouts.findings import HEADINGS, findings
from elcrf_allennlp.references.fields.variables import ROLES
from elcrf_allennlp.references.matching.answers import DIFFERENT, key_of
from elcrf_allennlp.references.matching.matches import (
    MATCHED,
    Catalogue,
    Library,
    matched,
    unmatched,
)
from elcrf_allennlp.references.matching.merging import Grouping, grouped
from elcrf_allennlp.references.matching.uniting import united
from elcrf_allennlp.references.rejoining import rejoined
from elcrf_allennlp.references.shapes import (
    Answer,
    Doubt,
    Finding,
    Match,
    Problem,
    Record,
    Reference,
    Status,
)
from elcrf_allennlp.references.typed import is_refused, with_typed, with_values
from elcrf_allennlp.references.writers import corrections
from elcrf_allennlp.references.writers.export_cells import with_edited_cells
from elcrf_allennlp.references.writers.report import urgency
from elcrf_allennlp.web.desk import Desk, Entry, Wanted, digest, of_kind
from elcrf_allennlp.web.marks import holds
from elcrf_allennlp.web.shapes import Item, Row, Shown, Text, Typed, View
from elcrf_allennlp.web.texts import loose_words

PAIRS = "pairs"  # the download that is the file of `--review`
_NEW = ("not-found", "failed")
_UNSEEN = ("original", "sources", "reasons", "callout_problems")  # large, and not on the screen
_MINOR = ("type", "note", "genre", "citation-number", "year-suffix", "accessed")
_TROUBLES = {"found": "", "differs": "found, but it differs", "ambiguous": "several entries fit"}
Entries = list[Entry[Reference]]


class Paper(Item):
    """A source. What is wrong with its callouts outlasts the row that brought it."""

    problems: NotRequired[list[Problem]]


class Said(Item):
    """An answer about two rows. It is kept by their ids, so that it outlasts an edit."""

    rows: list[str]
    answer: str


class Shelf(Item):
    """A library's records."""

    records: list[Record]


class Verdict(Item):
    """What Crossref said of a record."""

    record: Record
    match: Match


class Pair(TypedDict):
    rows: list[str]
    cells: dict[str, str]  # its row in the file of `--review`


class ShownWork(Shown):
    typed: dict[str, Typed]
    refused: list[str]
    places: dict[str, int]  # where each typed value stands in the text, if it does
    is_new: bool


class ViewOfWorks(View):
    pairs: NotRequired[list[Pair]]
    findings: dict[str, list[Finding]]  # by heading; their positions are among the entries


class _Remembered:
    """A verdict holds for the record that was sent. Any other is compared with what was found."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        self._by_key = {key_of(one["record"]): one for one in verdicts}
        self._found = [one for one in verdicts if one["match"]["record"]]
        self._library = Library(filter(None, (one["match"]["record"] for one in self._found)))

    def look_up(self, result: Reference) -> Match:
        own = self._by_key.get(key_of(result["record"]))
        if own and (own["record"] == result["record"] or not own["match"]["record"]):
            return own["match"].copy()
        again = self._library.look_up(result)
        if again["status"] not in MATCHED:
            return unmatched("failed", "added or changed since the check")
        then = next(one for one in self._found if one["match"]["record"] is again["record"])
        sent, now = dict(then["record"]), dict(result["record"])
        differences = {  # what was accepted then, such as the year of printing, still is
            name: both
            for name, both in again["differences"].items()
            if name in then["match"]["differences"] or sent.get(name) != now.get(name)
        }
        status: Status = "differs" if differences else "found"
        return then["match"] | {"differences": differences, "status": status}


class ReferenceDesk(Desk[Reference]):
    teaches_in = "markup"

    def written(self, work: Sequence[Item], wanted: Wanted) -> str:
        if wanted.format != PAIRS:
            return super().written(work, wanted)
        readings = self._readings(work)
        results, answered = [one.result for one in readings], _answered(work, readings)
        earlier = [review.row_of(one, results) | {"answer": said} for one, said in answered]
        distinct = [row for row in earlier if row["key-1"] != row["key-2"]]
        return review.review_text(results, self._grouping(work, readings).doubts, distinct)

    def verdicts(self, work: Sequence[Item], ids: Container[str], asked: Catalogue) -> list[object]:
        """What a catalogue says of the works that these rows show."""
        works = self._works(work, _merges(work))
        results = (one.result for one in works if one.rows[0]["id"] in ids)
        return [{"record": one["record"], "match": matched(one, asked)["match"]} for one in results]

    def is_read_again(self, old: Text, new: Text) -> bool:
        return loose_words(new) > loose_words(old)

    def together(self, first: str, second: str) -> str:
        """As wrapped lines are."""
        line = " ".join(second.split())
        return rejoined([first, line]).removesuffix(line) + second

    def _view(self, work: Sequence[Item], has: Container[str]) -> ViewOfWorks:
        entries = self._checked(work, _merges(work))
        by_kind = groupby(findings(one.result for one in entries), lambda one: one["kind"])
        headed = {HEADINGS[kind]: list(some) for kind, some in by_kind}
        view = ViewOfWorks(entries=self._listed(entries, has)["entries"], findings=headed)
        if _merges(work):
            readings = self._readings(work)
            results = [one.result for one in readings]
            view["pairs"] = [
                Pair(
                    rows=[readings[n].rows[0]["id"] for n in doubt["positions"]],
                    cells=review.row_of(doubt, results),
                )
                for doubt in self._grouping(work, readings).doubts
            ]
        return view

    def _to_write(self, work: Sequence[Item], wanted: Wanted) -> Entries:
        merges, found = _merges(work) or self.task.formats[wanted.format].is_of_works, []
        has_cells = wanted.format == "csv"
        readings = {one.rows[0]["id"]: one for one in self._readings(work)} if has_cells else {}
        for entry in self._checked(work, merges):
            one = corrections.as_printed(entry.result) if wanted.format == "html" else entry.result
            if has_cells:
                edited = {name for row in entry.rows for name in _edited(readings[row["id"]])}
                one = with_edited_cells(one, edited) if edited else one
            if not wanted.only_new or _is_new(one):
                found.append(entry._replace(result=one))
            elif wanted.format == "audit":
                found.append(entry._replace(result=one | {"withheld": "the library has it"}))
        return found

    def _is_touched(self, row: Row) -> bool:
        is_typed = any(not one.get("shared") for one in row.get("typed", {}).values())
        return super()._is_touched(row) or is_typed or row.get("mended", False)

    def _shown(self, entry: Entry[Reference]) -> ShownWork:
        shown, one, typed = super()._shown(entry), entry.result, _typed(entry.rows)
        shown["result"] = cast(Prediction, {k: v for k, v in one.items() if k not in _UNSEEN})
        return {
            **shown,
            "typed": typed,
            "refused": [name for name in typed if is_refused(name, typed[name])],
            "places": corrections.places_of_typed(one),
            "is_new": _is_new(one),
        }

    def _trouble(self, entry: Entry[Reference]) -> str:
        one, typed = entry.result, _typed(entry.rows)
        records = [with_typed(one, row.get("typed", {}))["record"] for row in entry.rows[1:]]
        if any(is_refused(name, typed[name]) for name in typed):
            return "a typed date was refused"
        if clashes := [n for n in typed if any(r.get(n) != one["record"].get(n) for r in records)]:
            return f"its mentions have different typed values for {clashes[0]}"
        if not urgency(one):
            return one["match"]["note"]
        match = one.get("match", unmatched("found"))
        is_only_absent = match["status"] == "not-found" and "candidates" not in match
        is_settled = is_only_absent or any(row.get("checked") for row in entry.rows)
        why = _TROUBLES.get(match["status"], match.get("note", ""))
        return super()._trouble(entry) or ("" if is_settled else why)

    def _confidence(self, result: Reference) -> float:
        sure = result["confidence"]
        return min((sure[name] for name in sure if name not in _MINOR), default=1.0)

    # Each row by itself.

    def _guesses(self, rows: Sequence[Row]) -> list[Prediction]:
        """Under the marks, so that the rest follows from them; or without, if they don't suit."""
        labels = {*self.model.space.fields, self.model.space.scheme.outside}
        asked = (
            Request(text=row["text"], fixed=[one for one in row["fixed"] if one["label"] in labels])
            for row in rows
        )
        found = zip(rows, self.parser.many(asked), strict=True)
        return [self._plain(row["text"]) if "error" in one else one for row, one in found]

    def _plain(self, text: str) -> Reference:
        return next(self.parser.many([text]))

    def _marks(self, row: Row, guess: Prediction) -> list[Span]:
        """Each as the model took it, on whole words. A new one brings the parts of its names."""
        found, marks = guess.get("spans", []), []
        taken = {(one["label"], one["corrected"]): one for one in found if "corrected" in one}
        seen = {(one["label"], one["start"], one["end"]) for one in row.get("seen", found)}
        for mark in super()._marks(row, guess):
            mark = taken.get((mark["label"], mark["corrected"]), mark)
            if (mark["label"], mark["start"], mark["end"]) not in seen:
                marks += [one for one in found if holds(one, mark) or holds(mark, one)]
            marks.append(mark)
        return marks

    def _readings(self, work: Sequence[Item]) -> Entries:
        found: Entries = []
        papers = {one["id"]: one.get("problems") for one in of_kind(work, "source", Paper)}
        for source, some in groupby(super()._readings(work), lambda one: one.rows[0]["source"]):
            own, earlier = list(some), dict[str, Entry[Reference]]()
            if problems := papers.pop(source, None):
                key, _, first = own[0]
                own_problems = [p for p in first.get("callout_problems", ()) if p not in problems]
                first = first | {"callout_problems": [*problems, *own_problems]}
                own[0] = own[0]._replace(key=f"{key} first", result=first)
            rows = [one.rows[0] for one in own]
            links = self._kept(digest([one.key for one in own]), partial(self._links, rows))
            for row, entry, link in zip(rows, own, links, strict=True):
                above = earlier.get(link.above) if link.above else None
                key = digest(entry.key, link.above, link.is_repeat, above and above.key)
                entry = self._kept(key, partial(self._amended, key, entry, link, above))
                earlier[row["origin"].get("text", "")] = earlier[row["text"]] = entry
                found.append(entry)
        return found

    def _links(self, rows: Sequence[Row]) -> list[Passage]:
        """A dash or an "Ibid." leans on what stood above it in the file, even if that was removed.
        In a row that a person has made, it leans on what stands above it now."""
        given = [
            Passage("", 0, row["text"], is_repeat=row["origin"].get("is_repeat", False))
            for row in rows
        ]
        are_open = [row.get("mended") or "above" not in row["origin"] for row in rows]
        linked, links = self.task.linked(given) if any(are_open) else given, []
        for row, own, link, is_open in zip(rows, given, linked, are_open, strict=True):
            above = row["origin"].get("above", "")
            is_changed = is_open and not (above and link.above)
            links.append(link if is_changed else own._replace(above=above))
        return links

    def _amended(
        self, key: str, entry: Entry[Reference], link: Passage, above: Entry[Reference] | None
    ) -> Entry[Reference]:
        """What the file or an earlier row gave stands, but for what a person has changed."""
        (row,), own, one = entry.rows, entry.result, entry.result
        origin = row["origin"]
        if known := origin.get("known"):
            about = {"imported": True} if own.get("imported") else None
            one = self.task.amended(own, link._replace(known=known, about=about), {})
            one = cast(Reference, {**one, **origin["keys"]})
            one = with_values(one, self._retyped(row, one["record"]), [])
        elif link.above or link.is_repeat:
            lender = above.result if above else self._plain(link.above)
            one = self.task.amended(own, link, lender)
        if known or link.is_repeat:
            one = _with_marked(one, own)
        return Entry(key, [row], with_typed(one, row.get("typed", {})))

    def _retyped(self, row: Row, known: Record) -> dict[str, object]:
        """What an edit of the text has changed. The text may name only the first few people."""
        if row["text"] == row["origin"]["text"]:
            return {}
        old, new, given = (
            dict(self._plain(row["origin"]["text"]).get("record", {})),
            dict(self._plain(row["text"]).get("record", {})),
            dict(known),
        )
        changed = {name: new.get(name) for name in old | new if old.get(name) != new.get(name)}
        for role in changed.keys() & set(ROLES):
            named, now, every = (cast(list[object], one.get(role, [])) for one in (old, new, given))
            changed[role] = now + every[len(named) :]
        return {name: value for name, value in changed.items() if name not in ("id", "type")}

    # The rows together.

    def _grouping(self, work: Sequence[Item], readings: Entries) -> Grouping:
        """A mention that was taken out stands alone if no key tells it from one that stayed."""
        results, answered = [one.result for one in readings], _answered(work, readings)
        twins = (one for one, said in answered if said == DIFFERENT and len({*one["keys"]}) == 1)
        alone = sorted({one["positions"][0] for one in twins})
        for position in alone:
            results[position] = results[position] | {"is_reference": False}
        answers = [
            Answer(keys=one["keys"], answer=said)
            for one, said in answered
            if one["positions"][0] not in alone
        ]
        gists = [self._kept(("gist", one.key), partial(_gist, one.result)) for one in readings]
        return self._kept(digest(gists, answers, alone), partial(grouped, results, answers))

    def _works(self, work: Sequence[Item], merges: bool) -> Entries:
        readings = self._readings(work)
        if not merges:
            return readings
        grouping, found = self._grouping(work, readings), []
        for group in grouping.groups:
            mentions, reasons = [readings[n] for n in group], [grouping.reasons[n] for n in group]
            key = digest([one.key for one in mentions], reasons)
            found.append(self._kept(key, partial(_united, key, mentions, reasons)))
        return found

    def _checked(self, work: Sequence[Item], merges: bool) -> Entries:
        shelves, verdicts = of_kind(work, "library", Shelf), of_kind(work, "verdict", Verdict)
        works, name = (
            self._works(work, merges),
            digest([one["stamp"] for one in shelves + verdicts]),
        )
        if not (shelves or verdicts):
            return works

        def catalogue() -> Catalogue:
            return Library(shelves[0]["records"]) if shelves else _Remembered(verdicts)

        against, keys = self._kept(name, catalogue), (digest(one.key, name) for one in works)
        pairs = zip(keys, works, strict=True)
        return [self._kept(key, partial(_matched, key, one, against)) for key, one in pairs]


def _merges(work: Sequence[Item]) -> bool:
    return any(item["kind"] == "merge" for item in work)


def _is_new(one: Reference) -> bool:
    return "match" not in one or one["match"]["status"] in _NEW


def _gist(one: Reference) -> str:
    """All that decides which work it is. A tick changes none of that."""
    return digest([one.get(key) for key in ("record", "text", "is_reference", "et_al", "file")])


def _answered(work: Sequence[Item], readings: Entries) -> list[tuple[Doubt, str]]:
    """The pairs of rows that a person has answered, each with the answer."""
    numbers, found = {one.rows[0]["id"]: n for n, one in enumerate(readings)}, []
    for said in of_kind(work, "answer", Said):
        positions = [numbers[id] for id in said["rows"] if id in numbers]
        if len(positions) == 2:
            keys = [key_of(readings[n].result) for n in positions]
            found.append((Doubt(keys=keys, positions=positions, reason=""), said["answer"]))
    return found


def _typed(rows: Sequence[Row]) -> dict[str, Typed]:
    return {name: one for row in reversed(rows) for name, one in row.get("typed", {}).items()}


def _edited(reading: Entry[Reference]) -> list[str]:
    """The variables that a person has changed in one row, in any way."""
    one, known = reading.result, reading.rows[0]["origin"].get("known", {})
    changed = [name for name in known if name != "id" and one["record"].get(name) != known[name]]
    return [*changed, *one.get("typed", ()), *corrections.marked(one)]


def _with_marked(one: Reference, own: Reference) -> Reference:
    """With the values that a person has marked in `own`, its reading or a mention's."""
    record = dict(own["record"])
    values = {name: record[name] for name in corrections.marked(own)}
    return with_values(one, values, [name for name in own.get("et_al", ()) if name in values])


def _united(key: str, mentions: Entries, reasons: list[str]) -> Entry[Reference]:
    """What a person has marked, typed, mended or checked outweighs the parser's readings."""
    results = [
        result | {"reviewed": row.get("checked") is True or row.get("mended", False)}
        for _, (row,), result in mentions
    ]
    work = united(results, reasons)
    kept = next(one for one in mentions if one.result["spans"] is work["spans"])
    ordered = [kept, *(one for one in mentions if one is not kept)]
    for one in reversed(ordered) if len(ordered) > 1 else ():
        work = _with_marked(work, one.result)
    rows = [one.rows[0] for one in ordered]
    return Entry(key, rows, with_typed(work, _typed(rows)))


def _matched(key: str, entry: Entry[Reference], catalogue: Catalogue) -> Entry[Reference]:
    """A library doesn't put back what a person took out."""
    typed = _typed(entry.rows)
    one = with_typed(matched(entry.result, catalogue), typed)
    if added := one["match"].get("added"):
        one["match"] = one["match"] | {"added": [name for name in added if name in one["record"]]}
    return Entry(key, entry.rows, one)
