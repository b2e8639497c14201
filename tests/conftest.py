import json
import logging
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from elcrf_allennlp.outputs import labelled_files
from tests.helpers import ROOT, config, train

os.environ["ALLENNLP_LOG_LEVEL"] = "WARNING"
os.environ["OMP_NUM_THREADS"] = "1"
# No test downloads an encoder or finds one in the cache, unless it asks for `the_hub`.
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(ROOT / "runs" / "no_encoders")}
# Workers inherit the changed variables, so the first process hands on those that it was given.
_given = {name: os.environ[name] for name in OFFLINE.keys() & os.environ.keys()}
AS_GIVEN = json.loads(os.environ.setdefault("TESTS_HUB_AS_GIVEN", json.dumps(_given)))
os.environ.update(OFFLINE)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_record_in_the_users_cache(tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.getbasetemp() / "cache"
    monkeypatch.setattr(labelled_files, "user_cache_path", lambda _: cache)


@pytest.fixture(scope="session")
def real_data():
    def find(name):
        folder = os.environ.get("ELCRF_DATA")
        if not folder or not Path(folder, name).exists():
            pytest.skip(f"$ELCRF_DATA holds no {name}")
        return Path(folder, name)

    return find


@pytest.fixture
def the_hub(monkeypatch):
    """For the processes that the test starts."""
    for name in OFFLINE.keys() - AS_GIVEN.keys():
        monkeypatch.delenv(name)
    for name in OFFLINE.keys() & AS_GIVEN.keys():
        monkeypatch.setenv(name, AS_GIVEN[name])


@pytest.fixture(autouse=True)
def restore_logging():
    """AllenNLP's training command takes over the root logger and the exception hook, and the
    experiments silence a reader."""
    root = logging.getLogger()
    handlers, level, hook = root.handlers[:], root.level, sys.excepthook
    yield
    root.handlers[:], sys.excepthook = handlers, hook
    root.setLevel(level)
    logging.getLogger("elcrf_allennlp.sources.corpora").setLevel(logging.NOTSET)
    logging.disable(logging.NOTSET)


def trained(tmp_path_factory, name, changes):
    root = logging.getLogger()
    handlers = root.handlers[:]
    archive = train(config(name, changes), tmp_path_factory.mktemp(name))
    root.handlers[:] = handlers
    return archive


@pytest.fixture(scope="session")
def citation_archive(tmp_path_factory):
    changes = "hidden_size:: 48, num_epochs:: 5, learning_rate:: 0.01, dropout:: 0.2,"
    return trained(
        tmp_path_factory, "elcrf_citation", changes + "dataset_reader+: {max_instances: 500}"
    )


@pytest.fixture(scope="session")
def handover_archive(tmp_path_factory):
    return trained(tmp_path_factory, "elcrf_handover", "num_epochs:: 12, learning_rate:: 0.02")
