"""A reference's spans as a CSL-JSON item."""

import hashlib
import re
from collections.abc import Container, Iterator
from operator import itemgetter

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.references.fields import (
    dates,
    identifiers,
    kinds,
    locators,
    names,
    titles,
    words,
)
from elcrf_allennlp.references.fields.people import people_of, repeats_author
from elcrf_allennlp.references.fields.text import is_tidy, tidied, trimmed
from elcrf_allennlp.references.fields.unused import spare_words, unused
from elcrf_allennlp.references.fields.variables import (
    NO_REFERENCE,
    ROLES,
    Spans,
    in_order,
    people_in,
    variable_of,
)
from elcrf_allennlp.references.shapes import Record, Reference

_ELLIPSIS = re.compile(r"…|\.(?<!\w\.) ?\. ?\.")
_OTHERS = re.compile(rf"{words.pattern('others')}|等")
_OTHERS_WORDS = frozenset(("al", "others", "u", "др", "等"))
_OTHERS_REACH = len(", and others. ")  # how far past its list "et al." may end
_STATUS = re.compile(rf"\W*({words.pattern('status')})\W*")
_LONGEST_STATUS, _LONGEST_LOCATOR = 40, 200  # characters
_BY_FORM = 0.9  # the confidence in an identifier that a model has no label for

_IDENTIFIERS = frozenset(("DOI", "URL", "ISBN", "PMID", "PMCID"))
_SOURCES = frozenset((*ROLES, "journal", "container-title", "publisher", "institution", "volume"))
_ASIDES = frozenset(("citation-number", "note"))
_MAY_END_SHORT = ("title", "journal", "container-title", "publisher")
_AS_PRINTED = (
    *("collection-title", "publisher-place", "publisher", "genre", "version", "medium", "source"),
    "citation-number",
)
_NORMALISERS = {
    **{variable: (variable, trimmed) for variable in _AS_PRINTED},
    "title": ("title", titles.title),
    "journal": ("container-title", titles.container),
    "container-title": ("container-title", titles.container),
    "issue": ("issue", locators.number),
    "page": ("page", locators.number),
    "institution": ("publisher", trimmed),
    "edition": ("edition", locators.edition),
    "status": ("status", lambda text: trimmed(text).lower()),
    "ISBN": ("ISBN", identifiers.isbn),
}


class Draft:
    """A record, and the confidence in each of its fields. Where a field occurs twice the first
    counts, or else the one that was corrected last. People, dates and notes are gathered."""

    def __init__(self, spans: Spans, text: str, labels: Container[str]) -> None:
        self.text, self.whole = text, text.strip()
        if not is_tidy(text):
            spans = [s if is_tidy(s["text"]) else {**s, "text": tidied(s["text"])} for s in spans]
            self.whole = tidied(text)
        self.found: dict[str, Spans] = {}
        for span in spans:
            self.found.setdefault(_kind(span), []).append(span)
        corrected = sorted((s for s in spans if "corrected" in s), key=itemgetter("corrected"))
        for span in (span for span in corrected if _kind(span) not in (*ROLES, "note")):
            self.found[_kind(span)].remove(span)
            self.found[_kind(span)].insert(0, span)
        self.record: Record = {}
        self.sure: dict[str, float] = {}
        # Our labels have identifiers, and leave "In" outside a field. Other corpora's do neither.
        self._is_fine = "identifier" in labels
        consumed = list(self._identifiers())
        self._plain_fields(corrected)
        self._people(spans)
        self._joined_fields()
        self._dates()
        self.spare = spare_words(self.whole, self.record, consumed)

    def _put(self, variable: str, value: object, sources: Spans) -> None:
        if value:
            self.record[variable] = value
            least = sources[0] if len(sources) == 1 else min(sources, key=_confidence)
            self.sure[variable] = least.get("confidence", 1.0)

    def _identifiers(self) -> Iterator[str]:
        """Yields the texts of the links, whose escapes and dashes may have changed."""
        if not self._is_fine:
            for variable, value in identifiers.identifiers(self.whole).items():
                self.record[variable], self.sure[variable] = value, _BY_FORM
        for span in self.found.get("number", ()):
            values = identifiers.of_span(span["text"], self.text[: span["start"]])
            for variable, value in values.items():
                if variable not in self.record:
                    self._put(variable, value, [span])
                    yield span["text"] if "%" in span["text"] and variable == "DOI" else ""
        for variable in ("ISBN", "ISSN"):
            if variable in self.record and identifiers.fails_its_check(self.record[variable]):
                self.sure[variable] = 0.0

    def _plain_fields(self, corrected: Spans) -> None:
        for kind, group in self.found.items():
            for span in group if kind in _NORMALISERS else ():
                if _NORMALISERS[kind][0] not in self.record:
                    self._normalise(span, kind)
        for span in corrected:
            if _kind(span) in _NORMALISERS:
                self._normalise(span, _kind(span))

    def _normalise(self, span: Span, kind: str) -> None:
        variable, normalise = _NORMALISERS[kind]
        # A model may leave out the stop that ends `J. Joint Med.`
        has_a_stop = kind in _MAY_END_SHORT and self.text.startswith(".", span["end"])
        value = normalise(span["text"] + "." * has_a_stop)
        if variable == "container-title" and not self._is_fine:
            value = titles.without_in(value, kind == "journal")
        self._put(variable, value, [span])

    def _people(self, spans: Spans) -> None:
        record, editors = self.record, self.found.get("editor")
        for kind in ROLES:
            for span in (group := self.found.get(kind, [])):
                translated = kind == "editor" and names.are_translators(span["text"])
                role = "translator" if translated else kind
                people = people_in(record, role) + people_of(span, spans, self.text)
                self._put(role, people, group)
        if editors and "editor" not in record and repeats_author(editors[0]["text"]):
            self._put("editor", record.get("author"), editors)

    def _joined_fields(self) -> None:
        record, found = self.record, self.found
        if subtitles := found.get("subtitle"):
            parts = record.get("title"), trimmed(subtitles[0]["text"])
            self._put("title", ": ".join(filter(None, parts)), found.get("title", []) + subtitles)
        if volumes := found.get("volume"):
            volume, issue = locators.volume_and_issue(volumes[0]["text"][:_LONGEST_LOCATOR])
            self._put("volume", volume, volumes[:1])
            self._put("issue", "issue" not in record and issue, volumes[:1])
        if notes := found.get("note"):
            links = record.get("DOI"), record.get("URL")
            texts = (trimmed(span["text"]) for span in notes)
            self._put("note", "; ".join(t for t in texts if t and t not in links), notes)

    def _dates(self) -> None:
        for variable, date, sources in dates.labelled_dates(self.found, self.text):
            self._put(variable, date and {"date-parts": [list(date)]}, sources)
            if variable == "issued" and date:
                self._put("year-suffix", dates.year_suffix(sources[0]["text"]), sources)
        record = self.record
        issued, original = record.get("issued"), record.get("original-date")
        if issued and original and issued["date-parts"] < original["date-parts"]:
            record["issued"], record["original-date"] = original, issued

    def is_reference(self) -> bool:
        """It takes an identifier to point to a work; or two fields, one saying who or where."""
        if NO_REFERENCE in self.found:
            return False
        sourced = not _SOURCES.isdisjoint(self.found) and len(self.record.keys() - _ASIDES) > 1
        is_numbered = not self.record.get("number", "0").isdecimal()  # digits alone name nothing
        return sourced or is_numbered or not _IDENTIFIERS.isdisjoint(self.record)

    def holds_two(self) -> bool:
        """Beside a second date, a second title, or authors who come after a whole reference."""
        found = self.found
        if len(found.get("issued", ())) < 2:
            return False
        ends = [group[0]["end"] for kind in ("title", "journal") if (group := found.get(kind))]
        late = any(span["start"] > max(ends) for span in found.get("author", ())[1:] if ends)
        return late or len(found.get("title", ())) > 1

    def shortened_roles(self) -> list[str]:
        """The roles whose list of people ends in "et al.", or has APA's ellipsis before its last
        name. CSL has no place for either."""
        if self.spare.isdisjoint(_OTHERS_WORDS) and not _ELLIPSIS.search(self.text):
            return []
        return [
            role
            for role in ROLES
            if role in self.record
            and any(
                _OTHERS.search(self.text, span["start"], span["end"] + _OTHERS_REACH)
                or _ELLIPSIS.search(self.text, span["start"], span["end"] + len("., . . ."))
                for span in self.found.get(role, ())
            )
        ]


