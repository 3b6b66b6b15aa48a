"""What a project needs from a learner."""

import copy
from abc import ABC, abstractmethod
from typing import Protocol, Self

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.learners.answers import Answers


class PriorInput(Protocol):
    """What is known of some new rows besides their features. Only a prior can read it."""

    def take(self, rows: Indices | slice) -> Self: ...


class Learner(ABC):
    @abstractmethod
    def fit(self, answers: Answers) -> None:
        """Called with all the answers, of two classes or more, whenever they have changed."""

    @abstractmethod
    def predict_proba(self, features: Floats) -> Floats:
        """Shape (rows, classes), with a column for each class code."""

    def predict_pool(self, features: Floats, rows: Indices) -> Floats:
        """The probabilities for rows of the pool, of which more may be known than the features."""
        return self.predict_proba(features)

    def predict_new(self, features: Floats, known: PriorInput | None = None) -> Floats:
        """The probabilities for rows from outside the pool, which may be like nothing in it."""
        return self.predict_proba(features)

    def classes_for(self, answers: Answers) -> list[str]:
        """The class of each column of the probabilities that these answers give."""
        return answers.classes

    def twin(self) -> Learner:
        """A like learner, which can be fitted to other answers without changing this one."""
        twin = copy.copy(self)
        vars(twin).pop("_followed", None)
        return twin

    def shares_from(
        self, answers: Answers, kept: Indices, features: Floats, rows: Indices
    ) -> Floats:
        """The probabilities that only the answers at `kept` would give, from a copy of this."""
        some, twin = answers.at(kept), self.twin()
        column = {name: at for at, name in enumerate(self.classes_for(answers))}
        own = [column[name] for name in self.classes_for(some)]
        shares = np.zeros((len(features), len(column)))
        if len(own) > 1:
            twin.fit(some)
            shares[:, own] = twin.predict_pool(features, rows)
        else:
            shares[:, own] = 1
        return shares

    def rows_to_save(self, answers: Answers) -> Indices:
        """The rows of the pool that a saved model needs, starting with the answers'."""
        return answers.rows

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        """What it has worked out from the pool, by the keys that the pool remembers it under. With
        this, it predicts the same from a pool of only the `answered` rows, which are those of
        `rows_to_save`."""
        return {}

    def explain(self, features: Floats) -> Floats | None:
        """For one row, how much say each answer has in its prediction; or None if unknown."""
        return None
