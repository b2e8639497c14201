"""The page with the shipped parser, in real browsers."""

import json
import re

import pytest

from elcrf_allennlp.references.fields.kinds import KINDS
from elcrf_allennlp.references.fields.variables import ORDER
from elcrf_allennlp.tasks import FORMATS
from tests.helpers import FIXTURES, references, written
from tests.references.test_finding import as_word
from tests.service.browsing import (
    answer,
    choose,
    downloaded,
    drag,
    expect,
    field,
    give,
    idle,
    mark,
    paste,
    press,
    reload,
    results,
    texts,
    tick,
    type_in,
)

PORTS = "😀 Li, B. (1999). Small <img src=x> ports. London: Sage."
DASH = "———. (2003). Tides and trade. Oxford: Blackwell."
SOME = references(4)


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.release)])
def page(browser_page, address, request):
    with browser_page(address, request.param) as found:
        yield found


@pytest.fixture
def chromium(browser_page, address):
    with browser_page(address) as found:
        yield found


def test_a_correction_by_mouse_is_kept_undone_and_saved(page):
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    row = paste(page, [PORTS, *SOME]).first
    assert texts(page)[0] == PORTS and not page.locator("img").count()
    mark(page, row, "Sage", "collection-title")
    expect(field(page, "collection-title")).to_have_value("Sage")
    assert "series = {Sage}" in downloaded(page)
    markup = downloaded(page, button="Save for training")
    assert "<collection-title>Sage</collection-title>" in markup and markup.count("\n") == 1
    reload(page)
    press(page, "Undo")
    expect(field(page, "publisher")).to_have_value("Sage")
    press(page, "Redo")
    expect(field(page, "collection-title")).to_have_value("Sage")
    press(page, "Undo")
    press(page, "Other readings")
    page.get_by_role("button", name="Use (").first.click()
    expect(row).to_contain_text("corrected")


def test_a_link_and_a_later_span_can_be_corrected(page):
    row = paste(page, [f"{SOME[0]} doi:10.1000/one. See 10.1000/two and Tidal notes"]).first
    mark(page, row, "10.1000/two", "identifier")
    mark(page, row, "Tidal notes", "title")
    record = results(page)[0]["record"]
    assert (record["DOI"], record["title"]) == ("10.1000/two", "Tidal notes")


def test_values_names_the_type_and_the_text_can_be_typed(page):
    row = paste(page, [SOME[0], DASH], "auto").first
    mark(page, row, "Journal of Trade History", "container-title")
    type_in(page, page.get_by_label("Given names of author 2"), "Tove")
    type_in(page, field(page, "volume"), "")
    choose(page, field(page, "type"), "dataset")
    page.get_by_label("Add a field").select_option("DOI")
    type_in(page, field(page, "DOI"), "10.1000/x")
    type_in(page, field(page, "issued"), "last year")
    expect(page.get_by_role("alert")).to_contain_text("Write a date as")
    type_in(page, field(page, "issued"), "1951-02")
    answer(page, "Edit text", SOME[0].replace("Salt", "Silk and salt"))
    first = results(page)[0]
    assert first["record"]["title"].startswith("Silk and salt") and "volume" not in first["record"]
    assert first["record"]["author"][1] == {"family": "Berg", "given": "Tove"}
    assert [first["record"][key] for key in ("type", "DOI", "issued")] == [
        "dataset",
        "10.1000/x",
        {"date-parts": [[1951, 2]]},
    ]
    assert [s["text"] for s in first["spans"] if "corrected" in s] == ["Journal of Trade History"]

    # Firefox's driver makes two single clicks of a double one.
    clicks = 2 if page.context.browser.browser_type.name == "chromium" else 1
    page.get_by_role("button", name="Remove", exact=True).click(click_count=clicks, delay=150)
    idle(page)
    mark(page, row, "Blackwell", "collection-title")
    (left,) = results(page)
    assert left["record"]["author"][0]["family"] == "Aalson"
    assert (left["file"], left["line"]) == ("Paste 1", 2)


def test_splitting_and_joining_keep_corrections_and_words(page):
    rows = paste(
        page, [f"{SOME[0]} {SOME[1]}", "Li, B. (1999). Small har-", "bours. London: Sage."]
    )
    mark(page, rows.first, "Salt and credit", "note")
    mark(page, rows.first, "grain and timber", "genre")
    drag(page, rows.first, "Ablson")
    press(page, "Split here")
    assert texts(page)[:2] == SOME[:2]
    corrected = [[s["text"] for s in one["spans"] if "corrected" in s] for one in results(page)[:2]]
    assert corrected == [["Salt and credit"], ["grain and timber"]]
    press(page, "Join with next")
    record = results(page)[0]["record"]
    assert texts(page)[0] == f"{SOME[0]} {SOME[1]}" and record["genre"] == "grain and timber"
    rows.nth(1).locator(".text").click()
    press(page, "Join with next")
    drag(page, rows.nth(1), "1999")
    press(page, "Split here")
    press(page, "Join with next")
    assert texts(page)[1] == "Li, B. (1999). Small harbours. London: Sage."


