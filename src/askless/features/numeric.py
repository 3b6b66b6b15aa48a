"""Numeric columns as features: choosing them, filling their gaps, fitting them into float32."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError, listing
from askless.execution import stack_chunks
from askless.sources import Source
from askless.sources.table import ID_NAME

SAMPLE_ROWS = 5_000
# A column with at most this share of other text, such as "<LOD", is numeric with gaps.
STRAY_TEXT_SHARE = 0.1
# Columns keep their units, which a user's own learner may rely on, unless float32 can't hold them.
SAFE_MAGNITUDE = 1e12
LARGEST_FEATURE = 1e15
SAFE_OFFSET_IN_SPREADS = 1e3


@dataclass
class NumericTransform:
    """feature = (cell - offset) / scale, with `fill` in place of a missing or infinite cell."""

    columns: list[str]
    fill: list[float]
    offset: list[float]
    scale: list[float]
    left_out: dict[str, str]
    """Why each other column is no feature."""
    filled: dict[str, int]
    """How many cells of each column were filled in, in the data that it was fitted on."""

    @classmethod
    def fit(cls, source: Source, reserved: Mapping[str, str]) -> Self:
        """`reserved` holds columns with another job, each with its reason."""
        left_out = {
            name: reason
            for name in source.columns
            if (reason := reserved.get(name) or _reason_to_leave_out(source, name))
        }
        columns = [name for name in source.columns if name not in left_out]
        if not columns:
            raise AsklessError(
                f"{source.name} has no numeric column to learn from"
                f" ({listing(f'{name}: {why}' for name, why in left_out.items())}); add one."
            )
        numbers = source.numbers(columns)
        gaps = len(numbers) - np.isfinite(numbers).sum(axis=0)
        sample = numbers[:: -(-len(numbers) // SAMPLE_ROWS)].T.astype(float)
        fill, offset, scale = zip(*(_fit_column(cells) for cells in sample), strict=True)
        filled = {name: int(count) for name, count in zip(columns, gaps, strict=True) if count}
        return cls(columns, list(fill), list(offset), list(scale), left_out, filled)

    def apply(self, source: Source) -> Floats:
        """Shape (rows, features). Columns are matched by name, or by position if they have none."""
        numbers = source.numbers(self._columns_in(source))
        fill, offset, scale = np.array([self.fill, self.offset, self.scale])
        rescaled = offset.any() or (scale != 1).any()

        def convert(rows: slice) -> Floats:
            block = numbers[rows]
            if not np.isfinite(block).all():
                block = np.where(np.isfinite(block), block, fill)
            if rescaled:
                with np.errstate(over="ignore"):
                    block = block / scale - offset / scale
            if block.dtype.kind != "f" or block.itemsize < 4:
                block = block.astype(np.float32)
            # Adding zero turns -0.0 into 0.0, so that equal rows have equal bits.
            return block.clip(-LARGEST_FEATURE, LARGEST_FEATURE).astype("f4", copy=False) + 0

        return stack_chunks(convert, *numbers.shape)

    def _columns_in(self, source: Source) -> list[str]:
        present = set(source.columns)
        missing = [name for name in self.columns if name not in present]
        unnamed_fit = self.columns == [f"x{index}" for index in range(len(self.columns))]
        if not source.named or (missing and unnamed_fit):
            if len(source.columns) == len(self.columns):
                return source.columns
            if missing or len(source.columns) != len(self.columns) + len(self.left_out):
                raise AsklessError(
                    f"{source.name} has {len(source.columns)} columns; give it the project's"
                    f" {len(self.columns)}, with a row for each item."
                )
        if missing:
            raise AsklessError(f"{source.name} lacks the columns {listing(missing)}; add them.")
        for name in self.columns:
            if source.non_numbers(name) > max(1, STRAY_TEXT_SHARE * len(source)):
                raise AsklessError(f"Column {name!r} of {source.name} holds text; give it numbers.")
        return self.columns


def _reason_to_leave_out(source: Source, name: str) -> str | None:
    if ID_NAME.fullmatch(name):
        return "an id"
    if name.lower() == "label":
        return "looks like answers"
    stray = source.non_numbers(name)
    if stray and stray > STRAY_TEXT_SHARE * np.isfinite(source.numbers([name])).sum():
        return "not numbers"
    return None


def _fit_column(cells: Array) -> tuple[float, float, float]:
    """The fill, offset and scale of one column."""
    cells = np.sort(cells[np.isfinite(cells)])
    if not len(cells):
        return 0.0, 0.0, 1.0
    low, middle, high = (float(cells[at]) for at in (0, len(cells) // 2, -1))
    spread = high / 2 - low / 2
    offset = middle if abs(middle) > SAFE_OFFSET_IN_SPREADS * spread > 0 else 0.0
    size = spread or abs(middle)
    safe = size == 0 or 1 / SAFE_MAGNITUDE < size < SAFE_MAGNITUDE
    return middle, offset, 1.0 if safe else size
