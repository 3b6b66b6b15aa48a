"""Cebron and Berthold's Prototype Based Active Classification. Equation numbers are the paper's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from askless.errors import AsklessError, check_count, check_number
from askless.learners import Answers, Follower, Learner, NearestPrototypes
from askless.learners.prototypes import RunningVotes
from askless.pool import Pool
from askless.pool.cube import Pairwise, UnitCube, pairwise
from askless.strategies.base import Strategy, Turn
from askless.strategies.papers.potentials import Density, Potentials


@dataclass
class PBAC(Strategy, Follower):
    """Asks where the data is dense, not yet covered, and the nearest prototypes disagree."""

    radius: float | None = None
    """r_a, as a distance in the unit cube. By default it comes from the data."""
    epsilon: float = 0.3
    """The weight of the classifier's doubt against the potential."""
    k: int = 3
    """How many prototypes vote."""
    stop_threshold: float = 0.01
    """Stopping is advised once this share of the total potential is left."""

    reduction_radius: float | None = None
    """r_b, within which an answer lowers the potentials. By default, 1.25 times r_a."""
    distance: str | Pairwise | None = None
    """What replaces Euclidean distance: the name of one of SciPy's, or a function."""
    density: Density | None = None
    """A function that replaces equation 2."""

    def __post_init__(self) -> None:
        for name in ("radius", "reduction_radius"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), 1e-9, 1e9)
        if self.distance is not None and not callable(self.distance):
            pairwise("distance", str(self.distance), np.eye(3), np.eye(3))
        if self.density is not None and not callable(self.density):
            raise AsklessError("Give the density as a function from rows to a number for each.")
        check_number("epsilon", self.epsilon, 0, 1)
        check_count("k", self.k, 1)
        check_number("k", self.k, 1, 100)
        check_number("stop_threshold", self.stop_threshold, 0, 1)

    def prepare(self, pool: Pool) -> None:
        super().prepare(pool)
        self._density = self._potentials(pool)  # Equation 2.

    def default_learner(self, pool: Pool) -> Learner:
        return NearestPrototypes(UnitCube(pool, self.distance), self.k)

    def stop_rule(self, pool: Pool) -> tuple[Potentials, float]:
        return self._potentials(pool), self.stop_threshold

    def _potentials(self, pool: Pool) -> Potentials:
        cube = UnitCube(pool, self.distance)
        return Potentials(cube, self.radius, self.reduction_radius, self.density)

    def restart(self, answers: Answers) -> None:
        self._potential = self._density.initial.copy()
        self._votes = RunningVotes(len(self._potential), self.k)

    def absorb(self, answers: Answers) -> None:
        row = int(answers.rows[-1])
        squared = self._density.squared_distances_to(row)
        self._votes.add(squared, int(answers.codes[-1]))  # Equations 4 to 6.
        self._density.reduce(self._potential, row, squared)  # Equation 3.

    def questions(self, turn: Turn) -> Iterator[int]:
        self.follow(turn.answers)
        rows, potential = self._density.rows, self._potential.copy()
        doubt = self._votes.entropy / np.log2(max(turn.answers.class_count, 2))
        to_answer = np.minimum(self._votes.nearest, self._density.farthest) + np.float32(1e-12)
        to_batch = None
        while (free := turn.free[rows]).any():
            score = (1 - self.epsilon) * potential + self.epsilon * doubt  # Equation 7.
            gap = to_answer
            if to_batch is not None:
                # A row that is nearer to the batch than to any answer will learn from the batch.
                gap = np.minimum(to_answer, to_batch)
                score *= gap / to_answer
            score *= free
            # With no potential and no doubt left, the paper is silent: go where no answer is near.
            best = score.argmax() if score.any() else np.where(free, gap, -1).argmax()
            yield rows[best]
            squared = self._density.squared_distances_to(rows[best])
            self._density.reduce(potential, rows[best], squared)
            to_batch = squared if to_batch is None else np.minimum(to_batch, squared)
