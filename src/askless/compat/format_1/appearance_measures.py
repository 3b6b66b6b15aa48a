"""Measures of square images with an object in the middle. None depends on which way is up.

Each works on a whole stack at once, which keeps Python out of the way of the other cores.
"""

import numpy as np

from askless.arrays import Floats, Mask
from askless.features.images import correlations

SIDE = 40
RINGS = 5
QUANTILES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
BLURS = (0.8, 1.6, 3.2)

_LINE = ((np.arange(SIDE) + 0.5) * 2 / SIDE - 1).astype("f4")
_DOWN, _ACROSS = (grid.ravel() for grid in np.meshgrid(_LINE, _LINE, indexing="ij"))
_RADIUS = np.hypot(_DOWN, _ACROSS)
_RING = np.minimum(_RADIUS * RINGS / 1.1, RINGS - 1).astype(int)
_IN_RING = np.eye(RINGS)[_RING]
_RING_MEANS = (_IN_RING / _IN_RING.sum(axis=0)).astype("f4")
_MIDDLE = _RADIUS < 0.8
_FOCUS = np.exp(-((_RADIUS / 0.6) ** 2) / 2)
_FOCUS /= _FOCUS.sum()
_MOMENTS = np.stack([np.ones_like(_DOWN), _DOWN, _ACROSS, _DOWN**2, _ACROSS**2, _DOWN * _ACROSS], 1)


def measure(squares: Floats) -> Floats:
    """From shape (images, channels, SIDE, SIDE) to (images, measures)."""
    count, channels = squares.shape[:2]
    planes = shaping = squares
    if channels == 3:  # Stains differ in hue more than in any one of red, green and blue.
        grey = squares.mean(axis=1, keepdims=True)
        hues = (squares[:, [0, 2]] - squares[:, [1]]) / (np.abs(grey) + 0.1)
        planes = np.hstack([squares, hues])
        shaping = np.hstack([squares[:, [1]], hues])
    flat = planes.reshape(count, -1, SIDE**2)
    parts = [_levels(flat), correlations(flat, _FOCUS), _texture(shaping)]
    for plane in np.moveaxis(_blur(shaping, 0.8), 1, 0):
        parts += [_region(mask, flat) for mask in _masks(plane)]
    return np.hstack([part.reshape(count, -1) for part in parts]).astype("f4")


def _levels(flat: Floats) -> Floats:
    """Each plane's mean and spread in rings, and its quantiles in the middle."""
    means = flat @ _RING_MEANS
    spreads = np.sqrt(np.maximum((flat * flat) @ _RING_MEANS - means**2, 0))
    ordered = np.sort(flat[:, :, _MIDDLE], axis=2)
    quantiles = ordered[:, :, (np.array(QUANTILES) * ordered.shape[2]).astype(int)]
    return np.concatenate([means, spreads[:, :, :-1], quantiles], axis=2)


def _texture(planes: Floats) -> Floats:
    """At each scale, how much detail there is, and whether it is bright spots or dark ones."""
    parts = []
    finer = planes
    for width in BLURS:
        coarser = _blur(planes, width)
        detail = (finer - coarser).reshape(*planes.shape[:2], -1)
        squared = detail * detail
        energy = squared @ _FOCUS + 1e-8
        parts += [np.log(energy), (squared * detail) @ _FOCUS / energy**1.5]
        parts.append(np.abs(detail) @ _FOCUS / np.sqrt(energy))
        finer = coarser
    return np.stack(parts, axis=2)


def _masks(plane: Floats) -> list[Mask]:
    """The darkest and the brightest of three levels, by k-means on the middle's pixels."""
    values = plane.reshape(len(plane), -1)[:, _MIDDLE][:, ::3]
    low, high = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
    levels = [low + (high - low) * share for share in (0.15, 0.5, 0.85)]
    for _ in range(4):
        dark, bright = values < (levels[0] + levels[1]) / 2, values > (levels[1] + levels[2]) / 2
        levels = [
            ((values * inside).sum(axis=1, keepdims=True) + level)
            / (np.count_nonzero(inside, axis=1, keepdims=True) + 1).astype("f4")
            for inside, level in zip((dark, ~(dark | bright), bright), levels, strict=True)
        ]
    near = (_RADIUS < 0.95).reshape(SIDE, SIDE)
    dark_edge, bright_edge = ((levels[at] + levels[at + 1])[:, :, None] / 2 for at in (0, 1))
    return [(plane < dark_edge) & near, (plane > bright_edge) & near]


def _region(mask: Mask, flat: Floats) -> Floats:
    """A region's size and shape, and each plane's mean within it and just around it."""
    weights = mask.astype("f4")
    inside = weights.reshape(len(mask), -1)
    sums = inside @ _MOMENTS
    area = sums[:, 0] + 1
    _, down, across, tall, wide, skew = (sums / area[:, None]).T
    tall, wide, skew = tall - down**2, wide - across**2, skew - down * across
    spread = tall + wide + 1e-3
    edge = np.count_nonzero(mask[:, 1:] != mask[:, :-1], axis=(1, 2))
    edge += np.count_nonzero(mask[:, :, 1:] != mask[:, :, :-1], axis=(1, 2))
    blurred = _blur(weights, 2.5).reshape(len(mask), -1)
    shape = [
        np.sqrt(area),
        edge / np.sqrt(area),
        np.hypot(tall - wide, 2 * skew) / spread,
        np.log(spread / area),
        np.hypot(down, across),
        (blurred * inside).sum(axis=1) / area,
        blurred.max(axis=1),
    ]
    around = blurred * (1 - inside)
    means = [
        (flat @ w[:, :, None])[:, :, 0] / (w.sum(axis=1)[:, None] + 1) for w in (inside, around)
    ]
    return np.hstack([np.stack(shape, axis=1), *means])


def _blur(planes: Floats, width: float) -> Floats:
    kernel = np.exp(-(((_LINE[:, None] - _LINE) * SIDE / 2 / width) ** 2) / 2)
    kernel[kernel < 1e-6] = 0  # Numbers too small for float32's full precision are very slow.
    kernel /= kernel.sum(axis=1, keepdims=True)
    return kernel @ planes @ kernel.T
