"""How many of the handover corpus's gold values get `check`: `python -m experiments.cues`."""

from elcrf_allennlp.dataset_readers.choosing import built
from elcrf_allennlp.handover.filling import filled
from elcrf_allennlp.handover.form import values_of
from elcrf_allennlp.integration.imports import load_plugin
from experiments.data import data_folder

if __name__ == "__main__":
    load_plugin()
    values = []
    for note in built({"type": "nursing_handover"}).documents(
        str(data_folder() / "handover/documents")
    ):
        spans = [note.placed(span) | {"confidence": 1.0} for span in note.scheme.spans(note.tags)]
        values += values_of(filled(spans, note.text))
    print(f"{sum(value['check'] for value in values) / len(values):.0%} of {len(values):,} values")
