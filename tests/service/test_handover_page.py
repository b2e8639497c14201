"""The page with a handover model."""

import csv
import io
import json

import httpx
import pytest

from elcrf_allennlp.handover.shapes import Added, EditedSpan, Edits, Form, Value
from tests.helpers import FIXTURES, elcrf, serving
from tests.service.browsing import (
    RESTORE,
    answer,
    choose,
    downloaded,
    expect,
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

pytest.importorskip("allennlp")
FIRST = "Odette Larkspur, 67 years old, bed 4, under Dr Mensah.\nHold warfarin if she bleeds. Obs stable."
SECOND = "Ian Roe, 40 years old, bed 9, under Dr Lee. He slept well."
STORED = """async () => [
    (await indexedDB.databases()).length + (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).length,
    localStorage.length,
    sessionStorage.length,
]"""

RESTORE_FILE = """async (text) => {
    const file = await (await navigator.storage.getDirectory()).getFileHandle("elcrf notes 3.json", { create: true });
    const stream = await file.createWritable();
    await stream.write(text);
    await stream.close();
}"""


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    path = tmp_path_factory.mktemp("ward") / "handover.elcrf"
    assert elcrf("export", FIXTURES / "released/format_1/handover.tar.gz", "-o", path) == 0
    with serving(path) as (address, _):
        yield address


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.release)])
def page(browser_page, ward, request):
    with browser_page(ward, request.param) as found:
        yield found


def test_a_nurse_overrules_values_and_marks(page):
    row = paste(page, f"{FIRST} Chest is wheezy, CT booked.", "auto").first
    mark(page, row, "warfarin", "Medication_Medicine")
    assert "warfarin (CHECK" in downloaded(page, "wide-csv")
    choose(page, page.get_by_label("Whether warfarin is negated"), "negated")
    type_in(
        page,
        page.locator(".value", has=page.get_by_label("Whether warfarin is")).get_by_label(
            "Medication: Medicine"
        ),
        "Coumadin",
    )
    mark(page, row, "bleeds", "MyShift_Wounds/Skin")
    for format in ("wide-csv", "csv", "fhir", "html"):
        assert "NEGATED: Coumadin" in downloaded(page, format)
    press(page, "Take out bleeds")
    assert "bleeds" not in [span["text"] for span in results(page)[0]["spans"]]
    assert results(page)[0]["review"]
    tick(page)
    (note,) = csv.DictReader(io.StringIO(downloaded(page, "wide-csv")))
    assert not note["For review"] and "NEGATED: Coumadin" in note["Medication: Medicine"]
    assert "warfarin\tMedication_Medicine" in downloaded(page, button="Save for training")


def test_the_cut_between_patients_is_shown_and_moved(page):
    paste(page, f"{FIRST} {SECOND}", "auto")
    assert [text.strip() for text in texts(page)] == [FIRST, SECOND]
    tick(page)
    press(page, "Join with next")
    expect(page.get_by_label("Checked")).not_to_be_checked()
    expect(page.locator("#form > :first-child")).to_contain_text("more than one patient")
    press(page, "Divide by patient")
    assert texts(page) == [FIRST, SECOND]
    press(page, "Move the last sentence down")
    assert texts(page) == [FIRST.removesuffix(" Obs stable."), f"Obs stable. {SECOND}"]
    press(page, "Move the next sentence up")
    assert [one["text"] for one in results(page)] == [FIRST, SECOND]


def test_nothing_is_stored_unless_asked_and_clear_leaves_nothing(page):
    paste(page, FIRST, "auto")
    expect(page.locator("#form")).to_contain_text("Medication")
    page.locator("#form textarea").first.fill("Half typed")
    page.locator("#text").fill(SECOND)
    idle(page)
    assert page.evaluate(STORED) == [0, 0, 0]
    reload(page)
    assert not texts(page) and "Half typed" not in page.content()
    paste(page, FIRST, "auto")
    tick(page, "Keep the notes")
    reload(page)
    assert texts(page) == [FIRST]
    other = page.context.new_page()
    other.goto(page.url)
    idle(other)
    assert texts(other) == [FIRST]
    page.bring_to_front()
    page.locator("#text").press_sequentially("Mrs Larkspur")
    press(page, "Clear")
    page.keyboard.press("Control+z")
    page.locator("#text").press("Control+z")
    idle(page)
    expect(other.locator("#list > li")).to_have_count(0)
    assert page.evaluate(STORED) == [0, 0, 0] and "Larkspur" not in page.content()
    assert not page.locator("#text").input_value()


