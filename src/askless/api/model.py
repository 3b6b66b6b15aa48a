"""`askless.Model`: a saved model."""

from pathlib import Path
from typing import Any, Self

from askless.api.base import PathLike
from askless.arrays import Array, Floats
from askless.export.model_file import load_model, not_a_model
from askless.export.predictions import Columns
from askless.labels import Label
from askless.results import Hits


class Model:
    """A saved model, which labels new data without its project.

    >>> project.export_model("model.npz")
    >>> model = Model.load("model.npz")

    :param data: New items of the same kind as the project's, as files or in memory.
    :param reading: Options for reading `data`, such as `images`, `channels` and `plate_map`.
    """

    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._name = content, name
        self._fitted = load_model(content, name)

    @classmethod
    def load(cls, file: PathLike) -> Self:
        """Read a saved model. The file holds only numbers and JSON, so nothing in it is run.

        :param file: A file that `Project.export_model` wrote.
        :returns: The model. Its `classes` are in the order of `predict_proba`'s columns.

        >>> Model.load("model.npz").classes
        ['small', 'large']
        """
        try:
            content = Path(file).read_bytes()
        except OSError as error:
            raise not_a_model(str(file)) from error
        return cls(content, str(file))

    @property
    def classes(self) -> list[Label]:
        """The classes, in the order of `predict_proba`'s columns.

        >>> model.classes
        ['small', 'large']
        """
        return list(self._fitted.classes)

    @property
    def scheduler(self) -> str | None:
        """The address of a Dask scheduler that does the predicting. You can set it.

        >>> model.scheduler is None
        True
        """
        return self._fitted.scheduler

    @scheduler.setter
    def scheduler(self, address: str | None) -> None:
        self._fitted.scheduler = address

    def predict(self, data: Any, **reading: Any) -> Array:
        """Label new items.

        :returns: An array with a label for each item, or a list if the project was multi-label.

        >>> model.predict(pl.DataFrame({"area": [13, 32]})).tolist()
        ['small', 'large']
        """
        return self._fitted.predict(data, reading)

    def predict_proba(self, data: Any, **reading: Any) -> Floats:
        """Give each new item's probability of each class.

        :returns: An array of shape (items, classes).

        >>> model.predict_proba(table).shape
        (8, 2)
        """
        return self._fitted.predict_proba(data, reading)

    def export(
        self,
        file: PathLike,
        data: Any,
        *,
        columns: bool = False,
        probabilities: bool = False,
        **reading: Any,
    ) -> list[str]:
        """Label new items, and write them to a table as `Project.export` does.

        :param file: The file to write. Its ending, such as `.csv` or `.xlsx`, sets the format.
        :param columns: Whether to add the data's own columns.
        :param probabilities: Whether to add the probability of each class.
        :returns: Any notices about the data, as sentences.

        >>> notices = model.export("labels.csv", table, columns=True)
        """
        return self._fitted.export(Path(file), data, Columns(columns, probabilities), reading)

    def hits(
        self,
        data: Any,
        label: Label | None = None,
        *,
        control: str | None = None,
        fdr: float = 0.05,
        **reading: Any,
    ) -> Hits:
        """Score each well of new plates against their controls.

        :param label: The class to count. By default, the one that best separates the controls.
        :param control: The column that marks the controls, if it is not found by its name.
        :param fdr: The false discovery rate to allow.
        :returns: The same as `Project.hits` gives for new plates.

        >>> plate = pl.DataFrame({"well": ["A01", "A02", "A03", "A04"] * 50})
        >>> plate = plate.with_columns(area=pl.Series([10, 11, 12, 33] * 50))
        >>> plate = plate.with_columns(control=pl.Series((["negative"] * 3 + [None]) * 50))
        >>> model.hits(plate, "large")["plates"][0]["hits"]
        1
        """
        return self._fitted.hits(data, label, control, fdr, reading)
