"""The active representative SVM, a rival in the PBAC paper (section 5.1)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from askless.arrays import Indices
from askless.errors import check_count
from askless.learners import Answers
from askless.pool.clusters import kmeans, span_order
from askless.pool.cube import UnitCube
from askless.pool.distances import nearest
from askless.strategies.base import Turn
from askless.strategies.papers.margin_svm import MarginSVM

MOST_CLUSTERED = 8000


class _Round(NamedTuple):
    before: Answers
    rows: Indices


@dataclass
class RepresentativeSVM(MarginSVM):
    """Asks about the middles of clusters: first of the pool, then of the rows in the margin."""

    start: int = 20
    """How many clusters the whole pool is cut into for the first round."""
    round_size: int = 20
    """How many clusters the margin is cut into in each later round."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("start", self.start, 1)
        check_count("round_size", self.round_size, 1)
        self._round: _Round | None = None

    def questions(self, turn: Turn) -> Iterator[int]:
        count = len(turn.answers)
        opened = 0 if count < self.start else count - (count - self.start) % self.round_size
        before = turn.answers.first(opened)
        kept = self._round
        if not kept or len(kept.before) != opened or not before.extends(kept.before):
            kept = self._round = _Round(before, self._medoids(before))
        yield from kept.rows
        yield from super().questions(turn)  # For a batch that is larger than a round.

    def _medoids(self, answers: Answers) -> Indices:
        rows = self.scanned(len(answers))
        rows = rows[np.isin(rows, answers.rows, invert=True)]
        if answers.class_count > 1:
            rows = rows[self.margins(rows, answers) < 1]
        if not len(rows):
            return rows
        points = UnitCube(self.pool).rows(rows[:MOST_CLUSTERED])
        count = self.round_size if len(answers) else self.start
        centres = kmeans(points, count, self.pool.rng("representatives", len(answers)))
        return rows[nearest(centres[span_order(centres)], points)]
