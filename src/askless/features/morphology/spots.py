"""What an average over a region would miss: the finest grain, and single spots anywhere."""

import numpy as np

from askless.arrays import Floats
from askless.features.morphology.filters import HALF, blurred, flat, halved, places

BLOB_WIDTHS = np.array([0.75, 1.1, 1.6, 2.3, 3.3, 4.75, 6.75, 9.5])
RINGS_OF_A_BLOB = np.array([0, 1, 1.7, 2.5, 4], "f4")

_DOWN, _ACROSS, _AWAY = places(HALF)
_WINDOW = ((1.15 - _AWAY) / 0.3).clip(0, 1)
_FOCUS = np.exp(-((_AWAY / 0.6) ** 2) / 2)
_FOCUS /= _FOCUS.sum()


def peaks(maps: Floats) -> Floats:
    return np.log((maps * _WINDOW).max(axis=-1) + 1e-3)


def spottiness(maps: Floats) -> Floats:
    """Whether each plane has bright spots or dark ones, and few or many, at any contrast."""
    detail = maps[:, :, 3] - maps[:, :, 2]
    squared = detail * detail
    energy = squared @ _FOCUS + 1e-6
    return np.hstack(
        [(squared * detail) @ _FOCUS / energy**1.5, np.abs(detail) @ _FOCUS / energy**0.5]
    )


def fine_detail(plane: Floats, contrast: Floats, regions: Floats) -> Floats:
    """In each region, the grain at the image's full size, and how it compares with the next."""
    finest, fine = (
        np.log(flat(blurred(_grain(each), width))[:, None] @ regions + 1e-4)[:, 0]
        for each, width in ((plane, 1.5), (halved(plane), 0.75))
    )
    return np.hstack([finest - fine, finest - np.log(contrast)])


def _grain(plane: Floats) -> Floats:
    """How far each pixel is from the mean of its four neighbours."""
    around = plane[:, 2:, 1:-1] + plane[:, :-2, 1:-1]
    around += plane[:, 1:-1, 2:]
    around += plane[:, 1:-1, :-2]
    return np.abs(around / 4 - plane[:, 1:-1, 1:-1])


def strongest_blob(height: Floats, coarse: Floats) -> Floats:
    """The strongest blob's width and strength, and each plane's level in rings around it. It may be
    a nucleus that lies to one side, or a parasite."""
    plane, each = height.reshape(-1, HALF, HALF), np.arange(len(height))
    smooth = np.stack([flat(blurred(plane, width)) for width in BLOB_WIDTHS], axis=1)
    blobs = (smooth[:, :-1] - smooth[:, 1:]) * _WINDOW
    by_width, at = blobs.max(axis=2), blobs.max(axis=1).argmax(axis=1)
    top = by_width.max(axis=1, keepdims=True).clip(0) + 1e-3
    votes = (by_width / top).clip(0.01) ** 8
    width = (votes @ np.log(BLOB_WIDTHS[:-1], dtype="f4") / votes.sum(axis=1))[:, None]
    away = np.hypot(_DOWN - _DOWN[at, None], _ACROSS - _ACROSS[at, None]) * HALF / 2 / np.exp(width)
    around = np.exp((-2 * np.square(away[:, None] - RINGS_OF_A_BLOB[:, None])).clip(-14))
    levels = coarse @ (around / around.sum(axis=2, keepdims=True)).transpose(0, 2, 1)
    profile = [by_width / top, blobs[each, :, at] / top, width, np.log(top)]
    return np.hstack([*profile, np.diff(levels, axis=2).reshape(len(height), -1)])
