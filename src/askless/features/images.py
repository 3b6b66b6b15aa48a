"""What the encoders of images share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats, thinning
from askless.errors import AsklessError
from askless.execution import map_in_processes, spans
from askless.features.base import Encoder, FeatureName
from askless.sources import Source
from askless.sources.images import (
    IMAGES_WORTH_PROCESSES,
    BadImage,
    Images,
    Item,
    with_channels,
)
from askless.sources.resizing import thinned

MOST_CHANNELS = 8
IMAGES_FOR_FITTING = 100


_pairs = cache(np.triu_indices)


class Batch(NamedTuple):
    """A few images yet to be decoded, which are light to send to another process."""

    images: Images
    items: list[Item]

    @classmethod
    def of(cls, source: Source) -> Batch:
        if source.images is None:
            raise AsklessError(f"{source.name} has no images; give some, as the project has.")
        return cls(source.images, list(source.frame(source.images.columns).to_dicts()))

    def each[T](self, reduce: Callable[[Floats], T]) -> Iterator[T | None]:
        """One whole image is in memory at a time. One that can't be decoded gives None."""
        for item in self.items:
            try:
                yield reduce(self.images.load(item))
            except AsklessError as error:
                if self.images.checked and not isinstance(error, BadImage):
                    raise  # Changed or moved since the project was made, which is not a bad file.
                yield None


def map_batches[T](function: Callable[[Batch], T], source: Source, size: int) -> Iterator[T]:
    images, items = Batch.of(source)
    batches = (Batch(images, items[span]) for span in spans(len(items), size))
    return map_in_processes(function, batches, len(items) >= IMAGES_WORTH_PROCESSES)


@dataclass
class ImageEncoder(Encoder):
    white: Floats
    """For each channel, a value that few pixels pass, so that 12 bits in 16 still fill 0 to 1."""

    kind = "pictures"
    precedence = 4
    is_slow = has_gaps = True

    @classmethod
    def suits(cls, sample: Source, column: str) -> bool:
        return bool(sample.images and column in sample.images.files)

    def feature_names(self, width: int, source: Source) -> list[FeatureName]:
        return [FeatureName("the images")] * width

    def squares(
        self, batch: Batch, side: int, keeps_proportions: bool = False
    ) -> tuple[Floats, Floats]:
        """Shape (rows, channels, side, side), and each image's own height and width. An image
        that can't be read has a size that is not a number."""

        def square(pixels: Floats) -> Floats:
            return _fitted(with_channels(pixels, len(self.white)), side, keeps_proportions)

        squares = np.zeros((len(batch.items), len(self.white), side, side), "f4")
        sizes = np.full((len(batch.items), 2), np.nan, "f4")
        for at, found in enumerate(batch.each(lambda p: (p.shape[:2], square(p)))):
            if found:
                sizes[at], squares[at] = found
        squares /= self.white[:, None, None]
        return squares.clip(-1e3, 1e3, out=squares), sizes


def _fitted(pixels: Floats, side: int, keeps_proportions: bool) -> Floats:
    """Shape (channels, side, side). Each margin repeats the edge, and is the same on both sides, so
    that an image can be turned."""
    from PIL import Image

    planes, longest = pixels.transpose(2, 0, 1), max(pixels.shape[:2])
    top = left = 0
    if keeps_proportions:
        top, left = (_margin(length, longest, side) for length in pixels.shape[:2])
    size = side - 2 * left, side - 2 * top
    result = np.empty((len(planes), side, side), "f4")
    inside = result[:, top : side - top, left : side - left]
    if planes.shape == inside.shape:
        inside[:] = planes
    else:
        for plane, out in zip(planes, inside, strict=True):
            out[:] = Image.fromarray(plane.copy()).resize(size, Image.Resampling.BILINEAR)
    if top or left:
        result[:, :top] = result[:, [top]]
        result[:, side - top :] = result[:, [-1 - top]]
        result[..., :left] = result[..., [left]]
        result[..., side - left :] = result[..., [-1 - left]]
    return result


def _margin(length: int, longest: int, side: int) -> int:
    """What is left on each side of `length`, when the image's `longest` fills the square."""
    return min(round(side * (1 - length / longest) / 2), side // 2 - 1)


def some_of(sample: Source) -> Source:
    return sample.take(thinning(len(sample), IMAGES_FOR_FITTING))


def white_of(sample: Source, most_channels: int = MOST_CHANNELS) -> Floats:
    """`ImageEncoder.white` for images like these."""
    images = [pixels for pixels in Batch.of(some_of(sample)).each(thinned) if pixels is not None]
    if not images:
        raise AsklessError(f"No image of {sample.name} can be read; check the files.")
    counts = np.bincount([pixels.shape[2] for pixels in images])
    # A folder with some colour images among grey ones is in colour.
    channels = int(counts[2:].argmax()) + 2 if counts[2:].any() else 1
    channels = min(channels, most_channels)
    tops = [np.quantile(with_channels(p, channels), 0.999, axis=(0, 1)) for p in images]
    white = np.quantile(tops, 0.9, axis=0)
    if channels == 3 and white.min() > white.max() / 2:
        white[:] = white.max()  # Colours keep their balance.
    return np.where(white > 0, white, 1).astype("f4")


def correlations(values: Floats, focus: Floats) -> Floats:
    """The correlation of each pair of planes, for `values` of shape (images, planes, pixels).

    `focus` weighs the pixels. It is the same for all images, or has shape (images, 1, pixels).
    """
    centred = values - values @ np.atleast_2d(focus).swapaxes(-1, -2)
    covariance = (centred * focus) @ centred.transpose(0, 2, 1)
    spread = np.sqrt(np.einsum("nii->ni", covariance)) + 1e-4
    one, other = _pairs(values.shape[1], 1)
    return covariance[:, one, other] / (spread[:, one] * spread[:, other])
