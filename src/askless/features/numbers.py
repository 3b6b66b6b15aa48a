"""Numeric columns, fitted into float32."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.features.base import Choices, Encoder
from askless.sources import Source

# A column with at most this share of other text, such as "<LOD", is numeric with gaps.
STRAY_TEXT_SHARE = 0.1
# Columns keep their units, which a user's own learner may rely on, unless float32 can't hold them.
SAFE_MAGNITUDE = 1e12
LARGEST_FEATURE = 1e15
SAFE_OFFSET_IN_SPREADS = 1e3
NUMBERS_FOR_FITTING = 10**7


@dataclass
class Numbers(Encoder):
    """feature = (value - offset) / scale."""

    offset: Floats
    scale: Floats

    kind = "numbers"
    precedence = 3
    has_gaps = True

    @classmethod
    def suits(cls, sample: Source, column: str) -> bool:
        stray = sample.non_numbers(column)
        return not stray or stray <= STRAY_TEXT_SHARE * np.isfinite(sample.numbers([column])).sum()

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        values = sample.numbers(columns)
        values = values[:: -(-values.size // NUMBERS_FOR_FITTING)].astype(float)
        values[~np.isfinite(values)] = np.nan
        low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)])
        middle, spread = low / 2 + high / 2, high / 2 - low / 2
        far_from_zero = (np.abs(middle) / SAFE_OFFSET_IN_SPREADS > spread) & (spread > 0)
        size = np.where(spread > 0, spread, np.abs(middle))
        safe = (size == 0) | ((size > 1 / SAFE_MAGNITUDE) & (size < SAFE_MAGNITUDE))
        return [cls(columns, middle * far_from_zero, np.where(safe, 1.0, size))]

    def encode(self, source: Source) -> Floats:
        block = source.numbers(self.columns)
        if block.dtype.kind != "f" or block.itemsize < 4:
            block = block.astype(float if block.itemsize > 2 else "f4")
        if not np.isfinite(block).all():
            block = np.where(np.isfinite(block), block, np.nan)
        if self.offset.any() or (self.scale != 1).any():
            with np.errstate(over="ignore"):
                block = block / self.scale - self.offset / self.scale
        return block.clip(-LARGEST_FEATURE, LARGEST_FEATURE).astype("f4", copy=False)

    def check(self, sample: Source) -> None:
        """Refuse new data that has text where the project's had numbers."""
        for name in self.columns:
            if sample.non_numbers(name) > max(1, STRAY_TEXT_SHARE * len(sample)):
                raise AsklessError(f"Column {name!r} of {sample.name} holds text; give it numbers.")
