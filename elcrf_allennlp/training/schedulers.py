"""The paper's learning-rate decay, and a stock scheduler mended for current torch."""

from typing import Any, Optional, Union

from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from overrides import overrides
from torch.optim import Optimizer
from torch.optim.lr_scheduler import ReduceLROnPlateau


@LearningRateScheduler.register("inverse_time")
class InverseTimeDecay(LearningRateScheduler):
    """lr / (1 + decay * epoch), with epochs counted from 0."""

    def __init__(self, optimizer: Optimizer, decay: float = 0.05) -> None:
        self.decay = decay
        super().__init__(optimizer)

    @overrides(check_signature=False)
    def get_values(self) -> list[float]:
        # `last_epoch` is the epoch that has just ended.
        return [base / (1 + self.decay * (self.last_epoch + 1)) for base in self.base_values]


class ReduceOnPlateau(LearningRateScheduler):
    """The stock one passes torch a `verbose` that it no longer takes.

    The Trainer's metric always rises with quality, even as `-loss`, so `mode` is `max` by default.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "max",
        factor: float = 0.1,
        patience: int = 10,
        verbose: bool = False,
        threshold_mode: str = "rel",
        threshold: float = 1e-4,
        cooldown: int = 0,
        min_lr: Union[float, list[float]] = 0,
        eps: float = 1e-8,
    ) -> None:
        super().__init__(optimizer)
        limits: Any = mode, factor, patience, threshold, threshold_mode, cooldown, min_lr, eps
        self._plateau = ReduceLROnPlateau(optimizer, *limits)

    @overrides(check_signature=False)
    def step(self, metric: Optional[float] = None) -> None:
        if metric is None:
            raise ConfigurationError("reduce_on_plateau needs validation data")
        self._plateau.step(metric)

    @overrides(check_signature=False)
    def state_dict(self) -> dict[str, Any]:
        return self._plateau.state_dict()

    @overrides(check_signature=False)
    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._plateau.load_state_dict(state_dict)


def mended(scheduler: LearningRateScheduler) -> LearningRateScheduler:
    """A config's scheduler, not yet built, with ours in place of `reduce_on_plateau`."""
    if not isinstance(scheduler, Lazy):
        return scheduler
    given = scheduler._params
    settings = {"type": given} if isinstance(given, str) else dict(given.as_dict(quiet=True))
    if settings.pop("type", None) != "reduce_on_plateau":
        return scheduler
    return Lazy(ReduceOnPlateau, Params(settings, getattr(given, "history", "")))
