"""Images at other sizes."""

import numpy as np

from askless.arrays import Array, Floats


def reduced(plane: Floats, step: int) -> Floats:
    """The mean of each square of `step` pixels a side."""
    from PIL import Image

    plane = np.ascontiguousarray(plane)
    return plane if step == 1 else np.array(Image.fromarray(plane).reduce(step))


def enlarged(plane: Array, step: int, shape: tuple[int, ...]) -> Array:
    """What `reduced` undoes. Whole numbers are repeated, and others interpolated."""
    from PIL import Image

    height, width = shape[:2]
    short = [(0, max(-(-n // step) - m, 0)) for n, m in zip(shape[:2], plane.shape, strict=True)]
    how = Image.Resampling.BILINEAR if plane.dtype.kind == "f" else Image.Resampling.NEAREST
    image = Image.fromarray(np.pad(plane, short, "edge"))
    return np.array(image.resize((width, height), how, (0, 0, width / step, height / step)))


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
    step = max(int(np.sqrt(pixels[:, :, 0].size / 40_000)), 1)
    return pixels[::step, ::step].copy()
