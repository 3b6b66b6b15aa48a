"""Finding the real row nearest to a synthesised point."""

from collections.abc import Callable

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.execution import stack_chunks
from askless.pool.clusters import Clusters, Space, cluster_count
from askless.pool.distances import Points, squared_norms

LARGEST_EXACT_SEARCH = 20_000
ROWS_TO_COMPARE = 1000

Cost = Callable[[Indices], Floats]
"""For some rows, numbers that rise with their distance from the point."""


class CompactPool:
    """The row nearest to each k-means centre. When those are used up, the next nearest."""

    def __init__(self, space: Space, size: float = 0.1) -> None:
        self._space = space
        self.clusters = Clusters(space, cluster_count(len(space.pool), size))
        self._load(0)

    def nearest(self, point: Floats, free: Mask, cost: Cost | None = None) -> int | None:
        for depth in range(self.clusters.sizes.max()):
            if free[self.clusters.layer(depth)].any():
                if self._depth != depth:
                    self._load(depth)
                costs = cost(self._rows) if cost else self._points.squared_distances_to(point)
                return _best(self._rows, costs, free)
        return None

    def _load(self, depth: int) -> None:
        """Keep at hand the rows that are `depth`-th nearest to their centres."""
        self._rows = self.clusters.layer(depth)
        self._points = Points(self._space.rows(self._rows))
        self._depth = depth


class WholePool:
    """Every row, searched exactly or within the clusters nearest to the point."""

    def __init__(self, space: Space, search: str) -> None:
        self._space = space
        self._rows = np.arange(len(space.pool))
        small = len(self._rows) <= LARGEST_EXACT_SEARCH
        exact = search == "exact" or (search == "auto" and small)
        self._clusters = None if exact else Clusters(space, cluster_count(len(self._rows)))
        self._points = Points(space.rows(slice(None))) if exact and small else None

    def nearest(self, point: Floats, free: Mask, cost: Cost | None = None) -> int | None:
        if self._points and not cost:
            return _best(self._rows, self._points.squared_distances_to(point), free)
        rows = self._clusters.around(point, free, ROWS_TO_COMPARE) if self._clusters else self._rows
        measure = cost or (lambda some: squared_norms(self._space.rows(some) - point))
        costs = stack_chunks(lambda chunk: measure(rows[chunk]), len(rows), len(point))
        return _best(rows, costs, free)


def _best(rows: Indices, costs: Floats, free: Mask) -> int | None:
    allowed = free[rows]
    return int(rows[np.where(allowed, costs, np.inf).argmin()]) if allowed.any() else None
