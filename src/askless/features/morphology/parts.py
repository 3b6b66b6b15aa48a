"""A cell's nucleus and body, where their outlines are known, as regions to measure in."""

import numpy as np

from askless.arrays import Floats
from askless.features.morphology.filters import blurred, flat
from askless.features.pictures import Batch
from askless.sources.pictures import BODY


def known_parts(batch: Batch) -> Floats | None:
    """Shape (cells, HALF * HALF, 3): the cytoplasm, the nucleus's edge and the nucleus. With only a
    body's outline, they are the body, its edge and its core."""
    pictures = batch.pictures
    if BODY not in pictures.internal:
        return None
    masks = np.zeros((2, len(batch.items), pictures.side, pictures.side), "f4")
    for at, item in enumerate(batch.items):
        top, left = pictures.corner(item)
        for mask, outline in zip(masks[:, at], pictures.outlines(item).values(), strict=False):
            down, across = np.nonzero(outline.inside)
            down, across = down + outline.top - top, across + outline.left - left
            fits = (np.minimum(down, across) >= 0) & (np.maximum(down, across) < pictures.side)
            mask[down[fits], across[fits]] = 1
    body, nucleus = blurred(masks, max(pictures.side / 64, 0.6))
    has_nuclei = len(pictures.outlines(batch.items[0])) > 1
    inner = nucleus if has_nuclei else body
    soft = blurred(inner, 1.0)
    outer, core = ((body - nucleus).clip(0), nucleus) if has_nuclei else (body, soft**8)
    return np.stack([flat(each) for each in (outer, soft * (1 - soft), core)], axis=2)
