"""Checkpoints that exist whole or not at all."""

from pathlib import Path
from typing import Optional

import torch
from allennlp.training import Checkpointer, Trainer
from allennlp.training.trainer import TrainerCheckpoint
from overrides import overrides

from elcrf_allennlp.sources.files import replacing
from elcrf_allennlp.training.recovery import allow_numpy_numbers


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    """Takes the stock checkpointer's keys, and writes the same files."""

    @overrides
    def save_checkpoint(self, trainer: Trainer) -> None:
        checkpoint = trainer.get_checkpoint_state()
        if checkpoint is not None:
            state = checkpoint.trainer_state
            moment = state["epochs_completed"], state["batches_in_epoch_completed"]
            # A checkpoint is found by its model file, so that one comes last.
            with replacing(self._training_state_path(*moment), "wb") as file:
                torch.save(state, file)
            with replacing(self._model_state_path(*moment), "wb") as file:
                torch.save(checkpoint.model_state, file)
        super().save_checkpoint(trainer)  # finds both files there, and clears away older ones

    @overrides
    def load_checkpoint(self) -> Optional[TrainerCheckpoint]:
        allow_numpy_numbers()
        return super().load_checkpoint()

    @overrides
    def _remove_checkpoint(self, epochs_completed: int, batches_in_epoch_completed: int) -> None:
        # The stock pattern for batch 1 also matches batches 10 to 19, which may be the newest.
        moment = f"e{epochs_completed}_b{batches_in_epoch_completed}"
        for kind in ("model", "training"):
            for ending in (".th", "_w*.th"):
                for path in Path(self._serialization_dir).glob(f"{kind}_state_{moment}{ending}"):
                    path.unlink()
