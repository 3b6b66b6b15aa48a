"""Choosing the patch whose correction would teach most, for the cells that it costs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askless.arrays import Array, Floats, Mask
from askless.segmentation.network.agreement import second_opinions
from askless.segmentation.network.masks import best_overlaps, renumbered
from askless.segmentation.network.model import Model, default_model
from askless.segmentation.network.planes import Box, Field, within
from askless.segmentation.network.viewing import View, view_of

CELLS_IN_A_PATCH = 8
# In diameters. The longest bounds the cost where the network misses many cells.
SIDES = (2.0, 2.5, 3.0, 3.6, 4.3, 5.2, 6.5)
IMAGES_COMPARED = 2
# In pixels after resizing.
SEARCHED_SIDE = 320
PLACES_TRIED = 60
# What a cell teaches even if the network has no doubt of it, beside a doubt from 0 to 1.
WORTH_WITHOUT_DOUBT = 0.3


@dataclass(frozen=True, eq=False)
class Correction:
    """An image, a box in it, and the mask of the box with every cell that it shows any part of."""

    pixels: Array
    box: Box
    mask: Array

    def is_cut(self) -> Mask:
        """Where the mask has an object that goes on in the image beyond the box."""
        return np.isin(self.mask, _cut_numbers(self.mask, self.box, self.pixels.shape))


@dataclass(frozen=True, eq=False)
class Suggestion:
    """A patch to correct: its image's place in the sequence, its box, and its present mask."""

    image: int
    box: Box
    mask: Array


def next_patch(
    images: Sequence[Array],
    done: Sequence[tuple[int, Box]],
    model: Model | None = None,
    *,
    seed: int = 0,
    nuclear: int | None = None,
    diameter: float | None = None,
) -> Suggestion | None:
    """The patch most worth correcting that overlaps none of those `done`, or None if none is left.

    Only a few of the images are read, taken from those with the fewest patches so far.
    """
    rng = np.random.default_rng([seed, len(done)])
    patches_in = Counter(image for image, _ in done)
    order = sorted(rng.permutation(len(images)).tolist(), key=patches_in.__getitem__)
    best: list[tuple[float, Suggestion]] = []
    for image in order:
        view = view_of(Field(images[image]), model or default_model(), nuclear, diameter)
        taken = [box for at, box in done if at == image]
        if found := _best_patch(view, taken, rng):
            worth, box, mask = found
            best.append((worth, Suggestion(image, box, mask)))
        if len(best) == IMAGES_COMPARED:
            break
    return max(best, key=lambda pair: pair[0])[1] if best else None


def _best_patch(
    view: View, taken: list[Box], rng: np.random.Generator
) -> tuple[float, Box, Array] | None:
    field, side = view.field, SEARCHED_SIDE / view.zoom
    area = field.busiest(side)
    if taken:
        area = field.around(rng.uniform(0, field.height), rng.uniform(0, field.width), side, side)
    mask, others = second_opinions(view, area)
    doubts = 1 - np.mean([best_overlaps(mask, other) for other in others], axis=0)
    worths = np.r_[0, WORTH_WITHOUT_DOUBT + doubts.clip(max=0.5)]
    # Patches are tried around whatever any of the masks found, or anywhere if they found nothing.
    is_found = np.any([mask, *others], axis=0)
    places = np.argwhere(is_found if is_found.any() else ~is_found)
    cell_width = view.diameter * (1.7 if view.has_nuclei_and_cells else 1)
    best = None
    for y, x in rng.choice(places, PLACES_TRIED) + np.array([area[0].start, area[1].start]):
        aspect = rng.uniform(0.8, 1.25)
        for length in cell_width * np.array(SIDES):
            box = _inside(field.around(y, x, length * aspect, length / aspect), area)
            if any(_overlap(box, other) for other in taken):
                break
            part = mask[within(box, area)]
            worth = _worth(part, _cut_numbers(part, box, field.pixels.shape), worths)
            if best is None or worth >= best[0]:
                best = worth, box, part
    if best is None:
        return None
    return best[0], best[1], renumbered(best[2])


def _worth(part: Array, cut: Array, worths: Floats) -> float:
    """What a patch teaches for each cell that it costs. A cut cell costs as much as any other."""
    shown = np.flatnonzero(np.bincount(part.ravel())[1:]) + 1
    taught = worths[shown].sum() - 0.8 * worths[cut].sum()
    # Small patches lack the places where cells touch, and large ones leave less for other images.
    cost = max(len(shown), CELLS_IN_A_PATCH) + 2 * max(len(shown) - CELLS_IN_A_PATCH, 0)
    return float(taught / cost)


def _cut_numbers(mask: Array, box: Box, shape: tuple[int, ...]) -> Array:
    rows, columns = box
    edges = [
        (mask[0], rows.start > 0),
        (mask[-1], rows.stop < shape[0]),
        (mask[:, 0], columns.start > 0),
        (mask[:, -1], columns.stop < shape[1]),
    ]
    numbers = np.unique(np.concatenate([[0], *(edge for edge, is_inner in edges if is_inner)]))
    return numbers[numbers > 0]


def _inside(box: Box, area: Box) -> Box:
    rows, columns = (
        slice(max(span.start, limit.start), min(span.stop, limit.stop))
        for span, limit in zip(box, area, strict=True)
    )
    return rows, columns


def _overlap(box: Box, other: Box) -> bool:
    return all(span.start < span.stop for span in _inside(box, other))
