"""The margin-based active SVM, a rival in the PBAC paper."""

from dataclasses import dataclass

from askless.arrays import Floats, Indices
from askless.learners import Answers, SupportVectors, SVMSettings
from askless.pool import Pool
from askless.strategies.base import Turn
from askless.strategies.scanning import Scanning


@dataclass
class MarginSVM(SVMSettings, Scanning):
    """Asks about the row nearest to the SVM's boundary."""

    def default_learner(self, pool: Pool) -> SupportVectors:
        return SupportVectors(pool, self)

    def doubt(self, rows: Indices, turn: Turn) -> Floats:
        return 1 / (1 + self.margins(rows, turn.answers))

    def margins(self, rows: Indices, answers: Answers) -> Floats:
        svm = self.default_learner(self.pool)
        svm.fit(answers)
        return svm.margins(self.pool.matrix[rows])
