"""How good the outlines are likely to be, judged without any true ones."""

from collections.abc import Sequence

import numpy as np

from askless.arrays import Array, Floats, thinned
from askless.segmentation.network import flows, layout
from askless.segmentation.network.masks import best_overlaps, renumbered
from askless.segmentation.network.model import Model, default_model
from askless.segmentation.network.outlining import masks_from
from askless.segmentation.network.planes import Box, Field
from askless.segmentation.network.viewing import View, view_of

MOST_IMAGES = 12
# In pixels after resizing.
SIDE = 448
OTHER_ZOOMS = (0.78, 1.28)
# An object is found again if its two outlines share more than this much of their union. A cell
# around a nucleus often has no visible edge, so less is asked of it.
LEAST_OVERLAP = 0.75
LEAST_OVERLAP_AROUND_A_NUCLEUS = 0.5
# A place with a lower chance of being inside an object is taken to be plain background.
LEAST_SUSPICION = 0.1


def quality(
    images: Sequence[Array],
    model: Model | None = None,
    *,
    nuclear: int | None = None,
    diameter: float | None = None,
) -> float:
    """An estimate of the outlines' F1 on these images, which is 0 if nothing is found.

    It is the product of two shares. The first is that of the objects which are found again when
    the image is turned and resized. That overlooks cells which are missed every time, so the
    second is the share of what the network suspects to be objects that it also outlines.
    """
    is_found_again: list[bool] = []
    outlined = suspected = 0.0
    for at in thinned(range(len(images)), MOST_IMAGES):
        view = view_of(Field(images[at]), model or default_model(), nuclear, diameter)
        box = view.field.busiest(SIDE / view.zoom)
        maps = view.maps(box)
        masks = masks_from(view, maps, view.field.shape_of(box))
        for others in second_opinions(view, box):
            is_found_again += [*_is_found_in(masks, others), *_is_found_in(others, masks)]
        own_outlined, own_suspected = _outlined_and_suspected(maps[layout.NUCLEI])
        outlined += own_outlined
        suspected += own_suspected
    if not any(is_found_again) or not suspected:
        return 0.0
    return float(np.mean(is_found_again) * outlined / suspected)


def second_opinions(view: View, box: Box) -> list[list[Array]]:
    """For each of a few ways to turn and resize a box, what `masks_from` gives, turned back."""
    height, width = view.field.shape_of(box)
    opinions = []
    for turns, factor in enumerate(OTHER_ZOOMS, 1):
        planes = view.field.planes(box, view.zoom * factor, view.mixing)
        maps = view.model.maps(np.rot90(planes, turns, (1, 2)))
        masks = masks_from(view, maps, (width, height) if turns % 2 else (height, width))
        opinions.append([np.rot90(mask, -turns) for mask in masks])
    return opinions


def _is_found_in(masks: list[Array], others: list[Array]) -> list[bool]:
    """For each object, whether the others have it too, with the cell around it if there is one."""
    is_found = best_overlaps(renumbered(masks[0]), others[0]) > LEAST_OVERLAP
    if len(masks) > 1:
        overlaps = best_overlaps(renumbered(masks[1]), others[1])
        is_found &= overlaps > LEAST_OVERLAP_AROUND_A_NUCLEUS
    return is_found.tolist()


def _outlined_and_suspected(maps: Floats) -> tuple[float, float]:
    """The area that the network expects objects to cover: within its outlines, and in all."""
    chances = flows.chance_of_inside(maps)
    chances[chances < LEAST_SUSPICION] = 0
    is_outlined = flows.grown(flows.objects_in(maps)) > 0
    return float(chances[is_outlined].sum()), float(chances.sum())
