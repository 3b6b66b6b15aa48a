"""PBAC's density estimate: potentials (the paper's equation 2) and their reduction (equation 3)."""

import numpy as np

from askless.arrays import Arrays, Floats
from askless.execution import stack_chunks
from askless.pool.cube import UnitCube
from askless.pool.distances import Points, squared_distances, squared_norms

WORKING_SET = 8000
NEIGHBOUR_SHARE = 0.06
REDUCTION_RATIO = 1.25
KD_TREE_WIDTH = 3
ROWS_FOR_RADIUS = 1500


class Potentials:
    """The density around each row of a working set: the pool, or a random sample of a large one."""

    def __init__(self, cube: UnitCube, radius: float | None = None) -> None:
        self._cube = cube
        self.rows = cube.pool.sample(WORKING_SET)
        self.points = Points(cube.rows(self.rows))
        built = cube.pool.remember(f"potentials {radius}", lambda: self._build(radius))
        self.radius = float(built["radius"])
        self.initial: Floats = built["initial"]

    def squared_distances_to(self, row: int) -> Floats:
        """From each row of the working set to any row of the pool."""
        return self.points.squared_distances_to(self._cube.rows(row))

    def position(self, row: int, squared: Floats) -> int:
        """Where `row` is in the working set, or else its nearest neighbour, which stands in."""
        at = int(np.searchsorted(self.rows, row))
        return at if at < len(self.rows) and self.rows[at] == row else int(squared.argmin())

    def reduce(self, potential: Floats, row: int, squared: Floats) -> None:
        """Lower `potential` in place around `row`, which lies at `squared` distances."""
        at = self.position(row, squared)
        reach = (REDUCTION_RATIO * self.radius) ** 2
        near = np.flatnonzero(squared <= reach)
        drop = potential[at] * np.exp(-4 * squared[near] / reach)
        potential[near] = np.maximum(potential[near] - drop, 0)
        if self.rows[at] == row:
            potential[at] = 0  # Rounding leaves a row a hair away from itself.

    def _build(self, radius: float | None) -> Arrays:
        if radius is None:
            radius = choose_radius(self._cube.rows(self._cube.pool.sample(ROWS_FOR_RADIUS)))
        points = self.points.coordinates
        total = (by_tree if points.shape[1] <= KD_TREE_WIDTH else by_blocks)(points, radius)
        # Dividing by the peak keeps potentials that are all equal apart from ones that are zero.
        return {"radius": np.array(radius), "initial": total / (total.max() or 1)}


def choose_radius(points: Floats) -> float:
    """The median distance within which a point has a fixed share of the others."""
    distinct = np.unique(points, axis=0)
    if len(distinct) < 2:
        return 1.0
    rank = max(1, round(NEIGHBOUR_SHARE * len(distinct)))
    wide = distinct.astype(float)
    reach = np.partition(squared_distances(wide, wide), rank, axis=1)[:, rank]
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


def by_blocks(points: Floats, radius: float) -> Floats:
    norms = squared_norms(points)

    def potentials(rows: slice) -> Floats:
        squared = squared_distances(points[rows], points, norms)
        np.fill_diagonal(squared[:, rows], np.inf)
        row, column = np.nonzero(squared <= radius**2)
        weights = np.exp(-4 * squared[row, column].astype(float) / radius**2)
        return np.bincount(row, weights, len(squared)).astype(float)

    return stack_chunks(potentials, len(points), len(points))
