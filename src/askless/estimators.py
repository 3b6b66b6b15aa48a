"""askless's learners as scikit-learn classifiers."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from askless.arrays import Array, Floats
from askless.errors import check_count
from askless.learners import Answers, Committee, Learner, NearestPrototypes
from askless.learners.committee.views import Views
from askless.pool import Pool
from askless.pool.cube import UnitCube


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    _precision = "f4"

    def fit(self, X: Any, y: Any, unlabelled: Any = None) -> Self:
        """`unlabelled` rows shape the space that the classifier works in."""
        X, y = validate_data(self, X, y, dtype="f4")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        others = [] if unlabelled is None else [self._rows(unlabelled)]
        self.learner_ = self._make_learner(np.vstack([X, *others]))
        self.learner_.fit(Answers(np.arange(len(X)), codes))
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.learner_.predict_proba(self._rows(X).astype(self._precision)).astype("f4")

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _rows(self, X: Any) -> Floats:
        return validate_data(self, X, dtype="f4", reset=False)

    def _make_learner(self, rows: Floats) -> Learner:
        raise NotImplementedError


class PrototypeClassifier(_Classifier):
    """PBAC's classifier: the `k` nearest rows vote with weight 1 / d^2, on columns of range 1.

    >>> PrototypeClassifier().fit([[0], [1], [9]], ["a", "a", "b"]).predict([[8]]).tolist()
    ['b']
    """

    # Votes of 1 / d^2 magnify float32's rounding near a prototype.
    _precision = "f8"

    def __init__(self, k: int = 3) -> None:
        self.k = k

    def _make_learner(self, rows: Floats) -> Learner:
        check_count("k", self.k, 1)
        return NearestPrototypes(UnitCube(Pool(rows)), self.k)


class CommitteeClassifier(_Classifier):
    """The default learner. It gains most from being given `unlabelled` rows too."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def _make_learner(self, rows: Floats) -> Learner:
        check_count("seed", self.seed, 0)
        return Committee(Views(Pool(rows, self.seed)))
