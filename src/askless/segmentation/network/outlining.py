"""From pixels to masks, a tile at a time."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from askless.arrays import Array, Floats
from askless.segmentation.network import flows, layout
from askless.segmentation.network.masks import usual_diameter
from askless.segmentation.network.model import Model, default_model
from askless.segmentation.network.planes import Box, Field, within
from askless.segmentation.network.viewing import View, view_of

# In pixels after resizing. An object is taken from the tile that its centre is in, so the margin
# must hold the rest of it.
TILE_SIDE, MARGIN = 896, 96
# In the image's own pixels, which bounds the memory when the objects are very large.
LARGEST_TILE_SIDE = 2048
# Two tiles may put a centre this many pixels apart, and the object must not be lost between them.
LEEWAY = 4
# In diameters of a nucleus. A cell reaches this far beyond its nucleus even where no stain shows
# it, since a protein that has moved into the nucleus is measured against the cytoplasm.
RIM = 0.2
# A nucleus has at least this share of the stain of the brighter ones.
LEAST_STAIN = 0.1
# Objects are measured in a square of this side after resizing, if it has that many.
MEASURED_SIDE, FEWEST_MEASURED = 320, 3


@dataclass(frozen=True, eq=False)
class Outlines:
    """Masks of the image's size, which number the objects from 1 without gaps."""

    # Whole cells if a channel shows them, and otherwise the objects that the image shows.
    cells: Array
    # The nucleus of each cell, with the cell's number. None unless the image has a channel for
    # nuclei beside others, and the model is untaught.
    nuclei: Array | None
    # The usual diameter in pixels: of the nuclei, if the image shows cells around them.
    diameter: float
    # The channel that was taken to show the nuclei, if there are any.
    nuclear: int | None


def outline(
    pixels: Array,
    model: Model | None = None,
    *,
    nuclear: int | None = None,
    diameter: float | None = None,
) -> Outlines:
    """Find the objects in an image of shape (height, width) or (height, width, channels).

    `nuclear` counts channels from 0. It and `diameter` are worked out if they are not given.
    """
    view = view_of(Field(pixels), model or default_model(), nuclear, diameter)
    field = view.field
    shape = field.height, field.width
    masks = [np.zeros(shape, "i4") for _ in range(2 if view.has_nuclei_and_cells else 1)]
    count = 0
    for tile in _tiles(field, min(TILE_SIDE / view.zoom, LARGEST_TILE_SIDE)):
        box = field.widened(tile, round(MARGIN / view.zoom))
        found = masks_from(view, view.maps(box), field.shape_of(box))
        # Two tiles may disagree a little about an object, and the first to claim a pixel keeps it.
        is_free = masks[-1][box] == 0
        is_kept = _is_centred_in(found[0], within(tile, box), is_free)
        if view.has_nuclei_and_cells:
            is_kept &= _is_stained(found[0], field.pixels[box][:, :, view.mixing[:, 0].argmax()])
        numbers = np.where(is_kept, count + np.cumsum(is_kept), 0).astype("i4")
        for mask, part in zip(masks, found, strict=True):
            np.copyto(mask[box], numbers.take(part), where=is_free)
        count += int(is_kept.sum())
    if view.has_nuclei_and_cells:
        return Outlines(masks[1], masks[0], view.diameter, int(view.mixing[:, 0].argmax()))
    return Outlines(masks[0], None, view.diameter, None)


def measured_diameter(view: View) -> float:
    """The usual diameter of what is outlined in the busiest part of the image. It is truer than the
    view's, which the network only estimates."""
    box = view.field.busiest(MEASURED_SIDE / view.zoom)
    objects = masks_from(view, view.maps(box), view.field.shape_of(box))[0]
    return usual_diameter(objects) if objects.max() >= FEWEST_MEASURED else view.diameter


def masks_from(view: View, maps: Floats, shape: tuple[int, ...]) -> list[Array]:
    """The mask of the objects in that shape, followed by that of any cells around them."""
    coarse = flows.objects_in(maps[layout.NUCLEI])
    objects = flows.at_full_size(coarse, maps[layout.NUCLEI], shape)
    if not view.has_nuclei_and_cells:
        return [objects]
    coarse_cells = flows.cells_around(coarse, maps[layout.CELLS])
    rim = math.ceil(RIM * view.diameter * len(coarse) / shape[0])
    coarse_cells, cell_maps = flows.with_rims(coarse_cells, coarse, maps[layout.CELLS], rim)
    cells = flows.at_full_size(coarse_cells, cell_maps, shape)
    # A tiny nucleus may have been lost in resizing, and its cell goes with it.
    cells[~np.isin(cells, objects[objects > 0], kind="table")] = 0
    return [objects, np.where(objects > 0, objects, cells)]


def _tiles(field: Field, side: float) -> list[Box]:
    spans = []
    for length in (field.height, field.width):
        edges = np.linspace(0, length, math.ceil(length / side) + 1).round().astype(int).tolist()
        spans.append([slice(start, stop) for start, stop in itertools.pairwise(edges)])
    return list(itertools.product(spans[0], spans[1]))


def _is_stained(nuclei: Array, stain: Array) -> Array:
    """For each number from 0, whether the nuclear channel shows its nucleus. The network may take
    a round blob in another channel for one."""
    if not nuclei.any():
        return np.zeros(1, bool)
    stain, is_inside = np.nan_to_num(stain), nuclei > 0
    areas = np.bincount(nuclei[is_inside])
    levels = np.bincount(nuclei[is_inside], stain[is_inside]) / areas.clip(1)
    levels -= np.quantile(stain[::4, ::4], 0.05)
    return levels >= LEAST_STAIN * np.quantile(levels[areas > 0], 0.75)


def _is_centred_in(mask: Array, tile: Box, is_free: Array) -> Array:
    """For each number from 0, whether its object's centre is in the tile or within a few pixels of
    it, and most of the object is still free."""
    rows, columns = np.nonzero(mask)
    numbers = mask[rows, columns]
    areas = np.bincount(numbers, minlength=1)
    is_kept = 2 * np.bincount(numbers, is_free[rows, columns], minlength=1) > areas
    for places, span in zip((rows, columns), tile, strict=True):
        centres = np.bincount(numbers, places, minlength=1) / areas.clip(1)
        is_kept &= (centres > span.start - LEEWAY) & (centres < span.stop + LEEWAY)
    return is_kept
