"""AllenNLP's gradient-descent Trainer, with no batch dropped and no bad moment to be killed."""

import itertools
import logging
import os
from collections.abc import Iterator
from functools import wraps
from inspect import signature
from typing import Any, Optional

import torch
import torch.distributed as dist
from allennlp.data import DataLoader, TensorDict
from allennlp.models import Model
from allennlp.modules import Embedding
from allennlp.nn.util import dist_reduce_sum
from allennlp.training import GradientDescentTrainer, Trainer
from allennlp.training.optimizers import DenseSparseAdam
from allennlp.training.trainer import TrainerCheckpoint
from overrides import overrides

from elcrf_allennlp.integration.bars import bars_only_on_a_terminal
from elcrf_allennlp.integration.stand_ins import stands_in_for
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.sources.files import remove_partial_files, replacing
from elcrf_allennlp.training import recovery, schedulers
from elcrf_allennlp.training.openmp import brief_spinning
from elcrf_allennlp.training.progress import EpochScores, no_word_of_patience, stop_quietly

logger = logging.getLogger(__name__)

_TAKE_SPARSE = (torch.optim.SGD, torch.optim.Adagrad, torch.optim.SparseAdam, DenseSparseAdam)


class _EvenShard:
    """A worker's batches, then empty ones until the longest shard ends.

    The stock Trainer stops all workers when the shortest shard ends.
    """

    def __init__(self, loader: DataLoader, device: torch.device) -> None:
        self._loader, self._device = loader, device
        self.real = self.empty = 0

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[TensorDict]:
        self.real = self.empty = 0
        for batch in itertools.chain(self._loader, itertools.repeat(None)):
            busy = torch.tensor(int(batch is not None), device=self._device)
            dist.all_reduce(busy)
            if not busy.item():
                return
            self.real += batch is not None
            self.empty += batch is None
            # On a GPU, DistributedDataParallel can't call a model with no arguments.
            yield {"tokens": None} if batch is None else batch


def usable_device() -> int:
    """GPU 0 if it can compute, and else the CPU."""
    if not torch.cuda.device_count():
        return -1
    try:
        ones = torch.ones(2, 2, device="cuda:0")
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        logger.warning("training on the CPU, since GPU 0 is unusable: %.200s", error)
        return -1
    return 0


