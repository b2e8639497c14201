"""The paper's learning-rate decay, and a stock scheduler mended for current torch."""

from typing import Any

from allennlp.common import Lazy, Params
from allennlp.training.learning_rate_schedulers import (
    LearningRateScheduler,
    ReduceOnPlateauLearningRateScheduler,
)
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


class ReduceOnPlateau(ReduceOnPlateauLearningRateScheduler):
    """Takes the stock one's keys. That passes torch a `verbose` that it no longer takes.

    The Trainer's metric always rises with quality, even as `-loss`, so `mode` is `max` by default.
    """

    def __init__(
        self, optimizer: Optimizer, mode: Any = "max", verbose: bool = False, **kwargs: Any
    ) -> None:
        self.lr_scheduler = ReduceLROnPlateau(optimizer, mode, **kwargs)


def mended(scheduler: LearningRateScheduler) -> LearningRateScheduler:
    """A config's scheduler, not yet built, with ours in place of `reduce_on_plateau`."""
    if not isinstance(scheduler, Lazy):
        return scheduler
    given = scheduler._params
    settings = {"type": given} if isinstance(given, str) else dict(given.as_dict(quiet=True))
    if settings.pop("type", None) != "reduce_on_plateau":
        return scheduler
    return Lazy(ReduceOnPlateau, Params(settings, getattr(given, "history", "")))
