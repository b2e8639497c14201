"""One recipe on a corpus: its models, and what they made of the examples that they had not seen."""

from collections.abc import Callable
from typing import Any, NamedTuple

from elcrf_allennlp.dataset_readers.base import Given, TaggingReader
from elcrf_allennlp.dataset_readers.choosing import built, no_warnings
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.evaluation.predictions import Tagged
from elcrf_allennlp.fitting.calibration import Batch, batches
from elcrf_allennlp.fitting.corpus import Corpus, is_enough, span_count
from elcrf_allennlp.fitting.recipes import FINE_TUNED, Recipe
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.training.fit import fit

Say = Callable[[str], object] | None  # tells a person what is going on
_PATIENCE = 4
_SPANS_TO_CALIBRATE = 150  # with these, precision is known to within about 0.04


class Trained(NamedTuple):
    model: ChainTagger
    reader: TaggingReader
    config: dict[str, Any]  # without its data
    learned: list[int]  # positions among the examples


class Trial:
    def __init__(self, corpus: Corpus, recipe: Recipe, seed: int, say: Say = None) -> None:
        self.corpus, self.config = corpus, recipe.config(corpus.reader, seed)
        self._say, self._title = say, recipe.title
        self.held_out: list[Batch] = []
        self._turns_taken = 0
        self._last: Trained | None = None

    @property
    def dev(self) -> list[Document]:
        return [one for batch in self.held_out for one in batch.documents]

    def tagged(self) -> list[Tagged]:
        """Of `dev`, whose order is the same for any recipe."""
        return [one for batch in self.held_out for one in batch.tagged()]

    def take_turn(self) -> bool:
        """False if none is left. A model that stands in for the final one keeps its last epoch, as
        that will. The best is chosen only if that is more than chance, and the rate is steady."""
        if self._turns_taken == len(self.corpus.turns):
            return False
        learned, dev = self.corpus.turns[self._turns_taken]
        self._turns_taken += 1
        is_steady = "learning_rate_scheduler" not in self.config["trainer"]
        chooses = is_steady and is_enough(dev) and not self.corpus.is_learned_again
        self._last = self._trained(learned, dev if chooses else None)
        self.held_out += batches(self._last.model, self._last.reader, dev)
        return True

    def take_enough_turns(self) -> None:
        while not (is_enough(self.dev) and span_count(self.dev) >= _SPANS_TO_CALIBRATE):
            if not self.take_turn():
                return

    def final(self) -> Trained:
        if self.corpus.is_learned_again:
            return self._trained([*range(len(self.corpus.documents))], None)
        self.take_turn()
        assert self._last
        return self._last

    @no_warnings()
    def _trained(self, learned: list[int], dev: list[Document] | None) -> Trained:
        data: dict[str, object] = {
            "train_data_path": Given([self.corpus.documents[i] for i in learned])
        }
        if dev:
            data["validation_data_path"] = Given(dev)
            data["trainer"] = self.config["trainer"] | {"patience": _PATIENCE}
        if self._say:
            self._say(f"Training {self._title} on {len(learned):,} examples.")
        is_slow = self._title == FINE_TUNED or not self.corpus.is_learned_again
        model, metrics = fit(self.config | data, quiet=not (self._say and is_slow))
        config = self.config
        if dev:  # so that it trains the same model without them
            config = config | {
                "trainer": config["trainer"] | {"num_epochs": metrics["best_epoch"] + 1}
            }
        return Trained(model.cpu().eval(), built(config["dataset_reader"]), config, learned)
