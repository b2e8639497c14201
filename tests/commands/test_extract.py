import json

import pytest

from elcrf_allennlp.jobs import job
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


def test_a_killed_job_resumes_after_files_of_several_patients(
    handover_archive, tmp_path, monkeypatch
):
    both = (FIXTURES / "note.txt").read_text() + "Ian Roe, 40 years old, bed 9, under Dr Lee."
    for number in range(20):
        written(tmp_path / f"in/{number}.txt", both)
    command, render = (
        ("extract", handover_archive, tmp_path / "in", "-o", tmp_path / "out.jsonl"),
        job._render,
    )
    with monkeypatch.context() as patch:
        patch.setattr(job, "_render", lambda *given: render(*given) if given[-1][4:] else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            elcrf(*command)
    assert elcrf(*command) == 0
    forms = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [form["line"] for form in forms] == [1, 4] * 20


@pytest.mark.release
def test_an_archive_works_on_several_processes(citation_archive, capsys):
    found = []
    for jobs in (1, 2):
        assert elcrf("extract", citation_archive, FIXTURES / "references.txt", "-j", jobs) == 0
        found.append(capsys.readouterr().out)
    assert found[0] == found[1] != ""
