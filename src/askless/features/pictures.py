"""What the encoders of pictures share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.features.base import Encoder
from askless.sources import Source
from askless.sources.pictures import BadImage, with_channels
from askless.sources.resizing import thinned

T = TypeVar("T")

MOST_CHANNELS = 8
PICTURES_FOR_FITTING = 100


@dataclass
class PictureEncoder(Encoder):
    white: Floats
    """For each channel, a value that few pixels pass, so that 12 bits in 16 still fill 0 to 1."""

    kind = "pictures"
    precedence = 4
    is_slow = has_gaps = True

    @classmethod
    def suits(cls, sample: Source, column: str) -> bool:
        return bool(sample.pictures and column in sample.pictures.files)

    def squares(
        self, source: Source, rows: slice, side: int, keeps_proportions: bool = False
    ) -> tuple[Floats, Floats]:
        """Shape (rows, channels, side, side), and each picture's own height and width. A picture
        that can't be read has a size that is not a number."""
        from PIL import Image

        def square(pixels: Floats) -> Floats:
            planes = np.moveaxis(with_channels(pixels, len(self.white)), 2, 0)
            how = Image.Resampling.BILINEAR
            # Each margin is the same on both sides, so that a picture can be turned.
            shares = (
                np.array(pixels.shape[:2]) / max(pixels.shape[:2])
                if keeps_proportions
                else np.ones(2)
            )
            top, left = np.minimum(np.round(side * (1 - shares) / 2), side // 2 - 1).astype(int)
            size = (side - 2 * left, side - 2 * top)
            if planes.shape[:0:-1] != size:
                planes = np.array([Image.fromarray(p.copy()).resize(size, how) for p in planes])
            return (
                np.pad(planes, [(0, 0), (top, top), (left, left)], "edge") if top + left else planes
            )

        some = source.take(rows)
        squares = np.zeros((len(some), len(self.white), side, side), "f4")
        sizes = np.full((len(some), 2), np.nan, "f4")
        for at, found in enumerate(_each_picture(some, lambda p: (p.shape[:2], square(p)))):
            if found:
                sizes[at], squares[at] = found
        return (squares / self.white[:, None, None]).clip(-1e3, 1e3), sizes


def some_of(sample: Source) -> Source:
    return sample.take(slice(0, None, -(-len(sample) // PICTURES_FOR_FITTING)))


def white_of(sample: Source, most_channels: int = MOST_CHANNELS) -> Floats:
    pictures = [pixels for pixels in _each_picture(some_of(sample), thinned) if pixels is not None]
    if not pictures:
        raise AsklessError(f"No picture of {sample.name} can be read; check the files.")
    counts = np.bincount([pixels.shape[2] for pixels in pictures])
    # A folder with some colour pictures among grey ones is in colour.
    channels = min(int(counts[2:].argmax()) + 2 if counts[2:].any() else 1, most_channels)
    tops = [np.quantile(with_channels(p, channels), 0.999, axis=(0, 1)) for p in pictures]
    white = np.quantile(tops, 0.9, axis=0)
    if channels == 3 and white.min() > white.max() / 2:
        white[:] = white.max()  # Colours keep their balance.
    return np.where(white > 0, white, 1).astype("f4")


def _each_picture(source: Source, reduce: Callable[[Floats], T]) -> Iterator[T | None]:
    """One whole picture is in memory at a time. One that can't be decoded gives None."""
    if source.pictures is None:
        raise AsklessError(f"{source.name} has no pictures; give images, as the project has.")
    for item in source.frame(source.pictures.columns).iter_rows(named=True):
        try:
            yield reduce(source.pictures.load(item))
        except AsklessError as error:
            if source.pictures.checked and not isinstance(error, BadImage):
                raise  # Changed or moved since the project was made, which is not a bad file.
            yield None


def correlations(values: Floats, focus: Floats) -> Floats:
    """Between each pair of planes in (pictures, planes, pixels), with `focus` as the weights."""
    centred = values - (values @ focus)[:, :, None]
    covariance = (centred * focus) @ centred.transpose(0, 2, 1)
    spread = np.sqrt(np.einsum("nii->ni", covariance)) + 1e-4
    one, other = np.triu_indices(values.shape[1], 1)
    return covariance[:, one, other] / (spread[:, one] * spread[:, other])
