"""From a source's images to the families of measures."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from askless.arrays import Floats
from askless.families import Family
from askless.features.base import Choices, FeatureName
from askless.features.images import Batch, ImageEncoder, map_batches, some_of, white_of
from askless.features.morphology.families import (
    FAMILIES,
    MOST_PLANES_WITH_SHAPES,
    RISES_WITH_BRIGHTNESS,
    measure,
)
from askless.features.morphology.filters import SIDE, flat, halved, places
from askless.features.morphology.parts import known_parts
from askless.sources import Source

MOST_CHANNELS = 40
ROUNDING = 3e-4
GREEN = 1
WHITENING = 0.9
PLANES_AT_ONCE = 48
IMAGES_FOR_MEDIANS = 15
# Three planes are red, green and blue if every pair of them has at least this correlation.
LEAST_CORRELATION_OF_COLOURS = 0.55


@dataclass
class Morphology(ImageEncoder):
    side: int = SIDE
    """Twice SIDE for images that have the detail."""
    is_colour: bool = False
    signs: list[int] = field(default_factory=list)
    """For each plane, 1 if objects are brighter than what is around them, and else -1."""
    shaping: list[int] = field(default_factory=list)
    """The planes in which objects are found, the clearest first."""
    widths: list[int] = field(default_factory=list)
    usual: Floats = field(default_factory=lambda: np.zeros(0, "f4"))
    """Each feature's median."""

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        images = sample.images
        assert images
        sample = some_of(sample)
        own = cls(columns, white_of(sample, MOST_CHANNELS))
        squares, sizes = own.squares(Batch.of(sample), SIDE, keeps_proportions=True)
        readable = np.flatnonzero(np.isfinite(sizes[:, 0]))
        squares = squares[readable]
        own.side = SIDE * (2 if np.median(sizes[readable].max(axis=1)) >= 1.5 * SIDE else 1)
        own.is_colour = _are_colours(squares) and not images.names
        planes, away = flat(own._planes(squares)), places(SIDE)[2]
        rise = planes[:, :, away < 0.4].mean(axis=2) - planes[:, :, away > 0.8].mean(axis=2)
        clearness = np.median(rise / (planes.std(axis=2) + 1e-6), axis=0)
        first = 0 if own.is_colour else images.nuclei
        order = sorted(range(len(clearness)), key=lambda at: (at != first, -abs(clearness[at])))
        own.signs = np.where(clearness < 0, -1, 1).tolist()
        own.shaping = order[:MOST_PLANES_WITH_SHAPES]
        measured = own._measure(
            Batch.of(sample.take(readable[:: len(readable) // IMAGES_FOR_MEDIANS + 1]))
        )
        own.widths = [each.shape[1] for each in measured]
        own.usual = np.quantile(np.hstack(measured), 0.5, axis=0, method="lower")
        return [own]

    def families(self, width: int) -> list[Family]:
        return [Family(own, whitening=WHITENING) for own in self.widths]

    def feature_names(self, width: int, source: Source) -> list[FeatureName]:
        count = len(self.white)
        channels = source.images.names if source.images else []
        if len(channels) != count:
            channels = [f"channel {n + 1}" for n in range(count)]
        planes = [f"the brightness of {name}" for name in channels]
        if self.is_colour:
            planes = ["brightness", "colour", "colour"]
        # The first family starts with each plane's own measures of brightness.
        levels = [
            FeatureName(name, has_direction=name != "colour" and rises)
            for name in planes
            for rises in RISES_WITH_BRIGHTNESS
        ]
        rest = []
        for name, family_width in zip(FAMILIES.values(), self.widths, strict=True):
            rest += [FeatureName(name)] * family_width
        return levels + rest[len(levels) :]

    def medians(self, sample: Source) -> Floats:
        return self.usual

    def encode(self, source: Source) -> Floats:
        size = max(PLANES_AT_ONCE // len(self.white), 4)
        return np.vstack(list(map_batches(self._encode, source, size)))

    def _encode(self, batch: Batch) -> Floats:
        features = np.hstack(self._measure(batch))
        is_unreadable = np.isnan(features[:, -1])
        # A feature that differs by rounding alone would be scaled up to count like any other.
        features = np.where(np.abs(features - self.usual) < ROUNDING, self.usual, features)
        features[is_unreadable] = np.nan
        return features

    def _measure(self, batch: Batch) -> list[Floats]:
        """The image's own size and proportions are the last measures of shape."""
        squares, sizes = self.squares(batch, self.side, keeps_proportions=True)
        planes = self._planes(squares if self.side == SIDE else halved(squares))
        detailed = squares[:, GREEN if self.is_colour else self.shaping[0]]
        *others, shape = measure(planes, detailed, self.shaping, self.signs, known_parts(batch))
        height, width = np.log(sizes).T
        return [*others, np.column_stack([shape, height + width, np.abs(height - width)])]

    def _planes(self, squares: Floats) -> Floats:
        """Stains in a photograph differ in hue more than in any one of red, green and blue."""
        if not self.is_colour:
            return squares
        green, grey = squares[:, [GREEN]], squares.mean(axis=1, keepdims=True)
        return np.hstack([green, (squares[:, [0, 2]] - green) / (np.abs(grey) + 0.1)])


def _are_colours(squares: Floats) -> bool:
    """Red, green and blue go together, as separate stains do not."""
    if squares.shape[1] != 3:
        return False
    values = flat(squares - squares.mean(axis=(2, 3), keepdims=True))
    products = np.einsum("nip,njp->ij", values, values)
    spread = np.sqrt(np.diag(products)) + 1e-20
    return bool((products / np.outer(spread, spread)).min() > LEAST_CORRELATION_OF_COLOURS)
