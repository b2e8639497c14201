"""The whole loop in a browser: correct, save for training, train, serve, and see it learned."""

import json

import pytest

from tests.helpers import FIXTURES, elcrf, references, serving, written
from tests.service.browsing import (
    downloaded,
    drag,
    expect,
    idle,
    mark,
    paste,
    press,
    reload,
    results,
)

pytest.importorskip("allennlp")


@pytest.mark.release
def test_a_correction_is_learned_by_finetune(browser_page, address, tmp_path):
    texts = [
        f"{text} Shelf {word}."
        for text, word in zip(references(4), ("Oak", "Elm", "Ash", "Yew"), strict=True)
    ]
    with browser_page(address) as page:
        rows = paste(page, texts)
        assert "collection-title" not in results(page)[3]["record"]
        for i in range(3):
            mark(page, rows.nth(i), texts[i][-10:-1], "collection-title")
        path = written(tmp_path / "corrections.docs", downloaded(page, button="Save for training"))
    assert elcrf("finetune", path, "-o", tmp_path / "mine.elcrf", "--steps", 40) == 0
    with serving(tmp_path / "mine.elcrf") as (taught, _), browser_page(taught) as page:
        paste(page, texts[3])
        assert results(page)[0]["record"]["collection-title"] == "Shelf Yew"


@pytest.mark.release
def test_labelling_from_nothing_and_going_on_with_the_model(browser_page, tmp_path, monkeypatch):
    monkeypatch.setattr("elcrf_allennlp.fitting.planning._EPOCH", 100)
    lines = (FIXTURES / "addresses/synthetic_train.jsonl").read_text("utf-8").splitlines()
    tasks = [task for task in map(json.loads, lines) if task["text"][0].isdigit()][:9]
    with (
        serving("--labels", "STREET,CITY,UNUSED") as (address, first),
        browser_page(address) as page,
    ):
        rows = paste(page, [task["text"] for task in tasks])
        for i, task in enumerate(tasks[:-1]):
            for start, end, label in (
                span for span in task["label"] if span[2] in ("STREET", "CITY")
            ):
                drag(page, rows.nth(i), task["text"][start:end])
                page.keyboard.press("1" if label == "STREET" else "2")
                idle(page)
        path = written(tmp_path / "corrections.jsonl", downloaded(page, button="Save for training"))
        assert elcrf("fit", path, "-o", tmp_path / "mine.elcrf") == 0
        first.terminate()
        first.wait()
        with serving(tmp_path / "mine.elcrf", port=address.rpartition(":")[2]):
            reload(page)
            expect(rows).to_have_count(9)
            press(page, "Read the untouched again")
            page.get_by_label("Least sure first").check()
            least_sure = results(page)[0]
    assert least_sure["text"] == tasks[-1]["text"] and least_sure["spans"]
