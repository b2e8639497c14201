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

COMMANDS = {
    "`allennlp train`, with OpenMP's own spinning": ("allennlp", {"GOMP_SPINCOUNT": "300000"}),
    "`allennlp train`": ("allennlp", {}),
    "`elcrf train` and `make train`": ("elcrf", {}),
}


def train(program: str, settings: dict[str, str], rivals: int) -> float:
    config = "training_config/elcrf_citation.jsonnet"
    command = [Path(sys.executable).with_name(program), "train", config]
    unset = ("OMP_NUM_THREADS", "GOMP_SPINCOUNT")
    environment = {k: v for k, v in os.environ.items() if k not in unset} | settings
    busy = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
        for _ in range(rivals)
    ]
    try:
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            subprocess.run(
                [*command, "-s", folder, "-o", '{"trainer.num_epochs": 1}'],
                env=environment,
                capture_output=True,
                check=True,
            )
            return time.perf_counter() - began
    finally:
        for process in busy:
            process.kill()


if __name__ == "__main__":
    rows = []
    for name, command in COMMANDS.items():
        alone, crowded = train(*command, 0), train(*command, cores(-1))
        rows.append([name, alone, crowded, f"{crowded / alone:.1f}x"])
    table("One epoch with start-up, seconds", ["Command", "Alone", "Crowded", "Ratio"], rows)
