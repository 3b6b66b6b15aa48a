"""How good the outlines are likely to be, judged without any true ones."""

from collections.abc import Sequence

import numpy as np

from askless.arrays import Array, Floats, thinned
from askless.segmentation.network.masks import best_overlaps, renumbered
from askless.segmentation.network.model import Model, default_model
from askless.segmentation.network.outlining import masks_from
from askless.segmentation.network.planes import Box, Field
from askless.segmentation.network.viewing import View, view_of

MOST_IMAGES = 12
# In pixels after resizing.
SIDE = 448
OTHER_ZOOMS = (0.78, 1.28)


def second_opinions(view: View, box: Box) -> tuple[Array, list[Array]]:
    """The mask in a box, and the masks that the network gives for it when turned and resized."""
    shape = view.field.pixels[box].shape[:2]
    others = []
    for turns, factor in enumerate(OTHER_ZOOMS, 1):
        planes = view.field.planes(box, view.zoom * factor, view.mixing)
        maps = view.model.maps(np.rot90(planes, turns, (1, 2)))
        turned_shape = shape[::-1] if turns % 2 else shape
        others.append(renumbered(np.rot90(masks_from(view, maps, turned_shape)[-1], -turns)))
    return renumbered(masks_from(view, view.maps(box), shape)[-1]), others


def overlaps(mask: Array, others: list[Array]) -> Floats:
    """For each object of any of the masks, how well it is found again in the others."""
    pairs = [(mask, other) for other in others] + [(other, mask) for other in others]
    return np.concatenate([best_overlaps(*pair) for pair in pairs])


def quality(
    images: Sequence[Array],
    model: Model | None = None,
    *,
    nuclear: int | None = None,
    diameter: float | None = None,
) -> float:
    found = []
    for at in thinned(range(len(images)), MOST_IMAGES):
        view = view_of(Field(images[at]), model or default_model(), nuclear, diameter)
        found.append(overlaps(*second_opinions(view, view.field.busiest(SIDE / view.zoom))))
    values = np.concatenate(found)
    return float(np.mean(values > 0.75)) if len(values) else 0.0
