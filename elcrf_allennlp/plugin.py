"""Imports everything that registers itself with AllenNLP. `.allennlp_plugins` names this module."""

from importlib import import_module
from importlib.util import find_spec

if find_spec("allennlp") is None:
    raise ModuleNotFoundError(
        "AllenNLP is not installed. Run: pip install --no-deps allennlp==2.10.1", name="allennlp"
    )

for _module in (
    "commands.subcommands",
    "dataset_readers.citation",
    "dataset_readers.columns",
    "dataset_readers.nursing_handover",
    "dataset_readers.spans",
    "models.hmm",
    "models.latent_crf_tagger",
    "models.local_taggers",
    "modules.earlier_encoders",
    "modules.encoders",
    "modules.hand_made",
    "modules.hashed",
    "modules.spelling",
    "modules.window",
    "predictors.tagger",
    "recipes.readers",
    "training.checkpointer",
    "training.data_loaders",
    "training.evaluator",
    "training.moving_average",
    "training.optimizers",
    "training.schedulers",
    "training.trainer",
):
    import_module(f"elcrf_allennlp.{_module}")
