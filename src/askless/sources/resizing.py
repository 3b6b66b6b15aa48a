"""Images at other sizes."""

import numpy as np

from askless.arrays import Floats

PIXELS_KEPT = 40_000


def shrunk(pixels: Floats, factor: float) -> Floats:
    """Shape (height, width, channels), with each side divided by `factor`."""
    from PIL import Image

    if factor == 1:
        return pixels
    size = max(round(pixels.shape[1] / factor), 1), max(round(pixels.shape[0] / factor), 1)
    planes = (Image.fromarray(plane.copy()) for plane in np.moveaxis(pixels, 2, 0))
    how = Image.Resampling.BOX if factor > 1 else Image.Resampling.BILINEAR
    return np.dstack([np.asarray(plane.resize(size, how)) for plane in planes])


def thinned(pixels: Floats) -> Floats:
    """A copy with few enough pixels to keep many of, and enough to judge its brightness by."""
    step = max(int(np.sqrt(pixels[:, :, 0].size / PIXELS_KEPT)), 1)
    return pixels[::step, ::step].copy()
