"""A support vector machine on the unit cube, as both papers use one."""

from dataclasses import dataclass

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.errors import check_number
from askless.execution import one_thread, stack_chunks
from askless.learners.answers import Answers
from askless.learners.base import Learner
from askless.learners.calibration import softmax
from askless.pool import Pool
from askless.pool.cube import UnitCube
from askless.pool.feature_space import CubeKernel, KernelSettings

# Platt's sigmoid with a fixed slope, which puts the margin's edge at about 90%.
SLOPE = 2.0


@dataclass(kw_only=True)
class SVMSettings(KernelSettings):
    penalty: float = 2.0
    """The SVM's C."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("penalty", self.penalty, 0, 1e6, above=True)


class SupportVectors(Learner):
    """One machine for each two classes. It is refitted whenever the answers change."""

    def __init__(self, pool: Pool, settings: SVMSettings) -> None:
        self._kernel = CubeKernel(UnitCube(pool), settings)
        self._penalty = settings.penalty

    def fit(self, answers: Answers) -> None:
        from sklearn.svm import SVC

        points = self._kernel.cube.rows(answers.rows)
        with one_thread():
            gram = self._kernel(points, points)
        model = SVC(kernel="precomputed", C=self._penalty).fit(gram, answers.codes)
        self._support = points[model.support_]
        self._class_count = answers.class_count
        self._pairs = np.triu_indices(self._class_count, 1)
        # libsvm keeps, for each support vector, a coefficient against each other class.
        owner = answers.codes[model.support_][:, None]
        low, high = self._pairs
        packed = model.dual_coef_.T
        weights = packed[:, high - 1] * (owner == low) + packed[:, low] * (owner == high)
        sign = -1 if self._class_count == 2 else 1  # scikit-learn flips a lone machine.
        self._weights, self._intercepts = sign * weights, sign * model.intercept_

    def predict_proba(self, features: Floats) -> Floats:
        return softmax(SLOPE / 2 * self._standing(features))

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        return self._kernel.saved()

    def margins(self, features: Floats) -> Floats:
        """|f(x)|; with many classes, that of the best class's narrowest win."""
        return np.abs(self._standing(features).max(axis=1))

    def _standing(self, features: Floats) -> Floats:
        """For each row and class, its worst decision value against any other class."""
        count = self._class_count
        low, high = self._pairs

        def standing(rows: slice) -> Floats:
            likeness = self._kernel(self._kernel.cube(features[rows]), self._support)
            decisions = likeness @ self._weights + self._intercepts
            table = np.full((len(decisions), count, count), np.inf)
            table[:, low, high], table[:, high, low] = decisions, -decisions
            return table.min(axis=2)

        return stack_chunks(standing, len(features), max(len(self._support), count**2))
