import json

import pytest

from tests.helpers import FIXTURES, elcrf, written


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


@pytest.mark.release
def test_an_archive_works_on_several_processes(citation_archive, capsys):
    found = []
    for jobs in (1, 2):
        assert elcrf("extract", citation_archive, FIXTURES / "references.txt", "-j", jobs) == 0
        found.append(capsys.readouterr().out)
    assert found[0] == found[1] != ""
