"""The members of `Project` that predict."""

from typing import Any

import numpy as np

from askless.api.base import Base, predicts, reads
from askless.arrays import Array, Floats
from askless.explore import explaining
from askless.export.new_data import FittedModel
from askless.labels import Label
from askless.project import predicting
from askless.results import WeighedAnswer


class Predicting(Base):
    @predicts
    def predict(self, /, data: Any = None, **reading: Any) -> Array:
        """Label every item. An item that has an answer keeps it.

        :param data: New items to label, in place of the project's own.
        :returns: An array with a label for each item, or a list in a multi-label project.

        >>> project.predict()[2:6].tolist()
        ['small', 'small', 'large', 'large']
        """
        if data is not None:
            return FittedModel.of(self._open).predict(data, reading)
        classes = list(self._open.state.classes.values())
        return self._open.task.answers(predicting.decisions(self._open), classes)

    @predicts
    def predict_proba(self, /, data: Any = None, **reading: Any) -> Floats:
        """Give each item's probability of each class.

        :param data: New items to use, in place of the project's own.
        :returns: An array of shape (items, classes). A row sums to 1, unless there is only one
            class so far or the project is multi-label.

        >>> project.predict_proba().shape
        (8, 2)
        """
        if data is not None:
            return FittedModel.of(self._open).predict_proba(data, reading)
        parts = predicting.pool_parts(self._open, np.asarray)
        width = len(self._open.state.classes)
        return np.vstack([part[:, :width] for _, part in parts])

    @reads
    def guess(self, item: Any) -> dict[Label, float]:
        """Give the model's probabilities for one item. This is refused while it waits in an audit.

        :returns: A dict from class to probability, likeliest first.

        >>> list(project.guess(1))
        ['small', 'large']
        """
        return explaining.probabilities(self._open, item)

    @reads
    def explain(self, item: Any, n: int = 5) -> list[WeighedAnswer]:
        """Find the answers that an item's prediction depends on most.

        :param n: The most answers to give.
        :returns: A dict for each answer, with its `id`, `label` and `weight`.

        >>> project.explain(1)[0]["id"]
        0
        """
        return explaining.explain(self._open, item, n)
