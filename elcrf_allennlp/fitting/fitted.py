"""Chooses a recipe, trains it and calibrates the model."""

import json
import logging
import math
from collections.abc import Mapping
from typing import IO, NamedTuple

import torch
from allennlp.common.meta import Meta

from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.card import HELD_OUT
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.evaluation.predictions import Tagged, score
from elcrf_allennlp.export.exporter import exported, held_out
from elcrf_allennlp.fitting import calibration, encoders, recipes
from elcrf_allennlp.fitting.choice import choose
from elcrf_allennlp.fitting.corpus import Corpus, is_enough
from elcrf_allennlp.fitting.trials import Say, Trained, Trial
from elcrf_allennlp.models.archives import pack
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.modules.pretrained import sharing_frozen_encoders
from elcrf_allennlp.sources.scratch import scratch_folder
from elcrf_allennlp.training.trainer import usable_device

logger = logging.getLogger(__name__)


class Options(NamedTuple):
    encoder: str | None = None
    quick: bool = False
    seed: int = 1
    is_exported: bool = True
    say: Say = None


class Fitted(NamedTuple):
    trained: Trained
    choice: str  # what was trained, and why
    dev: list[Document]
    tagged: list[Tagged]  # by models that had not seen those
    scored_on: str  # what those are, in words


@sharing_frozen_encoders()
def fitted(corpus: Corpus, options: Options) -> Fitted:
    if options.encoder == encoders.NONE and options.quick:
        raise InputError("a quick fit trains over an encoder, so the encoder can't be `none`")
    name = options.encoder or encoders.of_language(corpus.documents)
    small = Trial(corpus, recipes.small(corpus.documents), options.seed, options.say)
    if name == encoders.NONE:
        return _of_trial(small, "Trained the small model, as asked.")
    if options.quick or options.encoder:
        frozen = _frozen(corpus, name, options)
        reason = "that was asked for" if frozen else "the encoder could not be had"
    else:
        frozen, reason = choose(small, lambda: _frozen(corpus, name, options))
    if frozen is None:
        return _of_trial(small, f"Chose the small model: {reason}.")
    if options.quick:
        return _of_trial(frozen, f"Trained a head over the frozen {name}, as asked.")
    return _fine_tuned(frozen, name, f"Chose to fine-tune {name}: {reason}.", options)


def _frozen(corpus: Corpus, name: str, options: Options) -> Trial | None:
    """An encoder that the user named must load, while the default may be done without."""
    try:
        encoder = encoders.obtained(name)
    except InputError as error:
        if options.encoder:
            raise
        logger.warning("%s. Training goes on without one, which is less accurate on prose", error)
        return None
    if options.is_exported:
        model_file.check_size(name, encoder.weights)
    return Trial(corpus, recipes.frozen(corpus.documents, name), options.seed, options.say)


def _of_trial(trial: Trial, choice: str) -> Fitted:
    """The model that is calibrated is the one that is given, unless the examples are few. Then
    models of the same recipe calibrate it in turns, and it learns them all."""
    trial.take_enough_turns()
    temperature = calibration.temperature_of(trial.held_out)
    of = f"{HELD_OUT}, in turns" if trial.corpus.is_learned_again else HELD_OUT
    return Fitted(_at(trial.final(), temperature), choice, trial.dev, trial.tagged(), of)


def _fine_tuned(frozen: Trial, name: str, choice: str, options: Options) -> Fitted:
    corpus = frozen.corpus
    recipe = recipes.fine_tuned(corpus.documents, name)
    before = _of_trial(frozen, choice) if corpus.is_learned_again else None
    if options.say and usable_device() < 0:
        minutes = encoders.minutes(encoders.obtained(name), recipe.words(corpus.documents))
        options.say(f"Fine-tuning {name} takes about {math.ceil(minutes)} min here.")
    trial = Trial(corpus, recipe, options.seed, options.say)
    if before is None:
        return _of_trial(trial, choice)
    trained = trial.final()
    seen = (calibration.batches(*one[:2], corpus.documents) for one in (trained, before.trained))
    return before._replace(
        trained=_at(trained, calibration.temperature_like(*seen)),
        scored_on=f"{before.scored_on}, before the encoder was fine-tuned",
    )


def _at(trained: Trained, temperature: float) -> Trained:
    trained.model.temperature = temperature
    model = trained.config["model"] | {"temperature": temperature}
    return trained._replace(config=trained.config | {"model": model})


def as_exported(one: Fitted, name: str) -> model_file.ModelFile:
    """The card has the scores of the report, and not those of a model that has seen its data."""
    stored, _ = exported(*one.trained[:2], name, one.dev)
    scores = (
        held_out(score(one.tagged), len(one.dev), one.scored_on) if is_enough(one.dev) else None
    )
    return stored._replace(manifest=stored.manifest | {"held_out": scores})


def write_archive(model: ChainTagger, config: Mapping[str, object], file: IO[bytes]) -> None:
    with scratch_folder() as folder:
        (folder / "config.json").write_text(json.dumps(config), "utf-8")
        model.vocab.save_to_files(str(folder / "vocabulary"))
        torch.save(model.state_dict(), folder / "best.th")
        Meta.new().to_file(folder / "meta.json")
        pack(folder, file)
