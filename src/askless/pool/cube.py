"""The space that both papers work in: every column scaled to a range of one."""

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.execution import map_chunks
from askless.pool.pool import Pool

# New data may lie far outside the pool's range; this keeps its squares finite.
FARTHEST = 1e6


class UnitCube:
    """Distance here is Euclidean distance on [0, 1] columns over the root of their number, so it
    is at most 1 whatever the width. Coordinates are centred, which keeps float32 accurate."""

    name = "cube"

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        fitted = pool.remember("cube", self._fit)
        self._centre, self._factor = fitted["centre"], fitted["factor"]

    def __call__(self, features: Floats) -> Floats:
        points = features - self._centre
        points *= self._factor
        return points.clip(-FARTHEST, FARTHEST, out=points)

    def rows(self, rows: Indices | slice | int) -> Floats:
        return self(self.pool.matrix[rows])

    def _fit(self) -> Arrays:
        matrix = self.pool.matrix
        ends = np.vstack(
            map_chunks(lambda rows: (matrix[rows].min(0), matrix[rows].max(0)), *matrix.shape)
        )
        extent = np.ptp(ends, axis=0).astype(float)
        factor = np.divide(1, extent, out=np.zeros_like(extent), where=extent > 1e-20)
        centre = matrix[self.pool.sample(2000)].mean(axis=0, dtype=float)
        return {"centre": centre.astype("f4"), "factor": (factor / len(extent) ** 0.5).astype("f4")}
