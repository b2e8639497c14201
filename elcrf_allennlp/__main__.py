"""`elcrf`: our commands and AllenNLP's. Only those that need AllenNLP import it."""

import os
import sys

if __name__ == "__main__" and sys.path[0] == os.getcwd():  # `python -m` put it there
    sys.path.pop(0)


def main() -> None:
    # These are read when numpy and torch load. By default an idle OpenMP thread spins for
    # milliseconds, and on a busy machine it does that while the thread it waits for has no core.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYTHONSAFEPATH", "1")  # so that workers leave the working folder alone

    from elcrf_allennlp.commands.cli import run

    run(sys.argv[1:])


if __name__ == "__main__":
    main()
