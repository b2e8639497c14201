"""Writes a work in a style, in UMass's nested markup and by its conventions: a mark belongs to
the field before it, and a year ahead of the title lies outside the venue."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from elcrf_allennlp.references.recipe.styles import STYLES, Style
from elcrf_allennlp.references.recipe.works import Inventor, Person, Work

_KINDS = {"article": 70, "book": 11, "chapter": 10, "preprint": 6, "thesis": 1.5, "report": 1.5}
_SOURCE = ("thesis", "tech", "school", "institution", "status", "note", "reference_id")
_TAGS = {"doi": "reference_id", "review": "reference_id"}
_OUTSIDE_VENUE = ("ref-marker", "authors", "title", "review")
_ITEM = re.compile(
    r"(?P<optional>\?)?(?:(?P<lead>.*)~)?(?P<before>[^$]*)\$(?P<field>\w+)(?P<after>.*)"
)


class NameForm(NamedTuple):
    family_first: bool
    comma: bool = False
    full: bool = False  # the first given name is written out
    stops: bool = True
    fused: bool = False  # initials make one word


NAME_FORMS = {
    "F.Last": NameForm(False),
    "First_Last": NameForm(False, full=True),
    "Last,F.": NameForm(True, comma=True),
    "Last_F.": NameForm(True),
    "Last_F": NameForm(True, stops=False),
    "Last_FM": NameForm(True, stops=False, fused=True),
    "Last,First": NameForm(True, comma=True, full=True),
}


class _Item(NamedTuple):
    field: str
    lead: str  # stands before the field, in its parent
    markup: str


def invented_references(count: int, seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    inventor = Inventor(rng)
    for _ in range(count):
        style = random_style(rng)
        (kind,) = rng.choices(list(_KINDS), list(_KINDS.values()))
        yield render(inventor.work(kind, rng.random() < style.abbreviates), style, rng)


def random_style(rng: random.Random) -> Style:
    return rng.choices(list(STYLES.values()), [style.weight for style in STYLES.values()])[0]


def render(work: Work, style: Style, rng: random.Random) -> str:
    templates = {"article": style.article, "book": style.book, "chapter": style.chapter}
    template = rng.choice(templates.get(work.kind, style.other).split(" / "))
    items = list(_items(work, style, template, rng))
    if rng.random() < style.numbered:
        items.insert(0, _Item("ref-marker", "", _tagged("ref-marker", _marker(work, rng))))

    fields = [item.field for item in items]
    title_at = fields.index("title") if "title" in fields else 0
    in_venue = [f not in _OUTSIDE_VENUE and i > title_at for i, f in enumerate(fields)]
    parts = []
    for venue, group in groupby(zip(in_venue, items, strict=True), lambda pair: pair[0]):
        inner = []
        for date, run in groupby(
            (item for _, item in group), lambda i: i.field in ("month", "year")
        ):
            text = " ".join(f"{item.lead} {item.markup}" for item in run)
            inner.append(_tagged("date", text) if date else text)
        parts.append(_tagged("venue", " ".join(inner)) if venue else " ".join(inner))
    return " ".join(" ".join(parts).split())


def _items(work: Work, style: Style, template: str, rng: random.Random) -> Iterator[_Item]:
    values, led = _values(work, style, rng), False
    form = NAME_FORMS[rng.choice(style.names.split())]
    quotes = str.maketrans("“”‘’", "\"\"''") if rng.random() < 0.6 else {}
    present = {
        *values,
        *(["authors"] if work.authors else []),
        *(["editor"] if work.editors else []),
    }
    present |= {"source"} if present & set(_SOURCE) else set()
    for lead, before, name, after in _slots(template.translate(quotes), present, rng):
        lead = "" if led and name == "booktitle" else lead
        if name == "authors":
            people = _people(work.authors, form, style.conjunction, after, work.more_authors, rng)
            yield _Item(name, "", _tagged(name, people))
        elif name == "editor":
            mark = after[:1] if after[:1] in ",." else ""
            people = _people(
                work.editors,
                form._replace(family_first=form.fused, comma=False),
                "and",
                mark,
                False,
                rng,
            )
            yield _Item(name, lead, _tagged(name, f"{before} {people} {after[len(mark) :]}"))
            led = bool(lead)
        else:
            fields = [f for f in (_SOURCE if name == "source" else [name]) if f in values]
            for field in fields:
                text = _ended(before + values[field], after if field == fields[-1] else ",")
                yield _Item(field, lead, _tagged(_TAGS.get(field, field), text))


def _slots(template: str, present: set[str], rng: random.Random) -> list[list[str]]:
    """Lead, text before, field and text after for the items kept, with their brackets paired."""
    slots: list[list[str]] = []
    opened = None  # the number of slots when a bracket that is still open began
    for item in template.split("|"):
        match = _ITEM.fullmatch(item)
        assert match is not None, item
        lead, before, name, after = (
            match[part] or "" for part in ("lead", "before", "field", "after")
        )
        if "(" in before and ")" not in after:
            opened, before = len(slots), before.replace("(", "")
        kept = name in present and not (match["optional"] and rng.random() < 0.6)
        slots += [[lead, before, name, after]] if kept else []
        if opened is not None and ")" in after:
            if opened < len(slots):
                slots[opened][1], slots[-1][3] = "(" + slots[opened][1], after
            opened = None
    if not slots:  # the work has only a title, and the style gives none
        return [["", "", "title", "."]]
    slots[-1][3] = re.sub("[,:]$", ".", slots[-1][3])
    return slots


def _values(work: Work, style: Style, rng: random.Random) -> dict[str, str]:
    values = {name: _inert(value) for name, value in work.fields.items()}
    if "pages" in values:
        first, *last = re.split(r"\s*[-–]+\s*", values["pages"])
        only_first = style.first_page_only and rng.random() < 0.85
        values["pages"] = first if only_first else rng.choice(["-", "--", "–"]).join([first, *last])
    if "journal" in values and style.names == "Last_FM":
        values["journal"] = values["journal"].replace(".", "")
    if "month" in values and len(values["month"]) > 4 and rng.random() < 0.5:
        values["month"] = values["month"][:3] + "."
    return values


def _people(
    people: Sequence[Person],
    form: NameForm,
    conjunction: str,
    end: str,
    more: bool,
    rng: random.Random,
) -> str:
    conjunction = conjunction if rng.random() < 0.85 else rng.choice(["", "and"])
    serial_comma = conjunction == "&" or (len(people) > 2 and rng.random() < 0.6)
    parts = []
    for i, person in enumerate(people):
        last, next_is_last = i == len(people) - 1, i == len(people) - 2 and not more
        joins = next_is_last and conjunction
        mark = "," if (serial_comma if joins else not last or (more and form.family_first)) else ""
        own = form._replace(family_first=False) if form.full and i > 0 else form
        parts.append(_person(person, own, end if last and not more else mark))
        parts.append(conjunction if joins else "")
    return " ".join([*parts, _ended("et al.", end) if more else ""])


def _person(person: Person, form: NameForm, end: str) -> str:
    if not person.given:
        return _tagged("institution", _ended(_inert(person.family), end))
    stop = "." if form.stops else ""
    given = ["-".join(p[0] + stop for p in name.split("-") if p) for name in person.given]
    if form.full:
        given[0] = person.given[0]
    if form.fused:
        given = ["".join(given).replace("-", "")]
    names = [("first", given[0]), ("middle", " ".join(given[1:]))]
    family = ("last", person.family + ("," if form.comma and form.family_first else ""))
    ordered = [family, *names] if form.family_first else [*names, family]
    *others, (kind, text) = (pair for pair in (*ordered, ("affix", person.suffix)) if pair[1])
    parts = [_tagged(f"person-{k}", _inert(t)) for k, t in (*others, (kind, _ended(text, end)))]
    return _tagged("person", " ".join(parts))


def _marker(work: Work, rng: random.Random) -> str:
    number = rng.randint(1, rng.choice([15, 60]))
    key = "".join(re.sub(r"\W", "", person.family)[:2] for person in work.authors[:2]) or "An"
    year = work.fields.get("year", "")[-2:]
    forms = {
        f"[{number}]": 75,
        f"{number}.": 14,
        f"[{key}{year}]": 5,
        f"[{key}]": 4,
        f"{number}": 2,
    }
    return rng.choices(list(forms), list(forms.values()))[0]


def _ended(text: str, end: str) -> str:
    """No full stop follows another, and neither it nor a comma follows a question mark."""
    dropped = {".": ".", "?": ".,", "!": ".,"}.get(text[-1:], "")
    return text + (end[1:] if end and end[0] in dropped else end)


def _inert(text: str) -> str:
    """Keeps a user's `<i>` from being read back as a tag."""
    return re.sub(r"<(?=\S)", "< ", text)


def _tagged(name: str, text: str) -> str:
    return f"<{name}> {text} </{name}>"
