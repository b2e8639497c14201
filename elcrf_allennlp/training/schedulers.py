"""The paper's learning-rate decay."""

from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from overrides import overrides
from torch.optim import Optimizer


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
