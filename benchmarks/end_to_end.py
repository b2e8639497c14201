"""A UMass epoch beside allennlp-models' `crf_tagger`, and prediction beside python-crfsuite.

python -m benchmarks.end_to_end FOLDER_HOLDING_ALLENNLP_MODELS
"""

import copy
import io
import runpy
import sys
import tempfile
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from allennlp.commands.train import TrainModel, train_model
from allennlp.common import Params

import elcrf_allennlp.plugin
from benchmarks.timing import best_times, table
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.text import tokens
from elcrf_allennlp.text.features import window_features
from elcrf_allennlp.training.fit import reader_of
from experiments.crfsuite import Baseline
from experiments.data import CORPORA, data_folder, fetch
from experiments.protocols import Experiment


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


def prediction(config: dict[str, Any], folder: str) -> None:
    """Neither side's speed depends on how long it trained, so both are trained briefly."""
    reader = reader_of(config)
    crfsuite = Baseline(reader.documents(config["train_data_path"]), iterations=5)
    texts = [document.text for document in reader.documents(config["validation_data_path"])]
    short = {**config, "trainer": {**config["trainer"], "num_epochs": 4}}
    train_model(Params(short), f"{folder}/short")
    extract = elcrf_allennlp.load(f"{folder}/short/model.tar.gz")

    def peer(confidences: bool) -> None:
        for text in texts:
            tags = crfsuite.tagger.tag(window_features(tokens.CITATION.findall(text)))
            for t, tag in enumerate(tags if confidences else ()):
                crfsuite.tagger.marginal(tag, t)

    times = best_times(
        {
            "Ours: spans, exact confidences and records": lambda: extract(
                "\n".join(texts), "lines"
            ),
            "python-crfsuite: tags and their marginals": lambda: peer(True),
            "python-crfsuite: tags only": lambda: peer(False),
        }
    )
    ours = next(iter(times.values()))
    rows = [[name, 1000 * len(texts) / ms, f"{ms / ours:.2f}x"] for name, ms in times.items()]
    table("Warm prediction from raw text, UMass dev", ["", "References a second", "Ours is"], rows)


def main() -> None:
    try:
        fetch(*CORPORA["umass"], data_folder() / "umass")
    except InputError as error:
        sys.exit(f"error: {error}")
    # Only this module: the whole package imports libraries that we don't have.
    runpy.run_path(str(Path(sys.argv[1], "allennlp_models/tagging/models/crf_tagger.py")))
    config = Experiment("", "dev", "elcrf_citation", "swapped_copies:: 0").resolved(
        str(data_folder())
    )
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        epochs(config, folder)
        prediction(config, folder)


if __name__ == "__main__":
    main()
