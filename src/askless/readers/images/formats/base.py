"""What askless needs from any format of image file."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from askless.arrays import Array
from askless.errors import AsklessError

MOST_PIXELS = 80_000_000


class Scene(NamedTuple):
    """One image of a file: a position of the stage, or a series."""

    height: int
    width: int
    channels: int = 1
    times: int = 1
    planes: int = 1
    channel_names: tuple[str, ...] = ()
    is_colour: bool = False
    """Whether its channels are red, green and blue."""
    is_plain_stack: bool = False
    """Whether the file does not say what its `planes` are: depth, time or channels."""
    frame_order: str = "TZC"
    """How its frames are stored, slowest axis first."""
    name: str = ""
    plate: str | None = None
    well: str | None = None
    are_slices: bool = False
    """Whether ImageJ calls its pages slices. It does that by default, so they are taken for depth
    unless the user says otherwise."""
    pixel_size: float | None = None
    """The width of a pixel in micrometres, if the file gives it."""


class ImageFile(ABC):
    endings: ClassVar[tuple[str, ...]]
    scenes: list[Scene]

    @abstractmethod
    def __init__(self, file: Path) -> None:
        """Read what the file holds, but no pixels."""

    @abstractmethod
    def read(self, scene: int, time: int, plane: int) -> Array:
        """Shape (height, width, channels), in the file's own type of number."""

    def stored_numbers(self, time: int, plane: int) -> Array:
        """A frame of the first scene with no palette applied, which is what a mask means."""
        return self.read(0, time, plane)

    def parts(self, scene: int) -> list[Path]:
        """Other files that a scene's pixels are in."""
        return []

    def close(self) -> None:  # noqa: B027 - not every format holds a file open
        pass


def check_size(height: int, width: int) -> None:
    if height * width > MOST_PIXELS:
        raise AsklessError(f"has over {MOST_PIXELS:,} pixels; split it into tiles")


def channels_last(pixels: Array, axes: str) -> Array:
    """Every axis but Y and X becomes channels."""
    pixels = np.moveaxis(pixels, [axes.index("Y"), axes.index("X")], [0, 1])
    return pixels.reshape(*pixels.shape[:2], -1)


def on_white(pixels: Array, alpha: Array) -> Array:
    """What an image with transparency looks like on a page."""
    top = np.iinfo(pixels.dtype).max if pixels.dtype.kind in "ui" else 1
    cover = alpha.astype("f4") / top
    mixed = pixels * cover + top * (1 - cover)
    return (mixed.round() if top > 1 else mixed).astype(pixels.dtype)
