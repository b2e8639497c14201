"""Scores an archive on corpora as they are, and as raw text with natural spacing.

python -m experiments.raw_text ARCHIVE CORPUS...
"""

import re
import sys
from collections.abc import Sequence
from typing import Any

import elcrf_allennlp
from elcrf_allennlp.engine.labels.scoring import METRICS, Tally
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.evaluation import predictions
from elcrf_allennlp.models.archives import load_archive
from elcrf_allennlp.outputs.tables import percent, text_table

UNNATURAL = re.compile(r" (?=[.,;:)])|(?<=\() ")


def raw_span_f1(extract: Any, documents: Sequence[Document]) -> float:
    """Over character spans, with no space before `.,;:)` or after `(`."""
    gold, texts = set(), []
    for i, document in enumerate(documents):
        texts.append(UNNATURAL.sub("", document.text))
        removed = [match.start() for match in UNNATURAL.finditer(document.text)]
        for span in document.scheme.spans(document.tags or ()):
            ends = document.offsets[span.start][0], document.offsets[span.end - 1][1]
            gold.add((i, span.label, *(end - sum(r < end for r in removed) for end in ends)))
    results = enumerate(extract("\n".join(texts), layout="lines"))
    found = {(i, s["label"], s["start"], s["end"]) for i, one in results for s in one["spans"]}
    return Tally(len(gold & found), len(found), len(gold)).f1


if __name__ == "__main__":
    extractor, archive, rows = elcrf_allennlp.load(sys.argv[1]), load_archive(sys.argv[1]), []
    for path in sys.argv[2:]:
        corpus = archive.dataset_reader.documents(path)
        tagged = predictions.predict(archive.model, archive.dataset_reader, corpus)
        metrics = predictions.score(tagged).metrics()
        scores = [*(metrics[name] for name in METRICS), raw_span_f1(extractor, corpus)]
        rows.append([path.rpartition("/")[2], *map(percent, scores)])
    print(text_table(["Corpus", *METRICS, "span_f1 from raw text"], rows))
