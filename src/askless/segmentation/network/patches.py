"""Choosing the patch whose correction would teach most, for the cells that it costs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askless.arrays import Array, Floats, Mask
from askless.segmentation.network.agreement import second_opinions
from askless.segmentation.network.masks import best_overlaps, renumbered
from askless.segmentation.network.model import Model, default_model
from askless.segmentation.network.outlining import masks_from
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
# What is more doubtful than this is as likely to be debris as a cell.
MOST_DOUBT = 0.5
# A cell that goes on beyond the patch teaches this share of what a whole one does.
WORTH_OF_A_CUT_CELL = 0.2
# A cell is usually about this many times as wide as its nucleus.
CELL_OVER_NUCLEUS = 1.7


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


def f1_on(
    corrections: Sequence[Correction],
    model: Model | None = None,
    *,
    nuclear: int | None = None,
    diameter: float | None = None,
) -> float:
    """How well a model's outlines match the expert's, from 0 to 1."""
    matched = objects = 0
    for correction in corrections:
        view = view_of(Field(correction.pixels), model or default_model(), nuclear, diameter)
        area = view.field.widened(correction.box, round(2 * view.diameter))
        mask = masks_from(view, view.maps(area), view.field.shape_of(area))[-1]
        found = renumbered(mask[within(correction.box, area)])
        drawn = renumbered(correction.mask)
        matched += int(np.sum(best_overlaps(drawn, found) > 0.5))
        objects += int(drawn.max() + found.max())
    return 2 * matched / objects if objects else 1.0


def _best_patch(
    view: View, taken: list[Box], rng: np.random.Generator
) -> tuple[float, Box, Array] | None:
    """The worth, the box and the mask of the best patch in one part of an image."""
    field = view.field
    side = SEARCHED_SIDE / view.zoom
    area = field.busiest(side)
    if taken:
        y, x = _busy_places(field, field.whole, 1, rng)[0]
        area = field.around(y, x, side, side)
    mask = renumbered(masks_from(view, view.maps(area), field.shape_of(area))[-1])
    others = [masks[-1] for masks in second_opinions(view, area)]
    doubts = 1 - np.mean([best_overlaps(mask, other) for other in others], axis=0)
    worths = np.r_[0, WORTH_WITHOUT_DOUBT + doubts.clip(max=MOST_DOUBT)]
    # Patches are tried around whatever any of the masks found, or else where something stands out.
    found = np.argwhere(np.any([mask, *others], axis=0)) + np.array([area[0].start, area[1].start])
    if len(found):
        places = rng.choice(found, PLACES_TRIED)
    else:
        places = _busy_places(field, area, PLACES_TRIED, rng)
    cell_width = view.diameter * (CELL_OVER_NUCLEUS if view.has_nuclei_and_cells else 1)
    best = None
    for y, x in places:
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
    worth, box, part = best
    return worth, box, renumbered(part)


def _busy_places(field: Field, area: Box, count: int, rng: np.random.Generator) -> Array:
    """Random rows and columns in an area, few of them in plain background."""
    grid = np.indices(field.thumbnail.shape[:2]).reshape(2, -1).T * field.step
    first, last = np.array([(span.start, span.stop - 1) for span in area]).T
    places = grid.clip(first, last)
    is_near = (abs(grid - places) < field.step).all(1)
    contrast = np.abs(field.thumbnail).clip(max=1).max(2).ravel().astype(float)
    weights = is_near * (contrast**4 + 1e-9)
    return rng.choice(places, count, p=weights / weights.sum())


def _worth(part: Array, cut: Array, worths: Floats) -> float:
    """What a patch teaches for each cell that it costs. A cut cell costs as much as any other."""
    shown = np.flatnonzero(np.bincount(part.ravel())[1:]) + 1
    taught = worths[shown].sum() - (1 - WORTH_OF_A_CUT_CELL) * worths[cut].sum()
    # Small patches lack the places where cells touch, and large ones leave less for other images.
    cost = max(len(shown), CELLS_IN_A_PATCH) + 2 * max(len(shown) - CELLS_IN_A_PATCH, 0)
    return float(taught / cost)


def _cut_numbers(mask: Array, box: Box, shape: tuple[int, ...]) -> Array:
    """The objects that touch an edge of the box which is not an edge of the image."""
    rows, columns = box
    edges = [
        (mask[0], rows.start > 0),
        (mask[-1], rows.stop < shape[0]),
        (mask[:, 0], columns.start > 0),
        (mask[:, -1], columns.stop < shape[1]),
    ]
    inner_edges = [edge for edge, is_inner in edges if is_inner]
    numbers = np.unique(np.concatenate([[0], *inner_edges]))
    return numbers[numbers > 0]


def _inside(box: Box, area: Box) -> Box:
    """The part of a box that lies in an area."""
    rows, columns = (
        slice(max(span.start, limit.start), min(span.stop, limit.stop))
        for span, limit in zip(box, area, strict=True)
    )
    return rows, columns


def _overlap(box: Box, other: Box) -> bool:
    return all(span.start < span.stop for span in _inside(box, other))
