"""What a person does on the page, with a real mouse. Each step waits until the page has finished
the one before, since that may still move or redraw anything."""

import json
import time

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
# The middles of the first and the last letter of some words.
ENDS = """(node, words) => {
    node.scrollIntoView({ block: "center" });
    const at = node.textContent.indexOf(words), walker = document.createTreeWalker(node, 4), letters = [];
    while (walker.nextNode()) for (let i = 0; i < walker.currentNode.length; i++) letters.push([walker.currentNode, i]);
    return [[at, 0.2], [at + words.length - 1, 0.8]].map(([index, across]) => {
        const [text, i] = letters[index], range = new Range();
        range.setStart(text, i);
        range.setEnd(text, i + 1);
        const box = [...range.getClientRects()].at(-1);
        return [box.left + across * box.width, box.top + box.height / 2];
    });
}"""
# Puts back a database as `fixtures/released/page_2` has it.
RESTORE = """({ name, cells }) => new Promise((done) => {
    const opening = indexedDB.open(name, 2);
    opening.onupgradeneeded = () => opening.result.createObjectStore("cells");
    opening.onsuccess = () => {
        const writing = opening.result.transaction("cells", "readwrite");
        for (const [key, value] of cells) writing.objectStore("cells").put(key.startsWith("step") ? new Map(value) : value, key);
        writing.oncomplete = () => done(opening.result.close());
    };
})"""
ITEMS = """async () => {
    const { findDatabases, itemsIn, openStorage } = await import("./storage.js");
    const storage = await openStorage((await findDatabases(await (await fetch("v1/model")).json()))[0].name);
    return JSON.stringify(itemsIn(await storage.read().finally(storage.close)));
}"""
FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"
BETWEEN_DOWNLOADS = 0.12  # seconds; Chromium silently drops the eleventh of one second


def idle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def ready(page):
    """It is idle, or is waiting for the answer to a question."""
    page.locator("body[aria-busy=false], #choice[open]").first.wait_for(state="attached")


def press(page, name):
    ready(page)
    page.get_by_role("button", name=name, exact=True).first.click()
    idle(page)


def tick(page, label="Checked"):
    idle(page)
    page.get_by_label(label).check()
    idle(page)


def choose(page, control, option):
    idle(page)
    control.select_option(option)
    idle(page)


def give(page, files, to="#files"):
    idle(page)
    page.locator(to).set_input_files(files)
    ready(page)


def texts(page):
    idle(page)
    return page.locator("#list .text").all_text_contents()


def paste(page, text, layout="lines"):
    idle(page)
    page.locator("#text").fill(text if isinstance(text, str) else "\n".join(text))
    page.get_by_label("Divide by").select_option(layout)
    press(page, "Add")
    return page.locator("#list > li")


def drag(page, row, words):
    idle(page)
    text = row.locator(".text")
    text.evaluate(ENDS, words)
    page.evaluate(FRAMES)
    start, end = text.evaluate(ENDS, words)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    expect(page.locator("#hint")).to_have_text(f"Selected: “{words}”")


def mark(page, row, words, label):
    drag(page, row, words)
    page.get_by_label("Mark as").select_option(label)
    press(page, "Apply")


def type_in(page, control, text):
    idle(page)
    control.focus()
    control.press("Control+a")
    control.press("Delete")
    control.press_sequentially(text)
    control.press("Tab")
    idle(page)


def answer(page, button, text):
    press(page, button)
    page.locator("#dialog-text").fill(text)
    press(page, "Save")


def field(page, name):
    return page.locator(f"#record [name='{name}']").first


def downloaded(page, format=None, button="Download"):
    if format:
        page.get_by_label("Format").select_option(format)
    if page.context.browser.browser_type.name != "chromium":
        press(page, button)
        return _found_in_the_folder(page)
    began = time.monotonic()
    with page.expect_download() as download:
        press(page, button)
    text = download.value.path().read_text("utf-8-sig")
    download.value.delete()
    time.sleep(max(0, began + BETWEEN_DOWNLOADS - time.monotonic()))
    return text


def _found_in_the_folder(page):
    """Playwright reports no download of Firefox's. That is empty until its part takes its place."""
    for _ in range(600):
        files = list(page.context.downloads.iterdir())
        is_whole = len(files) == 1 and files[0].suffix != ".part"
        if is_whole and (text := files[0].read_text("utf-8-sig")):
            files[0].unlink()
            return text
        page.wait_for_timeout(50)
    pytest.fail("nothing was downloaded")


def results(page):
    return json.loads(downloaded(page, "json"))


def stored(page):
    """The items in the browser's database, in their order."""
    idle(page)
    return sorted(
        json.loads(page.evaluate(ITEMS)), key=lambda one: (one.get("order", []), one["id"])
    )


def reload(page):
    idle(page)  # an action is kept only once the server has answered it
    page.reload()
    idle(page)
