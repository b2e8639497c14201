"""After any actions, the screen and the downloads are what the stored inputs give afresh."""

import csv
import io
import json
import random
import re

import pytest

import elcrf_allennlp
from elcrf_allennlp.references.writers.report import flat
from elcrf_allennlp.web.desk import Wanted
from tests.helpers import references, written
from tests.service.browsing import (
    answer,
    downloaded,
    expect,
    give,
    idle,
    paste,
    press,
    reload,
    stored,
)

parse = elcrf_allennlp.load()
SOME = references(30)
DASH = "———. (2003). Tides and trade. Oxford: Blackwell."
# Two copies, one repeat in other words, and two doubtful pairs.
LIST = [
    *(SOME[0], DASH, SOME[1], SOME[2], SOME[0], f"{SOME[1]} doi:10.1000/x"),
    *(SOME[2].replace("1952", "1953").replace("3(3), 102-122", "4(1), 7-30"), SOME[3]),
    SOME[3].replace("4(4)", "5(4)"),
]
SCREEN = """() => [...document.querySelectorAll("#list > li")].map((row) => {
    row.querySelector(".text").focus();
    const all = (node, which) => [...node.querySelectorAll(which)];
    return {
        text: row.querySelector(".text").textContent,
        checked: row.querySelector(".where").textContent.includes("✓"),
        spans: all(row, ".text span").map((span) => span.textContent),
        record: Object.fromEntries(all(document, "#record .row > [name]").filter((one) => one.value).map((one) => [one.name, one.value])),
        families: all(document, "[data-role=author] :is([data-part=family], [data-part=literal])").map((one) => one.value).filter(Boolean),
        mentions: all(document, "[data-do=takeOut]").length || 1,
    };
})"""


class Person:
    """Acts at random, and remembers what must then hold whatever else is done."""

    def __init__(self, page, rng, library):
        self.page, self.rng, self.library, self.step = page, rng, library, 0

    def act(self, move):
        self.step += 1
        rows = self.page.locator("#list .text")
        if not rows.count():
            return self.filter()
        rows.nth(self.rng.randrange(rows.count())).focus()
        getattr(self, move)()
        idle(self.page)

    def _press(self, selector):
        found = self.page.locator(f"{selector}:enabled")
        if found.count():
            found.nth(self.rng.randrange(found.count())).click()

    def _select(self):
        for _ in range(self.rng.randint(2, 16)):
            self.page.keyboard.press("ArrowRight")
        self.page.keyboard.press("Shift+ArrowRight")

    def mark(self):
        self._select()
        self.page.get_by_label("Mark as").select_option(self.rng.choice(["title", "note", "O"]))
        press(self.page, "Apply")

    def type(self):
        values = {"title": f"Typed {self.step}", "page": "512–531", "issued": "1961", "volume": ""}
        name = self.rng.choice(list(values))
        if (box := self.page.locator(f"#record .row > [name='{name}']")).count():
            box.fill(values[name])
            box.press("Tab")

    def tick(self):
        self.page.get_by_label("Checked").click()

    def retype(self):
        text = self.page.locator(".active .text").text_content()
        new = self.rng.choice([text.replace("northern", "nothern"), f"{text} Vol. {self.step}."])
        answer(self.page, "Edit text", new)

    def split(self):
        self._select()
        self._press("[data-do=split]")
        while self.page.locator("body[aria-busy=true]").count():
            if self.page.locator("#choice[open]").count():
                self.page.locator("#choices button").nth(self.rng.randrange(2)).click()

    def join(self):
        self._press("[data-do=join]")

    def insert(self):
        answer(self.page, "Insert below", self.rng.choice([DASH, SOME[1], SOME[9]]))

    def remove(self):
        if self.page.locator("#list > li").count() > 4:
            self._press("[data-do=remove]")

    def add(self):
        paste(self.page, [SOME[self.step % 3].replace("Berg", f"Berg{'h' * self.step}")])

    def merge(self):
        self._press("[data-do=merge]")

    def take_out(self):
        if (merged := self.page.locator("#list > li", has_text="listed")).count():
            merged.first.locator(".text").focus()
            self._press("[data-do=takeOut]")

    def say(self):
        self._press("[data-do=answer]")

    def check(self):
        give(self.page, self.library, "#library")
        expect(self.page.locator("#matched")).to_be_visible()

    def filter(self):
        if self.page.locator("#only-new").is_visible():
            self.page.locator("#only-new").click()

    def undo(self):
        if self.step > 3:
            self._press("[data-do=undo]")

    def redo(self):
        self._press("[data-do=redo]")

    def reload(self):
        reload(self.page)


