"""A user's own scikit-learn classifier as the learner."""

from typing import Any

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.learners.answers import Answers
from askless.learners.base import Learner
from askless.pool import Pool


class ScikitLearner(Learner):
    """Refits a copy of the classifier from scratch whenever the answers have changed."""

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
        model.fit(self._pool.matrix[answers.rows], answers.codes)
        self._model, self._class_count = model, answers.class_count

    def predict_proba(self, features: Floats) -> Floats:
        if hasattr(self._model, "predict_proba"):
            return self._model.predict_proba(features)
        if not hasattr(self._model, "decision_function"):
            return np.eye(self._class_count)[self._model.predict(features)]
        scores = self._model.decision_function(features)
        if scores.ndim == 1:
            scores = np.stack([-scores, scores], axis=1)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
