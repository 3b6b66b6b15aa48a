"""What the expert is asked for, and what the model's probabilities then mean."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from askless.arrays import Floats, Indices
from askless.labels.classes import Label, check_label


class Task(ABC):
    """Probabilities have the shape (rows, classes)."""

    @abstractmethod
    def check(self, answer: Any) -> Label:
        """The answer as it is stored, or else a refusal."""

    @abstractmethod
    def certain(self, codes: Indices, class_count: int) -> Floats:
        """The probabilities that stand for the expert's own answers."""

    @abstractmethod
    def decide(self, probabilities: Floats) -> Indices:
        """Each row's class, as a column of the probabilities."""

    @abstractmethod
    def confidence(self, probabilities: Floats) -> Floats:
        """The chance that each row's decision is right. Doubt is what is left of 1."""


class OneLabel(Task):
    """Each item is of exactly one class."""

    def check(self, answer: Any) -> Label:
        return check_label(answer)

    def certain(self, codes: Indices, class_count: int) -> Floats:
        return np.eye(class_count)[codes]

    def decide(self, probabilities: Floats) -> Indices:
        return probabilities.argmax(axis=1)

    def confidence(self, probabilities: Floats) -> Floats:
        return probabilities.max(axis=1)
