"""One epoch of `make train`, alone and beside a busy process on each core.

python -m benchmarks.contention
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import table
from elcrf_allennlp.jobs.workers import cores

SPIN_COUNTS = {"OpenMP's default": "300000", "Ours": "3000"}


def train(spins: str, rivals: int) -> float:
    command = [
        Path(sys.executable).with_name("elcrf"),
        "train",
        "training_config/elcrf_citation.jsonnet",
    ]
    environment = {k: v for k, v in os.environ.items() if k != "OMP_NUM_THREADS"}
    busy = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
        for _ in range(rivals)
    ]
    try:
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            subprocess.run(
                [*command, "-s", folder, "-o", '{"trainer.num_epochs": 1}'],
                env={**environment, "GOMP_SPINCOUNT": spins},
                capture_output=True,
                check=True,
            )
            return time.perf_counter() - began
    finally:
        for process in busy:
            process.kill()


if __name__ == "__main__":
    rows = []
    for name, spins in SPIN_COUNTS.items():
        alone, crowded = train(spins, 0), train(spins, cores(-1))
        rows.append([name, alone, crowded, f"{crowded / alone:.1f}x"])
    table("One epoch with start-up, seconds", ["Spinning", "Alone", "Crowded", "Ratio"], rows)
