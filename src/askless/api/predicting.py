"""The members of `Project` that predict."""

from typing import Any, Literal, Unpack

import numpy as np
import polars as pl

from askless.api.base import Base, predicts, reads
from askless.api.options import ReadingOptions
from askless.arrays import Array, Floats
from askless.explore import explaining
from askless.export.in_memory import results
from askless.export.new_data import FittedModel
from askless.export.predictions import Columns
from askless.labels import Label
from askless.project import predicting
from askless.results import WeighedAnswer


class Predicting(Base):
    @predicts
    def predict(self, /, data: Any = None, **reading: Unpack[ReadingOptions]) -> Array:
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
    def predict_proba(self, /, data: Any = None, **reading: Unpack[ReadingOptions]) -> Floats:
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

    @predicts
    def results(
        self,
        library: Literal["polars", "pandas"] = "polars",
        *,
        columns: bool = False,
        probabilities: bool = False,
        who: bool = False,
        overruled: bool = False,
        notes: bool = False,
    ) -> pl.DataFrame | Any:
        """Give what `export` writes, as a table in memory. Ids, labels and the data's columns have
        their own types, and several labels are a list.

        :param library: "polars" or "pandas". A pandas table has the data's own index, or the ids.
        :param columns: Whether to add the data's own columns.
        :param probabilities: Whether to add the probability of each class.
        :param who: Whether to add who gave each answer.
        :param overruled: Whether to give only the items whose label differs from their guess.
        :param notes: Whether to add the notes on the items.
        :returns: A DataFrame with a row for each item; see docs/reference.md for its columns.

        >>> project.results(columns=True).select("id", "label", "source", "area").row(1)
        (1, 'small', 'model', 11)
        """
        return results(self._open, library, Columns(columns, probabilities, who, notes), overruled)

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