def test_files_add_up_and_lines_can_be_put_back(page, tmp_path):
    paste(page, ["References", *SOME[:2]], "auto")
    files = {
        "a.docx": as_word(SOME[2:]),
        "b.png": b"\x89PNG\r\n\x1a\n....",
        "c.txt": "Thank you for the invoice.",
        "d.ris": "TY  - JOUR\nER  -",
        "e.txt": "",
        "f.html": "<!doctype html>\n<html><body><p>Li, B. (1999).</p></body></html>",
    }
    give(page, [written(tmp_path / name, data) for name, data in files.items()])
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text(
        re.compile("b.png: .*picture.*d.ris.*f.html.*paste that here.*c.txt: no reference", re.S)
    )
    assert texts(page) == SOME and "--" not in alert.text_content()
    expect(page.locator("#list > li").last).to_contain_text("a.docx, line")
    page.get_by_text("Paste 1: 2 references, 1 line left out").click()
    press(page, "Put back")
    expect(alert).to_be_empty()
    answer(page, "Insert below", PORTS)
    assert texts(page) == ["References", PORTS, *SOME]


def test_two_tabs_share_the_work(page, address):
    rows = paste(page, SOME)
    other = page.context.new_page()
    other.goto(address)
    idle(other)
    mark(other, other.locator("#list > li").nth(1), "grain", "note")
    page.bring_to_front()
    expect(rows.nth(1)).to_contain_text("corrected")
    mark(page, rows.first, "Salt", "note")
    reload(other)
    for tab in (page, other):
        tab.bring_to_front()
        assert [one["record"].get("note") for one in results(tab)] == ["Salt", "grain", None, None]


def test_the_keyboard_and_a_narrow_window(page):
    page.set_viewport_size({"width": 340, "height": 700})
    press(page, "Add")
    expect(page.get_by_role("alert")).to_contain_text("Paste some")
    rows = paste(page, [*SOME, "Please find attached the invoice."])
    rows.first.locator(".text").focus()
    for key in ("ArrowDown", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#hint")).to_have_text("Selected: “Ablson, K.”")
    page.keyboard.type("note")
    page.keyboard.press("Enter")
    expect(field(page, "note")).to_have_value("Ablson, K.")
    idle(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    nameless = "[...document.querySelectorAll('input, select, textarea')].filter((c) => !c.labels.length && !c.ariaLabel)"
    assert page.evaluate(f"{nameless}.length") == 0
    page.keyboard.press("Control+z")
    page.keyboard.press("n")
    expect(rows.last).to_have_class("active")
    expect(rows.last).to_contain_text("⚠ this does not look like a reference")
    tick(page, "Least sure first")
    assert texts(page)[0] == results(page)[0]["text"] == "Please find attached the invoice."


def test_the_work_of_the_released_page_opens(page):
    stored = json.loads((FIXTURES / "released/page_1/citation.json").read_text("utf-8"))
    page.evaluate("(stored) => Object.assign(localStorage, stored) && 0", stored)
    (entries,) = map(json.loads, stored.values())
    for _ in range(2):
        reload(page)
        assert texts(page) == [entry["text"] for entry in entries]
    assert results(page)[0]["record"]["collection-title"] == "Sage"
    assert downloaded(page, button="Save for training").count("\n") == 2
    assert page.evaluate("localStorage.length") == 0


def test_repeats_are_merged_and_a_library_is_checked(chromium, tmp_path):
    page = chromium
    paste(page, SOME[:2])
    rows = paste(page, [SOME[0].replace("Journal of Trade History", "J. Trade Hist.")])
    press(page, "Merge repeats")
    expect(rows.first).to_contain_text("listed 2 times")
    entry = "@article{mine, author={Aalson, K.}, year=1950, volume=7, pages={100--120}, title={Salt and credit in the ports of the northern coast}}"
    give(page, written(tmp_path / "a.bib", entry))
    press(page, "Check against it as a library")
    expect(rows.first).to_contain_text("found, but it differs")
    rows.first.locator(".text").click()
    press(page, "Use that")
    assert re.search(r"(?s)@article\{mine,.*volume = \{7\}", downloaded(page, "bibtex"))
    tick(page, "Only what the library lacks")
    assert texts(page) == [one["text"] for one in results(page)] == [SOME[1]]
    page.get_by_label("Only what the library lacks").uncheck()
    expect(page.locator("#count")).not_to_contain_text("doubtful")
    for _ in range(3):
        press(page, "Undo")
    assert len(texts(page)) == 3


def test_the_page_has_words_for_every_name(chromium):
    words = chromium.evaluate("import('./words.js').then((w) => [w.FORMATS, w.VARIABLES, w.TYPES])")
    assert (set(words[0]), list(words[1])) == (set(FORMATS), ORDER[2:-1]) and set(KINDS) < set(
        words[2]
    )
