"""Trains the general reference parser, and scores it on the fifth of AnyStyle's set kept from it.

python -m experiments.parser FOLDER
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import _jsonnet
from allennlp.commands.train import train_model
from allennlp.common import Params

import elcrf_allennlp.plugin
from elcrf_allennlp.dataset_readers.citation import CitationReader
from elcrf_allennlp.labels.scoring import Tally
from elcrf_allennlp.records.citation import citation_record
from elcrf_allennlp.reports.tables import percent, text_table
from elcrf_allennlp.synthesis.rendering import invented_references
from elcrf_allennlp.text.documents import Document
from experiments.data import ROOT, data_folder
from experiments.open_corpora import far_from

INVENTED = 1500
VARIABLES = (
    *("author", "editor", "title", "container-title", "volume", "issue", "page", "issued"),
    *("publisher", "publisher-place"),
)
# AnyStyle's fields, as the UMass fields that each may hold. The rest stay unknown.
FIELDS = {
    "author": "authors/?",
    "citation-number": "ref-marker",
    "collection-title": "venue/series|venue/volume|venue/number",
    "container-title": "venue/booktitle|venue",
    "date": "date/?|venue/date/?",
    "edition": "venue/edition",
    "editor": "venue/editor/?|venue",
    "genre": "venue/thesis|venue/tech",
    "journal": "venue/journal",
    "location": "venue/address",
    "pages": "venue/pages",
    "publisher": "venue/publisher|venue/institution|venue/school|venue/organization",
    "volume": "venue/volume|venue/number",
    "url": "venue/web",
    "doi": "venue/reference_id|reference_id",
    **dict.fromkeys(
        ["director", "isbn", "medium", "note", "producer", "source", "translator"], "?"
    ),
}


def train(folder: Path, held_out: Sequence[Document]) -> None:
    data, reader = data_folder(), CitationReader()
    invented = folder.with_name(f"{folder.name}-invented.docs")
    invented.parent.mkdir(parents=True, exist_ok=True)
    invented.write_text("\n".join(invented_references(INVENTED, seed=3)), "utf-8")
    sources: list[Any] = [str(invented)]
    for name in ("umass/training.docs", "anystyle/core.xml"):
        documents = reader.documents(data / name)
        kept = far_from(held_out, documents)
        print(f"{name}: training on {len(kept)} of {len(documents)}", file=sys.stderr)
        sources.append({"path": str(data / name), "documents": kept})
    sources[-1]["fields"] = FIELDS
    config = json.loads(
        _jsonnet.evaluate_file(str(ROOT / "training_config/elcrf_citation.jsonnet"))
    )
    config.update(train_data_path=sources, validation_data_path=None)
    config["trainer"]["num_epochs"] = 8
    train_model(Params(config), str(folder), force=True)


def field_table(extract: Any, documents: Sequence[Document]) -> str:
    """A value is right if its letters and digits are those made from the gold labels."""
    counts: Counter[tuple[str, int]] = Counter()
    found = extract("\n".join(document.text for document in documents), layout="lines")
    for document, prediction in zip(documents, found, strict=True):
        spans = [document.placed(span) for span in document.scheme.spans(document.tags or ())]
        gold = citation_record(spans, document.text)
        for variable in VARIABLES:
            ours, theirs = (
                _essence(record.get(variable)) for record in (prediction["record"], gold)
            )
            for i, counted in enumerate((ours and ours == theirs, ours, theirs)):
                counts[variable, i] += bool(counted)
                counts["all", i] += bool(counted)
    tallies = {v: Tally(*(counts[v, i] for i in range(3))) for v in (*VARIABLES, "all")}
    rows = (
        [v, percent(t.precision), percent(t.recall), percent(t.f1), t.gold]
        for v, t in tallies.items()
    )
    return text_table(["Field", "Precision", "Recall", "F1", "Support"], rows)


def _essence(value: Any) -> str:
    """Of people, their family names; of a date, its year."""
    if isinstance(value, list):
        return " ".join(_essence(name.get("family", name.get("literal"))) for name in value)
    if isinstance(value, dict):
        return str(value["date-parts"][0][0])
    return re.sub(r"\W", "", value or "").lower()


if __name__ == "__main__":
    fifth = CitationReader().documents(data_folder() / "anystyle/core.xml")[::5]
    train(Path(sys.argv[1]), fifth)
    print(field_table(elcrf_allennlp.load(Path(sys.argv[1], "model.tar.gz")), fifth))
