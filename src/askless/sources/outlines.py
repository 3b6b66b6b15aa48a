"""The pixels that a cell or a nucleus covers, in a form that fits a cell of a table."""

import base64
import zlib
from typing import NamedTuple, Self

import numpy as np

from askless.arrays import Array, Floats, Mask

MOST_PIXELS_UNCOMPRESSED = 2048


class Outline(NamedTuple):
    top: int
    left: int
    inside: Mask

    @property
    def box(self) -> tuple[slice, slice]:
        """The rows and the columns of its field that `inside` covers."""
        height, width = self.inside.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def to_text(self) -> str:
        packed = np.packbits(self.inside).tobytes()
        packed = zlib.compress(packed, 1) if self.inside.size > MOST_PIXELS_UNCOMPRESSED else packed
        bits = base64.b64encode(packed).decode()
        return f"{self.top} {self.left} {self.inside.shape[0]} {self.inside.shape[1]} {bits}"

    @classmethod
    def from_text(cls, text: str) -> Self:
        *numbers, bits = text.split()
        top, left, height, width = map(int, numbers)
        raw = base64.b64decode(bits)
        is_compressed = height * width > MOST_PIXELS_UNCOMPRESSED
        packed = np.frombuffer(zlib.decompress(raw) if is_compressed else raw, np.uint8)
        return cls(top, left, np.unpackbits(packed)[: height * width].reshape(height, width) > 0)

    def curves(self) -> list[Floats]:
        """Closed lines around it, each of shape (points, 2): x and y from the field's corner."""
        from contourpy import contour_generator

        padded = np.pad(self.inside, 1).astype(float)
        lines = contour_generator(z=padded, line_type="Separate").lines(0.5)
        return [np.asarray(line, float) + np.array([self.left, self.top]) - 0.5 for line in lines]

    def outer_curve(self) -> Floats:
        """The closed line around its largest piece."""
        return max(self.curves(), key=len, default=np.full((4, 2), [self.left, self.top], float))


def outlines_in(mask: Array) -> list[str]:
    """The outline, as text, of each object in a mask that numbers them from 1 with no gaps."""
    from scipy.ndimage import find_objects

    return [
        Outline(down.start, across.start, mask[down, across] == number).to_text()
        for number, (down, across) in enumerate(find_objects(mask), 1)
    ]
