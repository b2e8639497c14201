import errno
import os
import re
import shutil
import subprocess
import sys

import pytest
import torch
import torchcrf
import transformers
from allennlp.modules.conditional_random_field import ConditionalRandomField, allowed_transitions
from torch.testing import assert_close

from elcrf_allennlp.crf import LowRankLatentCRF, chain
from elcrf_allennlp.crf.cpu.compile import kernel
from elcrf_allennlp.crf.torch_backend import TorchBackend
from elcrf_allennlp.engine.labels.schemes import Scheme
from tests.crf.oracles import random_case
from tests.helpers import ROOT


@pytest.mark.parametrize("constrained", [False, True])
def test_one_state_a_label_is_allennlps_crf(backend, constrained):
    labels = dict(enumerate(["O", "B-a", "I-a", "B-b", "I-b"]))
    constraints = allowed_transitions("BIO", labels) if constrained else None
    ours, theirs = (
        LowRankLatentCRF([1] * 5, None, constraints),
        ConditionalRandomField(5, constraints),
    )
    ours.transitions, ours.start_scores = theirs.transitions, theirs.start_transitions
    ours.end_scores = theirs.end_transitions
    emissions = torch.randn(6, 9, 5, requires_grad=True)
    mask = torch.arange(9) < torch.tensor([9, 1, 4, 9, 2, 7])[:, None]
    paths = ours(emissions, mask).viterbi()
    assert [row[row >= 0].tolist() for row in paths] == [
        p for p, _ in theirs.viterbi_tags(emissions, mask)
    ]
    if not constrained:  # AllenNLP's loss ignores its constraints
        gold, inputs = torch.randint(5, (6, 9)), [emissions, theirs.transitions, ours.end_scores]
        a, b = ours(emissions, mask).log_prob(gold).sum(), theirs(emissions, gold, mask)
        assert_close((a, torch.autograd.grad(a, inputs)), (b, torch.autograd.grad(b, inputs)))


def test_transition_counts_are_the_gradient_of_log_z(backend):
    case = random_case(1, [2, 3], time=6, rank=None)
    (gradient,) = torch.autograd.grad(case.chain().log_partition.sum(), case.crf.transitions)
    assert_close(case.chain().transition_counts, gradient)


def every_answer(case, labels, spans, inside):
    found = case.chain()
    loss = found.log_prob(labels)
    return [
        *(loss, case.gradients(loss, loss.new_ones(3)), found.marginals, found.entropy),
        *(found.viterbi(), found.posterior_decode(), found.constrained(labels).viterbi()),
        *(found.span_probability(spans, inside), found.nbest(2)[0].labels),
        found.sample(2, torch.Generator().manual_seed(0)),
    ]


@pytest.mark.skipif(not hasattr(torch, "set_default_device"), reason="needs torch 2")
def test_the_torch_path_agrees_and_makes_every_tensor_on_its_inputs_device(monkeypatch):
    case = random_case(3, [4, 20, 1, 9], time=12, dtype=torch.float32)
    case.mask[:] = True
    arguments = case.chain().viterbi(), torch.tensor([[1, 2, 4]]), torch.tensor([[1, 1, 0, 0]]) > 0
    compiled = every_answer(case, *arguments)
    monkeypatch.setattr(chain, "_backend_for", lambda device: TorchBackend)
    with torch.device("meta"):  # a tensor made without a device would now be unusable
        plain = every_answer(case, *arguments)
    assert_close(plain, compiled, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([2, 0],), "at least one state"),
        (([2], 0), "rank"),
        (([1, 1], None, [(0, 4)]), r"constraint \(0, 4\)"),
        (([20_000],), "over the limit"),
    ],
)
def test_bad_construction(arguments, message):
    with pytest.raises(ValueError, match=message):
        LowRankLatentCRF(*arguments)


