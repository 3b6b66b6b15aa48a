"""A NumPy array as a source."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from askless.arrays import Array
from askless.errors import AsklessError
from askless.sources.base import Source
from askless.sources.ids import Ids


class MatrixSource(Source):
    """One item along the first axis. Items of shape (h, w) or (h, w, 3) show as pictures."""

    named = False

    def __init__(self, data: Any, file: Path | None = None) -> None:
        self.file = file
        self.name = file.name if file else "The array"
        try:
            array = np.asarray(data)
            if array.dtype == object:
                array = array.astype(float)
            if np.ma.is_masked(data):
                array = np.where(data.mask, np.nan, array)
        except (TypeError, ValueError):
            array = np.array(None)
        if array.dtype.kind not in "biuf" or array.ndim == 0:
            raise AsklessError(
                f"{self.name} is not rows of numbers; give a dense numeric array, a DataFrame or"
                " the path of a CSV or .npy file."
            )
        if array.size == 0:
            raise AsklessError(f"{self.name} is empty; give it at least one row and one column.")
        self._array = array
        self._flat = array.reshape(len(array), -1)
        self.columns = [f"x{index}" for index in range(self._flat.shape[1])]
        self._position = {name: index for index, name in enumerate(self.columns)}

    def __len__(self) -> int:
        return len(self._array)

    def ids(self, column: str | None) -> Ids:
        if column is not None:
            raise AsklessError("An array's ids are its row numbers; leave the id column out.")
        return Ids(len(self))

    def numbers(self, columns: Sequence[str]) -> Array:
        if list(columns) == self.columns:
            return self._flat
        return self._flat[:, [self._position[name] for name in columns]]

    def values(self, column: str, rows: Sequence[int] | None = None) -> list[Any]:
        column = column if column in self._position else self.column_named(column)
        cells = self._flat[slice(None) if rows is None else list(rows), self._position[column]]
        # By way of text, so that a float32's 0.1 does not show as 0.10000000149.
        if cells.dtype.kind == "f":
            return [None if np.isnan(cell) else float(str(cell)) for cell in cells]
        return cells.tolist()

    def save(self, folder: Path) -> Path:
        np.save(folder / "data.npy", self._array)
        return folder / "data.npy"

    def picture(self, row: int) -> Array | None:
        shape = self._array.shape[1:]
        if len(shape) < 2 or shape[2:] not in ((), (1,), (3,)):
            return None
        pixels = np.nan_to_num(self._array[row].astype(float), posinf=0, neginf=0)
        pixels = (pixels - pixels.min()) / (np.ptp(pixels) or 1) * 255
        return np.broadcast_to(np.atleast_3d(pixels), (*shape[:2], 3)).astype(np.uint8)
