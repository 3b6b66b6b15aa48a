"""Names for array types, whose shapes the docstrings give, and a few helpers for arrays."""

import math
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


def thinning(count: int, most: int) -> slice:
    """The slice that takes at most `most` of `count` values, evenly spaced from the first."""
    return slice(0, None, max(math.ceil(count / most), 1))


def thinned(values: Any, most: int) -> Any:
    """At most `most` of the values of a list or an array, evenly spaced from the first."""
    return values[thinning(len(values), most)]


def under(prefix: str, arrays: Arrays) -> Arrays:
    """Those whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
