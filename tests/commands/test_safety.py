"""What the commands must not do to a user's folder or processes."""

import errno
import json
import shutil
import signal
import tarfile

import pytest
from allennlp.models.archival import load_archive

from elcrf_allennlp import load
from elcrf_allennlp.models import archives
from tests.helpers import FIXTURES, TRAPS, config, elcrf, start, written

ARCHIVE = FIXTURES / "released/format_1/citation.tar.gz"


@pytest.mark.parametrize("command", ["extract", "predict"])
def test_only_the_files_that_the_user_names_are_run(tmp_path, command):
    for name in (*TRAPS, "listed", "named"):
        written(tmp_path / f"{name}.py", "open('ran', 'a').write(__name__)")
    written(tmp_path / ".allennlp_plugins", "listed\n")
    packages = ["--include-package", "named", "--include-package", "elcrf_allennlp"]
    process = start(command, ARCHIVE, FIXTURES / "references.txt", *packages, cwd=tmp_path)
    assert "confidence" in process.communicate(timeout=400)[0]
    assert (tmp_path / "ran").read_text() == "named"


def test_a_killed_cross_validation_takes_its_workers_along(tmp_path):
    settings = config("elcrf_columns", "num_epochs:: 5")
    path = written(tmp_path / "config.json", json.dumps(settings))
    with start(
        "cross-validate", path, "-s", tmp_path / "run", "--leave-one-out", "-j", 2
    ) as parent:
        while not list(tmp_path.glob("run/fold_*")):
            assert parent.stderr.read(1)
        parent.kill()
        parent.communicate(timeout=60)  # which ends when no worker holds the pipes
    assert parent.returncode == -signal.SIGKILL


def test_a_full_disk_is_no_damaged_archive(monkeypatch, capsys):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tarfile.TarFile, "extractall", full)
    assert elcrf("extract", ARCHIVE, FIXTURES / "references.txt") == 2
    message = capsys.readouterr().err
    assert "No space left" in message and "damaged" not in message


def test_an_archive_is_unpacked_once(monkeypatch):
    unpack, calls = tarfile.TarFile.extractall, []
    monkeypatch.setattr(
        tarfile.TarFile, "extractall", lambda *a, **k: calls.append(unpack(*a, **k))
    )
    assert elcrf("evaluate", ARCHIVE, FIXTURES / "citations/synthetic_dev.docs") == 0
    assert elcrf("predict", ARCHIVE, FIXTURES / "references.txt") == 0
    assert len(calls) == 2


def test_an_older_format_is_migrated_in_a_copy(tmp_path, monkeypatch):
    def migrate(folder):
        path = folder / "vocabulary/tokens.txt"
        path.write_text(path.read_text("utf-8").replace("\n.\n", "\nmigrated\n"), "utf-8")

    shutil.unpack_archive(ARCHIVE, tmp_path)
    monkeypatch.setattr(archives, "FORMAT_VERSION", 2)
    monkeypatch.setitem(archives.MIGRATIONS, 1, migrate)
    for model in (load(tmp_path).model._model, load_archive(ARCHIVE).model):
        assert "migrated" in model.vocab.get_token_to_index_vocabulary()
    assert "migrated" not in (tmp_path / "vocabulary/tokens.txt").read_text("utf-8")
