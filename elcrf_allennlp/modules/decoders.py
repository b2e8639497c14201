"""From a chain to one label sequence a row."""

from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from elcrf_allennlp.crf import Chain


class Decoder(Registrable):
    default_implementation = "posterior"

    def __call__(self, chain: Chain, outside: int | None) -> Tensor:
        """(batch, time) label ids. `outside` is the id of the outside label, if there is one."""
        raise NotImplementedError


@Decoder.register("viterbi")
class ViterbiDecoder(Decoder):
    """The paper's: the best state path. It slights a label that is spread over many states."""

    def __call__(self, chain: Chain, outside: int | None) -> Tensor:
        return chain.viterbi()


@Decoder.register("posterior")
class PosteriorDecoder(Decoder):
    """The legal sequence with the largest product of label marginals.

    # Parameters

    outside_weight : multiplies the outside label's marginal. F1 gives no credit for a correct
        outside, so its best weight may differ from 1; lower favours recall.
    """

    def __init__(self, outside_weight: float = 1.0) -> None:
        if outside_weight <= 0:
            raise ConfigurationError(f"outside_weight must be positive; got {outside_weight}")
        self.outside_weight = outside_weight

    def __call__(self, chain: Chain, outside: int | None) -> Tensor:
        if outside is None or self.outside_weight == 1:
            return chain.posterior_decode()
        marginals = chain.marginals
        weights = marginals.new_ones(marginals.shape[2])
        weights[outside] = self.outside_weight
        return chain.posterior_decode(weights)
