"""The pool cut into k-means clusters, for the compact pool and the neighbour index."""

import math
import warnings
from typing import Protocol

import numpy as np

from askless.arrays import Arrays, Floats, Indices, Mask
from askless.execution import one_thread, spans
from askless.pool.distances import Points, lloyd, nearest, squared_distances, squared_norms
from askless.pool.pool import Pool
from askless.rows import Rows

FEWEST_CLUSTERS = 10
MOST_CLUSTERS = 2000
# Past this many multiplications a round, k-means runs in two levels on a sample.
PLAIN_KMEANS_WORK = 1e9
SAMPLE_ROWS_PER_CLUSTER = 20
ROWS_SORTED_AT_ONCE = 1 << 20


class Space(Protocol):
    """Coordinates for the pool's rows."""

    name: str
    pool: Pool

    def rows(self, rows: Indices | slice | int) -> Floats: ...


class Clusters:
    def __init__(self, space: Space, count: int, roughly_from: Pool | None = None) -> None:
        """About `count` clusters; fewer where the pool has fewer distinct rows. An index needs them
        only `roughly_from` a sample of the pool, or of its base."""
        key = f"clusters {space.name} {count}"
        built = space.pool.remember(key, lambda: _build(space, count, key, roughly_from))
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


def kmeans(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    from sklearn.cluster import KMeans

    model = KMeans(min(count, len(points)), max_iter=100, random_state=int(rng.integers(2**31)))
    with one_thread(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        return model.fit(points).cluster_centers_


def rough_kmeans(points: Floats, count: int, rng: np.random.Generator, rounds: int) -> Floats:
    """k-means, seeded as by k-means++. For 10,000 rows, importing scikit-learn's takes ten times
    as long as all the calls of this."""
    measured = Points(points)
    seeds = []
    squared = np.full(len(points), 1e30, "f4")
    for draw in rng.random(min(count, len(points))):
        total = squared.cumsum(dtype=float)
        seeds.append(total.searchsorted(draw * total[-1]))
        to_latest = measured.squared_distances_to(points[seeds[-1]])
        np.minimum(squared, to_latest, out=squared)
    return lloyd(points, points[seeds], rounds)


def span_order(points: Floats, count: int | None = None) -> Indices:
    """An order in which the first few points already span them all: farthest first."""
    order, gap = [], squared_norms(points - points.mean(axis=0))
    for step in range(count or len(points)):
        order.append(gap.argmax())
        to_latest = squared_norms(points - points[order[-1]])
        gap = np.minimum(gap, to_latest) if step else to_latest
    return np.array(order)


def _build(space: Space, count: int, key: str, roughly_from: Pool | None) -> Arrays:
    pool, width = space.pool, len(space.rows(0))
    fitted_to = pool if roughly_from is None else roughly_from

    def fit() -> Arrays:
        if roughly_from is not None or len(pool) * count * width > PLAIN_KMEANS_WORK:
            return _two_levels(space, count, fitted_to)
        centres = kmeans(space.rows(slice(None)), count, pool.rng("cells"))
        return {"branches": centres[:1], "centres": centres, "firsts": np.r_[0, len(centres)]}

    fitted = fitted_to.remember(f"centres of {key}", fit)
    centres, firsts = fitted["centres"], fitted["firsts"]

    def place(rows: slice) -> Floats:
        points = space.rows(rows)
        branch, cluster = nearest(points, fitted["branches"]), np.empty(len(points), int)
        order = np.argsort(branch.astype("u2"), kind="stable")
        for inside in np.split(order, np.flatnonzero(np.diff(branch[order])) + 1):
            own = int(branch[inside[0]])
            first, stop = int(firsts[own]), int(firsts[own + 1])
            offsets = squared_distances(points[inside], centres[first:stop]).argmin(axis=1)
            cluster[inside] = first + offsets
        return np.c_[cluster, squared_norms(points - centres[cluster])].astype("f4")

    places = pool.for_each_row(f"places in {key}", place, max(width, 64) // 4, fitted_to)
    members, sizes = _sort_by_place(places, len(centres))
    return {
        "centres": centres[sizes > 0],
        "members": members,
        "starts": np.r_[0, np.cumsum(sizes[sizes > 0])],
    }


def _sort_by_place(places: Rows, count: int) -> tuple[Indices, Indices]:
    """From each row's cluster and its distance from the centre, the rows in that order and the
    clusters' sizes. It is a counting sort, which needs no memory but the result's."""
    parts = spans(len(places), ROWS_SORTED_AT_ONCE)
    kind = np.min_scalar_type(count)
    counts = np.array([np.bincount(places[s][:, 0].astype(kind), minlength=count) for s in parts])
    sizes, members = counts.sum(axis=0), np.empty(len(places), np.int64)
    ends = np.cumsum(sizes)
    for part, own, filled in zip(parts, counts, counts.cumsum(axis=0), strict=True):
        cluster, distance = places[part].T
        order = np.argsort(cluster.astype(kind), kind="stable")
        # Distances sort as their bits do, so each row's number can ride below them.
        keys = distance[order].view(np.int32).astype(np.int64) << 32 | (part.start + order)
        # Within each cluster, this part's rows go after those of the earlier parts.
        offsets = ends - sizes + filled - own.cumsum()
        members[np.repeat(offsets, own) + np.arange(len(keys))] = keys
    for cluster in np.split(members, ends[:-1]):
        cluster.sort()
    members &= 2**32 - 1
    return members, sizes


def _two_levels(space: Space, count: int, pool: Pool) -> Arrays:
    """Branches, and each one's clusters. Placing a row then costs about 2 sqrt(count) distances."""
    rng = pool.rng("cells")
    sample = space.rows(pool.shuffled()[: count * SAMPLE_ROWS_PER_CLUSTER])
    branches = rough_kmeans(sample[: max(len(sample) // 4, count)], math.isqrt(count), rng, 10)
    branch = nearest(sample, branches)
    used, sizes = np.unique(branch, return_counts=True)
    shares = np.maximum(1, np.round(count * sizes / len(sample))).astype(int)
    leaves = [
        rough_kmeans(sample[branch == index], share, rng, 4)
        for index, share in zip(used, shares, strict=True)
    ]
    firsts = np.cumsum([0, *map(len, leaves)])
    return {"branches": branches[used], "centres": np.vstack(leaves), "firsts": firsts}


def cluster_count(rows: int, size: float = 0.1) -> int:
    """How many clusters to make. `size` is a share of the rows if below 1, else a count."""
    if size < 1:
        size = np.clip(rows * size + 1e-9, FEWEST_CLUSTERS, MOST_CLUSTERS)
    return min(int(size), rows)