def described(spans: Spans, text: str, labels: Container[str] = ()) -> Reference:
    """The `record`, the `confidence` of each of its fields, the `unused` words, and whether it
    `is_reference`. `labels` are all those that the model has."""
    if not text.strip():
        return {"record": {}, "confidence": {}, "unused": [], "is_reference": False}
    draft = Draft(spans, text, labels)
    record, sure, kind = draft.record, draft.sure, "document"
    is_reference, left = draft.is_reference(), unused(draft.whole, draft.spare)
    is_corrected = any("corrected" in span and span["label"] != NO_REFERENCE for span in spans)
    if not is_reference and ((NO_REFERENCE in draft.found and not is_corrected) or not record):
        record, sure, left = {"note": draft.whole}, {}, []
    else:
        kind, sure["type"] = kinds.kind_of_work(kinds.features(record, draft.found, draft.spare))
        is_reference |= kind == "legislation" and "issued" in record  # an act has no author
        if kind == "legal_case" and "publisher" in record:
            record["authority"], sure["authority"] = record.pop("publisher"), sure.pop("publisher")
    record["id"] = "ref-" + hashlib.sha256(draft.whole.encode("utf-8", "replace")).hexdigest()[:10]
    record["type"] = kind
    output: Reference = {"record": in_order(record), "confidence": sure, "unused": left}
    output["is_reference"] = is_reference
    if shortened := draft.shortened_roles():
        output["et_al"] = shortened
    if not is_reference:
        output["warning"] = "this does not look like a reference"
    elif draft.holds_two():
        output["warning"] = "this seems to hold two references"
    return output


def _confidence(span: Span) -> float:
    return span.get("confidence", 1.0)


def _kind(span: Span) -> str:
    """Models that have no label for a status give it that of a date or a note."""
    kind = variable_of(span["label"])
    may_be_status = kind in ("issued", "note") and 7 < len(span["text"]) < _LONGEST_STATUS
    may_be_status = may_be_status and "corrected" not in span
    return "status" if may_be_status and _STATUS.fullmatch(span["text"]) else kind


def with_repeated_authors(result: Reference, above: Reference) -> Reference:
    """For a reference that starts with a dash or `idem`. Any people that it names come after."""
    record, earlier = result["record"], above.get("record", {})
    source = "author" if "author" in earlier else "editor"
    named = (variable_of(span["label"]) for span in result["spans"])
    first = next((variable for variable in named if variable != "citation-number"), "")
    role = "editor" if first == "editor" else "author"
    if source not in earlier or not result["is_reference"]:
        return result
    record = in_order({**record, role: earlier[source] + people_in(record, role)})
    sure = {**result["confidence"], role: above["confidence"][source]}
    shortened: Reference = {"et_al": [role]} if source in above.get("et_al", ()) else {}
    return {**result, "record": record, "confidence": sure, **shortened}
