"""Names for array types, whose shapes the docstrings give, and a look-up in sorted ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Floats = NDArray[np.floating[Any]]
type Indices = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]
type Arrays = dict[str, Array]


def find_sorted(ordered: Indices, wanted: Indices | int) -> tuple[Any, Any]:
    """Where each of `wanted` is among rising values, and whether it is there at all."""
    if not len(ordered):
        return np.zeros_like(wanted), np.zeros_like(wanted, bool)
    at = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return at, ordered[at] == wanted


def under(prefix: str, arrays: Arrays) -> Arrays:
    """Those whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
