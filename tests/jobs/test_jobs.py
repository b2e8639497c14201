"""Large jobs: several processes, a cluster, and being killed."""

import os
import signal
import time
from functools import partial
from pathlib import Path

import pytest

from elcrf_allennlp.jobs import job
from tests.helpers import EXPORTED, elcrf, start, written


@pytest.fixture
def files(tmp_path):
    for name in range(6):
        lines = [f"Li, B. ({1990 + i % 3}). Ports {name}-{i}. London: Sage." for i in range(60)]
        written(tmp_path / f"in/{name}.txt", "\n".join([*lines[:9], "nul\0", *lines[9:]]))
    return tmp_path / "in"


def extract(files, name, *flags):
    assert elcrf("extract", EXPORTED, files, "-o", files.parent / name, *flags) == 1
    return (files.parent / name).read_bytes()


def test_workers_keep_the_order(files):
    assert extract(files, "two.bib", "--jobs", 2) == extract(files, "one.bib")


def test_a_dask_cluster(files):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster:
        found = extract(
            files, "far.bib", "--backend", "dask", "--address", cluster.scheduler_address
        )
    assert found == extract(files, "near.bib")


@pytest.mark.parametrize("ending", ["jsonl", "json", "bib", "csv", "html"])
def test_a_killed_job_resumes_and_repeats_nothing(files, monkeypatch, capsys, ending):
    render, sizes, name = job._render, [], f"out.{ending}"

    def dying(*arguments):
        sizes.append(len(arguments[-1]))
        if len(sizes) == 3:
            raise KeyboardInterrupt
        return render(*arguments)

    monkeypatch.setattr(job, "_render", dying)
    assert elcrf("extract", EXPORTED, files, "-o", files.parent / name) == 130
    for part in ("part", "journal"):  # as a kill in the middle of a write leaves them
        with (files.parent / f".{name}.{part}").open("a") as file:
            file.write('{"job": ')
    found = extract(files, name)
    assert sum(sizes) - sizes[2] == 6 * 61
    assert "6 could not be read" in capsys.readouterr().err
    assert sorted(os.listdir(files.parent)) == ["in", name]
    assert found == extract(files, f"whole.{ending}")


def test_a_job_whose_input_changed_starts_again(files, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.replace", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            extract(files, "out.jsonl")
    written(files / "0.txt", "Wu, C. (2010). Tides.")
    found = extract(files, "out.jsonl").splitlines()
    assert len(found) == 301 and b"Tides" in found[0]


def test_workers_end_with_a_killed_parent(tmp_path):
    source = written(tmp_path / "in.txt", "Li, B. (1999). Ports. London: Sage.\n" * 500_000)
    with start("extract", EXPORTED, source, "--jobs", 2) as parent:
        parent.stdout.readline()
        parent.kill()
        parent.communicate(timeout=60)  # which ends when no worker holds the pipes
    assert parent.returncode == -9


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs /proc to see the workers")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", ["parse", "serve"])
def test_a_signal_while_workers_start_prints_no_traceback(tmp_path, command, stop):
    source = written(tmp_path / "in.txt", "Li, B. (1999). Ports. London: Sage.\n" * 50_000)
    words = {"parse": [source, "--jobs", 2], "serve": ["--port", 0, "--workers", 2]}[command]
    hear = partial(signal.signal, stop, signal.SIG_DFL)  # a shell's background job ignores Ctrl-C
    with start(command, *words, start_new_session=True, preexec_fn=hear) as parent:
        children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
        while len(children.read_text().split()) < 2:  # the first only tracks resources
            time.sleep(0.01)
        time.sleep(0.1)
        os.killpg(parent.pid, stop)
        said = parent.communicate(timeout=60)[1].split()
    assert said == ["Stopped."] if command == "parse" else said[:-1] == ["Serving", "on"]
