"""PBAC's density estimate: potentials (the paper's equation 2) and their reduction (equation 3)."""

from collections.abc import Callable

import numpy as np

from askless.arrays import Arrays, Floats, Indices, thinned
from askless.errors import AsklessError
from askless.execution import stack_chunks
from askless.pool.clusters import Clusters, cluster_count
from askless.pool.cube import UnitCube
from askless.pool.distances import squared_norms

WORKING_SET = 8000
NEIGHBOUR_SHARE = 0.06
REDUCTION_RATIO = 1.25
KD_TREE_WIDTH = 3
ROWS_FOR_RADIUS = 4000

Density = Callable[[Floats], Floats]
"""From rows, with columns from 0 to 1, to how dense the data is at each."""


class Potentials:
    """The density around each row of a working set: the pool, or a random sample of a large one."""

    def __init__(
        self,
        cube: UnitCube,
        radius: float | None = None,
        reduction_radius: float | None = None,
        density: Density | None = None,
        size: int | None = None,
    ) -> None:
        self._cube, self._density = cube, density
        self.rows = cube.pool.sample(size or WORKING_SET)
        self._points = cube.rows(self.rows)
        self._norms = squared_norms(self._points)
        metric = None
        if cube.distance:
            metric = cube.fingerprint(lambda some: cube.squared_distances(some, some))
        if density:  # Only its author can tell whether it has changed, so it is never cached.
            built = self._build(radius)
        else:
            key = f"potentials {len(self.rows)} {radius} {metric}"
            built = cube.pool.remember(key, lambda: self._build(radius))
        self.radius = float(built["radius"])
        self.initial: Floats = built["initial"]
        self._reach = (reduction_radius or REDUCTION_RATIO * self.radius) ** 2
        self.farthest = float(self.squared_distances_to(0).max()) * 4 if metric else 1.0
        """No squared distance is larger."""

    def squared_distances_to(self, row: int) -> Floats:
        """The squared distance from each row of the working set to one row of the pool."""
        return self._from(self._cube.rows(row)[None])[0]

    def squared_distances_from(self, rows: Indices) -> Floats:
        """The squared distances from some rows of the pool, of shape (rows, working set)."""
        return self._from(self._cube.rows(rows))

    def position(self, row: int, squared: Floats) -> int:
        """Where `row` is in the working set, or else its nearest neighbour, which stands in."""
        at = int(np.searchsorted(self.rows, row))
        return at if at < len(self.rows) and self.rows[at] == row else int(squared.argmin())

    def reduce(self, potential: Floats, row: int, squared: Floats) -> None:
        """Lower `potential` in place around `row`, which lies at `squared` distances."""
        at = self.position(row, squared)
        near = np.flatnonzero(squared <= self._reach)
        drop = potential[at] * np.exp(-4 * squared[near] / self._reach)
        potential[near] = np.maximum(potential[near] - drop, 0)
        if self.rows[at] == row:
            potential[at] = 0  # Rounding leaves a row a hair away from itself.

    def outliers(self) -> Indices:
        """Rows by rising potential; among equals, those farthest from their neighbours first.

        Of a large pool, the rows considered are the working set and the outermost of each cluster.
        """
        return self._cube.pool.remember(f"outliers {self.radius}", self._rank_outliers)["rows"]

    def _rank_outliers(self) -> Arrays:
        rows, pool = self.rows, self._cube.pool
        if len(rows) < len(pool):
            rows = np.union1d(rows, Clusters(self._cube, cluster_count(len(pool))).rims())

        def measure(chunk: slice) -> Floats:
            squared = self._from(self._cube.rows(rows[chunk]))
            squared[rows[chunk, None] == self.rows] = np.inf
            return np.c_[-squared.min(axis=1), _sum_within(squared, self.radius)]

        return {"rows": rows[np.lexsort(stack_chunks(measure, len(rows), len(self.rows)).T)]}

    def _from(self, points: Floats) -> Floats:
        return self._cube.squared_distances(points, self._points, self._norms)

    def _build(self, radius: float | None) -> Arrays:
        cube = self._cube
        if radius is None:
            radius = choose_radius(cube, len(self.rows))
        if self._density:
            total = np.asarray(self._density(cube.unit_columns(self._points)), float)
            if total.shape != self.rows.shape or not (np.isfinite(total) & (total >= 0)).all():
                raise AsklessError("Make density(rows) return a number of at least 0 for each row.")
        elif cube.pool.width <= KD_TREE_WIDTH and cube.distance is None:
            total = by_tree(self._points, radius)
        else:
            total = by_blocks(self._from, self._points, radius)
        # Dividing by the peak keeps potentials that are all equal apart from ones that are zero.
        return {"radius": np.array(radius), "initial": total / (total.max() or 1)}


def choose_radius(cube: UnitCube, size: int = WORKING_SET) -> float:
    """The median distance within which a point has a fixed share of the others."""
    distinct = np.unique(cube.rows(cube.pool.sample(size)), axis=0).astype(float)
    if len(distinct) < 2:
        return 1.0
    rank = max(1, round(NEIGHBOUR_SHARE * len(distinct)))
    probes = thinned(distinct, ROWS_FOR_RADIUS)

    def reach_of(rows: slice) -> Floats:
        return np.partition(cube.squared_distances(probes[rows], distinct), rank)[:, rank]

    reach = stack_chunks(reach_of, len(probes), len(distinct))
    # The margin keeps rounding from deciding on which side the median's own neighbour lies.
    return max(float(np.sqrt(np.median(reach))) * 1.001, 1e-9)


def by_tree(points: Floats, radius: float) -> Floats:
    from scipy.spatial import KDTree

    tree = KDTree(points)

    def potentials(rows: slice) -> Floats:
        pairs = KDTree(points[rows]).sparse_distance_matrix(tree, radius, output_type="ndarray")
        weights = np.exp(-4 * (pairs["v"] / radius) ** 2) * (pairs["i"] + rows.start != pairs["j"])
        return np.bincount(pairs["i"], weights, rows.stop - rows.start).astype(float)

    return stack_chunks(potentials, len(points), len(points) // 8)


def by_blocks(squared_from: Callable[[Floats], Floats], points: Floats, radius: float) -> Floats:
    def potentials(rows: slice) -> Floats:
        squared = squared_from(points[rows])
        np.fill_diagonal(squared[:, rows], np.inf)
        return _sum_within(squared, radius)

    return stack_chunks(potentials, len(points), len(points))


def _sum_within(squared: Floats, radius: float) -> Floats:
    row, column = np.nonzero(squared <= radius**2)
    weights = np.exp(-4 * squared[row, column].astype(float) / radius**2)
    return np.bincount(row, weights, len(squared)).astype(float)
