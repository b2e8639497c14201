"""A corrected reference, as it may be taught or printed. A typed value overrules the parser's span:
it is found in the text, and failing that, the span's words are left unlabelled."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from anyascii import anyascii
from rapidfuzz.fuzz import ratio

from elcrf_allennlp.engine.labels.partial import UNKNOWN
from elcrf_allennlp.engine.shapes import Mark, Span
from elcrf_allennlp.references.fields.variables import DATES, OUR_LABELS, ROLES, Spans, variable_of
from elcrf_allennlp.references.shapes import Name, Reference
from elcrf_allennlp.references.writers.report import flat
from elcrf_allennlp.web.marks import overlap

_PARTS = {"family": "family", "given": "given", "literal": "organisation"}
_FINER = {"journal": "container-title", "institution": "publisher", "subtitle": "title"}
_GATHERED = (*ROLES, "note")  # a record takes these from all their spans, and others from one
_MENDED = 70  # of 100: a word of the text that is so like a typed name is that name, misspelt


def marked(one: Reference) -> list[str]:
    """The variables of the record that come from words which a person marked."""
    marks = [span for span in one["spans"] if "corrected" in span]
    return [name for name in one["record"] if _feeders(one, name, marks)] if marks else []


def places_of_typed(one: Reference) -> dict[str, int]:
    found = {name: _found(one, name, []) for name in one.get("typed", ())}
    return {name: spans[0]["start"] for name, spans in found.items() if spans}


def as_taught(one: Reference) -> Reference:
    """The words that a mark or a typed value has overruled are not taught."""
    spans = one["spans"]
    for name in (name for name in marked(one) if name not in _GATHERED):
        *overruled, _ = sorted(_feeders(one, name, spans), key=lambda s: s.get("corrected", 0))
        spans = _replaced(spans, overruled, [])
    for name in one.get("typed", ()):
        if not variable_of(OUR_LABELS.get(name, name)):  # no words stand for it, as for the type
            continue
        old = _feeders(one, name, spans)
        new = _found(one | {"spans": spans}, name, old)
        if name in DATES or OUR_LABELS.get(name) == "identifier":  # its span holds more than it
            new = [span for span in old if new and overlap(span, new[0])] or new
        spans = _replaced(spans, old, new)
    return one | {"spans": spans}


def as_printed(one: Reference) -> Reference:
    """Each typed value stands in place of the words that it overrules, or else at the end."""
    text, spans = one["text"], one["spans"]
    for name in (name for name in one.get("typed", ()) if name != "type"):
        value = str(flat(one["record"].get(name, "")))
        value += " et al." * (name in one.get("et_al", ()))
        if not (old := _feeders(one, name, spans)):
            text += " " * bool(value)
        start, end = (old[0]["start"], old[0]["end"]) if old else (len(text), len(text))
        typed = _span(OUR_LABELS.get(name, name), start, start + len(value))
        before = [span for span in spans if span["end"] <= start]
        after = [_moved(span, typed["end"] - end) for span in spans if span["start"] >= end]
        text, spans = text[:start] + value + text[end:], [*before, *[typed] * bool(value), *after]
    return one | {"text": text, "spans": spans}


def _span(label: str, start: int, end: int) -> Span:
    return Span(label=label, text="", start=start, end=end, confidence=1.0)


def _moved(span: Span, by: int) -> Span:
    return span | {"start": span["start"] + by, "end": span["end"] + by}


def _feeders(one: Reference, name: str, spans: Spans) -> Spans:
    """Those of the spans that a variable is read from."""
    if OUR_LABELS.get(name) != "identifier":
        wanted = "publisher" if name == "authority" else name
        variables = ((variable_of(span["label"]), span) for span in spans)
        return [span for own, span in variables if _FINER.get(own, own) == wanted]

    def kind(span: Span) -> str:
        words = one["text"][span["start"] : span["end"]]
        return "DOI" if "10." in words else "URL" if "//" in words else ""

    wanted = name if name in ("DOI", "URL") else ""
    own = [span for span in spans if span["label"] == "identifier" and kind(span) == wanted]
    if wanted or len(own) < 2:
        return own
    value = str(one["record"].get(name, ""))  # of an ISBN and a report's number, which is it?
    return [span for span in own if any(overlap(span, at) for at in _places(value, one["text"]))]


def _found(one: Reference, name: str, old: Spans) -> Spans:
    """Where a typed value stands in the text. Of several places, it is the one at an `old` span."""
    value, label = dict(one["record"]).get(name), OUR_LABELS.get(name, name)
    if isinstance(value, list):
        return _people(value, name, one["text"], one["spans"])
    if name == "container-title":
        is_in_a_journal = one["record"].get("type", "").startswith("article")
        label = next((span["label"] for span in old), "journal" if is_in_a_journal else label)
    printed = str(value["date-parts"][0][0] if isinstance(value, dict) else value or "")
    places = list(_places(printed, one["text"]))
    places = [place for place in places if any(overlap(place, span) for span in old)] or places
    return [_span(label, places[0]["start"], places[0]["end"])] if len(places) == 1 else []


def _people(people: Sequence[Name], role: str, text: str, spans: Spans) -> Spans:
    """A name that the text lacks, or spells another way, costs no other its label."""
    read = [span for span in spans if span["label"].startswith(f"{role}/")]
    parts: Spans = []
    for person in people:
        done, own = max((part["end"] for part in parts), default=0), list[Span]()
        for key in (key for key in _PARTS if key in person):
            label = f"{role}/{_PARTS[key]}"
            ahead = [span for span in read if span["label"] == label and span["start"] >= done]
            families = (span for span in read if span["label"] == f"{role}/family")
            passed = sum(done <= span["start"] < own[0]["start"] for span in families) if own else 0
            ahead = ahead[passed:]  # those of people who were dropped are not this one's
            like = [span for span in ahead[:1] if _is_like(person[key], span["text"], key)]
            exact = (place for place in _places(person[key], text) if place["start"] >= done)
            free = (place for place in exact if not any(overlap(place, part) for part in own))
            near = (place for place in free if not own or _are_neighbours(place, own[0], text))
            if not (place := like[0] if like else next(near, None)):
                break
            own.append(_span(label, place["start"], place["end"]))
        parts += own
    if not parts:
        return []
    whole = _span(role, min(part["start"] for part in parts), max(part["end"] for part in parts))
    unknown = [
        _span(f"{role}/{UNKNOWN}", span["start"], span["end"])
        for span in read
        if overlap(span, whole) and not any(overlap(span, part) for part in parts)
    ]
    return [whole, *parts, *unknown]


def _is_like(typed: str, printed: str, part: str) -> bool:
    typed, printed = (re.sub(r"[\W_]+", " ", anyascii(one)).strip() for one in (typed, printed))
    initials = "".join(word[0] for word in typed.split())
    is_shortened = part == "given" and initials == printed.replace(" ", "")
    has_its_words = len(typed.split()) == len(printed.split())
    return is_shortened or (has_its_words and ratio(typed.lower(), printed.lower()) >= _MENDED)


def _are_neighbours(a: Mark, b: Mark, text: str) -> bool:
    between = text[min(a["end"], b["end"]) : max(a["start"], b["start"])]
    return not any(map(str.isalnum, between))


def _places(value: str, text: str) -> Iterator[Mark]:
    """Whatever its case, accents and marks."""
    words = re.findall(r"[^\W_]+", _unaccented(value))
    form = re.compile(r"(?<![^\W_])" + r"[\W_]*".join(words) + r"(?![^\W_])", re.IGNORECASE)
    for found in form.finditer(_unaccented(text)) if words else ():
        yield Mark(label="", start=found.start(), end=found.end())


def _unaccented(text: str) -> str:
    """It is as long as the text."""
    return "".join(plain if len(plain := anyascii(letter)) == 1 else letter for letter in text)


def _replaced(spans: Spans, old: Spans, new: Spans) -> Spans:
    """What is left of the old spans, and of any that the new ones cut into, is unknown."""
    gone = [span for span in spans if any(overlap(span, other) for other in (*old, *new))]
    gone = [span for span in spans if any(overlap(span, other) for other in gone)]  # its parts too
    open_places = {at for span in gone for at in range(span["start"], span["end"])}
    open_places -= {at for span in new for at in range(span["start"], span["end"])}
    runs = groupby(enumerate(sorted(open_places)), lambda pair: pair[1] - pair[0])
    stretches = ([at for _, at in run] for _, run in runs)
    unknown = [_span(UNKNOWN, stretch[0], stretch[-1] + 1) for stretch in stretches]
    found = [*(span for span in spans if span not in gone), *new, *unknown]
    return sorted(found, key=lambda span: (span["start"], -span["end"], len(span["label"])))
