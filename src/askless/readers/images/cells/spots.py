"""Counting the small bright spots, such as foci, in each cell."""

import numpy as np

from askless.arrays import Floats, Indices
from askless.segmentation.objects import Objects

# A spot is compared with a ring of this radius, in pixels.
RING_RADIUS = 4
POINTS_ON_THE_RING = 16
# So many points of the ring may be brighter, as they are where another spot is near.
BRIGHTER_POINTS_ALLOWED = 3
# A spot rises above its ring by so many times the cell's grain, and by this share of the ring's own
# height above the field's background.
LEAST_HEIGHT_IN_GRAINS = 3
LEAST_CONTRAST = 0.25
# Halfway to the ring, a spot has lost this share of its height. The top of a broad dome, such as a
# small nucleus, has lost only a quarter.
LEAST_FALL_HALFWAY = 0.4


def find_spots(plane: Floats, cells: Objects, least_grain: float) -> Indices:
    """The place of each spot within the cells, as an index into the flattened plane.

    A spot is a peak of the lightly smoothed plane that is clearly brighter than a ring around it.
    Edges and fibres run through the ring, and so are no spots. A cell's grain is how far its
    pixels usually are from the smoothed plane, or else `least_grain`.
    """
    margin = RING_RADIUS
    smooth = _smoothed(np.pad(plane, margin + 1, "reflect"))
    width = smooth.shape[1]
    rows = cells.places // plane.shape[1]
    places = cells.places + 2 * margin * rows + margin * width + margin
    levels = smooth.take(places)
    grain = np.maximum(cells.mean(np.abs(cells.values(plane) - levels)), least_grain)

    # Of equal neighbours, only the first is a peak.
    peaks = np.flatnonzero((levels > smooth.take(places - 1)) & (levels >= smooth.take(places + 1)))
    for step in (width - 1, width, width + 1):
        own, level = places[peaks], levels[peaks]
        peaks = peaks[(level > smooth.take(own - step)) & (level >= smooth.take(own + step))]

    top = levels[peaks]
    rings = _rings(smooth, places[peaks], RING_RADIUS)
    one_side, other_side = np.split(rings, 2, axis=1)
    along_a_fibre = (one_side + other_side).max(axis=1) / 2
    ring = np.maximum(np.sort(rings, axis=1)[:, -1 - BRIGHTER_POINTS_ALLOWED], along_a_fibre)
    halfway = _rings(smooth, places[peaks], RING_RADIUS / 2).mean(axis=1)
    is_narrow = top - halfway > LEAST_FALL_HALFWAY * (top - rings.mean(axis=1))
    background = np.quantile(plane[::8, ::8], 0.01)
    least_height = np.maximum(
        LEAST_HEIGHT_IN_GRAINS * grain[cells.owner[peaks]], LEAST_CONTRAST * (ring - background)
    )
    return cells.places[peaks[is_narrow & (top - ring > least_height)]]


def _rings(plane: Floats, places: Indices, radius: float) -> Floats:
    """The plane's values on a ring around each place, of shape (places, points)."""
    angles = np.linspace(0, 2 * np.pi, POINTS_ON_THE_RING, endpoint=False)
    down, across = (np.rint(radius * part(angles)).astype(int) for part in (np.sin, np.cos))
    return plane.take(places[:, None] + down * plane.shape[1] + across)


def _smoothed(plane: Floats) -> Floats:
    """Smoothed with the weights 1, 2, 1 in each direction. It loses a pixel on every side."""
    rows = plane[:-2] + 2 * plane[1:-1] + plane[2:]
    return (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16
