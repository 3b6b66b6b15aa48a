"""Images as the bytes that a network is given: one pass for a photograph, or for each stain."""

import hashlib
from typing import NamedTuple

import numpy as np

from askless.arrays import Array, Floats, Mask

LARGEST_SHIFT = 0.02
# A stain that is nearly absent is not stretched to look like one that is there.
LEAST_RANGE = 0.04


class Inputs(NamedTuple):
    pixels: Array
    """Bytes, of shape (passes, 1 or 3, side, side)."""
    keys: list[bytes]
    """A digest of each pass's pixels."""
    is_readable: Mask
    """Whether each image could be decoded."""


def passes(squares: Floats, is_colour: bool) -> Floats:
    """A stain gets a standard contrast, as its own brightness is among the other features."""
    if is_colour:
        return squares
    planes = squares.reshape(-1, 1, *squares.shape[2:])
    low, high = np.quantile(planes, [0.01, 0.999], axis=(2, 3), keepdims=True).astype("f4")
    return (planes - low) / np.maximum(high - low, LEAST_RANGE)


def as_inputs(planes: Floats, is_readable: Mask, recipe: bytes) -> Inputs:
    pixels = upright((planes.clip(0, 1) * 255 + 0.5).astype("u1"))
    keys = [hashlib.sha256(recipe + each.tobytes()).digest()[:16] for each in pixels]
    return Inputs(pixels, keys, is_readable)


def upright(pixels: Array) -> Array:
    """Flip each image and turn it by quarters, so that the result is the same however it lay."""
    side = pixels.shape[-1]
    line = (np.arange(side) + 0.5) * 2 / side - 1
    focus, grey = np.exp(-2 * line**2), pixels.sum(axis=1, dtype="f4")
    rows, columns = (grey @ focus) * focus, (focus @ grey) * focus
    is_high = rows @ line < 0
    is_left = columns @ line < 0
    is_wide = (rows - columns) @ line**2 < 0
    result = pixels.copy()
    result[is_high] = result[is_high, :, ::-1]
    result[is_left] = result[is_left, :, :, ::-1]
    result[is_wide] = result[is_wide].swapaxes(2, 3)
    return result


def turned(squares: Floats) -> Floats:
    """Turn each image by an angle, and shift it a little. Both depend on its own pixels alone."""
    from scipy.ndimage import affine_transform

    result, side = np.empty_like(squares), squares.shape[-1]
    for planes, out in zip(squares, result, strict=True):
        rng = np.random.default_rng(int(np.abs(planes).sum(dtype=float)))
        angle, middle = rng.uniform(0, 2 * np.pi), np.full(2, (side - 1) / 2)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        offset = middle - turn @ middle + rng.normal(0, LARGEST_SHIFT * side, 2)
        for plane, own in zip(planes, out, strict=True):
            affine_transform(plane, turn, offset, output=own, mode="reflect")
    return result
