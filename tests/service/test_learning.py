""" "Learn from my labels", in a browser. A stored model stands in for the fit but in one test."""

import json
import socket
import sys
import threading

import pytest
import uvicorn

import elcrf_allennlp
from elcrf_allennlp.service import app, learning
from tests.helpers import FIXTURES, serving, written
from tests.service.browsing import (
    answer,
    downloaded,
    drag,
    expect,
    idle,
    paste,
    press,
    reload,
    results,
    texts,
    tick,
)

pytest.importorskip("allennlp")
MODEL = FIXTURES / "released/encoders_2/fitted.elcrf"
SETTINGS = dict.fromkeys(app.Settings.__annotations__) | {
    **{"labels": ["UNUSED", "STREET", "CITY"], "host": "127.0.0.1", "workers": 1},
    **{"allow_host": [], "allow_origin": [], "packages": []},
}
# It waits for a file that says whether to fail.
FIT = """import pathlib, shutil, sys, time
print("Training on the labels.", file=sys.stderr, flush=True)
while not (word := pathlib.Path(sys.argv[1])).exists(): time.sleep(0.05)
shutil.copy(sys.argv[3], word.with_name("given.jsonl"))
sys.exit(word.read_text()) if word.read_text() else shutil.copy(sys.argv[2], sys.argv[-1])"""
ROWS = [f"Deliver to {n} Giles Key in North Yvonneburgh" for n in (146, 147, 148)]


@pytest.fixture
def labelling(tmp_path, monkeypatch):
    command = [sys.executable, "-c", FIT, str(tmp_path / "word"), str(MODEL)]
    monkeypatch.setattr(learning, "COMMAND", command)
    server = uvicorn.Server(uvicorn.Config(app.as_set(SETTINGS), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def end_the_fit(folder, error=""):
    """The file appears whole, since the fit may be watching for it."""
    written(folder / "draft", error).replace(folder / "word")


def labels(page):
    return {one["text"]: [span["label"] for span in one["spans"]] for one in results(page)}


def test_a_model_reads_only_the_untouched_and_a_failed_fit_changes_nothing(
    browser_page, labelling, tmp_path
):
    with browser_page(labelling) as page:
        rows = paste(page, ROWS)
        drag(page, rows.first, "Giles Key")
        press(page, "STREET (2)")
        assert [one["probability"] for one in results(page)] == [1, 0, 0]
        press(page, "Learn from my labels")
        expect(page.locator("#learning")).to_contain_text("Training on the labels.")
        rows.nth(1).locator(".text").click()  # labelling goes on
        tick(page)
        reload(page)
        end_the_fit(tmp_path)
        expect(page.get_by_label("Least sure first")).to_be_checked()
        reload(page)
        expect(page.get_by_label("Least sure first")).to_be_checked()
        assert texts(page)[0] == ROWS[2]
        given = json.loads((tmp_path / "given.jsonl").read_text("utf-8"))
        assert given == {"text": ROWS[0], "label": [[15, 24, "STREET"]]}

        rows.last.locator(".text").click()
        answer(page, "Edit text", mended := ROWS[1].replace("Giles", "Gilles"))
        expected = {ROWS[0]: ["STREET"], mended: [], ROWS[2]: ["NUMBER", "STREET", "CITY"]}
        assert labels(page) == expected
        saved = map(json.loads, downloaded(page, button="Save for training").splitlines())
        assert [len(one["label"]) for one in saved] == [1, 0]
        keys = page.locator("[data-do=mark]").all_text_contents()
        assert keys == ["UNUSED (1)", "STREET (2)", "CITY (3)", "no field (0)"]

        end_the_fit(tmp_path, "no example has a labelled span")
        press(page, "Learn from my labels")
        expect(page.locator("#learning")).to_contain_text("nothing has changed: no example has")
        assert labels(page) == expected
        with page.expect_download() as download:
            press(page, "Download the model")
        assert download.value.path().read_bytes() == MODEL.read_bytes()
        download.value.delete()


@pytest.mark.parametrize(
    "flags", [{"host": "0.0.0.0"}, {"workers": 2}, {"allow_host": ["a.example"]}, {"labels": None}]
)
def test_only_the_machines_own_user_is_offered_it(flags):
    assert app._may_learn(SETTINGS) and not app._may_learn(SETTINGS | flags)


@pytest.mark.release
def test_labelling_from_nothing_to_a_model(browser_page):
    lines = (FIXTURES / "addresses/synthetic_train.jsonl").read_text("utf-8").splitlines()
    tasks = [task for task in map(json.loads, lines) if task["text"][0].isdigit()][:21]
    with serving("--labels", "STREET,CITY,UNUSED") as (address, _), browser_page(address) as page:
        rows = paste(page, [task["text"] for task in tasks])
        for i, task in enumerate(tasks[:-1]):
            for start, end, label in (one for one in task["label"] if one[2] in ("STREET", "CITY")):
                drag(page, rows.nth(i), task["text"][start:end])
                page.keyboard.press("1" if label == "STREET" else "2")
                idle(page)
        press(page, "Learn from my labels")
        expect(page.locator("#learning")).to_contain_text("Span F1 is", timeout=900_000)
        expect(page.get_by_label("Least sure first")).to_be_checked()
        least_sure = results(page)[0]
        with page.expect_download() as download:
            press(page, "Download the model")
        (own,) = elcrf_allennlp.load(download.value.path()).many([tasks[-1]["text"]])
    assert least_sure["text"] == own["text"] and least_sure["tags"] == own["tags"] and own["spans"]
