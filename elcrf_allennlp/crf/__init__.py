"""The EL-CRF's mathematics, for any PyTorch model. Nothing here imports AllenNLP."""

from elcrf_allennlp.crf.chain import Chain, NBest
from elcrf_allennlp.crf.module import LowRankLatentCRF
from elcrf_allennlp.engine.chain.rows import ChainError

__all__ = ["Chain", "ChainError", "LowRankLatentCRF", "NBest"]
