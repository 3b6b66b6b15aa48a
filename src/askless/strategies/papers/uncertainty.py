"""Uncertainty sampling, the query-synthesis paper's first rival."""

from dataclasses import dataclass

import numpy as np

from askless.arrays import Floats, Indices
from askless.errors import check_choice, check_count
from askless.execution import stack_chunks
from askless.learners import Learner, SupportVectors, SVMSettings
from askless.learners.prototypes import vote_entropy
from askless.pool import Pool
from askless.pool.cube import UnitCube
from askless.pool.distances import squared_distances
from askless.strategies.base import Turn
from askless.strategies.scanning import Scanning


@dataclass
class Uncertainty(Scanning):
    """Asks where the nearest answers disagree most, or where a posterior is most even."""

    measure: str = "votes"
    """votes, with the nearest-neighbour learner; or posterior, with an RBF SVM. With a learner of
    the user's own, it is always that learner's posterior."""
    neighbours: int = 5

    def __post_init__(self) -> None:
        check_choice("measure", self.measure, ("votes", "posterior"))
        check_count("neighbours", self.neighbours, 2)

    def default_learner(self, pool: Pool) -> Learner:
        if self.measure == "posterior":
            return SupportVectors(pool, SVMSettings())
        return super().default_learner(pool)

    def doubt(self, rows: Indices, turn: Turn) -> Floats:
        if self.measure == "posterior" or turn.own_learner:
            ranked = np.sort(turn.predict_proba(self.pool.matrix[rows]), axis=1)
            return 1 - ranked[:, -1] + ranked[:, -2]
        cube, answers = UnitCube(self.pool), turn.answers
        prototypes, k = cube.rows(answers.rows), min(self.neighbours, len(answers))

        def entropy(chunk: slice) -> Floats:
            squared = squared_distances(cube.rows(rows[chunk]), prototypes)
            voters = np.argpartition(squared, k - 1, axis=1)[:, :k]
            # Rounded, so that equal votes tie and the seeded order decides between them.
            return vote_entropy(np.full(voters.shape, 1 / k), answers.codes[voters]).round(9)

        return stack_chunks(entropy, len(rows), max(len(answers), self.pool.width))
