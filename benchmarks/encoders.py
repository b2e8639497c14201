"""An exported encoder beside transformers' `pipeline`: `python -m benchmarks.encoders`.

Both run the same small encoder on one core, over WNUT-17's test tweets. Speed doesn't depend on
the training, so that is brief, and the pipeline's head has none.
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
from elcrf_allennlp.outputs.destinations import MODEL, Destination
from elcrf_allennlp.training.fit import fit, reader_of
from experiments.data import data_folder

NAME = "sentence-transformers/all-MiniLM-L6-v2"


def main(folder: Path) -> None:
    config = json.loads(_jsonnet.evaluate_file("training_config/pretrained_columns.jsonnet"))
    data = data_folder() / "wnut17"
    config["train_data_path"] = {
        "path": str(data / "wnut17train.conll"),
        "documents": [*range(200)],
    }
    config |= {"validation_data_path": None, "trainer": config["trainer"] | {"num_epochs": 1}}
    (model, _), reader, path = fit(config), reader_of(config), folder / "model.elcrf"
    documents = reader.documents(str(data / "emerging.test.annotated"))[:200]
    export_model(model.eval(), reader, Destination(path, MODEL), NAME, documents)
    texts, ours = [one.text for one in documents], elcrf_allennlp.load(path)

    torch.set_num_threads(1)
    labels = dict(enumerate(model.label_space.labels))
    head = AutoModelForTokenClassification.from_pretrained(NAME, id2label=labels)
    head.classifier.bias.data[model.label_space.outside] = 10  # few spans, as a trained one finds
    theirs = pipeline(
        "ner", head, tokenizer=AutoTokenizer.from_pretrained(NAME), aggregation_strategy="simple"
    )
    times = best_times(
        {
            "Ours, with exact confidences": lambda: list(ours.many(texts)),
            "`pipeline`, as it comes": lambda: theirs(texts),
            "`pipeline`, sorted, in batches of 16": lambda: theirs(
                sorted(texts, key=len), batch_size=16
            ),
        }
    )
    first = next(iter(times.values()))
    rows = [[name, 1000 * len(texts) / ms, f"{ms / first:.2f}x"] for name, ms in times.items()]
    table("On one core", ["", "Texts a second", "The first row is"], rows)
    (folder / "texts").write_text("\n".join(texts), "utf-8")
    _, peak = whole_run([ELCRF, "extract", path, folder / "texts"])
    print(f"\nThe file has {path.stat().st_size / 1e6:.0f} MB, and a job takes {peak:.0f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
