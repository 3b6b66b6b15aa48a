"""Which channel of some fields looks like a nuclear stain, and how wide its nuclei are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats
from askless.execution import map_jobs
from askless.segmentation.objects import Objects
from askless.segmentation.watershed import find_nuclei, highest_near, usual_radius

LARGEST_SIDE_JUDGED = 1100
# On real fields, nuclear stains score from 0.45 to 0.75, and other stains mostly below 0.4.
LEAST_LIKENESS = 0.33
# A channel stands out if its score is this many times that of the next best.
LEAST_LEAD = 1.15
FEWEST_PIXELS_IN_A_RADIUS = 2.5


class Blobs(NamedTuple):
    """What is found in one channel when it is taken for nuclei."""

    likeness: float = 0
    """From 0 to 1: how round they are, how sharply they end, and their share of the light."""
    number: float = 0
    radius: float = 0
    unevenness: float = 0
    """How much they differ in brightness. Every nucleus has one or two sets of DNA."""


def middle_of(pixels: Floats) -> Floats:
    """Enough of a field to judge it by."""
    top, left = (max((side - LARGEST_SIDE_JUDGED) // 2, 0) for side in pixels.shape[:2])
    return pixels[top : top + LARGEST_SIDE_JUDGED, left : left + LARGEST_SIDE_JUDGED].copy()


def usual_diameter(fields: Sequence[Floats], channel: int) -> int | None:
    """The width of a usual nucleus in pixels, or None if all the fields are empty."""
    radii = map_jobs(lambda pixels: usual_radius(pixels[:, :, channel]), fields)
    found = [radius for radius in radii if radius]
    if not found:
        return None
    # In steps of about a quarter, so that a part of a screen is mostly segmented as the whole is.
    steps = round(3 * np.log2(2 * np.median(found)))
    return round(2 ** (steps / 3))


def blobs_by_channel(fields: Sequence[Floats], channels: Sequence[int]) -> dict[int, Blobs]:
    """What each of these channels shows, on average over the fields."""
    stains = [pixels[:, :, at] for at in channels for pixels in fields]
    found = np.reshape(map_jobs(_blobs_in, stains), (len(channels), len(fields), -1))
    numbers = found[:, :, Blobs._fields.index("number")]
    is_filled = numbers.any(axis=0)  # An empty well says nothing.
    if not is_filled.any():
        return dict.fromkeys(channels, Blobs())
    return {
        at: Blobs(*np.mean(own[is_filled], axis=0)) for at, own in zip(channels, found, strict=True)
    }


def plausible_channels(found: dict[int, Blobs]) -> dict[int, Blobs]:
    """The channels that look enough like nuclei, without those of spots within larger blobs."""
    least = max(LEAST_LIKENESS, 0.75 * max(blobs.likeness for blobs in found.values()))
    close = {at: blobs for at, blobs in found.items() if blobs.likeness >= least}

    def are_spots(own: Blobs) -> bool:
        return any(
            other.likeness > 0.85 * own.likeness
            and (own.radius < FEWEST_PIXELS_IN_A_RADIUS or own.number > 1.8 * other.number)
            and own.radius < 0.45 * other.radius
            for other in close.values()
        )

    return {at: blobs for at, blobs in close.items() if not are_spots(blobs)}


def clearest_channel(found: dict[int, Blobs]) -> int | None:
    """The channel that stands out as nuclei, if one does.

    Every cell has a nucleus, it is smaller than the cell, and nuclei are evenly bright.
    """
    close = plausible_channels(found)
    scores = {}
    for at, own in close.items():
        scores[at] = own.likeness * own.number**0.5 * np.exp(-0.4 * own.unevenness)
        if any(own.radius < 0.75 * other.radius for other in close.values()):
            scores[at] *= 1.3
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if len(ranked) > 1 and scores[ranked[0]] < LEAST_LEAD * scores[ranked[1]]:
        return None
    return next(iter(ranked), None)


def _blobs_in(stain: Floats) -> Blobs:
    from scipy import ndimage

    radius = usual_radius(stain)
    if radius is None:
        return Blobs()
    mask = find_nuclei(stain, radius)
    count = int(mask.max())
    if not count:
        return Blobs()
    rim_width = round(radius / 2)
    blobs = Objects(mask, count)
    rims = Objects(np.where(mask == 0, highest_near(mask, rim_width), 0), count)
    light = ndimage.uniform_filter(stain, max((2 * rim_width + 1) // 3, 2))
    light = (light - np.quantile(light[::3, ::3], 0.05)).clip(0)
    inside, around = (part.mean(part.values(light)) + 1e-20 for part in (blobs, rims))
    roundness = np.median(4 * np.pi * blobs.area / blobs.shapes()["perimeter"] ** 2)
    sharpness = np.median(1 - np.nan_to_num(around / inside, nan=1))
    share = np.sum(blobs.values(light) ** 2) / (np.sum(light**2) + 1e-30)
    dim, bright = np.log(np.quantile(inside, [0.15, 0.85]))
    likeness = min(float(roundness), 1) * max(float(sharpness), 0) * share
    return Blobs(likeness, count, radius, bright - dim)
