"""Images as the models of format 1 measure them. New ones use `morphology`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from askless.arrays import Floats
from askless.compat.format_1.appearance_measures import SIDE, measure
from askless.features.base import Choices
from askless.features.images import Batch, ImageEncoder, map_batches
from askless.sources import Source

IMAGES_AT_ONCE = 128


@dataclass
class Appearance(ImageEncoder):
    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        return []

    def encode(self, source: Source) -> Floats:
        def encode_some(batch: Batch) -> Floats:
            squares, sizes = self.squares(batch, SIDE)
            features = np.hstack([measure(squares), np.log(sizes.prod(axis=1, keepdims=True))])
            features = np.hstack([features, np.abs(np.log(sizes[:, :1] / sizes[:, 1:]))])
            features[np.isnan(sizes[:, 0])] = np.nan
            return features

        return np.vstack(list(map_batches(encode_some, source, IMAGES_AT_ONCE)))