@stands_in_for(Trainer)
@Trainer.register("resumable", constructor="from_partial_objects")
class ResumableTrainer(GradientDescentTrainer):
    """Takes the stock Trainer's keys. A model that isn't ours gets the stock Trainer itself."""

    data_loader: DataLoader
    _validation_data_loader: DataLoader
    _num_epochs: int
    _saved_random: dict[str, Any]

    @classmethod
    @wraps(GradientDescentTrainer.from_partial_objects.__func__)  # a config is read by signature
    def from_partial_objects(cls, model: Model, **settings: Any) -> Trainer:
        if not isinstance(model, ChainTagger):
            return GradientDescentTrainer.from_partial_objects(model, **settings)
        taken = signature(cls.from_partial_objects).parameters.keys()
        for key in sorted(settings.keys() - taken):  # the stock Trainer ignores them in silence
            logger.warning("the trainer has no key %r, so it is ignored", key)
        if settings.get("cuda_device") is None:
            settings["cuda_device"] = usable_device()
        if scheduler := settings.get("learning_rate_scheduler"):
            settings["learning_rate_scheduler"] = schedulers.mended(scheduler)
        return super().from_partial_objects(model, **settings)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        with no_word_of_patience():
            super().__init__(*args, **kwargs)
        self._callbacks.append(EpochScores(self._serialization_dir))
        self._saved_random = {}
        if self._distributed or not isinstance(self.optimizer, _TAKE_SPARSE):
            for module in self.model.modules():
                if isinstance(module, Embedding):
                    module.sparse = False

    @overrides
    def train(self) -> dict[str, object]:
        with stop_quietly(), bars_only_on_a_terminal(), brief_spinning():
            return self._train_in_step() if self._distributed else super().train()

    def _train_in_step(self) -> dict[str, object]:
        self.data_loader = _EvenShard(self.data_loader, self.cuda_device)
        if self._validation_data_loader is not None:
            self._validation_data_loader = _EvenShard(
                self._validation_data_loader, self.cuda_device
            )
        self.model.sum_over_workers = True
        try:
            return super().train()
        finally:
            self.model.sum_over_workers = False

    @overrides
    def _train_epoch(self, epoch: int) -> dict[str, float]:
        # A resumed run skips through the epochs and batches that are done, drawing their order.
        if self._saved_random and epoch == self._start_after_epochs_completed:
            recovery.set_random_state(self._saved_random["epoch"])
        self._epoch_random = recovery.random_state(self.cuda_device)
        metrics = super()._train_epoch(epoch)
        if self._distributed and "loss" in metrics:  # empty batches are no part of the mean
            real, empty = map(dist_reduce_sum, (self.data_loader.real, self.data_loader.empty))
            metrics["loss"] *= (real + empty) / real
        return metrics

    @overrides(check_signature=False)
    def batch_outputs(self, batch: TensorDict, for_training: bool) -> dict[str, torch.Tensor]:
        if for_training and self._saved_random:
            if self._saved_random["batch"]:
                recovery.set_random_state(self._saved_random["batch"])
            self._saved_random = {}
        return super().batch_outputs(batch, for_training)

    @overrides
    def get_checkpoint_state(self) -> Optional[TrainerCheckpoint]:
        now, inside = recovery.random_state(self.cuda_device), self._batches_in_epoch_completed > 0
        states = [{"epoch": self._epoch_random if inside else now, "batch": now if inside else {}}]
        if self._distributed and not inside and self._checkpointer._save_completed_epochs:
            # Only then are all the workers sure to be here.
            own, states = states[0], states * dist.get_world_size()
            dist.all_gather_object(states, own)
        checkpoint = super().get_checkpoint_state()
        if checkpoint is not None:
            checkpoint.trainer_state["random"] = states
        return checkpoint

    @overrides
    def clip_gradient(self) -> None:
        """The stock clipping fails on sparse gradients, which spare a pass over every word."""
        limit = self._grad_clipping
        if limit is None or self._scaler is not None:
            super().clip_gradient()
            return
        for parameter in self.model.parameters():
            if parameter.grad is not None and parameter.grad.is_sparse:
                parameter.grad = parameter.grad.coalesce()
                parameter.grad._values().clamp_(-limit, limit)
            elif parameter.grad is not None:
                parameter.grad.clamp_(-limit, limit)

    @overrides
    def _save_model_state(self, path: str) -> None:
        with replacing(path, "wb") as file:
            torch.save((self._ddp_wrapped_model or self.model).state_dict(), file)

    @overrides
    def _maybe_restore_checkpoint(self) -> None:
        recovery.allow_numpy_numbers()
        super()._maybe_restore_checkpoint()
        if self._checkpointer is not None:
            if self._primary:
                remove_partial_files(self._serialization_dir)
                recovery.keep_config(self._serialization_dir)
            checkpoint = self._checkpointer.load_checkpoint()
            if states := checkpoint and checkpoint.trainer_state.get("random"):
                self._saved_random = states[self._rank % len(states)]
        sharded = self._ddp_wrapped_model is not None and self._ddp_wrapped_model.is_sharded
        if not self._start_after_epochs_completed or sharded:
            return
        # best.th is written after its epoch's checkpoint, so a kill between the two leaves it
        # stale or missing.
        self._best_model_filename = os.path.join(self._serialization_dir, "best.th")
        at_epoch_end = self._start_after_batches_in_epoch_completed == 0
        if self._primary and at_epoch_end and self._metric_tracker.is_best_so_far():
            self._finalize_model()
            self._save_model_state(self._best_model_filename)
            if self._moving_average is not None:
                self._moving_average.restore()
        if self._metric_tracker.should_stop_early():
            self._num_epochs = self._start_after_epochs_completed
