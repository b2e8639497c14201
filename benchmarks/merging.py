"""`--merge` beside parsing alone, on synthetic references: `python -m benchmarks.merging`.

Given the Python of an environment that has bib-dedupe, it runs beside that on real searches.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import invented_texts, table, whole_run
from experiments.matching import removed_and_lost, searches

PARSE = [sys.executable, "-m", "elcrf_allennlp", "parse"]
PEER = """
import json, sys, pandas
from bib_dedupe.bib_dedupe import block, cluster, match, prep
found = pandas.read_csv(sys.argv[1])
for step in (prep, block, match):
    found = step(found, verbosity_level=0, cpu=1)
print(json.dumps(cluster(found)))
"""


def beside_parsing() -> None:
    texts = invented_texts(80_000)
    texts += [text.replace(",", "", 1) for text in random.Random(0).choices(texts, k=20_000)]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in texts)
        file.flush()
        command = [*PARSE, file.name, "--layout=lines"]
        runs = {"Parsing": whole_run(command), "With `--merge`": whole_run([*command, "--merge"])}
    rows = [[name, *run, f"{run[0] / runs['Parsing'][0]:.2f}x"] for name, run in runs.items()]
    table("100,000 references, on one core", ["", "Seconds", "Peak MB", "Ratio"], rows)


def _timed(*command: str | Path) -> tuple[float, list[bytes]]:
    """Seconds of processor time, and the lines that it printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, printed.splitlines()


def beside_bib_dedupe(python: str) -> None:
    rows = []
    for search in searches():
        ours, lines = _timed(*PARSE, search, "--merge")
        works = [[source["id"] for source in json.loads(line)["sources"]] for line in lines]
        theirs, lines = _timed(python, "-c", PEER, search)
        name, ratio = search.parent.name, f"{theirs / ours:.1f}x"
        rows.append([name, "Ours", *removed_and_lost(works, search), ours, ""])
        rows.append(
            [name, "bib-dedupe", *removed_and_lost(json.loads(lines[-1]), search), theirs, ratio]
        )
    table("Real searches", ["", "", "Removed", "Lost", "Processor seconds", "Ratio"], rows)


if __name__ == "__main__":
    if sys.argv[1:]:
        beside_bib_dedupe(sys.argv[1])
    else:
        beside_parsing()
