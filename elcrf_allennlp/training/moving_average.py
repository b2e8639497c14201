"""A weight average that survives `--recover`."""

from typing import Any, Optional

from allennlp.training.moving_average import ExponentialMovingAverage, MovingAverage
from overrides import overrides


@MovingAverage.register("resumable")
class ResumableMovingAverage(ExponentialMovingAverage):
    """The stock average, once restored, follows the checkpoint's copy of the weights for ever."""

    @overrides
    def apply(self, num_updates: Optional[int] = None) -> None:
        """The stock update, in one pass over the weights."""
        decay = self._decay
        if num_updates is not None:
            decay = min(decay, (self._numerator + num_updates) / (self._denominator + num_updates))
        for name, parameter in self._parameters:
            if parameter.requires_grad:
                self._shadows[name].lerp_(parameter.data, 1 - decay)

    @overrides
    def state_dict(self) -> dict[str, object]:
        return {"shadows": self._shadows}

    @overrides
    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for name, shadow in self._shadows.items():
            shadow.copy_(state_dict["shadows"][name])
