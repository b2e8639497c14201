"""A UMass epoch beside allennlp-models' `crf_tagger`.

python -m benchmarks.epoch FOLDER_HOLDING_ALLENNLP_MODELS
"""

import copy
import io
import runpy
import sys
import tempfile
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from allennlp.commands.train import TrainModel
from allennlp.common import Params

import elcrf_allennlp.plugin  # noqa: F401
from benchmarks.timing import best_times, table
from elcrf_allennlp.errors import InputError
from experiments.data import CORPORA, data_folder, fetch
from experiments.protocols import Experiment, resolved


def peer_config(ours: dict[str, Any]) -> dict[str, Any]:
    """The same reader, batches, embedder, encoder and optimiser, on the plain labels."""
    theirs = copy.deepcopy(ours)
    shared = {key: theirs["model"][key] for key in ("text_field_embedder", "encoder", "dropout")}
    theirs["model"] = {"type": "crf_tagger", **shared}
    theirs["vocabulary"]["allocation"] = {"type": "equal"}
    return theirs


def epochs(config: dict[str, Any], folder: str) -> None:
    tasks = {}
    for name, settings in (("ours", copy.deepcopy(config)), ("peer", peer_config(config))):
        params = Params({**settings, "validation_data_path": None})
        trainer = TrainModel.from_params(
            params, serialization_dir=f"{folder}/{name}", local_rank=0
        ).trainer
        tasks[name] = lambda t=trainer: t._train_epoch(0)
    times = best_times(tasks, rounds=2)
    row = [times["ours"] / 1000, times["peer"] / 1000, f"{times['ours'] / times['peer']:.2f}x"]
    table("One UMass epoch, seconds", ["EL-CRF, 400 states", "crf_tagger", "Ratio"], [row])


def main() -> None:
    try:
        fetch(*CORPORA["umass"], data_folder() / "umass")
    except InputError as error:
        sys.exit(f"error: {error}")
    # Only this module: the whole package imports libraries that we don't have.
    runpy.run_path(str(Path(sys.argv[1], "allennlp_models/tagging/models/crf_tagger.py")))
    config = resolved(Experiment("umass", "elcrf_citation", "+ {swapped_copies:: 0}", seed=0))[0]
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        epochs(config, folder)


if __name__ == "__main__":
    main()
