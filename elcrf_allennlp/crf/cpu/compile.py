"""How the kernels are compiled and cached."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered, so that loops vectorise. Infinities and NaN keep their meaning.
_REORDER = {"reassoc", "nsz", "contract"}


def _compile(function: Callable[..., Any], fastmath: set[str]) -> Any:
    options = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written to
        return numba.njit(**options)(function)


def kernel(function: Callable[..., Any]) -> Any:
    return _compile(function, _REORDER)


def ordered_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose accuracy depends on the order of its operations."""
    return _compile(function, {"contract"})
