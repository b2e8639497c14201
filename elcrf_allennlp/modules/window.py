"""An encoder that sees only a token's neighbourhood, so the chain must carry the rest."""

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

from elcrf_allennlp.modules.dropout import Dropout
from elcrf_allennlp.modules.encoders import SizedEncoder


@Seq2SeqEncoder.register("window")
class WindowEncoder(SizedEncoder):
    """Convolutions three wide, whose dilation doubles; all but the first are residual.

    # Parameters

    reach : how many words an output depends on, its own in the middle: 1, 3, 5 and so on.
    dropout : between the layers.
    """

    def __init__(
        self, input_size: int, hidden_size: int, reach: int = 3, dropout: float = 0.0
    ) -> None:
        super().__init__()
        if reach < 1 or reach % 2 == 0:
            raise ConfigurationError(f"reach counts words, so it must be 1, 3, 5, ...; got {reach}")
        self._sizes, self.dilations = (input_size, hidden_size), _dilations(reach // 2)
        self.layers = nn.ModuleList(
            nn.Linear((3 if dilation else 1) * (hidden_size if i else input_size), hidden_size)
            for i, dilation in enumerate(self.dilations)
        )
        self.dropout = Dropout(dropout)

    @overrides
    def is_bidirectional(self) -> bool:
        return False

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        real, hidden = mask[..., None].to(inputs.dtype), inputs
        for i, (layer, dilation) in enumerate(zip(self.layers, self.dilations, strict=True)):
            seen = self.dropout(hidden) if i else hidden
            if dilation:
                seen = seen * real  # padding looks like the space beyond the ends
                padded = nn.functional.pad(seen, (0, 0, dilation, dilation))
                seen = torch.cat([padded[:, : -2 * dilation], seen, padded[:, 2 * dilation :]], 2)
            hidden = hidden + layer(seen).relu() if i else layer(seen).relu()
        return hidden


def _dilations(radius: int) -> list[int]:
    """1, 2, 4, ... and a remainder, which add up to the radius; or 0 for the word alone."""
    found: list[int] = []
    while sum(found) < radius:
        found.append(min(1 << len(found), radius - sum(found)))
    return found or [0]
