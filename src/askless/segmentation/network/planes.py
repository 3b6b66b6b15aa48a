"""From an image's channels to the three planes that the network takes."""

import math

import numpy as np

from askless.arrays import Array, Floats
from askless.segmentation.network.layout import EXTREMES, STRIDE

type Box = tuple[slice, slice]
"""Rows, and then columns."""

SAMPLED_PIXELS = 40_000
# In a field with few cells or none, the extremes are those of the noise. This keeps the noise from
# being enlarged until it looks like cells.
LEAST_SPREAD_OVER_NOISE = 15
# The median size of the second differences of normal noise whose standard deviation is 1.
MEDIAN_BEND_OF_NOISE = 0.6745 * math.sqrt(6)
# The colours of a stained slide rise and fall together, and its usual level is far from its
# darkest. Fluorescence has a dark background.
LEAST_CORRELATION_OF_COLOURS, LEAST_LEVEL_OF_A_SLIDE = 0.5, 0.27
LEAST_CORRELATION_OF_GREY = 0.999
# Specks of dust cover less than this share of a field. The brightest objects are taken to be at
# most that many times as bright as what is left.
SHARE_OF_SPECKS, MOST_BRIGHTER = 0.03, 4
# Noise reaches as far below the median as above it, and objects this many times further above.
OBJECTS_OVER_NOISE = 4


class Field:
    """An image with the levels of its channels, so that all its parts are normalised alike."""

    def __init__(self, pixels: Array) -> None:
        self.pixels = np.atleast_3d(pixels)
        self.height, self.width, self.channels = self.pixels.shape
        self.step = math.ceil(math.sqrt(self.height * self.width / SAMPLED_PIXELS))
        sample = self.pixels[:: self.step, :: self.step].astype("f4")
        known = np.ma.masked_invalid(sample.reshape(-1, self.channels))
        levels = np.zeros((self.channels, 3), "f4")
        for channel, values in enumerate(known.T):
            if values.count():
                levels[channel] = _levels(values.compressed())
        low, self.middle, high = levels.T
        self.spread = np.maximum(high - self.middle, self.middle - low)
        for channel in np.flatnonzero(self.spread == 0):  # A few objects on a flat background.
            values = np.nan_to_num(self.pixels[:, :, channel].astype("f4"), posinf=0, neginf=0)
            furthest = np.abs(values - self.middle[channel]).max()
            self.spread[channel] = furthest if furthest > 0 else 1
        self.spread = np.maximum(self.spread, LEAST_SPREAD_OVER_NOISE * self._noise())
        self.thumbnail = np.nan_to_num((sample - self.middle) / self.spread, posinf=0, neginf=0)

    def _noise(self) -> Floats:
        """For each channel, the standard deviation of the noise between neighbouring pixels."""
        rows = np.nan_to_num(self.pixels[:: self.step**2].astype("f4"), posinf=0, neginf=0)
        if self.width < 3:
            return np.zeros(self.channels, "f4")
        bends = np.abs(np.diff(rows, 2, axis=1))
        return np.median(bends, axis=(0, 1)) / MEDIAN_BEND_OF_NOISE

    @property
    def whole(self) -> Box:
        return slice(0, self.height), slice(0, self.width)

    def shape_of(self, box: Box) -> tuple[int, int]:
        height, width, _ = self.pixels[box].shape
        return height, width

    def normalised(self, box: Box, zoom: float) -> Floats:
        """The channels in a box, resized, in shape (channels, height, width)."""
        part = self.pixels[box]
        shape = zoomed_shape(part.shape[:2], zoom)
        channels = np.empty((self.channels, *shape), "f4")
        for at in range(self.channels):
            values = (part[:, :, at].astype("f4") - self.middle[at]) / self.spread[at]
            if part.dtype.kind == "f":
                values = np.nan_to_num(values, posinf=0, neginf=0)
            channels[at] = resized(values, shape)
        return channels

    def planes(self, box: Box, zoom: float, mixing: Floats) -> Floats:
        """What the network is given for a box. `mixing` has the shape (channels, 3)."""
        planes = np.tensordot(2 * mixing.T.astype("f4"), self.normalised(box, zoom), 1)
        for at in np.flatnonzero(mixing.any(0)):
            # This keeps dim objects in sight beside very bright ones.
            np.arcsinh(planes[at], out=planes[at])
        return planes

    def busiest(self, side: float) -> Box:
        """The square of that side in which most seems to be, or as much of it as fits."""
        from scipy import ndimage

        contrast = np.abs(self.thumbnail).clip(max=1).sum(2)
        busy = ndimage.uniform_filter(contrast, math.ceil(side / self.step), mode="constant")
        row, column = np.unravel_index(busy.argmax(), busy.shape)
        return self.around(row * self.step, column * self.step, side, side)

    def around(self, y: float, x: float, height: float, width: float) -> Box:
        """A box of that size around a place, moved or cut to lie inside the image."""
        return _span(y, height, self.height), _span(x, width, self.width)

    def widened(self, box: Box, margin: int) -> Box:
        rows, columns = box
        return (
            slice(max(rows.start - margin, 0), min(rows.stop + margin, self.height)),
            slice(max(columns.start - margin, 0), min(columns.stop + margin, self.width)),
        )


