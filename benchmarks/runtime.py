"""The shipped parser beside python-crfsuite, and in whole jobs: `python -m benchmarks.runtime`.

The texts are the open corpora's training references. It needs Linux, for the memory.
"""

import itertools
import sys
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

import elcrf_allennlp.plugin
from benchmarks.timing import best_times, table, whole_run
from elcrf_allennlp.engine.text.features import window_features
from elcrf_allennlp.engine.text.tokens import CITATION
from elcrf_allennlp.references.shipped import PARSER
from elcrf_allennlp.training.fit import reader_of
from experiments import corpora, plan
from experiments.crfsuite import Baseline
from experiments.protocols import resolved
from experiments.raw_text import UNNATURAL

ELCRF = Path(sys.executable).with_name("elcrf")
ARCHIVE = "fixtures/released/format_1/citation.tar.gz"


def extract(model: str | Path, texts: list[str], count: int, *flags: str) -> tuple[float, float]:
    """Seconds and peak megabytes of a whole `elcrf extract`."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in itertools.islice(itertools.cycle(texts), count))
        file.flush()
        command = [ELCRF, "extract", model, file.name, "--layout", "lines", *flags]
        return whole_run(command)


def main() -> None:
    corpora.build()
    config = resolved(plan.candidates("open", "3 words", "EL-CRF")[plan.RATES["open"][0]])[0]
    documents = reader_of(config).documents(config["train_data_path"])
    texts = [UNNATURAL.sub("", document.text) for document in documents]
    whole = [d for d in documents if not any("?" in tag for tag in d.tags or ())]
    crfsuite, some = Baseline(whole[:2000], iterations=10), texts[:1500]

    parser = elcrf_allennlp.load()
    tasks = {
        "The shipped parser: whole records": lambda: list(parser.many(some)),
        "The same, with one reference a call": lambda: [next(parser.many([t])) for t in some],
    }
    peer = "python-crfsuite: bare tags, 23 flat labels"
    tasks[peer] = lambda: [crfsuite.tagger.tag(window_features(CITATION.findall(t))) for t in some]
    with threadpool_limits(1):
        times = best_times(tasks, rounds=5)
    first = next(iter(times.values()))
    rows = [[name, 1000 * len(some) / ms, f"{ms / first:.2f}x"] for name, ms in times.items()]
    table("Warm, from text, on one core", ["", "References a second", "The first row is"], rows)

    starts = [min(extract(m, texts, 1) for _ in range(2)) for m in (PARSER, ARCHIVE)]
    rows = [
        [name, *one] for name, one in zip(("The shipped parser", "An archive"), starts, strict=True)
    ]
    table("A cold start, to one record", ["Model", "Seconds", "Peak MB"], rows)

    rows = []
    for count, jobs in ((10_000, 1), (100_000, 1), (100_000, 2)):
        seconds, peak = extract(PARSER, texts, count, "--jobs", str(jobs))
        rows.append([f"{count:,}", jobs, count / seconds, peak if jobs == 1 else ""])
    table("Whole jobs, to JSONL", ["References", "Jobs", "References a second", "Peak MB"], rows)


if __name__ == "__main__":
    main()
