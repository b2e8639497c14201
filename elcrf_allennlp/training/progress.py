"""What a person sees of training when AllenNLP's log is quiet."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.training import GradientDescentTrainer, TrainerCallback

_SLOW_TO_PACK = 50_000_000  # bytes of weights


class EpochScores(TrainerCallback):
    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **_: object,
    ) -> None:
        scores = (
            f"{name.replace('_', ' ', 1)} {value:.4f}"
            for name, value in metrics.items()
            if name == "training_loss" or (name.startswith("validation_") and name.endswith("_f1"))
        )
        if is_primary:
            print(
                f"Epoch {epoch + 1} of {trainer._num_epochs}: {', '.join(scores)}", file=sys.stderr
            )

    def on_end(self, trainer: GradientDescentTrainer, is_primary: bool = True, **_: object) -> None:
        weights = Path(self.serialization_dir, "best.th")
        is_archived = is_primary and weights.with_name("config.json").exists()
        if is_archived and weights.exists() and (size := weights.stat().st_size) > _SLOW_TO_PACK:
            print(
                f"Packing {size / 1e6:,.0f} MB into the archive. That takes seconds under "
                "`elcrf train`, and minutes under `allennlp train`.",
                file=sys.stderr,
            )


@contextmanager
def no_word_of_patience() -> Iterator[None]:
    """The stock Trainer warns that it won't stop early. It still keeps the best epoch."""

    def is_other(record: logging.LogRecord) -> bool:
        return "patience was set to None" not in str(record.msg)

    stock = logging.getLogger("allennlp.training.gradient_descent_trainer")
    stock.addFilter(is_other)
    try:
        yield
    finally:
        stock.removeFilter(is_other)


@contextmanager
def stop_quietly() -> Iterator[None]:
    """If Ctrl-C goes on to end the program, as under `allennlp train`, it does so in one line."""
    try:
        yield
    except KeyboardInterrupt:
        usual = sys.excepthook

        def hook(kind: type[BaseException], *details: Any) -> None:
            if issubclass(kind, KeyboardInterrupt):
                print("\nStopped. --recover goes on from the last checkpoint.", file=sys.stderr)
            else:
                usual(kind, *details)

        sys.excepthook = hook
        raise
