"""What a project needs from a learner."""

import copy
from abc import ABC, abstractmethod
from typing import Self

from askless.arrays import Floats
from askless.learners.answers import Answers


class Learner(ABC):
    @abstractmethod
    def fit(self, answers: Answers) -> None:
        """Called with all the answers, of two classes or more, whenever they have changed."""

    @abstractmethod
    def predict_proba(self, features: Floats) -> Floats:
        """Shape (rows, classes), with a column for each class code."""

    def twin(self) -> Self:
        """A learner with the same settings, which can be fitted without disturbing this one."""
        twin = copy.copy(self)
        vars(twin).pop("_followed", None)
        return twin

    def explain(self, features: Floats) -> Floats | None:
        """For one row, how much say each answer has in its prediction; or None if unknown."""
        return None
