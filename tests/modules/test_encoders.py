import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules.seq2seq_encoders import LstmSeq2SeqEncoder
from torch.testing import assert_close

from elcrf_allennlp.engine.text.features import hashed_rows
from elcrf_allennlp.modules.dropout import Dropout
from elcrf_allennlp.modules.encoders import BiLstm
from elcrf_allennlp.modules.window import WindowEncoder


@pytest.mark.parametrize("reach", [1, 3, 5, 9, 15])
def test_a_window_sees_exactly_its_reach(reach):
    torch.manual_seed(0)
    inputs = torch.randn(1, 41, 4, requires_grad=True)
    WindowEncoder(4, 32, reach)(inputs, torch.ones(1, 41, dtype=torch.bool))[0, 20].sum().backward()
    seen = inputs.grad[0].abs().sum(1).nonzero()[:, 0].tolist()
    assert seen == list(range(20 - reach // 2, 21 + reach // 2))


def test_padding_does_not_reach_into_a_window():
    encoder, inputs = WindowEncoder(4, 8, 15), torch.randn(1, 9, 4)
    mask = torch.arange(9)[None] < 3
    assert_close(encoder(inputs, mask)[:, :3], encoder(inputs[:, :3], mask[:, :3]))
    with pytest.raises(ConfigurationError, match="1, 3, 5"):
        WindowEncoder(4, 8, 4)


@pytest.mark.parametrize("words", [("Иванов", "Петров"), ("研究", "道路"), ("Müll", "Mull")])
def test_letters_of_any_script_keep_their_identity(words):
    a, b = hashed_rows(words)
    assert (a[:2] != b[:2]).all() and a[4] == b[4] and a.min() > 0


def test_hashed_ids_never_change():
    """Stored models depend on them."""
    pinned = [[2707296260, 1002204156, 3730670256, 574030252, 203401071, 1698137594]]
    assert hashed_rows(["ﬁn–1"]).tolist() == hashed_rows(["fin-1"]).tolist() == pinned


def test_bilstm_is_allennlps_packed_lstm():
    ours, theirs = BiLstm(3, 4, num_layers=2), LstmSeq2SeqEncoder(3, 4, 2, bidirectional=True)
    for layer in range(2):
        for suffix, lstm in (("", ours.forwards[layer]), ("_reverse", ours.backwards[layer])):
            for name, parameter in lstm.named_parameters():
                parameter.data = getattr(theirs._module, f"{name[:-1]}{layer}{suffix}").data
    inputs, mask = torch.randn(3, 6, 3), torch.arange(6) < torch.tensor([[2], [6], [1]])
    assert_close(ours(inputs, mask)[mask], theirs(inputs, mask)[mask])


def test_dropout_drops_its_share_in_every_lane_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(50_000, 4))
    assert_close((dropped == 0).float().mean(0), torch.full((4,), 0.3), atol=0.01, rtol=0)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
