"""The shape and brightness of every object in a field, measured at once.

scikit-image's regionprops gives the same shapes, one object at a time, and takes 20 times as long.
"""

import numpy as np

from askless.arrays import Array, Floats, Indices

HULL_DIRECTIONS = 32


class Objects:
    """The pixels under a mask whose objects are numbered from 1 to `count`."""

    def __init__(self, mask: Array, count: int) -> None:
        self._mask = mask
        self.count = count
        self.places = np.flatnonzero(mask > 0)
        """Where each of the objects' pixels is in the flattened field."""
        self.owner = mask.take(self.places).astype(np.intp) - 1
        """Which object each of them belongs to, counted from 0."""
        self.area = np.bincount(self.owner, minlength=count)

    def values(self, plane: Array) -> Floats:
        """The plane's value at each of the objects' pixels. The other methods take these."""
        return plane.take(self.places)

    def mean(self, values: Array) -> Floats:
        """Each object's mean, which is NaN for one with no pixels."""
        return self.total(values) / np.where(self.area > 0, self.area, np.nan)

    def total(self, values: Array) -> Floats:
        return np.bincount(self.owner, values, self.count).astype(float)

    def count_at(self, places: Indices) -> Indices:
        """How many of these places in the flattened field each object covers."""
        return np.bincount(self._mask.take(places), minlength=self.count + 1)[1:]

    def centred(self, values: Array) -> Floats:
        return values - self.mean(values).take(self.owner)

    def highest(self, values: Array) -> Floats:
        tops = np.full(self.count, -np.inf, values.dtype)
        np.maximum.at(tops, self.owner, values)
        return tops

    def shapes(self) -> dict[str, Floats]:
        down, across = np.divmod(self.places, self._mask.shape[1])
        dy, dx = self.centred(down), self.centred(across)
        tall, wide, skew = self.mean(dy * dy), self.mean(dx * dx), self.mean(dy * dx)
        # The variances along an object's two axes are `middle` plus and minus `gap`.
        middle = (tall + wide) / 2
        gap = np.hypot((tall - wide) / 2, skew)
        padded = np.pad(self._mask, 1)
        width = padded.shape[1]
        own = self.owner + 1
        places = (down + 1) * width + across + 1

        def ends(*steps: tuple[int, int]) -> Array:
            """For each pixel, in how many of these directions its object ends."""
            return np.sum([padded.take(places + y * width + x) != own for y, x in steps], axis=0)

        straight = ends((0, 1), (0, -1), (1, 0), (-1, 0))
        slanted = ends((1, 1), (1, -1), (-1, 1), (-1, -1))
        edge = np.flatnonzero(straight)
        edge = edge[np.argsort(self.owner[edge], kind="stable")]
        return {
            "x": self.mean(across),
            "y": self.mean(down),
            "area": self.area.astype(float),
            "eccentricity": np.sqrt(2 * gap / (middle + gap + 1e-12)),
            "solidity": np.minimum(self.area / _hull(dy[edge], dx[edge], self.owner[edge]), 1),
            # Crofton's formula: a curve's length follows from how often lines cross it.
            "perimeter": self.area * self.mean(straight + slanted / np.sqrt(2)) * np.pi / 8,
            "axis_major_length": 4 * np.sqrt(middle + gap),
        }


def _hull(down: Floats, across: Floats, owner: Array) -> Floats:
    """The area of each object's convex hull, from how far it reaches in each direction."""
    turn = 2 * np.pi / HULL_DIRECTIONS
    sines, cosines = (f(turn * np.arange(HULL_DIRECTIONS)).astype("f4") for f in (np.sin, np.cos))
    along = np.outer(down.astype("f4"), sines) + np.outer(across.astype("f4"), cosines)
    reach = np.maximum.reduceat(along, np.flatnonzero(np.diff(owner, prepend=-1))).astype(float)
    reach += np.maximum(np.abs(sines), np.abs(cosines)) / 2  # Pixels have a width.
    beside = np.roll(reach, 1, axis=1) + np.roll(reach, -1, axis=1)
    return (reach * (beside - 2 * np.cos(turn) * reach)).sum(axis=1) / (2 * np.sin(turn))
