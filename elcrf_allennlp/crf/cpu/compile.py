"""How the kernels are compiled and cached."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Sums may be reordered, so that loops vectorise. Infinities and NaN keep their meaning.
_REORDER = {"reassoc", "nsz", "contract"}


class _OptionalCache(FunctionCache):
    """A full disk, or a cache that has turned read-only, costs only the time to compile."""

    def load_overload(self, *arguments: object) -> object:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return super().load_overload(*arguments)
        return None

    def save_overload(self, *arguments: object) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(*arguments)


def _compile(function: Callable[..., object], fastmath: set[str]) -> Any:
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache can be written to
        compiled._cache = _OptionalCache(function)
    return compiled


def kernel(function: Callable[..., object]) -> Any:
    return _compile(function, _REORDER)


def ordered_kernel(function: Callable[..., object]) -> Any:
    """A kernel whose accuracy depends on the order of its operations."""
    return _compile(function, {"contract"})
