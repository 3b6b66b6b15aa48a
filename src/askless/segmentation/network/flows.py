"""From the network's maps to masks. Pixels that flow to the same place are one object.

The idea is that of Cellpose (Stringer et al. 2021). Each function takes the three maps of one kind
of object: the log odds of being inside, and the flow down and to the right.
"""

import numpy as np

from askless.arrays import Array, Floats, Indices
from askless.segmentation.network.planes import resized

STEPS = 40
# In places of the maps.
SMALLEST_AREA = 5
STEP_INWARDS = 1.5
# The flow is short where the network cannot tell which way the centre is.
LEAST_CERTAINTY = 0.38
# In log odds. It is below 0 because a faint edge is more often missed than invented.
INSIDE_ABOVE = -0.4
SURE_LOG_ODDS = 4.0


def objects_in(maps: Floats) -> Array:
    """A mask, of the maps' size, of the objects that are neither tiny nor doubtful."""
    from scipy import ndimage

    starts, ends = _paths(maps)
    is_end = np.zeros(maps.shape[1:], bool)
    is_end.flat[ends] = True
    sinks, _ = ndimage.label(is_end, np.ones((3, 3)))
    mask = np.zeros(is_end.shape, "i4")
    mask.flat[starts] = sinks.flat[ends]
    mask = _largest_pieces(mask)
    areas = np.bincount(mask.ravel())
    sums = np.bincount(mask.ravel(), certainty(maps).ravel())
    is_kept = (areas >= SMALLEST_AREA) & (sums >= LEAST_CERTAINTY * areas)
    return np.where(is_kept[mask], mask, 0)


def cells_around(nuclei: Array, maps: Floats) -> Array:
    """A mask that gives each nucleus's number to all that flows into it."""
    starts, ends = _paths(maps)
    mask = np.zeros(nuclei.shape, "i4")
    mask.flat[starts] = grown(nuclei).flat[ends]
    return _largest_pieces(np.where(nuclei > 0, nuclei, mask))


def with_rims(cells: Array, nuclei: Array, maps: Floats, width: int) -> tuple[Array, Floats]:
    """The cells and their maps, changed so that each cell reaches that far beyond its nucleus
    wherever no other cell is in the way."""
    from scipy import ndimage

    rimmed = nuclei
    for _ in range(width):
        rimmed = grown(rimmed)
    share_in_rim = ndimage.uniform_filter((rimmed > 0).astype("f4"), 3)
    inside = np.maximum(maps[0], SURE_LOG_ODDS * (2 * share_in_rim - 1))
    return np.where(cells > 0, cells, rimmed), np.stack([inside, maps[1], maps[2]])


def chance_of_inside(maps: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(maps[0] / 2)


def certainty(maps: Floats) -> Floats:
    """How sure the network is, from 0 to about 1, of the object that each place belongs to."""
    return chance_of_inside(maps) * np.sqrt(maps[1] ** 2 + maps[2] ** 2)


def at_full_size(mask: Array, maps: Floats, shape: tuple[int, ...]) -> Array:
    """A mask of the maps' size, resized with smooth outlines and not steps."""
    inside = np.flatnonzero(resized(maps[0], shape) > INSIDE_ABOVE)
    # A step along the flow takes a pixel between two objects into the one that it belongs to.
    places = []
    for axis, pixel in enumerate(np.divmod(inside, shape[1])):
        flow = resized(maps[1 + axis], shape).ravel()[inside]
        place = (pixel.astype("f4") + 0.5) * (mask.shape[axis] / shape[axis]) + STEP_INWARDS * flow
        places.append(place.clip(0, mask.shape[axis] - 1).astype(np.intp))
    full = np.zeros(shape, "i4")
    full.ravel()[inside] = grown(mask)[tuple(places)]
    return full


def _paths(maps: Floats) -> tuple[Indices, Indices]:
    """The places that are inside objects, and where the flow takes each, as flat indices."""
    _, height, width = maps.shape
    starts = np.flatnonzero(maps[0] > INSIDE_ABOVE)
    down, right = maps[1].ravel(), maps[2].ravel()
    y, x = (place.astype("f4") + 0.5 for place in np.divmod(starts, width))
    at = starts
    for _ in range(STEPS):
        y = (y + down.take(at)).clip(0, height - 0.5)
        x = (x + right.take(at)).clip(0, width - 0.5)
        at = y.astype("i4") * width + x.astype("i4")
    return starts, at


def grown(mask: Array) -> Array:
    """A mask in which each object has also taken the background that is next to it."""
    padded = np.pad(mask, 1)
    beside = np.maximum(
        np.maximum(padded[:-2, 1:-1], padded[2:, 1:-1]),
        np.maximum(padded[1:-1, :-2], padded[1:-1, 2:]),
    )
    return np.where(mask > 0, mask, beside)


def _largest_pieces(mask: Array) -> Array:
    """A mask in which each object keeps only its largest connected part."""
    from skimage.measure import label

    pieces = label(mask)
    areas = np.bincount(pieces.ravel())
    owners = np.zeros(len(areas), "i4")
    owners[pieces] = mask
    largest = np.zeros(mask.max() + 1, int)
    np.maximum.at(largest, owners, areas)
    return np.where(areas == largest[owners], owners, 0)[pieces]
