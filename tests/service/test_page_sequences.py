"""Runs of actions on the page, each with what it must give."""

import csv
import io
import json
import os
import re
import signal

import pytest

from elcrf_allennlp.references.review import Review
from tests.helpers import elcrf, references, serving, written
from tests.references.test_callouts import numbered, paper
from tests.references.test_crossref import service  # noqa: F401
from tests.references.test_matching import APA
from tests.service.browsing import (
    answer,
    downloaded,
    drag,
    expect,
    field,
    give,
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
BOOK = "Li, B. (1999). Small ports. London: Sage."
RIS = "TY  - JOUR\nAU  - Ode, P.\nTI  - Filters\nJO  - Signals\nPY  - 2010\nAB  - Long.\nER  - \n"


@pytest.fixture
def page(browser_page, address):
    with browser_page(address) as found:
        yield found


def taught(page):
    return downloaded(page, button="Save for training")


def test_what_the_library_has_is_never_new_and_a_mention_stays_out(page, tmp_path):
    rows = paste(page, [SOME[0], SOME[0], SOME[0], SOME[1]])
    press(page, "Merge repeats")
    expect(page.locator("#merged")).to_contain_text(
        "Before merging: 4. Repeats removed: 2. Left: 2."
    )
    expect(page.locator("#sources")).to_contain_text("Paste 1: 4 references")
    give(page, written(tmp_path / "a.bib", downloaded(page)), "#library")
    rows.first.locator(".text").click()
    press(page, "Take out mention 3")
    press(page, "Merge repeats")
    assert [len(one["sources"]) for one in results(page)] == [2, 1, 1]
    answer(page, "Edit text", SOME[0].replace("Berg", "Bergh"))
    paste(page, [SOME[1].replace("Journal of", "J.")])
    tick(page, "Only what the library lacks")
    expect(page.locator("#empty")).to_have_text("The library has every one of these.")
    paste(page, [BOOK])
    assert texts(page) == [one["text"] for one in results(page)] == [BOOK]


def test_doubtful_pairs_are_answered_and_the_command_obeys_their_file(page, tmp_path):
    listed = [SOME[0], SOME[0].replace("1(1)", "9(1)"), SOME[1], SOME[1].replace("2(2)", "7(2)")]
    paste(page, listed)
    press(page, "Merge repeats")
    expect(page.locator("#pair")).to_contain_text("Pair 1 of 2")
    assert page.locator("#pair tr", has_text="Volume").locator("mark").all_text_contents() == [
        "1",
        "9",
    ]
    press(page, "The same")
    press(page, "Different")
    reload(page)
    expect(page.locator("#merged")).to_contain_text("removed: 1. Left: 3. Doubtful pairs: 0.")
    pairs = written(tmp_path / "pairs.csv", downloaded(page, button="Download the pairs"))
    assert sorted(one["answer"] for one in Review(str(pairs), []).answers) == ["different", "same"]
    source, target = written(tmp_path / "a.txt", "\n".join(listed)), tmp_path / "a.json"
    assert elcrf("parse", source, "--review", pairs, "--format", "json", "-o", target) == 0
    works = json.loads(target.read_text("utf-8"))
    assert [one["record"] for one in works] == [one["record"] for one in results(page)]


def test_typed_values_are_tidied_and_printed(page):
    paste(page, [SOME[0]]).first.locator(".text").click()
    type_in(page, field(page, "issued"), "1987")
    type_in(page, field(page, "page"), "pp. 512–531")
    page.get_by_label("Add a field").select_option("DOI")
    type_in(page, field(page, "DOI"), "https://doi.org/10.1000/x")
    expect(field(page, "page")).to_have_value("512-531")
    press(page, "Add a name to the authors")
    type_in(page, page.get_by_label("Given names of author 3"), "Ann")
    page.get_by_label("Family name of author 3").press_sequentially("Baker\t")
    record = results(page)[0]["record"]
    assert (record["DOI"], record["author"][2]) == (
        "10.1000/x",
        {"family": "Baker", "given": "Ann"},
    )
    printed = downloaded(page, "html")
    assert all(text in printed for text in ("1987", "512-531", "10.1000/x", "Baker, Ann"))
    assert "1950" not in printed


def test_a_refused_date_leaves_the_one_that_was_typed_before(page):
    paste(page, [SOME[0]]).first.locator(".text").click()
    for text in ("1987", "last spring", "1987-02-31"):
        type_in(page, field(page, "issued"), text)
    reload(page)
    assert results(page)[0]["record"]["issued"] == {"date-parts": [[1987]]}
    expect(page.locator("#list")).to_contain_text("a typed date was refused")


def test_a_join_that_would_be_refused_is_not_offered(page):
    rows = paste(page, [SOME[1], SOME[0], SOME[0], SOME[2], SOME[3]])
    paste(page, RIS, "auto")
    press(page, "Merge repeats")
    join = page.get_by_role("button", name="Join with next")
    for number, why in enumerate(["merged row", "merged row", "", "an export", "no next"]):
        rows.nth(number).locator(".text").click()
        assert join.is_enabled() == (not why) and why in (join.get_attribute("title") or "")
    for number in (3, 2):
        rows.nth(number).locator(".text").click()
        type_in(page, field(page, "page"), str(number))
    assert join.is_disabled() and "“Pages”" in join.get_attribute("title")


def test_a_letter_that_was_taken_back_is_not_typed(page):
    paste(page, [BOOK.replace("Small", "Smal")]).first.locator(".text").click()
    field(page, "title").press("End")
    field(page, "title").press("x")
    field(page, "title").press("Backspace")
    answer(page, "Edit text", BOOK)
    reload(page)
    assert results(page)[0]["record"]["title"] == "Small ports"


def test_a_split_gives_each_typed_value_to_its_part_and_ticks_neither(page):
    rows = paste(page, [f"{BOOK} {SOME[0]}"])
    rows.first.locator(".text").click()
    type_in(page, field(page, "page"), "100–120")
    type_in(page, field(page, "volume"), "77")
    tick(page)
    drag(page, rows.first, "Aalson")
    page.get_by_role("button", name="Split here").click()
    expect(page.locator("#choice")).to_contain_text("Which part has Volume: “77”?")
    page.locator("#choices").get_by_text("Aalson").click()
    expect(rows).to_have_count(2)
    assert [one.get("typed") for one in results(page)] == [None, ["page", "volume"]]
    expect(page.locator("#list")).not_to_contain_text("✓")
    assert taught(page).count("\n") == 2


def test_what_is_overruled_is_not_taught_and_a_mended_name_is(page):
    rows = paste(page, [f"{BOOK} Tidal notes", SOME[0], SOME[1], SOME[2]])
    mark(page, rows.first, "Tidal notes", "title")
    rows.nth(1).locator(".text").click()
    type_in(page, page.get_by_label("Family name of author 2"), "Bérg")
    rows.nth(2).locator(".text").click()
    answer(page, "Edit text", SOME[1].replace("grain", "corn"))
    marked, mended, edited = taught(page).splitlines()
    assert marked.count("<title>") == 1 and "<title>Tidal notes</title>" in marked
    assert "<family>Aalson</family>" in mended and "<family>Berg</family>" in mended
    assert "corn" in edited


def test_a_sheet_comes_back_whole(browser_page, tmp_path):
    table = "name,text,2024,copy\nAnn,Mill Road,7,Mill Road\nBob,,8,\nCy,High St,9,x\n"
    with serving("--labels", "STREET") as (address, _), browser_page(address) as page:
        give(page, written(tmp_path / "a.csv", table))
        drag(page, page.locator("#list > li").first, "Mill Road")
        press(page, "STREET (1)")
        answer(page, "Edit text", "Mill Lane")
        tick(page, "Least sure first")
        rows = list(csv.reader(io.StringIO(downloaded(page, "wide-csv"))))
    assert [row[:5] for row in rows] == [
        ["name", "text", "2024", "copy", "STREET"],
        ["Ann", "Mill Lane", "7", "Mill Road", "Mill Lane"],
        ["Bob", "", "8", "", ""],
        ["Cy", "High St", "9", "x", ""],
    ]


def test_no_edit_is_taken_while_the_server_is_away_and_the_typing_is_kept(page):
    row = paste(page, SOME[:1]).first
    drag(page, row, "Journal")
    for routes in ("**/v1/**", "**/api/**"):
        page.route(routes, lambda route: route.abort())
    press(page, "Split here")
    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    type_in(page, field(page, "volume"), "77")
    expect(field(page, "volume")).to_have_value("77")
    answer(page, "Insert below", BOOK)
    expect(page.locator("#dialog-error")).to_contain_text("can't be reached")
    assert texts(page) == SOME[:1]
    page.unroute_all()
    expect(page.locator("#notice")).to_have_text("The server is back.")
    press(page, "Save")
    assert [(one["text"], one["record"].get("volume")) for one in results(page)] == [
        (SOME[0], "77"),
        (BOOK, None),
    ]


@pytest.mark.release
def test_a_server_that_does_not_answer_and_one_that_starts_again(browser_page):
    with serving() as (address, server), browser_page(address) as page:
        paste(page, SOME[:2]).first.locator(".text").click()
        os.kill(server.pid, signal.SIGSTOP)
        press(page, "Remove")
        expect(page.get_by_role("alert")).to_contain_text("is not answering")
        server.kill()
        server.wait()
        with serving(port=address.rpartition(":")[2]):
            expect(page.locator("#notice")).to_have_text("The server is back.")
            assert [one["text"] for one in results(page)] == SOME[:2]


def test_a_pasted_export_a_file_given_twice_and_one_that_fails(page, tmp_path):
    paste(page, RIS, "auto")
    path = written(tmp_path / "a.ris", RIS)
    give(page, path)
    page.get_by_role("button", name="Add its records").click()
    expect(page.locator("#choice")).to_contain_text("a.ris has the entries of Paste 1.")
    press(page, "Add it again")
    pasted, opened = results(page)
    assert pasted["record"] == opened["record"] and pasted["record"]["abstract"] == "Long."
    files = {"b.txt": b"ab\0\0\0cd\0e\n" * 9, "c.txt": "<title>Ports</title>\n"}
    page.get_by_label("A table's column").fill("")
    give(page, [written(tmp_path / n, d) for n, d in files.items()])
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("holds labels already")
    assert "NUL" not in alert.text_content() and "corpus" not in alert.text_content()
    press(page, "Close the message")
    expect(alert).to_be_empty()
    page.get_by_label("A table's column").fill("Address")
    give(page, written(tmp_path / "d.csv", "a,b\n1,2\n"))
    expect(alert).to_contain_text("no column is headed")
    expect(page.get_by_label("A table's column")).to_have_value("")
    page.get_by_label("Format").select_option("markup")
    with page.expect_download() as download:
        downloaded(page)
    assert download.value.suggested_filename == "references.txt"


def test_the_paste_box_and_edit_text_outlast_a_reload(page):
    paste(page, [BOOK]).first.locator(".text").click()
    page.locator("#text").fill("Half a list")
    press(page, "Edit text")
    page.locator("#dialog-text").fill(SOME[0])
    reload(page)
    expect(page.locator("#text")).to_have_value("Half a list")
    press(page, "Save")
    reload(page)
    assert texts(page) == SOME[:1] and not page.locator("#dialog").is_visible()


def test_a_tick_changes_no_merged_record_and_a_typed_year_parts_no_work(page):
    rows = paste(page, [SOME[0].replace("100-120", "100"), SOME[0]])
    press(page, "Merge repeats")
    (before,) = results(page)
    rows.first.locator(".text").click()
    tick(page)
    assert results(page)[0]["record"] == before["record"]
    type_in(page, field(page, "issued"), "1987")
    type_in(page, field(page, "volume"), "8")
    assert [(len(one["sources"]), one["record"]["volume"]) for one in results(page)] == [(2, "8")]


def test_a_paper_leads_with_what_is_never_cited_and_what_has_no_entry(page, tmp_path):
    give(page, paper(tmp_path / "a.pdf", *numbered()))
    lead = page.locator("#findings")
    expect(lead).to_contain_text(re.compile(r"never cited: 1.*Zhang.*no entry: 1.*\[12\]", re.S))
    page.locator("#list .text").first.click()
    expect(page.locator("#record")).to_contain_text("Tides decide when a ship can leave")
    press(page, "Remove")
    press(page, "Merge repeats")
    expect(lead).to_contain_text("[12]")
    assert "[12]" in downloaded(page, "callouts") and "Tides" not in downloaded(page, "ris")
    press(page, "Show")
    press(page, "Remove")
    expect(lead).not_to_contain_text("never cited")


def test_crossref_is_asked_only_by_its_button(browser_page, service):  # noqa: F811
    with serving("--match", "crossref") as (address, _), browser_page(address) as page:
        rows = paste(page, [APA, BOOK])
        press(page, "Send to Crossref to check")
        asked = len(service.asked)
        rows.first.locator(".text").click()
        type_in(page, field(page, "page"), "512-539")
        paste(page, [SOME[0]])
        found = results(page)
    assert [one["match"]["status"] for one in found] == ["differs", "not-found", "failed"]
    assert list(found[0]["match"]["differences"]) == ["page"]
    assert found[0]["record"]["DOI"] == "10.5555/rivers" and len(service.asked) == asked == 2


@pytest.mark.parametrize(
    "given",
    [RIS.replace("AB", "DO  - 10.1000/x\nAB") * 3, f"{BOOK}\n" * 3],
    ids=["export", "list"],
)
def test_mending_a_merged_work_parts_it_from_no_mention(page, given):
    rows = paste(page, given, "auto")
    press(page, "Merge repeats")
    assert rows.count() == 1
    rows.first.locator(".text").click()
    answer(page, "Edit text", re.sub("Filters|Small ports", "Tides", texts(page)[0]))
    assert [(len(one["sources"]), one["record"]["title"]) for one in results(page)] == [
        (3, "Tides")
    ]
    press(page, "Take out mention 3")
    assert [len(one["sources"]) for one in results(page)] == [2, 1]


def test_the_key_for_the_next_doubtful_needs_no_row_chosen(page):
    paste(page, [BOOK, f"{SOME[0]} {SOME[1]}"])
    page.keyboard.press("n")
    expect(page.locator("#list .text").last).to_be_focused()