def _levels(values: Floats) -> tuple[float, float, float]:
    """A channel's low, middle and high level. A speck that outshines the cells sets none."""
    shares = [EXTREMES[0], SHARE_OF_SPECKS, 0.5, 1 - SHARE_OF_SPECKS, EXTREMES[1]]
    low, dark, middle, bright, high = np.quantile(values, shares)
    brightest = middle + MOST_BRIGHTER * (bright - middle)
    if high > brightest and bright - middle > OBJECTS_OVER_NOISE * (middle - dark):
        high = np.quantile(values[values <= brightest], EXTREMES[1])
    return low, middle, high


def _span(centre: float, length: float, limit: int) -> slice:
    length = min(max(round(length), 1), limit)
    start = min(max(round(centre - length / 2), 0), limit - length)
    return slice(start, start + length)


def within(inner: Box, outer: Box) -> Box:
    """Where a box lies in a larger one."""
    rows, columns = (
        slice(part.start - whole.start, part.stop - whole.start)
        for part, whole in zip(inner, outer, strict=True)
    )
    return rows, columns


def zoomed_shape(shape: tuple[int, ...], zoom: float) -> tuple[int, int]:
    height, width = (max(round(side * zoom / STRIDE), 1) * STRIDE for side in shape)
    return height, width


def resized(plane: Floats, shape: tuple[int, ...]) -> Floats:
    from PIL import Image

    if plane.shape == shape:
        return plane
    return np.asarray(Image.fromarray(plane).resize(shape[::-1], Image.Resampling.BILINEAR))


def mixing_for_nuclei_in(nuclear: int, channels: int) -> Floats:
    """That channel as the first plane, and the mean of the others as the second."""
    mixing = np.zeros((channels, 3), "f4")
    mixing[:, 1] = 1 / max(channels - 1, 1)
    mixing[nuclear] = 1, 0, 0
    return mixing


def mixing_for_one_stain(field: Field) -> Floats | None:
    """How to mix a grey image, perhaps saved as colour, or a photograph of a stained slide.
    None if its channels show different things."""
    sample = field.thumbnail.reshape(-1, field.channels)
    varying = np.flatnonzero(sample.std(0) > 0)
    mixing = np.zeros((field.channels, 3), "f4")
    if len(varying) < 2:
        mixing[varying, 0] = 1
        return mixing
    correlation = np.corrcoef(sample[:, varying].T).min()
    if correlation > LEAST_CORRELATION_OF_GREY:
        mixing[varying, 0] = 1 / len(varying)
        return mixing
    if varying.tolist() == [0, 1, 2] and correlation > LEAST_CORRELATION_OF_COLOURS:
        low, middle, high = np.quantile(sample[:, :3].mean(1), [0.01, 0.5, 0.99])
        if middle - low > LEAST_LEVEL_OF_A_SLIDE * (high - low):
            return np.eye(field.channels, 3, dtype="f4")
    return None
