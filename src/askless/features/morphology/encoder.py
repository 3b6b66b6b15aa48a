"""From a source's pictures to the families of measures."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from askless.arrays import Floats
from askless.execution import stack_chunks
from askless.features.base import Choices
from askless.features.morphology.families import MOST_PLANES_WITH_SHAPES, measure
from askless.features.morphology.filters import SIDE, flat, places
from askless.features.pictures import PictureEncoder, some_of, white_of
from askless.sources import Source

MOST_CHANNELS = 40
ROUNDING = 3e-4


@dataclass
class Morphology(PictureEncoder):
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
        pictures, sample = sample.pictures, some_of(sample)
        assert pictures
        own = cls(columns, white_of(sample, MOST_CHANNELS))
        squares, sizes = own.squares(sample, slice(None), SIDE, keeps_proportions=True)
        squares, sizes = (each[np.isfinite(sizes[:, 0])] for each in (squares, sizes))
        own.is_colour = _are_colours(squares) and not pictures.names
        planes, away = flat(own._planes(squares)), places(SIDE)[2]
        rise = planes[:, :, away < 0.4].mean(axis=2) - planes[:, :, away > 0.8].mean(axis=2)
        clearness = np.median(rise / (planes.std(axis=2) + 1e-6), axis=0)
        first = 0 if own.is_colour else pictures.nuclei
        order = sorted(range(len(clearness)), key=lambda at: (at != first, -abs(clearness[at])))
        own.signs = np.where(clearness < 0, -1, 1).tolist()
        own.shaping = order[:MOST_PLANES_WITH_SHAPES]
        measured = own._measure(
            squares[:: len(squares) // 15 + 1], sizes[:: len(squares) // 15 + 1]
        )
        own.widths = [each.shape[1] for each in measured]
        own.usual = np.quantile(np.hstack(measured), 0.5, axis=0, method="lower")
        return [own]

    def families(self, width: int) -> list[int]:
        return self.widths

    def encode(self, source: Source) -> Floats:
        def encode_some(rows: slice) -> Floats:
            squares, sizes = self.squares(source, rows, SIDE, keeps_proportions=True)
            features = np.hstack(self._measure(squares, sizes))
            # A feature that differs by rounding alone would be scaled up to count like any other.
            features = np.where(np.abs(features - self.usual) < ROUNDING, self.usual, features)
            features[np.isnan(sizes[:, 0])] = np.nan
            return features

        return stack_chunks(encode_some, len(source), 2 * len(self.white) * SIDE**2)

    def _measure(self, squares: Floats, sizes: Floats) -> list[Floats]:
        """The picture's own size and proportions are measures of shape."""
        *others, shape = measure(self._planes(squares), self.shaping, self.signs)
        height, width = np.log(sizes).T
        return [*others, np.column_stack([shape, height + width, np.abs(height - width)])]

    def _planes(self, squares: Floats) -> Floats:
        """Stains in a photograph differ in hue more than in any one of red, green and blue."""
        if not self.is_colour:
            return squares
        green, grey = squares[:, [1]], squares.mean(axis=1, keepdims=True)
        return np.hstack([green, (squares[:, [0, 2]] - green) / (np.abs(grey) + 0.1)])


def _are_colours(squares: Floats) -> bool:
    """Red, green and blue go together, as separate stains do not."""
    if squares.shape[1] != 3:
        return False
    values = flat(squares - squares.mean(axis=(2, 3), keepdims=True))
    products = np.einsum("nip,njp->ij", values, values)
    spread = np.sqrt(np.diag(products)) + 1e-20
    return bool((products / np.outer(spread, spread)).min() > 0.55)
