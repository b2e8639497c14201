import pytest
import torch

from elcrf_allennlp.crf import chain
from elcrf_allennlp.crf.cpu.scaled import ScaledPathSum
from elcrf_allennlp.crf.torch_backend import TorchBackend


@pytest.fixture(params=["panels", "library", "torch"])
def backend(request, monkeypatch):
    """Runs a test on each way of computing a chain."""
    torch.manual_seed(0)
    if request.param == "torch":
        monkeypatch.setattr(chain, "_backend_for", lambda device: TorchBackend)
    else:
        monkeypatch.setattr(
            ScaledPathSum, "_library_is_faster", lambda self: request.param == "library"
        )
    return request.param
