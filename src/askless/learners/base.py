"""What a project needs from a learner."""

from abc import ABC, abstractmethod

from askless.arrays import Floats
from askless.learners.answers import Answers


class Learner(ABC):
    @abstractmethod
    def fit(self, answers: Answers) -> None:
        """Called with all the answers, of two classes or more, whenever they have changed."""

    @abstractmethod
    def predict_proba(self, features: Floats) -> Floats:
        """Shape (rows, classes), with a column for each class code."""

    def explain(self, features: Floats) -> Floats | None:
        """For one row, how much say each answer has in its prediction; or None if unknown."""
        return None
