"""A network as the models of format 1 run it: channels take turns at being red, green and blue."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from askless.arrays import Floats
from askless.execution import spans
from askless.features.base import Choices
from askless.features.images import Batch, ImageEncoder
from askless.features.network.running import IMAGENET_MEAN, IMAGENET_SPREAD, SIDE, load_runner
from askless.features.pretrained import ModelFiles
from askless.sources import Source

IMAGES_AT_ONCE = 32


@dataclass
class Network(ImageEncoder):
    model: str

    is_embedding = True

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        return []

    @property
    def pretrained(self) -> str:
        return self.model

    def encode(self, source: Source) -> Floats:
        runner = load_runner(ModelFiles(self.model, None, "images"))
        found = []
        mean, spread = (np.array(v, "f4")[:, None, None] for v in (IMAGENET_MEAN, IMAGENET_SPREAD))
        for span in spans(len(source), IMAGES_AT_ONCE):
            squares, sizes = self.squares(Batch.of(source.take(span)), SIDE)
            channels = squares.shape[1]
            colours = [squares[:, at % channels :: 3].mean(axis=1) for at in range(3)]
            vectors = runner.on_pixels((np.stack(colours, axis=1).clip(0, 1) - mean) / spread)
            vectors[np.isnan(sizes[:, 0])] = np.nan
            found.append(vectors)
        return np.vstack(found)
