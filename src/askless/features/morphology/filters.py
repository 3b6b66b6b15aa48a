"""Gaussian filters and their derivatives, for stacks of shape (..., side, side)."""

from functools import cache

import numpy as np

from askless.arrays import Array, Floats

SIDE = 64
HALF = SIDE // 2
"""The side of the maps that are averaged over regions."""


def blurred(planes: Floats, width: float, side: int = HALF) -> Floats:
    """Gaussian blur. `width` is in the pixels of `planes`, and `side` is that of the result."""
    blur = _filters(planes.shape[-1], side, width)[0]
    return blur @ _along_rows(planes, blur)


def halved(planes: Floats) -> Floats:
    rows = planes[..., ::2, :] + planes[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) / 4


def local_shapes(planes: Floats, width: float) -> Floats:
    """Shape (images, planes, 6, HALF, HALF): how much each place is an edge, a bright spot, a
    dark line and a bright line, and how its contour bends outwards and inwards."""
    blur, slope, bend = filters = _filters(planes.shape[-1], HALF, width)
    level, rising, bending = (_along_rows(planes, each) for each in filters)
    x, y = blur @ rising, slope @ level
    xx, yy, xy = blur @ bending, bend @ level, slope @ rising
    across, down = x * x, y * y
    steepness, total = across + down, xx + yy
    difference = np.sqrt(np.square(xx - yy) + 4 * xy * xy)  # Between the Hessian's eigenvalues.
    along_contour = (xx * down - 2 * xy * x * y + yy * across) / (steepness + 1e-7)
    maps = np.empty((*x.shape[:2], 6, HALF, HALF), "f4")
    np.sqrt(steepness, out=maps[:, :, 0])
    signed = (
        -total - difference,
        total + difference,
        difference - total,
        -along_contour,
        along_contour,
    )
    for at, values in enumerate(signed, 1):
        np.maximum(values, 0, out=maps[:, :, at])
    return maps


def flat(planes: Array) -> Array:
    return planes.reshape(*planes.shape[:-2], -1)


@cache
def places(side: int) -> tuple[Floats, Floats, Floats]:
    """For each pixel, how far down, across and away from the middle it is; the edge is at 1."""
    line = ((np.arange(side) + 0.5) * 2 / side - 1).astype("f4")
    down, across = (grid.ravel() for grid in np.meshgrid(line, line, indexing="ij"))
    return down, across, np.hypot(down, across)


@cache
def rings() -> Floats:
    """Shape (HALF * HALF, 3): weights that average over the middle and two rings around it."""
    away = places(HALF)[2][:, None]
    weights = np.exp(-(((away - [0, 0.35, 0.7]) / [0.2, 0.15, 0.17]) ** 2) / 2)
    return (weights / weights.sum(axis=0)).astype("f4")


def _along_rows(planes: Floats, matrix: Floats) -> Floats:
    return (planes.reshape(-1, planes.shape[-1]) @ matrix.T).reshape(*planes.shape[:-1], -1)


@cache
def _filters(side: int, new_side: int, width: float) -> list[Floats]:
    """Matrices that blur, and take the first and second derivative. The edge's pixel repeats."""
    pixels, centres = np.arange(-side, 2 * side), (np.arange(new_side) + 0.5) * side / new_side
    offsets = (pixels + 0.5 - centres[:, None]) / width
    blur = np.exp(-(offsets**2) / 2)
    blur[blur < 1e-5] = 0  # Numbers too small for float32's full precision are very slow.
    blur /= blur.sum(axis=1, keepdims=True)
    bend = offsets**2 - (offsets**2 * blur).sum(axis=1, keepdims=True)
    folding = np.eye(side)[pixels.clip(0, side - 1)]
    return [(each @ folding).astype("f4") for each in (blur, offsets * blur, bend * blur)]