def test_the_documented_example_runs_without_allennlp_and_after_a_fork():
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/layer.md").read_text("utf-8"), re.S)[
        1
    ]
    after = """
import os, sys
assert "allennlp" not in sys.modules
expected = chain.viterbi().tolist()
child = os.fork()
if child == 0:
    torch.set_num_threads(1)
    again = crf(emissions.detach(), mask)
    again.log_prob(labels).sum().backward()
    os._exit(int(again.viterbi().tolist() != expected))
assert os.waitpid(child, 0)[1] == 0
"""
    subprocess.run([sys.executable, "-c", example + after], check=True, timeout=300)


@pytest.mark.parametrize("home_is_writable", [True, False])
@pytest.mark.release
def test_an_install_that_cannot_be_written_to(tmp_path, home_is_writable):
    copy = tmp_path / "elcrf_allennlp"
    shutil.copytree(ROOT / "elcrf_allennlp", copy, ignore=shutil.ignore_patterns("__pycache__"))
    blocker = copy / "crf/cpu/__pycache__"
    blocker.touch()  # a file in the folder's place stops even root
    home = str(tmp_path / "home" if home_is_writable else blocker)
    code = (
        "import torch, elcrf_allennlp.crf as c; print(c.__file__);"
        "c.LowRankLatentCRF([2])(torch.zeros(1, 3, 2))"
    )
    environment = {**os.environ, "HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert found.decode().startswith(str(copy))
    assert bool(list(tmp_path.rglob("*.nbi"))) == home_is_writable


def test_flat_constraints_are_allennlps():
    labels = ["O", "B-a", "I-a", "B-b", "I-b"]
    assert set(Scheme().constraints(labels)) - {(5, 6)} == set(
        allowed_transitions("BIO", dict(enumerate(labels)))
    )


def test_the_documented_hugging_face_model_skips_minus_100():
    names = {}
    exec(
        re.findall(r"```python\n(.*?)```", (ROOT / "docs/layer.md").read_text("utf-8"), re.S)[1],
        names,
    )
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "intermediate_size": 8}
    encoder = transformers.BertModel(transformers.BertConfig(9, num_hidden_layers=1, **sizes))
    model = names["Tagger"](encoder, num_labels=3).eval()
    ids, labels = torch.tensor([[1, 4, 5, 6, 2]]), torch.tensor([[-100, 1, -100, 2, -100]])
    loss = model(ids, torch.ones_like(ids), labels)["loss"]
    emissions = model.head(encoder(ids).last_hidden_state)[:, [1, 3]]
    assert_close(loss, -model.crf(emissions).log_prob(torch.tensor([[1, 2]]))[0])
    loss.backward()
    assert encoder.embeddings.word_embeddings.weight.grad.any()


def test_pytorch_crfs_weights():
    theirs, emissions = torchcrf.CRF(4, batch_first=True), torch.randn(3, 6, 4)
    for parameter in theirs.parameters():
        parameter.data.normal_()
    ours = LowRankLatentCRF.from_pytorch_crf(theirs.state_dict())(emissions)
    labels = torch.randint(4, (3, 6))
    assert_close(ours.log_prob(labels), theirs(emissions, labels, reduction="none"))
    assert ours.viterbi().tolist() == theirs.decode(emissions)


@pytest.mark.parametrize("chains", [(), (2,)])
def test_a_chain_keeps_its_answers_when_its_inputs_change_in_place(chains):
    crf = LowRankLatentCRF([2, 1], chains=chains)
    emissions, mask = torch.randn(2, 5, crf.num_emissions), torch.ones(2, 5, dtype=torch.bool)
    expected, later = crf(emissions, mask).marginals, crf(emissions, mask)
    emissions.mul_(9)
    mask[:, 3:] = False
    crf.end_scores.data[0] += 5
    assert_close(later.marginals, expected)


@pytest.mark.skipif(not hasattr(torch, "func"), reason="this torch has no torch.func")
def test_a_functional_transform_gets_a_clear_error():
    crf = LowRankLatentCRF([2, 1])
    with pytest.raises(RuntimeError, match="torch.func.*Use backward"):
        torch.func.grad(lambda scores: crf(scores).log_partition.sum())(torch.randn(1, 4, 3))


def test_a_cache_that_cannot_be_written_stops_nothing(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def double(x):
        return 2 * x

    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile.save", full)
    assert kernel(double)(2) == 4
