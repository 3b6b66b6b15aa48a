"""What a project needs from a strategy, and what it offers one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar

from askless.arrays import Floats, Mask
from askless.learners import Answers, Learner, NearestNeighbour
from askless.pool import Pool
from askless.pool.cube import UnitCube
from askless.pool.distances import squared_norms
from askless.strategies.papers.potentials import Potentials

ROWS_SCANNED_FOR_A_CLASS = 100_000


@dataclass(frozen=True)
class Turn:
    """The state of things when questions are asked for."""

    answers: Answers
    free: Mask
    """The rows that may be asked. A row and its copies leave it as soon as it is yielded."""
    predict_proba: Callable[[Floats], Floats]
    """The learner's probabilities for rows of features; call it once there are two classes."""
    own_learner: bool = False
    """Whether the user gave a learner in place of the strategy's."""


class Strategy(ABC):
    """A constructor only stores settings. Each project works on a copy of its own."""

    pool: Pool
    takes_several_labels: ClassVar[bool] = False

    def prepare(self, pool: Pool) -> None:
        """Called once, before the first question."""
        self.pool = pool

    def default_learner(self, pool: Pool) -> Learner:
        return NearestNeighbour(UnitCube(pool))

    def stop_rule(self, pool: Pool) -> tuple[Potentials, float | None] | None:
        """Any potentials of its own for advice on stopping, and a share left that alone decides."""
        return None

    def like(self, turn: Turn, code: int) -> Iterable[int]:
        """Rows to ask when the expert wants more of the class `code`, likeliest first."""
        rows = self.pool.shuffled()[:ROWS_SCANNED_FOR_A_CLASS]
        if turn.answers.class_count > 1:
            costs = -turn.predict_proba(self.pool.matrix[rows])[:, code]
        else:
            cube = UnitCube(self.pool)
            costs = squared_norms(cube.rows(rows) - cube.rows(turn.answers.rows).mean(axis=0))
        return rows[costs.argsort(kind="stable")]

    @abstractmethod
    def questions(self, turn: Turn) -> Iterable[int]:
        """Rows to ask, best first, each chosen knowing that those before it will be answered.

        The project takes as many as it needs. It passes over rows that are not free, and goes on
        in random order if these run out. The result must depend on `turn` alone, not on earlier
        calls.
        """
