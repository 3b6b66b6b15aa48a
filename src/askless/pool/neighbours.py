"""The few nearest of some thousands of fixed points, for any number of queries."""

from itertools import pairwise

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.pool.distances import lift_left, lift_right, lloyd, nearest, squared_distances

CANDIDATE_BITS = 10
PLACE_BITS = np.uint32(2**CANDIDATE_BITS - 1)
# Without the sign, which rounding can set on a distance of zero.
DISTANCE_BITS = np.uint32(2**31 - 2**CANDIDATE_BITS)
POINTS_PER_LIST = 64
QUERIES_IN_CACHE = 128


class NeighbourLists:
    """A query is compared with the points that are nearest to its own nearest hub. FAISS takes
    over three times as long to compare as many."""

    def __init__(self, points: Floats, lists: Arrays | None = None) -> None:
        """`points` are in random order. `lists` are those of an earlier index of them."""
        self._points, self._lifted = points, lift_right(points)
        self.lists = lists or self._build()

    def search(self, queries: Floats, count: int) -> tuple[Indices, Floats]:
        """Indices and squared distances, nearest first, each of shape (queries, count)."""
        candidates = self.lists["candidates"]
        count = min(count, candidates.shape[1])
        hub = nearest(queries, self.lists["hubs"])
        order = np.argsort(hub, kind="stable")
        lifted, best = lift_left(queries[order]), np.empty((len(queries), count), np.uint32)
        places = np.arange(candidates.shape[1], dtype=np.uint32)
        starts = np.flatnonzero(np.diff(hub[order], prepend=-1)).tolist()
        for start, stop in pairwise([*starts, len(queries)]):
            own = int(hub[order[start]])
            near = self._lifted.take(candidates[own], axis=0).T
            for low in range(start, stop, QUERIES_IN_CACHE):
                some = slice(low, min(low + QUERIES_IN_CACHE, stop))
                # Distances sort as their bits do. With its place in the lowest bits, each needs no
                # argpartition, which is several times slower than partition.
                bits = (lifted[some] @ near).view(np.uint32)
                bits &= DISTANCE_BITS
                bits |= places
                bits.partition(count - 1, axis=1)
                best[some] = bits[:, :count]
        best[order] = np.sort(best, axis=1)
        return candidates[hub[:, None], best & PLACE_BITS], (best & DISTANCE_BITS).view("f4")

    def _build(self) -> Arrays:
        points, size = self._points, 2**CANDIDATE_BITS
        if len(points) <= size:
            return {"hubs": points[:1], "candidates": np.arange(len(points))[None]}
        hubs = lloyd(points, points[: len(points) // POINTS_PER_LIST], 3)
        squared = squared_distances(hubs, points)
        return {"hubs": hubs, "candidates": np.sort(np.argpartition(squared, size)[:, :size])}
