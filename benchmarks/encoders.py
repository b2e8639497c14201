"""Exported encoders beside transformers' `pipeline`: `python -m benchmarks.encoders`.

Both run the same encoder on one core, over WNUT-17's test tweets. Speed doesn't depend on the
training, so that is brief, and the pipeline's head has none.
"""

import json
import tempfile
from pathlib import Path

import _jsonnet
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

import elcrf_allennlp.plugin
from benchmarks.runtime import ELCRF
from benchmarks.timing import best_times, table, whole_run
from elcrf_allennlp.export.exporter import export_model
from elcrf_allennlp.fitting.encoders import ENGLISH
from elcrf_allennlp.outputs.destinations import MODEL, Destination
from elcrf_allennlp.training.fit import fit, reader_of
from experiments.data import data_folder

TEXTS = {"sentence-transformers/all-MiniLM-L6-v2": 200, ENGLISH: 48}  # that are timed
_IN_A_JOB = 400  # texts, which fill its largest batch


def measured(name: str, folder: Path) -> list[object]:
    config = json.loads(
        _jsonnet.evaluate_snippet(
            "training_config/_",
            f"(import 'pretrained_columns.jsonnet') {{ model_name:: '{name}', num_epochs:: 1 }}",
        )
    )
    data = data_folder() / "wnut17"
    train = {"path": str(data / "wnut17train.conll"), "documents": [*range(TEXTS[name])]}
    config |= {"train_data_path": train, "validation_data_path": None}
    (model, _), reader, path = fit(config), reader_of(config), folder / "model.elcrf"
    export_model(model.eval(), reader, Destination(path, MODEL), name)
    every = [one.text for one in reader.documents(str(data / "emerging.test.annotated"))]
    texts, ours = every[: TEXTS[name]], elcrf_allennlp.load(path)

    torch.set_num_threads(1)
    labels = dict(enumerate(model.label_space.labels))
    head = AutoModelForTokenClassification.from_pretrained(name, id2label=labels)
    head.classifier.bias.data[model.label_space.outside] = 10  # few spans, as a trained one finds
    theirs = pipeline(
        "ner", head, tokenizer=AutoTokenizer.from_pretrained(name), aggregation_strategy="simple"
    )
    own, *others = best_times(
        {
            "ours": lambda: list(ours.many(texts)),
            "as it comes": lambda: theirs(texts),
            "at its best": lambda: theirs(sorted(texts, key=len), batch_size=16),
        }
    ).values()
    (folder / "texts").write_text("\n".join(every[:_IN_A_JOB]), "utf-8")
    _, peak = whole_run([ELCRF, "extract", path, folder / "texts"])
    ratios = [f"{one / own:.2f}x" for one in others]
    return [name, 1000 * len(texts) / own, *ratios, path.stat().st_size / 1e6, peak]


if __name__ == "__main__":
    header = ["Encoder", "Texts a second", "Over `pipeline` as it comes", "Sorted and batched"]
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measured(name, Path(scratch)) for name in TEXTS]
    table("On one core", [*header, "File, MB", "A job's peak, MB"], rows)
