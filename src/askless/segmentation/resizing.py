"""One channel at a whole fraction of its size, and back."""

import math

import numpy as np

from askless.arrays import Array, Floats


def reduced(plane: Floats, step: int) -> Floats:
    """The mean of each square of `step` pixels a side."""
    from PIL import Image

    plane = np.ascontiguousarray(plane)
    return plane if step == 1 else np.array(Image.fromarray(plane).reduce(step))


def enlarged(plane: Array, step: int, shape: tuple[int, ...]) -> Array:
    """The reverse of `reduced`. Whole numbers are repeated, and others interpolated."""
    from PIL import Image

    height, width = shape[:2]
    missing_rows = max(math.ceil(height / step) - plane.shape[0], 0)
    missing_columns = max(math.ceil(width / step) - plane.shape[1], 0)
    how = Image.Resampling.BILINEAR if plane.dtype.kind == "f" else Image.Resampling.NEAREST
    image = Image.fromarray(np.pad(plane, [(0, missing_rows), (0, missing_columns)], "edge"))
    return np.array(image.resize((width, height), how, (0, 0, width / step, height / step)))
