"""Query synthesis in a kernel's feature space: the paper's sections 3.2 and 3.3."""

from dataclasses import dataclass

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.learners import Learner, SupportVectors, SVMSettings
from askless.pool import Pool
from askless.pool.clusters import Space
from askless.pool.cube import UnitCube
from askless.pool.feature_space import CubeKernel, FeatureSpace
from askless.strategies.papers.synthesis import OppositePair, Synthesis

MOST_ROWS_IN_A_CENTROID = 500


@dataclass
class KernelSynthesis(SVMSettings, Synthesis):
    """Pairs, exploring and the compact pool are `Synthesis`'s, run on the feature space's
    coordinates. The row to ask is then found with the kernel itself, which is exact."""

    def __post_init__(self) -> None:
        SVMSettings.__post_init__(self)
        Synthesis.__post_init__(self)

    def default_learner(self, pool: Pool) -> Learner:
        return SupportVectors(pool, self)

    def _make_space(self) -> Space:
        self._kernel = CubeKernel(UnitCube(self.pool), self)
        return FeatureSpace(self._kernel)

    def _query(
        self, pair: OppositePair, reach: float, rng: np.random.Generator, free: Mask
    ) -> int | None:
        kernel, cube = self._kernel, self._kernel.cube
        random_row = rng.integers(len(self.pool), size=1)
        # x_r, x_+ and x_-. An end that is a centroid stands for the mean of its rows' images.
        groups = [random_row, *(rows[:MOST_ROWS_IN_A_CENTROID] for rows in pair.rows.values())]
        anchors = cube.rows(np.concatenate(groups))
        sizes = [len(rows) for rows in groups]
        means = np.repeat(np.diag([1 / size for size in sizes]), sizes, axis=0)
        wide = anchors.astype(float)
        weights = means @ coefficients(means.T @ kernel(wide, wide) @ means, reach)

        def cost(rows: Indices) -> Floats:
            points = cube.rows(rows)
            return kernel.diagonal(points) + kernel(points, anchors) @ weights

        # The point only says in which clusters an approximate search looks.
        point = pair.midperpendicular(self._space.rows(random_row)[0], reach)
        return self._candidates.nearest(point, free, cost)


def coefficients(k: Floats, reach: float) -> Floats:
    """m1, m2 and m3 of section 3.2.2, from the kernel among x_r, x_+ and x_-.

    Lambda is `reach` times the distance between the ends. With no reach, or no perpendicular to
    take, they are those of the binary search in section 3.2.1.
    """
    alpha, beta = k[0, 1] - k[0, 2], k[1, 1] + k[2, 2] - 2 * k[1, 2]
    tiny = 1e-10 * np.abs(k).max()
    if beta <= tiny or k[0, 0] - alpha**2 / beta <= tiny:
        return np.array([0.0, -1.0, -1.0])
    step = 2 * reach * np.sqrt(beta / (k[0, 0] - alpha**2 / beta))
    return np.array([-step, -1 + step * alpha / beta, -1 - step * alpha / beta])
