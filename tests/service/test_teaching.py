"""The whole loop in a browser: correct, save for training, train, serve, and see it learned."""

import pytest

from tests.helpers import elcrf, references, serving, written
from tests.service.browsing import (
    downloaded,
    mark,
    paste,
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
        path = written(tmp_path / "corrections.txt", downloaded(page, button="Save for training"))
    assert elcrf("finetune", path, "-o", tmp_path / "mine.elcrf", "--steps", 40) == 0
    with serving(tmp_path / "mine.elcrf") as (taught, _), browser_page(taught) as page:
        paste(page, texts[3])
        assert results(page)[0]["record"]["collection-title"] == "Shelf Yew"
