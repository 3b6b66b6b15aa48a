"""Fields as plain pictures, with cells outlined in their classes' colours."""

import colorsys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from askless.arrays import Array
from askless.results import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

Colour = tuple[int, int, int]

# They stand out from blue and green stains, and from each other for most colour-blind people.
COLOURS = (
    (255, 255, 255),
    (255, 60, 220),
    (255, 200, 0),
    (0, 220, 255),
    (255, 90, 40),
    (170, 140, 255),
)
MOST_IN_A_LEGEND = 10


def class_colour(at: int) -> Colour:
    if at < len(COLOURS):
        return COLOURS[at]
    red, green, blue = (round(255 * each) for each in colorsys.hsv_to_rgb(at * 0.382 % 1, 0.7, 1))
    return red, green, blue


def composite(picture: Picture) -> Array:
    """An item's picture, with its channels mixed in their colours."""
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in picture["colours"]], "f4")
    return (picture["pixels"] @ (colours / 255)).clip(0, 255).astype(np.uint8)


def with_legend(image: Image, entries: Sequence[tuple[str, Colour]]) -> Image:
    """Draw a legend in the top left corner, unless it would have too many entries."""
    from matplotlib import get_data_path
    from PIL import ImageDraw, ImageFont

    if len(entries) > MOST_IN_A_LEGEND:
        return image
    size = max(min(image.size) // 45, 10)
    pen = ImageDraw.Draw(image, "RGBA")
    font = ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", size)
    names = [" ".join(name.split())[:30] for name, _ in entries]
    step = round(1.4 * size)
    width = max(map(font.getlength, names), default=0) + size
    pen.rectangle((0, 0, width, step * len(names) + size / 3), (0, 0, 0, 190))
    for at, (name, (_, colour)) in enumerate(zip(names, entries, strict=True)):
        pen.text((size / 2, size / 4 + at * step), name, colour, font)
    return image
