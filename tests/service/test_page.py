"""The page, in Chromium."""

import pytest

from tests.helpers import browser_page, references, written
from tests.references.test_finding import as_word

expect = pytest.importorskip("playwright.sync_api").expect
PORTS = "😀 Li, B. (1999). Small <img src=x> ports. London: Sage."
SOME = references(3)


@pytest.fixture
def page(address):
    with browser_page(address) as found:
        yield found


def paste(page, texts):
    page.get_by_label("Paste text here").fill("\n".join(texts))
    page.get_by_label("Divide by").select_option("lines")
    page.get_by_role("button", name="Parse").click()
    rows = page.locator("#list > li")
    expect(rows).to_have_count(len(texts), timeout=60_000)
    return rows


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path().read_text("utf-8")


def test_a_correction_by_mouse_is_kept_undone_and_saved(page):
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    row = paste(page, [PORTS, *SOME]).first
    assert row.locator(".text").text_content() == PORTS and not page.locator("img").count()
    row.locator(".text .field", has_text="Sage").dblclick(position={"x": 12, "y": 8})
    expect(page.locator("#hint")).to_have_text("Selected: “Sage”")
    page.get_by_label("The selection is").select_option("collection-title")
    press(page, "Apply")
    expect(row.locator("dl")).to_contain_text("collection-titleSage")
    assert "series = {Sage}" in downloaded(page, "Download")
    press(page, "Copy")
    assert "series = {Sage}" in page.evaluate("navigator.clipboard.readText()")
    markup = downloaded(page, "Save for training")
    assert "<collection-title>Sage</collection-title>" in markup and markup.count("\n") == 1
    press(page, "Undo")
    expect(row.locator("dl")).to_contain_text("publisherSage")
    row.locator(".text").click()
    press(page, "Other readings")
    press(page, "Use")
    expect(row).to_contain_text("corrected")
    before = row.locator("dl").text_content()
    page.reload()
    expect(row.locator("dl")).to_have_text(before)


def test_the_keyboard_selects_corrects_splits_and_joins(page):
    rows = paste(page, SOME)
    rows.nth(0).locator(".text").focus()
    for key in ("ArrowDown", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#hint")).to_have_text("Selected: “Ablson, K.”")
    page.keyboard.type("note")
    page.keyboard.press("Enter")
    expect(rows.nth(1).locator("dl")).to_contain_text("noteAblson, K.")
    press(page, "Join with next")
    expect(rows.nth(1)).to_contain_text("two references")
    rows.nth(1).locator(".text .field", has_text="Aclson").first.dblclick(
        position={"x": 12, "y": 8}
    )
    press(page, "Split before it")
    expect(page.locator("#list .text")).to_have_text(SOME)


def test_files_errors_doubts_and_a_narrow_window(page, tmp_path):
    page.set_viewport_size({"width": 340, "height": 700})
    press(page, "Parse")
    expect(page.get_by_role("alert")).to_contain_text("Paste some")
    page.get_by_label("or open").set_input_files(written(tmp_path / "a.pdf", "%PDF"))
    expect(page.get_by_role("alert")).to_contain_text("damaged", timeout=60_000)
    drop = """(bytes) => { const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "a.docx"));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer })); }"""
    page.evaluate(drop, list(as_word(SOME)))
    expect(page.locator("#list .text")).to_have_text(SOME, timeout=60_000)
    paste(page, [*references(999), "Please find attached the invoice."])
    page.get_by_label("Only doubtful").check()
    expect(page.locator("#list > li").last).to_contain_text("⚠ this does not look like a reference")
    press(page, "Next doubtful")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    unlabelled = "[...document.querySelectorAll('input, select, textarea')].filter((c) => !c.labels.length).length"
    assert page.evaluate(unlabelled) == 0
