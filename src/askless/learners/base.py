"""What a project needs from a learner."""

import copy
from abc import ABC, abstractmethod

import numpy as np

from askless.arrays import Floats, Indices
from askless.learners.answers import Answers


class Learner(ABC):
    @abstractmethod
    def fit(self, answers: Answers) -> None:
        """Called with all the answers, of two classes or more, whenever they have changed."""

    @abstractmethod
    def predict_proba(self, features: Floats) -> Floats:
        """Shape (rows, classes), with a column for each class code."""

    def guess_from(self, answers: Answers, kept: Indices, features: Floats) -> Indices:
        """The class codes that only the answers at `kept` would give. This learner is untouched."""
        some, codes = answers.at(kept)
        if len(codes) < 2:
            return np.full(len(features), codes[0])
        twin = copy.copy(self)
        vars(twin).pop("_followed", None)
        twin.fit(some)
        return codes[twin.predict_proba(features).argmax(axis=1)]

    def explain(self, features: Floats) -> Floats | None:
        """For one row, how much say each answer has in its prediction; or None if unknown."""
        return None