def test_a_typed_value_stands_in_its_own_field_and_the_tick_stays(page):
    row = paste(page, "Seen by Dr van\nBerg in bed 12. Wound is dry. Give no milk.", "auto").first
    mark(page, row, "van\nBerg", "PatientIntroduction_UnderDr_Lastname")
    mark(page, row, "bed 12", "PatientIntroduction_CurrentBed")
    tick(page)
    type_in(page, page.get_by_label("introduction: Current bed").first, "12 B")
    type_in(page, page.get_by_label("introduction: Under Dr: last name"), "van der Berg")
    (note,) = csv.DictReader(io.StringIO(downloaded(page, "wide-csv")))
    assert note["Patient introduction: Current bed"] == "12 B"
    assert note["Patient introduction: Under Dr: last name"] == "van der Berg"
    expect(page.get_by_label("Checked")).to_be_checked()
    expect(page.locator("#form")).to_contain_text("Give no milk.")


def shown(page):
    (note,) = results(page)
    values = [one for fields in note["record"].values() for some in fields.values() for one in some]
    return {(one["label"].partition("_")[2], one["shown"]) for one in (*values, *note["review"])}


def test_values_stand_side_by_side_and_a_mark_moves_no_other(page):
    row = paste(
        page, "Ian Roe, 40 years old. Reacts to kiwi latex and tape. Slept well.", "auto"
    ).first
    mark(page, row, "Reacts to kiwi latex and tape", "PatientIntroduction_Allergy")
    others = shown(page) - {("Allergy", "Reacts to kiwi latex and tape")}
    mark(page, row, "latex", "PatientIntroduction_Allergy")
    mark(page, row, "kiwi", "PatientIntroduction_Allergy")
    mark(page, row, "Reacts to", "Appointment/Procedure_Hospital")  # which the model lacks
    allergies = {("Allergy", name) for name in ("kiwi", "latex", "tape")}
    assert shown(page) == {*others, *allergies, ("Hospital", "Reacts to")}


def test_what_is_typed_outlasts_a_new_reading_and_the_tick_does_not(page):
    row = paste(page, "Give warfarin if well. Quiet night.", "auto").first
    mark(page, row, "warfarin", "Medication_Medicine")
    expect(page.locator("#form mark").first).to_have_text("if")
    choose(page, page.get_by_label("Whether warfarin is negated"), "quoted")
    type_in(page, page.get_by_label("Medication: Medicine"), "Coumadin")
    type_in(page, page.get_by_label("introduction: Gender"), "F")
    assert '"code": "female"' in downloaded(page, "fhir")
    tick(page)
    press(page, "Other readings")
    page.locator("[data-do=useReading]").first.click()
    idle(page)
    expect(page.get_by_label("Checked")).not_to_be_checked()
    assert shown(page) >= {("Gender", "F"), ("Medicine", "Coumadin")}
    tick(page)
    answer(page, "Edit text", "Give warfarin if well. Warfarin ceased.")
    expect(page.get_by_label("Checked")).not_to_be_checked()
    assert shown(page) >= {("Gender", "F"), ("Medicine", "Coumadin (CHECK)")}
    assert "stated" not in page.locator("#panel").text_content().lower()


def test_a_browser_that_cannot_write_the_file_is_not_offered_it_and_clear_asks(page):
    page.evaluate(RESTORE_FILE, "")  # as ticking the box there left it
    page.add_init_script(
        "delete FileSystemFileHandle.prototype.createWritable; confirm = () => false"
    )
    reload(page)
    expect(page.get_by_label("Keep the notes")).to_be_hidden()
    paste(page, FIRST, "auto")
    press(page, "Clear")
    assert texts(page) == [FIRST]


