"""A torch chain and its decoder, answering in numpy as `tagging.queries` asks."""

import numpy as np
import torch

from elcrf_allennlp.crf import Chain
from elcrf_allennlp.modules.decoders import Decoder


class TorchInference:
    def __init__(self, chain: Chain, decoder: Decoder, outside: int | None) -> None:
        self._chain, self._decoder, self._outside = chain, decoder, outside
        self.of_row, self.approximate = chain.of_row, chain.approximate

    def decode(self) -> np.ndarray:
        return self._decoder(self._chain, self._outside).cpu().numpy()

    @torch.no_grad()
    def probability(self, labels: np.ndarray) -> np.ndarray:
        return self._chain.log_prob(torch.from_numpy(labels)).cpu().double().exp().numpy()

    def span_probability(self, spans: np.ndarray, sets: np.ndarray) -> np.ndarray:
        tables = torch.from_numpy(sets[spans[:, 3]]).transpose(0, 1)
        return self._chain.span_probability(torch.from_numpy(spans[:, :3]), *tables).cpu().numpy()

    @staticmethod
    def generator() -> np.random.Generator:
        """Drawn from torch's, so that `torch.manual_seed` fixes the samples."""
        return np.random.default_rng(int(torch.randint(1 << 62, ())))
