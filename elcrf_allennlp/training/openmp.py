"""Keeps idle OpenMP threads from spinning, where it is too late to set GOMP_SPINCOUNT.

By default one spins for milliseconds, and on a busy machine it does that while the thread that it
waits for has no core. GNU's OpenMP hardly spins once it manages more threads than there are cores,
so a second team is started, and left asleep. The arithmetic stays as it is.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_SHARED_OUT = 1 << 18  # elements; torch gives a smaller sum to one thread


@contextmanager
def brief_spinning() -> Iterator[None]:
    over = threading.Event()

    def hold_a_team() -> None:
        torch.ones(_SHARED_OUT).sum()
        over.wait()

    if torch.get_num_threads() > 1 and os.environ.keys().isdisjoint(
        ("GOMP_SPINCOUNT", "OMP_WAIT_POLICY")
    ):
        threading.Thread(target=hold_a_team, daemon=True).start()
    try:
        yield
    finally:
        over.set()
