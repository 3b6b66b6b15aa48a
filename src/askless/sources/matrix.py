"""NumPy and SciPy arrays as sources."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Array, Floats, Indices
from askless.errors import AsklessError
from askless.sources.base import Source
from askless.sources.parts import consecutive
from askless.sources.unused import Unused

WIDEST_ARRAY = 2**21


class MatrixSource(Source):
    """One item along the first axis. Items of shape (h, w) or (h, w, channels) are images."""

    named = False

    def __init__(
        self,
        array: Any,
        name: str,
        beside: pl.DataFrame | None = None,
        headings: Sequence[str] = (),
    ) -> None:
        """`beside` has further columns, such as labels, which are no features. `headings` are what
        to call the array's columns when an item is shown."""
        self.name = name
        self.headings = headings
        self._array = array
        self._beside = pl.DataFrame() if beside is None else beside
        self.width = int(np.prod(array.shape[1:]))
        if array.dtype.kind not in "biuf" or not array.shape:
            raise AsklessError(
                f"{name} is not rows of numbers; give a numeric array, a DataFrame or a path."
            )
        if self.width > WIDEST_ARRAY:
            raise AsklessError(f"{name} has over {WIDEST_ARRAY:,} columns; give it fewer.")
        self.reserved = dict.fromkeys(self._beside.columns, Unused.BESIDE_THE_ARRAY)

    @property
    def columns(self) -> list[str]:  # type: ignore[override]
        if "_columns" not in vars(self):
            self._columns = [f"x{at}" for at in range(self.width)] + self._beside.columns
        return self._columns

    def __len__(self) -> int:
        return int(self._array.shape[0])

    def _take(self, rows: Indices) -> Source:
        beside = self._beside[rows] if self._beside.width else None
        taken = type(self)(self._array[consecutive(rows) or rows], self.name, beside, self.headings)
        taken._columns = self.columns
        return taken

    def column(self, column: str) -> pl.Series:
        if column in self._beside.columns:
            return self._beside[column]
        series = self.numbers([column])[:, 0]
        return pl.Series(column, series.astype("f4" if series.dtype == "f2" else series.dtype.name))

    def record(self, columns: Sequence[str]) -> Sequence[Any]:
        return list(self.numbers(columns)[0])

    def numbers(self, columns: Sequence[str]) -> Array:
        flat = self._array[:].reshape(len(self), self.width)
        every = len(columns) == self.width
        return flat if every else flat[:, [int(name[1:]) for name in columns]]

    def pixels(self, row: int) -> Floats | None:
        shape = self._array.shape[1:]
        if len(shape) not in (2, 3):
            return None
        pixels = np.atleast_3d(np.nan_to_num(self._array[row].astype("f4"), posinf=0, neginf=0))
        if len(shape) == 3 and shape[0] < shape[2]:  # The channels come first.
            pixels = np.moveaxis(pixels, 0, 2)
        return (pixels - pixels.min()) / (np.ptp(pixels) or 1)

    def save(self, folder: Path) -> Path:
        np.save(folder / "items.npy", self._array)
        return folder / "items.npy"


class SparseSource(MatrixSource):
    @property
    def matrix(self) -> Any:
        return self._array

    def numbers(self, columns: Sequence[str]) -> Array:
        return self._array[:, [int(name[1:]) for name in columns]].toarray()

    def save(self, folder: Path) -> Path:
        from scipy.sparse import save_npz

        save_npz(folder / "items.npz", self._array)
        return folder / "items.npz"
