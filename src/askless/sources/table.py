"""A table with named columns as a source."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from askless.arrays import Array
from askless.errors import AsklessError
from askless.sources.base import Source
from askless.sources.ids import Ids
from askless.sources.spelling import parse_numbers

# "id", "cell_id", "Sample ID", "cellId", and the index column that pandas or R writes.
ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|index|unnamed: 0)|.*[a-z](Id|ID)")


class TableSource(Source):
    def __init__(
        self,
        frame: pl.DataFrame,
        file: Path | None = None,
        *,
        index: Ids | None = None,
        decimal_mark: str | None = ".",
        notes: Sequence[str] = (),
        named: bool = True,
    ) -> None:
        """`index` is a DataFrame's own ids; `decimal_mark` is None where a file shows none."""
        self.file = file
        self.name = file.name if file else "The table"
        if frame.is_empty():
            raise AsklessError(f"{self.name} has no rows of data; give it at least one.")
        self.columns = frame.columns
        self.named = named
        self._frame = frame
        self._index = index
        self._decimal_mark = decimal_mark
        self.notes = notes
        self._parsed: dict[str, tuple[pl.Series, int]] = {}

    def __len__(self) -> int:
        return self._frame.height

    def ids(self, column: str | None) -> Ids:
        if column is None and self._index:
            return self._index
        if column is None:
            named = sorted(filter(ID_NAME.fullmatch, self.columns), key=lambda n: n.lower() != "id")
            column = next((name for name in named if not self._unfit_as_id(name)), None)
        if column is None:
            return Ids(len(self))
        if fault := self._unfit_as_id(column):
            raise AsklessError(f"Column {column!r} {fault}; choose another id column, or none.")
        text = self._column(column).cast(pl.String)
        numbers = text.cast(pl.Int64, strict=False)
        whole = numbers.cast(pl.String).equals(text)  # Not so for 007, which must stay as written.
        return Ids(len(self), (numbers if whole else text).to_list(), text.name)

    def numbers(self, columns: Sequence[str]) -> Array:
        return pl.DataFrame([self._parse(name)[0] for name in columns]).to_numpy()

    def non_numbers(self, column: str) -> int:
        return self._parse(column)[1]

    def values(self, column: str, rows: Sequence[int] | None = None) -> list[Any]:
        cells = self._column(column)
        if rows is not None:
            cells = cells.gather(list(rows))
        return (cells.fill_nan(None) if cells.dtype.is_float() else cells).to_list()

    def save(self, folder: Path) -> Path:
        self._frame.write_parquet(folder / "data.parquet")
        return folder / "data.parquet"

    def _column(self, name: str) -> pl.Series:
        return self._frame[self.column_named(name)]

    def _parse(self, name: str) -> tuple[pl.Series, int]:
        if name not in self._parsed:
            self._parsed[name] = parse_numbers(self._frame[name], self._decimal_mark)
        return self._parsed[name]

    def _unfit_as_id(self, name: str) -> str | None:
        cells = self._column(name)
        if cells.has_nulls():
            return f"is empty in data row {cells.is_null().arg_true()[0] + 1}"
        if cells.n_unique() < len(cells):
            return f"has {cells.filter(cells.is_duplicated())[0]!r} more than once"
        return None
