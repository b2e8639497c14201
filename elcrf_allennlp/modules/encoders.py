"""A BiLSTM that takes torch's fused CPU kernel, which packed sequences can't."""

import torch
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn


class SizedEncoder(Seq2SeqEncoder):
    _sizes: tuple[int, int]  # in and out

    @overrides
    def get_input_dim(self) -> int:
        return self._sizes[0]

    @overrides
    def get_output_dim(self) -> int:
        return self._sizes[1]


@Seq2SeqEncoder.register("bilstm")
class BiLstm(SizedEncoder):
    """Computes what AllenNLP's bidirectional `lstm` does, for rows padded on the right.

    Each direction runs over the padded batch, the backward one with every row reversed within its
    own length, so that padding always comes last and reaches no real token.
    """

    def __init__(
        self, input_size: int, hidden_size: int, num_layers: int = 1, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self._sizes = input_size, 2 * hidden_size
        inputs = [input_size, *[2 * hidden_size] * (num_layers - 1)]
        self.forwards = nn.ModuleList(nn.LSTM(size, hidden_size) for size in inputs)
        self.backwards = nn.ModuleList(nn.LSTM(size, hidden_size) for size in inputs)
        self.dropout = nn.Dropout(dropout)

    @overrides
    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        batch, time = mask.shape
        steps, lengths = torch.arange(time, device=mask.device)[:, None], mask.sum(1)
        mirrored = torch.where(steps < lengths, lengths - 1 - steps, steps)
        order = (mirrored * batch + torch.arange(batch, device=mask.device)).flatten()

        def reverse(table: Tensor) -> Tensor:
            return table.flatten(0, 1).index_select(0, order).view(time, batch, -1)

        hidden = inputs.transpose(0, 1).contiguous()
        for layer, (ahead, back) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            hidden = self.dropout(hidden) if layer else hidden
            hidden = torch.cat([ahead(hidden)[0], reverse(back(reverse(hidden))[0])], 2)
        return hidden.transpose(0, 1)
