"""Trains through AllenNLP's Trainer for a caller that wants the model and no files."""

import copy
import io
import sys
from contextlib import redirect_stderr
from typing import Any

from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment

from elcrf_allennlp.dataset_readers.base import TaggingReader, tagging_reader
from elcrf_allennlp.dataset_readers.choosing import built
from elcrf_allennlp.models.chain_tagger import ChainTagger
from elcrf_allennlp.sources.scratch import scratch_folder


def reader_of(config: dict[str, Any]) -> TaggingReader:
    return tagging_reader(built(config["dataset_reader"]))


def fit(config: dict[str, Any], quiet: bool = True) -> tuple[ChainTagger, dict[str, Any]]:
    """The trained model and the Trainer's metrics. Unless `quiet`, each epoch prints its line."""
    params = Params(copy.deepcopy(config))
    for key in ("distributed", "evaluation", "include_in_archive"):
        params.pop(key, None)
    params["trainer"]["checkpointer"] = None
    prepare_environment(params)
    with (
        scratch_folder() as folder,
        redirect_stderr(io.StringIO() if quiet else sys.stderr),
    ):
        training = TrainModel.from_params(
            params=params, serialization_dir=str(folder), local_rank=0
        )
        if not config.get("validation_data_path"):  # or it would save the weights after each epoch
            training.trainer._serialization_dir = None
        return training.model, training.run()
