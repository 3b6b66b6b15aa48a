"""The space that both papers work in: every column scaled to a range of one."""

import hashlib
from collections.abc import Callable

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.errors import AsklessError
from askless.execution import map_chunks
from askless.pool.distances import squared_distances
from askless.pool.pool import Pool

# New data may lie far outside the pool's range; this keeps its squares finite.
FARTHEST = 1e6
ROWS_FOR_THE_CENTRE = 2000
ROWS_FOR_A_FINGERPRINT = 64

Pairwise = Callable[[Floats, Floats], Floats]
"""From two arrays of rows, with columns from 0 to 1, to a value for each pair."""


class UnitCube:
    """Distance here is Euclidean distance on [0, 1] columns over the root of their number, so it
    is at most 1 whatever the width. Coordinates are centred, which keeps float32 accurate."""

    name = "cube"

    def __init__(self, pool: Pool, distance: str | Pairwise | None = None) -> None:
        """`distance` replaces the Euclidean one: a function, or the name of one of SciPy's."""
        self.pool, self.distance = pool, distance
        fitted = pool.remember("cube", self._fit)
        self._centre = fitted["centre"]
        self._factor = fitted["factor"]
        self._middle = fitted["middle"]

    def __call__(self, features: Floats) -> Floats:
        points = features - self._centre
        points *= self._factor
        return points.clip(-FARTHEST, FARTHEST, out=points)

    def rows(self, rows: Indices | slice | int) -> Floats:
        return self(self.pool.matrix[rows])

    def saved(self) -> dict[str, Arrays]:
        return self.pool.recall("cube")

    def unit_columns(self, points: Floats) -> Floats:
        """The same points with the pool's columns running from 0 to 1, as float64."""
        return points * np.float64(self.pool.width**0.5) + self._middle

    def squared_distances(self, a: Floats, b: Floats, b_norms: Floats | None = None) -> Floats:
        if self.distance is None:
            return squared_distances(a, b, b_norms)
        distances = pairwise("distance", self.distance, self.unit_columns(a), self.unit_columns(b))
        return np.square(distances, dtype="f4")

    def fingerprint(self, function: Callable[[Floats], Floats]) -> str:
        """Tells a user's functions apart in a cache's key, by what they give on some points."""
        result = np.ascontiguousarray(function(self.rows(self.pool.sample(ROWS_FOR_A_FINGERPRINT))))
        return hashlib.sha256(result.tobytes()).hexdigest()[:16]

    def _fit(self) -> Arrays:
        matrix = self.pool.matrix
        ends = np.vstack(
            map_chunks(lambda rows: (matrix[rows].min(0), matrix[rows].max(0)), *matrix.shape)
        )
        extent = np.ptp(ends, axis=0).astype(float)
        factor = np.divide(1, extent, out=np.zeros_like(extent), where=extent > 1e-20)
        centre = (
            matrix[self.pool.sample(ROWS_FOR_THE_CENTRE)].mean(axis=0, dtype=float).astype("f4")
        )
        return {
            "centre": centre,
            "factor": (factor / len(extent) ** 0.5).astype("f4"),
            "middle": (centre - ends.min(axis=0)) * factor,
        }


def pairwise(role: str, function: str | Pairwise, a: Floats, b: Floats) -> Floats:
    """Call a user's distance or kernel, and check what comes back."""
    if isinstance(function, str):
        from scipy.spatial.distance import cdist

        try:
            result = np.nan_to_num(cdist(a, b, function))  # A cosine of all zeros is not a number.
        except ValueError as error:
            raise AsklessError(
                f"There is no {role} {function!r}; name one of SciPy's, such as cityblock."
            ) from error
    else:
        result = np.asarray(function(a, b), float)
    if result.shape != (len(a), len(b)) or not np.isfinite(result).all():
        raise AsklessError(f"Make {role}(a, b) return finite numbers of shape (len(a), len(b)).")
    return result
