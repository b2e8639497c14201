import json

import pytest

from tests.helpers import FIXTURES, browser_page, elcrf, serving, written


def test_a_handover_file_is_one_note(handover_archive, tmp_path, capsys):
    note = "\r\n" + (FIXTURES / "note.txt").read_text().replace("\n", "\r\n\r\n")
    paths = written(tmp_path / "a.txt", note), written(tmp_path / "empty.txt", " \n")
    assert elcrf("extract", handover_archive, *paths) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["text"] == note and found["spans"]
    assert all(note[span["start"] : span["end"]] == span["text"] for span in found["spans"])
    for kind, status, expected in (
        ("html", 0, "clinician"),
        ("csv", 0, "Ageinyears"),
        ("bibtex", 2, ""),
    ):
        assert elcrf("extract", handover_archive, paths[0], "-f", kind) == status
        assert expected in capsys.readouterr().out


def test_an_archive_works_on_several_processes(citation_archive, capsys):
    found = []
    for jobs in (1, 2):
        assert elcrf("extract", citation_archive, FIXTURES / "references.txt", "-j", jobs) == 0
        found.append(capsys.readouterr().out)
    assert found[0] == found[1] != ""


def test_the_page_shows_a_note_beside_its_form(handover_archive, tmp_path):
    expect = pytest.importorskip("playwright.sync_api").expect
    assert elcrf("export", handover_archive, "-o", tmp_path / "a.elcrf") == 0
    with serving(tmp_path / "a.elcrf") as (address, _), browser_page(address) as page:
        page.get_by_label("Paste text here").fill((FIXTURES / "note.txt").read_text("utf-8"))
        page.get_by_role("button", name="Parse").click()
        expect(page.locator("dl.form")).to_contain_text("Age in years67")
        expect(page.locator("dl.form")).to_contain_text("Discharge or transfer plan")
        expect(page.get_by_text("A clinician must review")).to_be_visible()
