"""The few nearest of some thousands of fixed points, for any number of queries."""

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.pool.distances import nearest, squared_distances, squared_norms

CANDIDATE_BITS = 10
POINTS_PER_LIST = 64


class NeighbourLists:
    """A query is compared with the points that are nearest to its own nearest hub."""

    def __init__(self, points: Floats, lists: Arrays | None = None) -> None:
        """`points` are in random order. `lists` are those of an earlier index of them."""
        self._points, self._norms = points, squared_norms(points)
        self.lists = lists or self._build()

    def search(self, queries: Floats, count: int) -> tuple[Indices, Floats]:
        """Indices and squared distances, nearest first, each of shape (queries, count)."""
        candidates = self.lists["candidates"]
        count = min(count, candidates.shape[1])
        hub = squared_distances(queries, self.lists["hubs"]).argmin(axis=1)
        found = np.empty((len(queries), count), candidates.dtype)
        squared = np.empty((len(queries), count), "f4")
        places = np.arange(candidates.shape[1], dtype=np.uint32)
        mask = np.uint32(2**CANDIDATE_BITS - 1)
        order = np.argsort(hub, kind="stable")
        for inside in np.split(order, np.flatnonzero(np.diff(hub[order])) + 1)[: len(queries)]:
            near = candidates[hub[inside[0]]]
            keys = squared_distances(queries[inside], self._points[near], self._norms[near])
            # Distances sort as their bits do. With its place in the lowest bits, each needs no
            # argpartition, which is several times slower than partition.
            bits = keys.view(np.uint32)
            bits &= ~mask
            bits |= places
            bits.partition(count - 1, axis=1)
            best = np.sort(bits[:, :count], axis=1)
            found[inside], squared[inside] = near[best & mask], (best & ~mask).view("f4")
        return found, squared

    def _build(self) -> Arrays:
        points, size = self._points, 2**CANDIDATE_BITS
        if len(points) <= size:
            return {"hubs": points[:1], "candidates": np.arange(len(points))[None]}
        hubs = points[: len(points) // POINTS_PER_LIST]
        for _ in range(3):  # A few of Lloyd's steps put the hubs amid their points.
            _, hub, sizes = np.unique(
                nearest(points, hubs), return_inverse=True, return_counts=True
            )
            sums = np.add.reduceat(points[np.argsort(hub)], np.cumsum(sizes) - sizes)
            hubs = (sums / sizes[:, None]).astype("f4")
        squared = squared_distances(hubs, points, self._norms)
        return {"hubs": hubs, "candidates": np.sort(np.argpartition(squared, size)[:, :size])}
