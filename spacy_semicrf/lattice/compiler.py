"""How the kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered, but not full fastmath: it assumes that there are no infinities.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return numba.njit(**_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper that allocates nothing. Counting its arrays' references would triple the time."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "_nrt": False}
    return numba.njit(**options)(function)
