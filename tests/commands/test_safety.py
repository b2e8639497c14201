"""What the commands must not do to a user's folder or processes."""

import errno
import json
import os
import pickle
import shutil
import signal
import tarfile

import pytest
import torch
from allennlp.models.archival import load_archive

from elcrf_allennlp import InputError, load
from elcrf_allennlp.models import archives
from tests.helpers import FIXTURES, TRAPS, config, elcrf, start, written

ARCHIVE = FIXTURES / "released/format_1/citation.tar.gz"


@pytest.mark.parametrize("command", ["extract", "predict"])
@pytest.mark.release
def test_only_the_files_that_the_user_names_are_run(tmp_path, command):
    for name in (*TRAPS, "listed", "named"):
        written(tmp_path / f"{name}.py", "open('ran', 'a').write(__name__)")
    written(tmp_path / ".allennlp_plugins", "listed\n")
    packages = ["--include-package", "named", "--include-package", "elcrf_allennlp"]
    process = start(command, ARCHIVE, FIXTURES / "references.txt", *packages, cwd=tmp_path)
    assert "confidence" in process.communicate(timeout=400)[0]
    assert (tmp_path / "ran").read_text() == "named"


@pytest.mark.release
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


class Planted:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def changed(change):
    def apply(folder):
        settings = json.loads((folder / "config.json").read_text("utf-8"))
        change(settings)
        written(folder / "config.json", json.dumps(settings))

    return apply


def nested(folder):
    inner = shutil.copytree(folder, folder.with_name("inner"))
    torch.save(Planted(), inner / "weights.th")
    changed(lambda c: c.update(model={"type": "from_archive", "archive_file": str(inner)}))(folder)


UNSAFE = {
    "mkdir": lambda folder: torch.save({"a": Planted()}, folder / "weights.th"),
    "zip format": lambda folder: written(folder / "weights.th", pickle.dumps(Planted())),
    "planted.Reader": changed(lambda c: c["dataset_reader"].update(type="planted.Reader")),
    "planted.Encoder": changed(lambda c: c["model"].update(encoder="planted.Encoder")),
    "planted.Words": changed(lambda c: c["vocabulary"].update(type="planted.Words")),
    "unheard_of": changed(lambda c: c["model"].update(type="unheard_of")),
    "trust_remote_code": changed(lambda c: c["model"].update(kwargs={"trust_remote_code": True})),
    "not JSON": lambda folder: written(folder / "config.json", "import 'other.jsonnet'"),
    "inner: its weights": nested,
}


@pytest.mark.parametrize("message", UNSAFE)
def test_an_archive_runs_no_code_of_its_own(tmp_path, monkeypatch, capsys, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(written(tmp_path / "planted.py", "open('ran', 'w')").parent)
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")  # as older torch behaves
    shutil.unpack_archive(ARCHIVE, tmp_path / "model")
    UNSAFE[message](tmp_path / "model")
    archive = shutil.make_archive("unsafe", "gztar", tmp_path / "model")
    with pytest.raises(InputError, match=message):
        load(archive)
    assert elcrf("evaluate", archive, FIXTURES / "citations/synthetic_dev.docs") == 2
    assert message in capsys.readouterr().err and not (tmp_path / "ran").exists()


def test_an_archive_writes_nothing_outside_its_folder(tmp_path):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(FIXTURES / "note.txt", f"../{tmp_path.name}-note.txt")
    with pytest.raises(InputError, match="lies outside"):
        load(tmp_path / "a.tar.gz")
