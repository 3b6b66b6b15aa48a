"""Strategies that score every row after every answer, as the papers' rivals do."""

import math
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from askless.arrays import Floats, Indices
from askless.pool.cube import UnitCube
from askless.pool.distances import Points, squared_distances
from askless.strategies.base import Strategy, Turn
from askless.strategies.covering import cover

MOST_SCANNED = 50_000
CANDIDATES_FOR_A_BATCH = 2000


class Scanning(Strategy):
    """Covers the pool until two classes are known, and then asks about the most doubtful row."""

    @abstractmethod
    def doubt(self, rows: Indices, turn: Turn) -> Floats:
        """A number of at least 0 for each row."""

    def questions(self, turn: Turn) -> Iterator[int]:
        cube = UnitCube(self.pool)
        if turn.answers.class_count < 2:
            yield from cover(cube, turn.answers.rows, turn.free)
            return
        rows = self.scanned(len(turn.answers))
        rows = rows[turn.free[rows]]
        if not len(rows):
            return
        doubt = self.doubt(rows, turn)
        best = np.argsort(-doubt, kind="stable")[:CANDIDATES_FOR_A_BATCH]
        yield rows[best[0]]
        # In a batch, a row's doubt fades as a question comes nearer to it than any answer is.
        points = Points(cube.rows(rows[best]))
        to_answer = squared_distances(points.coordinates, cube.rows(turn.answers.rows)).min(axis=1)
        gap, at = to_answer + 1e-12, 0
        while (free := turn.free[rows[best]]).any():
            gap = np.minimum(gap, points.squared_distances_to(points.coordinates[at]))
            at = int(np.where(free, (doubt[best] + 1e-9) * gap / (to_answer + 1e-12), -1).argmax())
            yield rows[best[at]]

    def scanned(self, position: int) -> Indices:
        """Every row in a seeded order; of a large pool, a different part for each question."""
        order = self.pool.shuffled()
        parts = math.ceil(len(order) / MOST_SCANNED)
        return order[position % parts :: parts]
