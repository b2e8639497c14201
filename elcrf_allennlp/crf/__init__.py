"""The EL-CRF's mathematics, for any PyTorch model. Nothing here imports AllenNLP."""

from elcrf_allennlp.crf.chain import Chain
from elcrf_allennlp.crf.checks import ChainError
from elcrf_allennlp.crf.module import LowRankLatentCRF
from elcrf_allennlp.crf.nbest import NBest

__all__ = ["Chain", "ChainError", "LowRankLatentCRF", "NBest"]
