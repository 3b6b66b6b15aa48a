"""Finding cells again after their fields have been segmented in another way."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from askless.arrays import Floats
from askless.project.data.items import Items
from askless.sources.images import BODY, CHECKSUM, NUCLEUS
from askless.sources.outlines import Outline

# Two outlines are one cell if they share this much of their union.
LEAST_OVERLAP = 0.5
# So are a nucleus and the whole cell that holds this much of it, if neither has another partner.
LEAST_INSIDE, MOST_INSIDE_ANOTHER = 0.8, 0.3

type FieldKey = tuple[int, str | None]
"""The checksum of a field's files, and its id."""


def by_overlap(
    old: Items, new: Items, rows: Iterable[int], taken: Collection[int]
) -> dict[int, int]:
    """For those of the earlier `rows` that have one, the new row of the same cell. A cell that was
    split or merged evenly has none, and nor has one whose field has changed."""
    before, after, wanted = _rows_by_field(old), _rows_by_field(new), set(rows)
    moves: dict[int, int] = {}
    for key, own in before.items():
        if key in after and not wanted.isdisjoint(own):
            pairs = _same_cells(_outlines(old, own), _outlines(new, after[key]))
            moves |= {own[one]: after[key][other] for one, other in pairs}
    return {row: moved for row, moved in moves.items() if row in wanted and moved not in taken}


def _rows_by_field(items: Items) -> dict[FieldKey, list[int]]:
    found: dict[FieldKey, list[int]] = defaultdict(list)
    for start, dataset in zip(items.starts.tolist(), items.datasets, strict=False):
        source = dataset.shown
        if source.images and BODY in source.images.internal:
            keys = source.frame([CHECKSUM, "field"]).iter_rows()
            for row, key in enumerate(keys, start):
                found[key].append(row)
    return found


def _outlines(items: Items, rows: list[int]) -> list[list[Outline]]:
    """Each cell's body, and then its nucleus if that is known."""
    cells = items.frame(rows, [BODY, NUCLEUS]).iter_rows()
    return [[Outline.from_text(text) for text in cell if text] for cell in cells]


def _same_cells(old: list[list[Outline]], new: list[list[Outline]]) -> list[tuple[int, int]]:
    """Pairs of places in the two lists. Nuclei are compared where there are any, as the borders
    between bodies move most."""
    inner, other_inner = [cell[-1] for cell in old], [cell[-1] for cell in new]
    shared = _shared_areas(inner, other_inner)
    areas, other_areas = (np.array([o.inside.sum() for o in own]) for own in (inner, other_inner))
    overlap = shared / (areas[:, None] + other_areas - shared)
    inside = shared / np.minimum(areas[:, None], other_areas)
    is_partner = inside > MOST_INSIDE_ANOTHER
    is_alone = (is_partner.sum(axis=1, keepdims=True) == 1) & (is_partner.sum(axis=0) == 1)
    is_same = (overlap > LEAST_OVERLAP) | ((inside >= LEAST_INSIDE) & is_alone)
    return [(one, other) for one, other in np.argwhere(is_same).tolist()]


def _shared_areas(ones: list[Outline], others: list[Outline]) -> Floats:
    """The number of pixels that each pair has in common."""
    every = (*ones, *others)
    height = max(each.top + each.inside.shape[0] for each in every)
    width = max(each.left + each.inside.shape[1] for each in every)
    mask = np.zeros((height, width), "i4")
    for number, outline in enumerate(others, 1):
        mask[outline.box][outline.inside] = number
    under = (mask[outline.box][outline.inside] for outline in ones)
    return np.array([np.bincount(own, minlength=len(others) + 1)[1:] for own in under], "f4")
