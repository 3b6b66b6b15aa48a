"""A user's own scikit-learn classifier as the learner."""

from typing import Any

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.learners.answers import Answers
from askless.learners.base import Learner
from askless.learners.calibration import softmax
from askless.learners.prototypes import NearestNeighbour
from askless.pool import Pool
from askless.pool.cube import UnitCube

ENOUGH_OF_A_CLASS = 10


class ScikitLearner(Learner):
    """Refits a copy of the classifier from scratch whenever the answers have changed.

    Many classifiers refuse a class with only a few answers. Until then, the nearest answer decides.
    """

    def __init__(self, pool: Pool, classifier: Any) -> None:
        self._pool = pool
        self._template = classifier

    @staticmethod
    def check(classifier: Any) -> None:
        methods = ("fit", "predict")
        if isinstance(classifier, type) or not all(hasattr(classifier, name) for name in methods):
            raise AsklessError("Give a scikit-learn classifier, such as SVC(), as the learner.")

    def fit(self, answers: Answers) -> None:
        from sklearn.base import clone

        model = clone(self._template, safe=False)
        if hasattr(model, "get_params"):
            unseeded = [
                name
                for name, value in model.get_params().items()
                if name.endswith("random_state") and value is None
            ]
            model.set_params(**dict.fromkeys(unseeded, self._pool.seed % 2**32))
            # An SVM predicts the same either way, but "ovo" gives scores for pairs of classes.
            shapes = [n for n in model.get_params() if n.endswith("decision_function_shape")]
            model.set_params(**dict.fromkeys(shapes, "ovr"))
        self._class_count = answers.class_count
        features = self._pool.matrix[answers.rows]
        try:
            model.fit(features, answers.codes)
            model.predict(features[:1])
        except ValueError as error:
            if np.bincount(answers.codes).min() >= ENOUGH_OF_A_CLASS:
                reason = str(error).partition("\n")[0].rstrip(".")
                raise AsklessError(f"The learner failed ({reason}); check its settings.") from error
            model = NearestNeighbour(UnitCube(self._pool))
            model.fit(answers)
        self._model = model

    def predict_proba(self, features: Floats) -> Floats:
        if hasattr(self._model, "predict_proba"):
            return self._model.predict_proba(features)
        if hasattr(self._model, "decision_function"):
            scores = self._model.decision_function(features)
            scores = np.stack([-scores, scores], axis=1) if scores.ndim == 1 else scores
            if scores.shape[1] == self._class_count:
                return softmax(scores)
        return np.eye(self._class_count)[self._model.predict(features)]
