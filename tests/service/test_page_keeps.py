"""Whatever a person entered on the page stays, unless they remove it."""

import csv
import io
import json
import random

import pytest

from tests.helpers import FIXTURES, references, serving, written
from tests.service.browsing import (
    RESTORE,
    answer,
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

SOME = references(4)
DASH = "———. (2003). Tides and trade. Oxford: Blackwell."


@pytest.fixture
def page(browser_page, address):
    with browser_page(address) as found:
        yield found


def corrected(result):
    return [(span["label"], span["text"]) for span in result["spans"] if "corrected" in span]


def test_what_was_typed_is_what_is_taught(page):
    rows = paste(page, SOME[:2])
    for row, title in zip(rows.all(), ("Salt and Credit", "Not in the text"), strict=True):
        row.locator(".text").click()
        type_in(page, field(page, "title"), title)
        tick(page)
    found, lost = downloaded(page, button="Save for training").splitlines()
    assert "<title>Salt and credit</title><?> in the ports of the northern coast</?>" in found
    assert "<title>" not in lost and "<?>The measurement of grain" in lost


def test_marks_typed_values_and_the_tick_outlast_each_other(page):
    row = paste(page, [SOME[0].replace("Salt", "Slat").replace("Trade", "Tarde")]).first
    mark(page, row, "Slat and credit in the ports", "title")
    mark(page, row, "the ports", "note")
    mark(page, row, "Tarde History", "collection-title")
    type_in(page, field(page, "volume"), "77")
    type_in(page, field(page, "note"), "Mine")
    tick(page)
    answer(page, "Edit text", SOME[0].replace("1(1)", "2(1)"))
    (one,) = results(page)
    assert [text for _, text in corrected(one)] == [
        "Salt and credit in",
        "the ports",
        "Trade History",
    ]
    assert (one["record"]["volume"], one["record"]["note"]) == ("77", "Mine")
    expect(page.get_by_label("Checked")).to_be_checked()
    press(page, "Read it from the words")
    expect(field(page, "volume")).to_have_value("2")


def test_leaving_asks_first_only_while_an_action_is_unfinished(page):
    would_ask = "() => !dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    paste(page, SOME[:1]).first.locator(".text").click()
    assert not page.evaluate(would_ask)
    held = []
    page.route("**/v1/page/view", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/page/view"):
        page.get_by_label("Checked").check()
    assert page.evaluate(would_ask)
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    idle(page)
    assert not page.evaluate(would_ask)


def test_a_box_that_was_not_left_and_a_refused_date_outlast_a_reload(page):
    row = paste(page, SOME[:1]).first
    row.locator(".text").click()
    type_in(page, field(page, "issued"), "last spring")
    field(page, "title").fill("Half typed")
    reload(page)
    row.locator(".text").click()
    expect(field(page, "title")).to_have_value("Half typed")
    expect(field(page, "issued")).to_have_value("last spring")
    expect(page.locator("#record")).to_contain_text("Write a date as")


def test_a_dash_follows_the_author_above(page):
    paste(page, [SOME[0], DASH, SOME[1]], "auto").first.locator(".text").click()
    type_in(page, page.get_by_label("Family name of author 1"), "Olsen")
    assert [one["record"]["author"][0]["family"] for one in results(page)] == [
        "Olsen",
        "Olsen",
        "Ablson",
    ]


def test_the_next_row_on_the_screen_is_joined(page):
    rows = paste(page, ["Thank you for the", *SOME[:2], "invoice of last month."])
    tick(page, "Least sure first")
    rows.first.locator(".text").click()
    press(page, "Join with next")
    assert texts(page)[0] == "Thank you for the invoice of last month."


def test_a_merged_row_keeps_each_mention_and_gives_it_back(page):
    rows = paste(page, [SOME[0], f"{SOME[0]} doi:10.1000/x", f"{SOME[0]} Open access."])
    rows.first.locator(".text").click()
    tick(page)
    mark(page, rows.last, "Open access", "note")
    type_in(page, field(page, "issue"), "9")
    press(page, "Merge repeats")
    (work,) = results(page)
    assert [work["record"][key] for key in ("DOI", "note", "issue")] == [
        "10.1000/x",
        "Open access",
        "9",
    ]
    rows.first.locator(".text").click()
    press(page, "Take out mention 3")
    rest, alone = results(page)
    assert corrected(alone) == [("note", "Open access")] and alone["record"]["issue"] == "9"
    assert (len(rest["sources"]), rest["record"]["issue"]) == (2, "1")


def test_what_a_library_added_can_be_refused_and_an_edit_is_checked_again(page, tmp_path):
    row = paste(page, SOME[:1]).first
    entry = "@article{mine, author={Aalson, K.}, year=1950, volume=1, pages={100--120}, doi={10.1000/x}, issn={1234-5679}, title={Salt and credit in the ports of the northern coast}}"
    give(page, written(tmp_path / "a.bib", entry), "#library")
    expect(row).to_contain_text("found")
    row.locator(".text").click()
    press(page, "Refuse the added DOI")
    (one,) = results(page)
    assert "DOI" not in one["record"] and one["match"]["added"] == ["ISSN"]
    for name, text in (("title", "Another work"), ("page", "7-9")):
        type_in(page, field(page, name), text)
    expect(row).to_contain_text("not found")
    assert "ISSN" not in results(page)[0]["record"]


def test_a_field_is_added_by_keyboard_and_the_settings_do_not_stick(page):
    paste(page, SOME[:1]).first.locator(".where").click()
    expect(page.get_by_label("Divide by")).to_have_value("auto")
    page.keyboard.press("c")
    expect(page.get_by_label("Checked")).to_be_checked()
    page.get_by_label("Add a field").focus()
    page.keyboard.type("DOI")
    page.keyboard.press("Enter")
    page.keyboard.type("10.1000/y\t")
    idle(page)
    assert results(page)[0]["record"]["DOI"] == "10.1000/y"


def test_a_sheet_lines_up_and_work_under_other_labels_is_offered(browser_page, tmp_path):
    sheet = written(tmp_path / "a.csv", "who,text\nAnn,Mill Road Leeds\nBob,High Street\n")
    with serving("--labels", "TOWN,STREET") as (address, server), browser_page(address) as page:
        give(page, sheet)
        drag(page, page.locator("#list > li").first, "Leeds")
        press(page, "Split here")
        drag(page, page.locator("#list > li").nth(1), "Leeds")
        press(page, "TOWN (1)")
        server.terminate()
        server.wait()
        with serving("--labels", "TOWN,ROAD", port=address.rpartition(":")[2]):
            reload(page)
            press(page, "Bring in the work that was labelled STREET, TOWN")
            rows = list(csv.reader(io.StringIO(downloaded(page, "wide-csv"))))
    assert [row[:4] for row in rows] == [
        ["who", "text", "TOWN", "ROAD"],
        ["Ann", "Mill Road", "", ""],
        ["Ann", "Leeds", "Leeds", ""],
        ["Bob", "High Street", "", ""],
    ]


def test_the_work_of_the_second_release_opens(page):
    page.evaluate(
        RESTORE, json.loads((FIXTURES / "released/page_2/citation.json").read_text("utf-8"))
    )
    reload(page)
    mark(page, page.locator("#list > li").first, "northern coast", "genre")
    first = results(page)[0]
    assert [first["record"][key] for key in ("note", "volume")] == ["Salt", "77"]
    expect(page.get_by_label("Checked")).to_be_checked()
    for _ in range(3):
        press(page, "Undo")
    assert len(texts(page)) == 3


def test_the_work_of_the_third_release_opens_whole(page):
    stored, download = (
        json.loads((FIXTURES / f"released/page_3/{name}.json").read_text("utf-8"))
        for name in ("citation", "citation_download")
    )
    page.evaluate(RESTORE, stored)
    reload(page)
    for now, then in zip(results(page), download, strict=True):
        assert all(now[key] == then[key] for key in ("file", "line", "text", "record", "sources"))
        assert all(now["match"][key] == then["match"][key] for key in ("status", "record"))
    expect(page.locator("#sources")).to_contain_text("1 line left out")
    rows = page.locator("#list > li")
    expect(rows.first).to_contain_text("✓ checked")
    rows.nth(2).locator(".text").click()
    expect(field(page, "issued")).to_have_value("last spring")
    press(page, "Redo")
    assert len(texts(page)) == 4
    for _ in range(4):  # to before the merge
        press(page, "Undo")
    assert len(texts(page)) == 6


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.release
def test_nothing_that_was_entered_is_lost_by_any_run_of_actions(page, seed):
    rng = random.Random(seed)
    rows = paste(page, [f"{text} Copy{n}a Copy{n}b." for n, text in enumerate(SOME[:3] * 2)])
    spare = ["edition", "version", "medium", "source", "status", "authority", "ISSN", "PMID"]
    typed, marked, ticked = {}, set(), set()
    for step in range(30):
        row = rows.nth(rng.randrange(rows.count()))
        row.locator(".text").focus()
        text = row.locator(".text").text_content()
        own = [word.strip(".") for word in text.split() if word.startswith("Copy")]
        move = rng.choice(["type", "mark", "tick", "retype", "merge", "unmerge", "reload"])
        if move == "type" and spare:
            name = spare.pop()
            page.get_by_label("Add a field").select_option(name)
            type_in(page, field(page, name), typed.setdefault(name, f"Typed{step}"))
        elif move == "mark":
            mark(page, row, word := rng.choice(own), "note")
            marked.add(word)
        elif move == "tick":
            tick(page)
            ticked.add(text.split()[0])
        elif move == "retype":
            answer(page, "Edit text", text.replace(" the ", " the  ", 1) + " ")
        elif move == "unmerge" and page.get_by_label("Take out mention 2").count():
            press(page, "Take out mention 2")
        elif move == "merge":
            press(page, "Merge repeats")
        else:
            reload(page)
        idle(page)
        expect(page.get_by_role("alert")).to_be_empty()
        records = [one["record"] for one in results(page)]
        assert all(any(one.get(k) == v for one in records) for k, v in typed.items()), (step, move)
        checked = page.locator("#list > li", has_text="✓ checked").locator(".text")
        assert {text.split()[0] for text in checked.all_text_contents()} == ticked, (step, move)
    taught = downloaded(page, button="Save for training")
    assert typed and marked and all(f"<note>{word}</note>" in taught for word in marked)
