"""What a transform needs from each kind of column."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from askless.arrays import Floats
from askless.sources import Source


@dataclass
class Encoder(ABC):
    """Its fields are all that is saved, so each is an array or something that JSON can hold."""

    columns: list[str]
    axes: Floats | None = field(default=None, kw_only=True)
    """If set, the features are projected on these, so that they do not drown out other columns."""

    is_slow: ClassVar[bool] = False
    """Whether an item takes about a millisecond, and not about a microsecond."""
    has_one_unit: ClassVar[bool] = False

    def __call__(self, source: Source) -> Floats:
        features = self.encode(source)
        return features if self.axes is None else features @ self.axes

    @abstractmethod
    def encode(self, source: Source) -> Floats:
        """Shape (rows, features), with NaN for what is missing."""

    def compress(self, sample: Source, count: int) -> None:
        features = np.nan_to_num(self.encode(sample))
        axes = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)[2]
        self.axes = axes[:count].T.astype("f4")