MOVES = [name for name in vars(Person) if name[0] != "_" and name != "act"]


def rounded(text):
    """A confidence differs by about 1e-6 with the other texts in its batch."""
    return re.sub(
        r"\b[01]\.\d+(e-\d+)?|\d+%", "#", text.removeprefix("\ufeff").replace("\r\n", "\n")
    )


def assert_the_screen_is(page, results, work):
    screen = page.evaluate(SCREEN)
    assert [one["text"] for one in screen] == [one["text"] for one in results]
    for shown, result in zip(screen, results, strict=True):
        record = result["record"]
        boxes = {k: flat(v) for k, v in record.items() if not isinstance(v, list) and k != "id"}
        assert shown["record"] == boxes
        assert shown["spans"] == [span["text"] for span in result["spans"]]
        names = [one.get("family") or one["literal"] for one in record.get("author", ())]
        assert shown["families"] == names
        assert shown["mentions"] == len(result.get("sources", [0]))
    for source in (item for item in work if item["kind"] == "source"):
        count = sum(item.get("source") == source["id"] for item in work)
        assert f"{source['name']}: {count} ref" in page.locator("#sources").text_content()


def assert_the_commands_agree(desk, work, results, only_new, library):
    """By what the command line runs, and not by the desk."""
    if only_new:
        verdicts = {one["match"]["status"] for one in parse.match(results, library)}
        assert verdicts <= {"not-found"}
    entries = desk.view(work)["entries"]
    home = {id: number for number, entry in enumerate(entries) for id in entry["rows"]}
    assert sorted(home) == sorted(item["id"] for item in work if item["kind"] == "row")
    for said in (item for item in work if item.get("answer") == "different"):
        assert len({home.get(id, id) for id in said["rows"]}) == 2


@pytest.mark.parametrize(
    ("seed", "rounds"),
    [(1, 1), *(pytest.param(seed, 3, marks=pytest.mark.release) for seed in range(2, 7))],
)
def test_after_any_actions_the_page_is_what_its_inputs_give(
    browser_page, address, tmp_path, seed, rounds
):
    rng, library = random.Random(seed), str(tmp_path / "library.bib")
    parse.write(parse([SOME[0], SOME[3], SOME[9]]), library)
    moves = ["merge", "check", *rng.sample(MOVES * rounds, rounds * len(MOVES))]
    with browser_page(address) as page:
        paste(page, LIST, "auto")
        person, formats = Person(page, rng, library), list(parse.task.formats)
        for number, move in enumerate(moves, 1):
            person.act(move)
            error = page.get_by_role("alert").text_content()
            assert not error, (move, error)
            work, only_new = stored(page), page.locator("#only-new").is_checked()
            assert not re.search(r'"(result|tags|sources|match)"', json.dumps(work))
            desk = parse.task.desk(parse)  # a new one remembers nothing
            results = json.loads(desk.written(work, Wanted("json", only_new=only_new)))
            assert_the_screen_is(page, results, work)
            assert_the_commands_agree(desk, work, results, only_new, library)
            wanted = formats if number == len(moves) else [formats[number % len(formats)]]
            for format in wanted if results else ():
                afresh = desk.written(work, Wanted(format, only_new=only_new))
                assert rounded(downloaded(page, format)) == rounded(afresh), (
                    moves[:number],
                    format,
                )
        if page.locator("[data-do=teach]").is_enabled():
            assert downloaded(page, button="Save for training") == desk.taught(work)


def test_untouched_rows_are_downloaded_as_the_command_writes_them(browser_page, address, tmp_path):
    path = written(tmp_path / "a.txt", "\n".join([*LIST, "Ibid., p. 4."]))
    library = str(tmp_path / "library.bib")
    parse.write(parse([SOME[0]]), library)
    read = [one | {"file": "a.txt"} for one in parse.files(path)]
    expected = parse.match(parse.merge(read), library)
    with browser_page(address) as page:
        give(page, path)
        press(page, "Merge repeats")
        give(page, library, "#library")
        expect(page.locator("#matched")).to_contain_text("Found: 1.")
        for format in ("bibtex", "ris", "csv", "audit"):
            parse.write(expected, text := io.StringIO(newline=""), format)
            assert rounded(downloaded(page, format)) == rounded(text.getvalue())
        pairs = list(csv.DictReader(io.StringIO(downloaded(page, button="Download the pairs"))))
    assert [[row["key-1"], row["key-2"]] for row in pairs] == [
        doubt["keys"] for doubt in parse.doubts(read)
    ]
    assert pairs
