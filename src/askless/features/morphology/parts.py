"""A cell's nucleus and body, where their outlines are known, as regions to measure in."""

import numpy as np

from askless.arrays import Floats
from askless.features.images import Batch
from askless.features.morphology.filters import blurred, flat
from askless.sources.images import BODY


def known_parts(batch: Batch) -> Floats | None:
    """Shape (cells, HALF * HALF, 3): the cytoplasm, the nucleus's edge and the nucleus. With only a
    body's outline, they are the body, its edge and its core."""
    images = batch.images
    if BODY not in images.internal:
        return None
    masks = np.zeros((2, len(batch.items), images.side, images.side), "f4")
    for at, item in enumerate(batch.items):
        top, left = images.corner(item)
        for mask, outline in zip(masks[:, at], images.outlines(item).values(), strict=False):
            down, across = np.nonzero(outline.inside)
            down, across = down + outline.top - top, across + outline.left - left
            fits = (np.minimum(down, across) >= 0) & (np.maximum(down, across) < images.side)
            mask[down[fits], across[fits]] = 1
    body, nucleus = blurred(masks, max(images.side / 64, 0.6))
    has_nuclei = len(images.outlines(batch.items[0])) > 1
    inner = nucleus if has_nuclei else body
    soft = blurred(inner, 1.0)
    outer, core = ((body - nucleus).clip(0), nucleus) if has_nuclei else (body, soft**8)
    return np.stack([flat(each) for each in (outer, soft * (1 - soft), core)], axis=2)
