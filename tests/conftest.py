import os
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("ELCRF_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "umass").is_dir():
        pytest.skip("the real corpora are absent: point ELCRF_DATA at them")
    return folder
