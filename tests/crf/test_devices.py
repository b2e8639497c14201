"""What the torch path would ask of a GPU, counted on the CPU."""

import pytest
import torch

from elcrf_allennlp.crf import chain, log_space, rescaled
from elcrf_allennlp.crf.torch_backend import TorchBackend
from tests.crf.oracles import random_case

pytestmark = pytest.mark.skipif(torch.__version__ < "2", reason="needs torch 2's dispatch modes")
WAITING = ("_local_scalar_dense", "nonzero", "masked_select", "unique", "equal", "repeat_inter")


@pytest.fixture
def watch(monkeypatch):
    """Runs a function, and gives the calls that made the host wait and the products' dtypes."""
    from torch.utils._python_dispatch import TorchDispatchMode

    monkeypatch.setattr(chain, "_backend_for", lambda device: TorchBackend)
    waits, dtypes, tolist = [], set(), torch.Tensor.tolist

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            name = function.__name__
            indices = args[1] if name.startswith(("index.", "index_put")) else ()
            by_mask = any(index is not None and index.dtype == torch.bool for index in indices)
            if by_mask or any(word in name for word in WAITING):
                waits.append(name)
            if "mm" in name:
                dtypes.add(args[0].dtype)
            return function(*args, **(kwargs or {}))

    def watch(function):
        waits.clear()
        with monkeypatch.context() as patch, Watch():
            patch.setattr(torch.Tensor, "tolist", lambda x: waits.append("tolist") or tolist(x))
            function()
        return len(waits), dtypes

    return watch


@pytest.mark.parametrize("time", [5, 60, 300])
@pytest.mark.parametrize("partial", [False, True])
def test_a_training_step_waits_twice_and_stays_in_float32(watch, time, partial):
    case = random_case(1, [3, 1, 9, 2, 6], time, batch=16, dtype=torch.float32)
    case.emissions.data *= 4
    labels = case.chain().sample()[0]
    labels = labels[..., None] == torch.arange(5) if partial else labels
    assert watch(lambda: case.chain().log_prob(labels).sum().backward()) == (2, {torch.float32})


def test_all_spans_share_one_pass(watch, monkeypatch):
    case = random_case(1, [3, 1, 9], 40, batch=1, dtype=torch.float32)
    case.mask[:] = True
    passes, begin = [], rescaled.RescaledPathSum.__init__
    monkeypatch.delattr(log_space.LogPathSum, "__init__")
    monkeypatch.setattr(rescaled.RescaledPathSum, "__init__", lambda *a: passes.append(begin(*a)))

    def ask(count):
        spans = torch.tensor([[0, t, t + 1 + t % 9] for t in range(count)])
        return watch(lambda: case.chain().span_probability(spans, torch.ones(count, 3) > 0))

    assert ask(30) == ask(1)
    assert len(passes) == 2
