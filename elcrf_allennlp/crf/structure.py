"""Which states belong to which label, and which labels may follow which."""

import operator
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor

from elcrf_allennlp.crf.cpu.panels import PanelLayout, panel_layout

MAX_STATES = 16_384  # one float32 transition matrix of this size takes 1 GiB


class Structure:
    """The part of a chain that training leaves alone, with the tables derived from it."""

    def __init__(self, sizes: np.ndarray, allowed: np.ndarray) -> None:
        self.sizes = sizes  # (labels,)
        self.allowed = allowed  # (labels + 2, labels + 2): the last two are the start and the end
        self.num_labels = n = len(sizes)
        self.num_states = int(sizes.sum())
        self.first_state = np.concatenate([[0], np.cumsum(sizes)])  # (labels + 1,)
        self.label_of_state = np.repeat(np.arange(n), sizes)  # (states,)
        self.steps, self.starts, self.ends = allowed[:n, :n], allowed[n, :n], allowed[:n, n + 1]
        self.constrained = not (self.steps.all() and self.starts.all() and self.ends.all())
        # All of it as a string, which is what an operator can take.
        self.key = (
            f"{sizes.astype(np.int32).tobytes().hex()} {np.packbits(allowed).tobytes().hex()}"
        )
        self._penalties: dict[torch.device, tuple[Tensor, ...]] = {}
        self._label_indices: dict[torch.device, Tensor] = {}

    @classmethod
    def from_constraints(
        cls, states_per_label: Sequence[int], constraints: Iterable[tuple[int, int]] | None
    ) -> "Structure":
        sizes = np.array([operator.index(size) for size in states_per_label], dtype=np.int64)
        if len(sizes) == 0 or sizes.min() < 1:
            raise ValueError(
                f"states_per_label needs at least one label, and at least one state for each; "
                f"got {sizes.tolist()}"
            )
        if sizes.sum() > MAX_STATES:
            raise ValueError(f"{sizes.sum():,} states are over the limit of {MAX_STATES:,}")
        n = len(sizes)
        allowed = np.full((n + 2, n + 2), constraints is None)
        for source, target in () if constraints is None else constraints:
            if not (0 <= source < n + 2 and 0 <= target < n + 2):
                raise ValueError(
                    f"constraint ({source}, {target}) is out of range: labels are 0 to {n - 1}, "
                    f"{n} is the start and {n + 1} the end"
                )
            allowed[source, target] = True
        return cls(sizes, allowed)

    def label_index(self, device: torch.device) -> Tensor:
        if device not in self._label_indices:
            with torch.inference_mode(False):  # or autograd couldn't use it later
                self._label_indices[device] = torch.as_tensor(self.label_of_state, device=device)
        return self._label_indices[device]

    def penalties(self, device: torch.device) -> tuple[Tensor, ...]:
        """0 where allowed and -inf elsewhere, for state steps, first states and last states."""
        if device not in self._penalties:
            label = self.label_of_state
            self._penalties[device] = tuple(
                torch.as_tensor(np.where(legal, 0, -np.inf).astype(np.float32), device=device)
                for legal in (
                    self.steps[np.ix_(label, label)],
                    self.starts[label],
                    self.ends[label],
                )
            )
        return self._penalties[device]

    @cached_property
    def of_labels(self) -> "Structure":
        """The same constraints with one state a label."""
        return Structure(np.ones_like(self.sizes), self.allowed)

    @cached_property
    def forward_panels(self) -> PanelLayout:
        return panel_layout(self.steps, self.label_of_state)

    @cached_property
    def backward_panels(self) -> PanelLayout:
        return panel_layout(self.steps.T, self.label_of_state)


@lru_cache(maxsize=32)
def structure_of(key: str) -> Structure:
    sizes, bits = map(bytes.fromhex, key.split())
    counts = np.frombuffer(sizes, np.int32).astype(np.int64)
    side = len(counts) + 2
    allowed = np.unpackbits(np.frombuffer(bits, np.uint8), count=side * side)
    return Structure(counts, allowed.reshape(side, side).astype(bool))
