"""The pool cut into k-means clusters, for the compact pool and the neighbour index."""

import math
import warnings
from typing import Protocol

import numpy as np

from askless.arrays import Arrays, Floats, Indices, Mask
from askless.execution import one_thread
from askless.pool.distances import Points, nearest, squared_distances, squared_norms
from askless.pool.pool import Pool

FEWEST_CLUSTERS = 10
MOST_CLUSTERS = 2000
# Past this many multiplications a round, k-means runs in two levels on a sample.
PLAIN_KMEANS_WORK = 1e9
SAMPLE_ROWS_PER_CLUSTER = 20


class Space(Protocol):
    """Coordinates for the pool's rows."""

    name: str
    pool: Pool

    def rows(self, rows: Indices | slice | int) -> Floats: ...


class Clusters:
    def __init__(self, space: Space, count: int) -> None:
        """About `count` clusters; fewer where the pool has fewer distinct rows."""
        self._space = space
        built = space.pool.remember(f"cells {space.name} {count}", lambda: _build(space, count))
        self.centres = Points(built["centres"])
        self._rows, self._starts = built["members"], built["starts"]
        self.sizes = np.diff(self._starts)

    def rows_of(self, cluster: int) -> Indices:
        """A cluster's rows, nearest to its centre first."""
        return self._rows[self._starts[cluster] : self._starts[cluster + 1]]

    def layer(self, depth: int) -> Indices:
        """From each large enough cluster, the row `depth`-th nearest to its centre."""
        return self._rows[self._starts[:-1][self.sizes > depth] + depth]

    def rims(self) -> Indices:
        """From each cluster, the row that is farthest from its centre."""
        return self._rows[self._starts[1:] - 1]

    def around(self, point: Floats, free: Mask, at_least: int) -> Indices:
        """The free rows of enough of the clusters nearest to `point` to hold `at_least`."""
        found, count = [np.empty(0, int)], 0
        for cluster in np.argsort(self.centres.squared_distances_to(point)):
            rows = self.rows_of(cluster)
            found.append(rows[free[rows]])
            count += len(found[-1])
            if count >= at_least:
                break
        return np.concatenate(found)


def kmeans(points: Floats, count: int, rng: np.random.Generator, rounds: int = 100) -> Floats:
    from sklearn.cluster import (
        KMeans,
    )  # Slow to import, and not needed once the clusters are cached.

    model = KMeans(min(count, len(points)), max_iter=rounds, random_state=int(rng.integers(2**31)))
    with one_thread(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        return model.fit(points).cluster_centers_


def span_order(points: Floats, count: int | None = None) -> Indices:
    """An order in which the first few points already span them all: farthest first."""
    order, gap = [], squared_norms(points - points.mean(axis=0))
    for step in range(count or len(points)):
        order.append(gap.argmax())
        to_latest = squared_norms(points - points[order[-1]])
        gap = np.minimum(gap, to_latest) if step else to_latest
    return np.array(order)


def _build(space: Space, count: int) -> Arrays:
    pool = space.pool
    width = len(space.rows(0))
    if len(pool) * count * width <= PLAIN_KMEANS_WORK:
        branches = np.zeros((1, width), "f4")
        leaves = [kmeans(space.rows(slice(None)), count, pool.rng("cells"))]
    else:
        branches, leaves = _two_levels(space, count)
    first_leaf = np.r_[0, np.cumsum([len(group) for group in leaves])]
    centres = np.vstack(leaves)

    def place(rows: slice) -> Floats:
        points = space.rows(rows)
        branch = squared_distances(points, branches).argmin(axis=1)
        cluster = np.empty(len(points), int)
        order = np.argsort(branch, kind="stable")
        for inside in np.split(order, np.flatnonzero(np.diff(branch[order])) + 1):
            index = branch[inside[0]]
            offsets = squared_distances(points[inside], leaves[index]).argmin(axis=1)
            cluster[inside] = first_leaf[index] + offsets
        distance = squared_norms(points - centres[cluster]).astype(float)
        # One key sorts by cluster, then by distance within it.
        return cluster + distance / (2 + 2 * distance)

    keys = pool.for_each_row(f"places {space.name} {count}", place, max(width, 64) // 4)[:]
    sizes = np.bincount(keys.astype(int), minlength=len(centres))
    return {
        "centres": centres[sizes > 0],
        "members": np.argsort(keys, kind="stable"),
        "starts": np.r_[0, np.cumsum(sizes[sizes > 0])],
    }


def _two_levels(space: Space, count: int) -> tuple[Floats, list[Floats]]:
    """Branches, and each one's clusters. Placing a row then costs about 2 sqrt(count) distances."""
    rng = space.pool.rng("cells")
    sample = space.rows(space.pool.shuffled()[: count * SAMPLE_ROWS_PER_CLUSTER])
    branches = kmeans(sample[: max(len(sample) // 4, count)], math.isqrt(count), rng, rounds=15)
    branch = nearest(sample, branches)
    used, sizes = np.unique(branch, return_counts=True)
    shares = np.maximum(1, np.round(count * sizes / len(sample))).astype(int)
    leaves = [
        kmeans(sample[branch == index], share, rng, rounds=10)
        for index, share in zip(used, shares, strict=True)
    ]
    return branches[used], leaves


def cluster_count(rows: int, size: float = 0.1) -> int:
    """`size` is a share of the rows if below 1, else a count."""
    if size < 1:
        size = np.clip(rows * size + 1e-9, FEWEST_CLUSTERS, MOST_CLUSTERS)
    return min(int(size), rows)
