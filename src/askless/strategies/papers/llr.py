"""Zhang et al.'s locally linear reconstruction (2011), a rival in the query-synthesis paper."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.errors import check_count, check_number
from askless.learners import Answers, Follower
from askless.pool import Pool
from askless.pool.cube import UnitCube
from askless.pool.distances import nearest, squared_distances, squared_norms
from askless.strategies.base import Strategy, Turn
from askless.strategies.papers.compact import CompactPool

# Memory grows with the square of the rows, so a larger pool runs on its compact pool.
MOST_ROWS = 4000


@dataclass
class LLR(Strategy, Follower):
    """Asks about the rows from which all the others are best rebuilt. It never reads a label."""

    neighbours: int = 5
    mu: float = 0.1
    """How firmly each rebuilt row is held to the mix of its neighbours."""
    rho: float = 1e-4
    """The ridge that makes the first inverse exist. Much less, and a few clusters take all."""

    def __post_init__(self) -> None:
        check_count("neighbours", self.neighbours, 1)
        check_number("neighbours", self.neighbours, 1, 100)
        check_number("mu", self.mu, 1e-6, 1e6)
        check_number("rho", self.rho, 1e-10, 1e6)

    def prepare(self, pool: Pool) -> None:
        super().prepare(pool)
        self._cube = UnitCube(pool)
        self._rows: Indices = np.arange(len(pool))
        if len(pool) > MOST_ROWS:
            self._rows = CompactPool(self._cube).clusters.layer(0)
        self._points = self._cube.rows(self._rows)
        self._initial = pool.remember(f"llr {self.neighbours} {self.mu} {self.rho}", self._build)

    def restart(self, answers: Answers) -> None:
        self._inverse, self._error = self._initial["inverse"].copy(), self._initial["error"].copy()

    def absorb(self, answers: Answers) -> None:
        at = answers.rows[-1]
        if len(self._rows) < len(self.pool):
            at = nearest(self._cube.rows(answers.rows[-1:]), self._points)[0]
        _select(self._inverse, self._error, at)

    def questions(self, turn: Turn) -> Iterator[int]:
        self.follow(turn.answers)
        inverse, error = self._inverse, self._error
        while (free := turn.free[self._rows]).any():
            c = 1 + inverse.diagonal()
            change = squared_norms(inverse) * squared_norms(error) / c**2
            change -= 2 * np.einsum("ij,ij->i", error, inverse @ error) / c
            at = int(np.where(free, change, np.inf).argmin())
            yield self._rows[at]
            if inverse is self._inverse:
                inverse, error = inverse.copy(), error.copy()
            _select(inverse, error, at)

    def _build(self) -> Arrays:
        """H = (mu M + rho I)^-1, where M = (I - W)^T (I - W), and the error E = H (mu M + rho I) X.

        With the ridge left out of E, a cluster that no neighbour joins to the rest starts with no
        error, and is never asked about. With it, the first error is the centred data itself.
        """
        points = self._points.astype(float)
        residual = np.eye(len(points)) - reconstruction_weights(points, self.neighbours)
        inverse = np.linalg.inv(self.mu * residual.T @ residual + self.rho * np.eye(len(points)))
        return {"inverse": (inverse + inverse.T) / 2, "error": points - points.mean(axis=0)}


def reconstruction_weights(points: Floats, neighbours: int) -> Floats:
    """W: each row as a least-squares mix of its nearest neighbours, with weights that sum to 1."""
    count, k = len(points), min(neighbours, len(points) - 1)
    weights = np.zeros((count, count))
    if k:
        squared = squared_distances(points, points)
        np.fill_diagonal(squared, np.inf)
        near = np.argpartition(squared, k - 1, axis=1)[:, :k]
        offsets = points[near] - points[:, None]
        gram = offsets @ offsets.transpose(0, 2, 1)
        gram += np.eye(k) * (1e-3 * np.einsum("ijj->i", gram) + 1e-12)[:, None, None]
        mix = np.linalg.solve(gram, np.ones(k))
        np.put_along_axis(weights, near, mix / mix.sum(axis=1, keepdims=True), axis=1)
    return weights


def _select(inverse: Floats, error: Floats, at: int) -> None:
    """Update H and E in place for one more selected row."""
    from scipy.linalg.blas import dger

    column, c = inverse[at].copy(), 1 + inverse[at, at]
    error -= np.outer(column / c, error[at])
    dger(-1 / c, column, column, a=inverse.T, overwrite_a=True)
