"""`--merge` beside parsing alone, on synthetic references: `python -m benchmarks.merging`."""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import invented_texts, table, whole_run

if __name__ == "__main__":
    texts = invented_texts(80_000)
    texts += [text.replace(",", "", 1) for text in random.Random(0).choices(texts, k=20_000)]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in texts)
        file.flush()
        command = [Path(sys.executable).with_name("elcrf"), "parse", file.name, "--layout=lines"]
        runs = {"Parsing": whole_run(command), "With `--merge`": whole_run([*command, "--merge"])}
    rows = [[name, *run, f"{run[0] / runs['Parsing'][0]:.2f}x"] for name, run in runs.items()]
    table("100,000 references, on one core", ["", "Seconds", "Peak MB", "Ratio"], rows)
