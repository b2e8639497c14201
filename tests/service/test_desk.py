"""What the server works out for the page, with no browser."""

import csv
import io
import json
import random
import re

import pytest

import elcrf_allennlp
from elcrf_allennlp.references.libraries import habits
from elcrf_allennlp.sources.corpora.markup import parse_markup
from elcrf_allennlp.web.desk import Wanted
from tests.helpers import references

parse = elcrf_allennlp.load()
LABELS = ["title", "author", "author/family", "date", "pages", "O", "colour"]


def row(text, number=0, **given):
    origin = {"text": text, "keys": {"file": "a", "line": 1}} | given.pop("origin", {})
    own = {"kind": "row", "id": str(number), "stamp": str(number), "source": "a", "fixed": []}
    return own | {"text": text, "origin": origin} | given


def results(work):
    return json.loads(parse.task.desk(parse).written(work, Wanted("json")))


def test_a_tick_changes_nothing_and_what_is_taught_can_be_read():
    rng, work = random.Random(1), []
    for number, text in enumerate(references(60)):
        words = list(re.finditer(r"\w+", text))
        first = rng.randrange(len(words) - 2)
        place = {"start": words[first].start(), "end": words[first + rng.randrange(3)].end()}
        typed = {rng.choice(["title", "publisher"]): {"value": rng.choice(words)[0]}}
        work.append(row(text, number, fixed=[place | {"label": rng.choice(LABELS)}], typed=typed))
    before, keys = results(work), ("label", "start", "end", "confidence")
    seen = ([{key: span[key] for key in keys} for span in one["spans"]] for one in before)
    ticked = [one | {"checked": True, "seen": spans} for one, spans in zip(work, seen, strict=True)]
    for old, new in zip(before, results(ticked), strict=True):
        assert (old["record"], old["tags"]) == (new["record"], new["tags"])
    lines = parse.task.desk(parse).taught(ticked).splitlines()
    taught = [parse_markup(line, parse.model.tokenize).text.replace(" ", "") for line in lines]
    assert taught == [one["text"].replace(" ", "") for one in work]


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("issued", "March 1999", {"date-parts": [[1999, 3]]}),
        ("issued", "1999-02-31", {"date-parts": [[1950]]}),  # refused, so it is as read
        ("DOI", "doi: 10.1000/X.", "10.1000/X"),
        ("volume", "Vol. 7", "7"),
        ("title", " On  <i>tags</i>. ", "On <i>tags</i>."),
        ("author", [{"given": "Ann"}], [{"family": "Ann"}]),
    ],
)
def test_a_typed_value_is_tidied(name, typed, value):
    (one,) = results([row(references(1)[0], typed={name: {"value": typed}})])
    assert one["record"][name] == value


def test_an_edit_of_an_imported_entry_loses_no_author_and_teaches_no_guess():
    people = [{"family": name, "given": "K."} for name in ("Aalson", "Berg", "Cole", "Dunn")]
    known = {"type": "book", "author": people, "title": "Ports", "abstract": "Long."}
    text = "Aalson, K.; Berg, K.; Cole, K. et al (1950). Ports"
    origin = {"text": text, "known": known, "keys": {"imported": True}}
    work = [row(text.replace("Berg", "Bérg"), origin=origin, mended=True)]
    (one,) = results(work)
    assert [name["family"] for name in one["record"]["author"]] == [
        "Aalson",
        "Bérg",
        "Cole",
        "Dunn",
    ]
    assert one["record"]["abstract"] == "Long." and not parse.task.desk(parse).taught(work)


@pytest.mark.parametrize(
    ("name", "value", "gone"),
    [("title", "Tides", "T1"), ("issued", "1901", "Y1"), ("author", [{"family": "Li"}], "A1")],
)
def test_a_typed_value_leaves_the_old_one_under_no_tag_of_ris(name, value, gone):
    original = [["TY", "JOUR"], ["A1", "Ode, P."], ["T1", "Filters"], ["Y1", "2010"]]
    keys = {"imported": True, "original": original, "original_format": "ris"}
    origin = {"known": habits.read(original, "ris").record, "keys": keys}
    work = [row("Ode, P. (2010). Filters", origin=origin, typed={name: {"value": value}})]
    text = parse.task.desk(parse).written(work, Wanted("ris"))
    assert [tag for tag, old in original if f"{tag}  - {old}" not in text] == [gone]


CELLS = {
    **{"Authors": "Ode P.", "Title": "Filters of the tide", "Year": "2010", "Source": "Signals"},
    **{"Volume": "7", "Number": "7", "Page start": "3", "Page end": "9", "Mine": "2010"},
}


def exported(number=0, cells=CELLS, **given):
    original = list(map(list, cells.items()))
    keys = {"imported": True, "original": original, "original_format": "table"}
    text = "Ode, P. (2010). Filters of the tide. Signals, 7, 3-9"
    origin = {"text": text, "known": habits.read(original, "table").record, "keys": keys}
    return row(text, number, origin=origin) | given


def changed_cells(work):
    (cells,) = csv.DictReader(io.StringIO(parse.task.desk(parse).written(work, Wanted("csv"))))
    return {heading: cells[heading] for heading in CELLS if cells[heading] != CELLS[heading]}


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize(
    ("name", "value", "changed"),
    [
        ("title", "Tides", {"Title": "Tides"}),
        ("issued", "1901-03", {"Year": "1901"}),
        ("author", [{"family": "Li", "given": "B."}], {"Authors": "Li, B."}),
        ("page", "11-19", {"Page start": "11", "Page end": "19"}),
        ("container-title", "Ports", {"Source": "Ports"}),
        ("issue", "2", {"Number": "2"}),
        ("volume", "", {"Volume": ""}),
        ("publisher", "Sage", {}),
    ],
)
def test_a_typed_value_leaves_the_old_one_in_no_column_of_a_table(name, value, changed, copies):
    work = [exported(n, typed={name: {"value": value}}) for n in range(copies)]
    assert changed_cells([*work, {"kind": "merge", "id": "m", "stamp": "m"}]) == changed


def test_an_edit_of_the_text_changes_a_tables_cell_and_a_merge_does_not():
    merge, text = {"kind": "merge", "id": "m", "stamp": "m"}, exported()["text"]
    mended = exported(text=text.replace("tide", "tides"), mended=True)
    longer = exported(1, CELLS | {"Authors": "Ode P.; Li B."})
    same = {"kind": "answer", "id": "a", "stamp": "a", "rows": ["0", "1"], "answer": "same"}
    assert changed_cells([exported(), longer, merge]) == {}
    for work in ([mended], [mended, longer, merge, same]):
        assert changed_cells(work) == {"Title": "Filters of the tides"}


@pytest.mark.parametrize("given", ["M.", "Mark J."])
def test_a_dropped_author_lends_the_next_no_given_name(given):
    text = f"Castles, M., Miller, {given} (1993). The age of migration. London: Sage."
    work = [row(text, typed={"author": {"value": [{"family": "Miller", "given": given}]}})]
    expected = f"<author><family>Miller</family>, <given>{given}</given></author>"
    assert expected in parse.task.desk(parse).taught(work)