def test_the_file_of_notes_of_the_third_release_opens_whole(page):
    def given(notes):
        keys = ("label", "text", "start", "edits")
        return [
            (one["text"], [[s.get(key) for key in keys] for s in one["spans"]]) for one in notes
        ]

    folder = FIXTURES / "released/page_3"
    page.evaluate(RESTORE_FILE, (folder / "notes.json").read_text("utf-8"))
    reload(page)
    download = json.loads((folder / "notes_download.json").read_text("utf-8"))
    assert given(results(page)) == given(download)
    sheet = downloaded(page, "wide-csv")
    for said in ("NEGATED: Coumadin", "digoxin (CHECK) (CONFLICT)", "5 mg (for digoxin)", "4 B"):
        assert said in sheet
    assert "aspirin (CHECK)" in sheet and "NEGATED: aspirin" not in sheet  # no person had set that
    expect(page.locator("#list > li").last).to_contain_text("✓ checked")
    press(page, "Redo")
    assert len(texts(page)) == 1


def test_notes_in_the_database_of_the_second_release_move_to_their_file(page):
    page.evaluate(
        RESTORE, json.loads((FIXTURES / "released/page_2/handover.json").read_text("utf-8"))
    )
    for _ in range(2):
        reload(page)
        assert "NEGATED: Coumadin" in downloaded(page, "wide-csv")
    assert page.evaluate("indexedDB.databases()") == []


def test_the_schemas_are_those_of_the_form(ward):
    named = httpx.get(f"{ward}/openapi.json", trust_env=False).json()["components"]["schemas"]
    for shape in (Form, Value, EditedSpan, Edits, Added):
        assert named[shape.__name__]["properties"].keys() == shape.__annotations__.keys()
    assert "Reference" not in named


def test_a_note_that_the_released_page_stored_opens(page):
    stored = json.loads((FIXTURES / "released/page_1/handover.json").read_text("utf-8"))
    page.evaluate("(stored) => Object.assign(localStorage, stored) && 0", stored)
    reload(page)
    reload(page)
    assert "warfarin" in downloaded(page, button="Save for training")
    expect(page.get_by_label("Keep the notes")).to_be_checked()
    press(page, "Clear")
    assert page.evaluate(STORED) == [0, 0, 0]


def test_a_doubt_about_the_division_outlasts_a_mark_and_a_tick(page):
    page.evaluate("""() => {
        const usual = window.fetch;
        window.fetch = async (path, options) => {
            const reply = await usual(path, options);
            if (path !== "v1/page/paste") return reply;
            const doubt = '"keys": {"division": "a doubtful cut", ';
            return new Response((await reply.text()).replaceAll('"keys": {', doubt), reply);
        };
    }""")
    row = paste(page, SECOND, "file").first
    mark(page, row, "slept", "MyShift_Status")
    tick(page)
    expect(page.locator("[data-key=warning]")).to_contain_text("a doubtful cut")
    assert "a doubtful cut" in downloaded(page, "wide-csv")


def test_a_program_fills_the_form_again(ward):
    span = {"label": "Medication_Medicine", "start": 5, "end": 13, "confidence": 0.9}
    note = {
        "text": "Hold warfarin.",
        "spans": [span | {"text": "warfarin", "edits": {"negated": True}}],
    }

    def with_an_allergy(wording):
        added = [{"label": "PatientIntroduction_Allergy", "edits": {"wording": wording}}]
        return httpx.post(
            f"{ward}/v1/form", json=note | {"added": added}, timeout=60, trust_env=False
        )

    record = with_an_allergy("kiwi").json()["record"]
    assert record["Medication"]["Medicine"][0]["shown"] == "NEGATED: warfarin"
    assert record["PatientIntroduction"]["Allergy"][0]["shown"] == "kiwi"
    assert "needs a `wording`" in with_an_allergy(" ").json()["error"]
