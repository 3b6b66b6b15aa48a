"""`askless.Model`: a saved model."""

from pathlib import Path
from typing import Any, Never, Self, Unpack

import numpy as np

from askless.api.base import PathLike, with_callers_spelling
from askless.api.options import ReadingOptions
from askless.arrays import Array, Floats
from askless.callers import each_for_the_caller
from askless.errors import AsklessError, listing, warn
from askless.export.model_file import load_model, not_a_model
from askless.export.predictions import Columns
from askless.labels import Label, name_of
from askless.labels.classes import label_array
from askless.labels.spelling import with_equal_classes
from askless.results import Hits

UNSORTED = (
    "This model's classes are not sorted, and parts of scikit-learn take it that they are, such as"
    " soft voting and some scores; for those, make the project with `classes` in sorted order."
)


def _sorting_key(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label


class Model:
    """A saved model, which labels new data without its project.

    It is a fitted scikit-learn classifier, which fitting never changes, and it can be pickled.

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
    def classes_(self) -> Array:
        """The same as an array, as scikit-learn expects.

        >>> model.classes_.tolist()
        ['small', 'large']
        """
        return label_array(self.classes)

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

    def predict(self, data: Any, **reading: Unpack[ReadingOptions]) -> Array:
        """Label new items.

        :returns: An array with a label for each item, or a list if the project was multi-label.

        >>> model.predict(pl.DataFrame({"area": [13, 32]})).tolist()
        ['small', 'large']
        """
        return self._fitted.predict(data, reading)

    def predict_proba(self, data: Any, **reading: Unpack[ReadingOptions]) -> Floats:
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
        **reading: Unpack[ReadingOptions],
    ) -> list[str]:
        """Label new items, and write them to a table as `Project.export` does.

        :param file: The file to write. Its ending, such as `.csv` or `.xlsx`, sets the format.
        :param columns: Whether to add the data's own columns.
        :param probabilities: Whether to add the probability of each class.
        :returns: Any notices about the data, as sentences.

        >>> notices = model.export("labels.csv", table, columns=True)
        """
        return each_for_the_caller(
            self._fitted.export(Path(file), data, Columns(columns, probabilities), reading)
        )

    def hits(
        self,
        data: Any,
        label: Label | None = None,
        *,
        control: str | None = None,
        fdr: float = 0.05,
        **reading: Unpack[ReadingOptions],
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
        return with_callers_spelling(self._fitted.hits(data, label, control, fdr, reading))

    # What scikit-learn needs. Inheriting it would make `import askless` load scikit-learn.

    def score(self, data: Any, y: Any, sample_weight: Any = None) -> float:
        """Measure the accuracy on items whose labels you know.

        :param y: Their labels, in order.
        :param sample_weight: How much each item counts.
        :returns: The fraction of the items whose label, or whose whole list of labels, is right.

        >>> model.score(table, ["small"] * 4 + ["large"] * 4)
        1.0
        """
        predicted = self.predict(data).tolist()
        true = with_equal_classes(map(self._fitted.task.check, y), self.classes)
        if len(true) != len(predicted):
            raise AsklessError(f"Give {len(predicted):,} labels, one for each item.")
        is_right = [name_of(a) == name_of(b) for a, b in zip(predicted, true, strict=True)]
        return float(np.average(is_right, weights=sample_weight))

    def fit(self, data: Any, y: Any = None, **ignored: Any) -> Self:
        """Do nothing, so that the model stays frozen when a pipeline around it is fitted.

        :param y: It is not looked at.
        :param ignored: Nor are these.
        :returns: The model itself.

        >>> model.fit(table) is model
        True
        """
        if y is not None and self.classes != sorted(self.classes, key=_sorting_key):
            warn([UNSORTED])
        return self

    def get_params(self, deep: bool = True) -> dict[str, Never]:
        """List the model's settings, as scikit-learn asks of any classifier.

        :param deep: It makes no difference.
        :returns: An empty dict, as a frozen model has none.

        >>> model.get_params()
        {}
        """
        return {}

    def set_params(self, **settings: Never) -> Self:
        """Change the model's settings, as scikit-learn asks of any classifier.

        :param settings: There are none, so any is refused.
        :returns: The model itself.

        >>> model.set_params() is model
        True
        """
        if settings:
            raise AsklessError(f"A saved model is frozen; leave out {listing(settings)}.")
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=False),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(allow_nan=True, sparse=True, string=True),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # As the file's own bytes, which every later release can read.
        return type(self), (self._content, self._name), self.scheduler

    def __setstate__(self, scheduler: str) -> None:
        self.scheduler = scheduler

    def __repr__(self) -> str:
        classes = listing((str(label)[:30] for label in self.classes), 4)
        return f"<askless.Model from {Path(self._name).name}: {classes}>"
