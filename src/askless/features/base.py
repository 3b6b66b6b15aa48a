"""What a transform needs from each kind of column."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from askless.arrays import Arrays, Floats, under
from askless.errors import listing
from askless.families import Family
from askless.sources import Source
from askless.sources.unused import Unused


@dataclass
class Choices:
    """What the user says about features. Everything here is optional."""

    use: Sequence[str] = ()
    """The only columns to learn from. A * in a name stands for anything."""
    ignore: Sequence[str] = ()
    normalise_by: str | None = None
    """A column of plates or batches, or "none". By default, plates that have controls."""
    network: str | None = None
    """A network for images, or "none". By default the usual one, with the images extra."""
    text_model: str | None = None
    """A sentence model, or "none". By default the usual one, if the text extra is installed."""


class FeatureName(NamedTuple):
    name: str
    has_direction: bool = False
    """Whether the feature rises when the thing that it is named for does."""
    slack: float = 0.0
    """How far even like data may differ in it, as it was fitted to the pool's own rows."""


@dataclass
class Saveable:
    """Its fields are all that is saved, so each is an array or something that JSON can hold."""

    def save(self) -> tuple[dict[str, Any], Arrays]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        return {name: value for name, value in values.items() if name not in arrays}, arrays

    @classmethod
    def load(cls, plain: dict[str, Any], arrays: Arrays) -> Self:
        return cls(**plain, **arrays)


def save_steps(steps: Sequence[Saveable | None]) -> tuple[list[Any], Arrays]:
    """Each step's class name and plain fields, and all their arrays. Neither can hold code."""
    saved = []
    arrays: Arrays = {}
    for at, step in enumerate(filter(None, steps)):
        plain, own = step.save()
        arrays |= {f"{at}.{name}": array for name, array in own.items()}
        saved.append([type(step).__name__, plain])
    return saved, arrays


def load_steps(saved: list[Any], arrays: Arrays, kinds: Sequence[type[Saveable]]) -> list[Any]:
    by_name = {kind.__name__: kind for kind in kinds}
    return [
        by_name[kind].load(plain, under(f"{at}.", arrays)) for at, (kind, plain) in enumerate(saved)
    ]


@dataclass
class Encoder(Saveable, ABC):
    """Stored models name their encoders' classes, so a class keeps its name and its results."""

    columns: list[str]
    axes: Floats | None = field(default=None, kw_only=True)
    """If set, the features are projected on these, so that they do not drown out other columns."""

    kind: ClassVar[str]
    """The kind of column that it reads. Several encoders may read one kind."""
    precedence: ClassVar[int] = 0
    """Of the encoders that a column suits, the highest decides its kind."""
    is_slow: ClassVar[bool] = False
    """Whether an item takes about a millisecond, and not about a microsecond."""
    is_embedding: ClassVar[bool] = False
    has_one_unit: ClassVar[bool] = False
    has_gaps: ClassVar[bool] = False
    """Whether a feature can be missing."""

    @classmethod
    def suits(cls, sample: Source, column: str) -> bool | Unused:
        """Whether the column is of this kind; or, if it is but can't be used, why not."""
        return False

    @classmethod
    @abstractmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> Sequence[Encoder]:
        """The encoders for all the columns of its kind. There may be none."""

    @abstractmethod
    def encode(self, source: Source) -> Floats:
        """Shape (rows, features), with NaN for what is missing."""

    def families(self, width: int) -> list[Family]:
        """How its `width` features divide into groups that the answers weigh by themselves."""
        return [Family(width, one_unit=True)] if self.is_embedding else []

    def feature_names(self, width: int, source: Source) -> list[FeatureName]:
        """For each of its `width` features, what the user knows it by."""
        return [FeatureName(listing(self.columns) or "its columns")] * width

    def medians(self, sample: Source) -> Floats:
        """What stands in for each feature where it is missing."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return np.nan_to_num(np.nanmedian(self(sample), axis=0))

    def notes(self, sample: Source) -> list[str]:
        """What the user should know of how it reads the data that it has just been fitted on."""
        return []

    @property
    def pretrained(self) -> str | None:
        """The model that it runs, if any."""
        return None

    def __call__(self, source: Source) -> Floats:
        features = self.encode(source)
        return features if self.axes is None else features @ self.axes

    def compress(self, sample: Source, count: int) -> None:
        """From now on, give only the `count` principal axes of its features."""
        features = np.nan_to_num(self.encode(sample))
        axes = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)[2]
        self.axes = axes[:count].T.astype("f4")
