import pytest
import torch

from elcrf_allennlp.crf import chain
from elcrf_allennlp.crf.cpu import fused
from elcrf_allennlp.crf.cpu.scaled import ScaledPathSum
from elcrf_allennlp.crf.torch_backend import TorchBackend


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=["fused", "panels", "library", "torch"])
def backend(request, monkeypatch):
    """Runs a test on each way of computing a chain."""
    if request.param == "torch":
        monkeypatch.setattr(chain, "_backend_for", lambda device: TorchBackend)
    else:
        monkeypatch.setattr(fused, "SMALL", fused.SMALL if request.param == "fused" else 0)
        monkeypatch.setattr(
            ScaledPathSum, "_library_is_faster", lambda self: request.param == "library"
        )
    return request.param
