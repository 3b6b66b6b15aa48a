"""Pictures as measures of brightness, colour, shape and texture, which need no download."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.execution import stack_chunks
from askless.features.base import Choices, Encoder
from askless.features.measures import SIDE, measure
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

    def squares(self, source: Source, rows: slice, side: int) -> tuple[Floats, Floats]:
        """Shape (rows, channels, side, side), and each picture's own height and width. A picture
        that can't be read has a size that is not a number."""
        from PIL import Image

        def square(pixels: Floats) -> list[Image.Image]:
            planes = np.moveaxis(with_channels(pixels, len(self.white)), 2, 0)
            how = Image.Resampling.BILINEAR
            return [Image.fromarray(plane.copy()).resize((side, side), how) for plane in planes]

        some = source.take(rows)
        squares = np.zeros((len(some), len(self.white), side, side), "f4")
        sizes = np.full((len(some), 2), np.nan, "f4")
        for at, found in enumerate(_each_picture(some, lambda p: (p.shape[:2], square(p)))):
            if found:
                sizes[at], squares[at] = found
        return (squares / self.white[:, None, None]).clip(-1e3, 1e3), sizes


@dataclass
class Appearance(PictureEncoder):
    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        return [cls(columns, white_of(sample))]

    def encode(self, source: Source) -> Floats:
        def encode_some(rows: slice) -> Floats:
            squares, sizes = self.squares(source, rows, SIDE)
            features = np.hstack([measure(squares), np.log(sizes.prod(axis=1, keepdims=True))])
            features = np.hstack([features, np.abs(np.log(sizes[:, :1] / sizes[:, 1:]))])
            features[np.isnan(sizes[:, 0])] = np.nan
            return features

        return stack_chunks(encode_some, len(source), 2 * SIDE**2)


def white_of(sample: Source) -> Floats:
    some = sample.take(slice(0, None, -(-len(sample) // PICTURES_FOR_FITTING)))
    pictures = [pixels for pixels in _each_picture(some, thinned) if pixels is not None]
    if not pictures:
        raise AsklessError(f"No picture of {sample.name} can be read; check the files.")
    counts = np.bincount([pixels.shape[2] for pixels in pictures])
    # A folder with some colour pictures among grey ones is in colour.
    channels = min(int(counts[2:].argmax()) + 2 if counts[2:].any() else 1, MOST_CHANNELS)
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
