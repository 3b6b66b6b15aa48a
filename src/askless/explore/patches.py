"""A part of a field as a picture, for the expert to draw outlines on."""

import numpy as np

from askless.arrays import Floats
from askless.explore.display import channel_colours
from askless.results import Picture
from askless.sources import Images
from askless.sources.resizing import shrunk, thinned

DARKEST, BRIGHTEST = 0.001, 0.999
# This brightens what is dim, such as a cell's edge beside a halo or a bright nucleus.
GAMMA = 0.7


def picture_of_part(
    pixels: Floats, box: tuple[slice, slice], images: Images, longest: int
) -> Picture:
    """Its contrast is that of the whole field, so that an empty part looks empty."""
    count = pixels.shape[2]
    names = images.names if len(images.names) == count else []
    values = np.nan_to_num(thinned(pixels), posinf=0, neginf=0).reshape(-1, count)
    black, white = np.quantile(values, [DARKEST, BRIGHTEST], axis=0).astype("f4")
    is_a_photograph = count == 3 and not names
    if is_a_photograph:  # It keeps its colours.
        black, white = black.min(), white.max()
    shrink = max(max(pixels[box].shape[:2]) / longest, 1)
    levels = (shrunk(pixels[box], shrink) - black) / np.where(white > black, white - black, 1)
    levels = np.nan_to_num(levels).clip(0, 1) ** (1 if is_a_photograph else GAMMA)
    return {
        "pixels": (levels * 255).round().astype(np.uint8),
        "channels": names,
        "colours": channel_colours(count, bool(names), images.nuclei),
        "in_field": False,
        "shrink": shrink,
        "mark": None,
        "outlines": [],
    }
