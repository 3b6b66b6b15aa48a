"""Rows that are flattened grey images, described by the directions of their edges.

A stroke that moves by a pixel changes every raw value but few of these.
"""

import numpy as np

from askless.arrays import Floats

DIRECTIONS = 8
PATCHES_PER_SIDE = 7
SHORTEST_SIDE = 12
LEAST_CORRELATION = 0.4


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
    return width if likeness(width) > likeness(width // 2) + 0.2 else 0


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
    return np.exp(-((offsets / 0.6) ** 2) / 2).astype("f4")
