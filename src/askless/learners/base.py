"""What a project needs from a learner."""

import copy
from abc import ABC, abstractmethod

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.learners.answers import Answers


class Learner(ABC):
    @abstractmethod
    def fit(self, answers: Answers) -> None:
        """Called with all the answers, of two classes or more, whenever they have changed."""

    @abstractmethod
    def predict_proba(self, features: Floats) -> Floats:
        """Shape (rows, classes), with a column for each class code."""

    def predict_new(self, features: Floats) -> Floats:
        """The same for rows from outside the pool, which may be like nothing in it."""
        return self.predict_proba(features)

    def shares_from(self, answers: Answers, kept: Indices, features: Floats) -> Floats:
        """The probabilities that only the answers at `kept` would give, from a copy of this."""
        some, codes = answers.at(kept)
        shares, twin = np.zeros((len(features), answers.class_count)), copy.copy(self)
        vars(twin).pop("_followed", None)
        if len(codes) > 1:
            twin.fit(some)
        shares[:, codes] = twin.predict_proba(features) if len(codes) > 1 else 1
        return shares

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        """What it has worked out from the pool, by the keys that the pool remembers it under. With
        this, it predicts the same from a pool of only the `answered` rows."""
        return {}

    def explain(self, features: Floats) -> Floats | None:
        """For one row, how much say each answer has in its prediction; or None if unknown."""
        return None
