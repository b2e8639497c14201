"""AllenNLP's gradient-descent Trainer, with no batch dropped and no bad moment to be killed."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from allennlp.nn.util import dist_reduce_sum
from allennlp.training import GradientDescentTrainer, Trainer
from overrides import overrides

from elcrf_allennlp.text.files import replacing


class _EvenShard:
    """A worker's batches, then empty ones until the longest shard ends.

    The stock Trainer stops all workers when the shortest shard ends.
    """

    def __init__(self, loader: Any, device: torch.device) -> None:
        self._loader, self._device = loader, device
        self.real = self.empty = 0

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        self.real = self.empty = 0
        batch: dict[str, Any]
        for batch in itertools.chain(self._loader, itertools.repeat({})):
            busy = torch.tensor(int(bool(batch)), device=self._device)
            dist.all_reduce(busy)
            if not busy.item():
                return
            self.real += bool(batch)
            self.empty += not batch
            yield batch


@Trainer.register("resumable", constructor="from_partial_objects")
class ResumableTrainer(GradientDescentTrainer):
    """Takes the stock Trainer's keys. Use it with the `atomic` checkpointer."""

    data_loader: Any
    _validation_data_loader: Any
    _num_epochs: int

    @overrides
    def train(self) -> dict[str, Any]:
        if not self._distributed:
            return super().train()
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
        metrics = super()._train_epoch(epoch)
        if self._distributed and "loss" in metrics:  # empty batches are no part of the mean
            real, empty = map(dist_reduce_sum, (self.data_loader.real, self.data_loader.empty))
            metrics["loss"] *= (real + empty) / real
        return metrics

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
        super()._maybe_restore_checkpoint()
        if self._primary and self._checkpointer is not None:
            for cut_short in Path(self._serialization_dir).glob(".*.th.*.partial"):
                cut_short.unlink()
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
