"""Rows that are flattened grey images, described by the directions of their edges.

A stroke that moves by a pixel changes every raw value but few of these. That the rows are images is
only an assumption, so the strokes are a second description of them: they get views and members of
their own beside the others, and the answers weigh the two.

The width of the images is stored among the arrays of a scaling, under two names. "likely_width"
says that the rows look like images, and "picture_width" that the scaling is that of their strokes.
"""

from dataclasses import dataclass

import numpy as np

from askless.arrays import Arrays, Floats
from askless.learners.committee.scaling import Scaling, fit_scaling, have_like_ranges

DIRECTIONS = 8
PATCHES_PER_SIDE = 7
# A patch's weights are a Gaussian with this deviation, as a share of the step between patches.
PATCH_SPREAD = 0.6
ROWS_JUDGED = 500
SHORTEST_SIDE = 12
# In an image, neighbouring pixels have at least this correlation, and those half a line apart have
# at least this much less.
LEAST_CORRELATION = 0.4
LEAST_DIP = 0.2


@dataclass(frozen=True)
class Strokes:
    """The second description of rows that look like images of this `width`."""

    width: int

    prefix = "strokes_"
    """The names of its views, and of what the pool remembers for them, start with this."""

    def fit_scaling(self, sample: Floats, rng: np.random.Generator) -> Arrays:
        fitted = fit_scaling(strokes(sample, self.width), True, rng)
        return fitted | {"picture_width": np.array(self.width), "likely_width": np.array(0)}


class _ScalingOfStrokes(Scaling):
    def columns(self, features: Floats) -> Floats:
        return super().columns(strokes(features, int(self._fitted["picture_width"])))


def look_for_images(sample: Floats, one_unit: bool | None) -> Arrays:
    """What to store with the scaling of the rows' own values. Features are no raw pixels if it is
    known whether they have `one_unit`."""
    may_be_pixels = one_unit is None and have_like_ranges(sample)
    width = image_width(sample[:ROWS_JUDGED]) if may_be_pixels else 0
    return {"picture_width": np.array(0), "likely_width": np.array(width)}


def second_description(fitted: Arrays) -> Strokes | None:
    """The strokes, if `look_for_images` found images for this scaling."""
    width = int(fitted.get("likely_width", 0))
    return Strokes(width) if width else None


def load_scaling(fitted: Arrays) -> Scaling:
    return _ScalingOfStrokes(fitted) if fitted["picture_width"] else Scaling(fitted)


def image_width(sample: Floats) -> int:
    """The pixels in a line if the rows are images, else 0.

    In an image, a column is like the next one, and like the one a whole line later. Between those
    two the likeness dips, which it does not in a spectrum or a time series.
    """
    count = sample.shape[1]
    centred = sample.astype(float) - sample.mean(axis=0, dtype=float)
    energy = float((centred**2).sum()) or 1.0

    def likeness(lag: int) -> float:
        return float((centred[:, lag:] * centred[:, :-lag]).sum()) / energy

    sides = [s for s in range(SHORTEST_SIDE, count // SHORTEST_SIDE + 1) if count % s == 0]
    width = max(sides, key=likeness, default=0)
    if not width or min(likeness(1), likeness(width)) < LEAST_CORRELATION:
        return 0
    return width if likeness(width) > likeness(width // 2) + LEAST_DIP else 0


def strokes(rows: Floats, width: int) -> Floats:
    """How much edge runs in each direction within each patch, as rows of unit length."""
    images = rows.reshape(len(rows), -1, width)
    down, across = np.asarray(np.gradient(images, axis=(1, 2)))
    strength = np.sqrt(down**2 + across**2)
    turn = np.arctan2(down, across) * np.float32(DIRECTIONS / (2 * np.pi))
    tall, wide = _patches(images.shape[1]), _patches(width)
    pooled = []
    for direction in range(DIRECTIONS):
        # Each edge is shared between the two directions nearest to it, round the circle.
        away = np.abs(turn - (direction - DIRECTIONS // 2))
        share = np.maximum(1 - np.minimum(away, DIRECTIONS - away), 0)
        pooled.append(tall @ (share * strength) @ wide.T)
    result = np.sqrt(np.stack(pooled, axis=1).reshape(len(rows), -1))
    return result / (np.linalg.norm(result, axis=1, keepdims=True) + np.float32(1e-20))


def _patches(side: int) -> Floats:
    """Each patch's Gaussian weights on the pixels of a line."""
    positions = (np.arange(side) + 0.5) * PATCHES_PER_SIDE / side - 0.5
    offsets = positions - np.arange(PATCHES_PER_SIDE)[:, None]
    return np.exp(-((offsets / PATCH_SPREAD) ** 2) / 2).astype("f4")
