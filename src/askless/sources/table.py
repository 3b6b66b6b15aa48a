"""A table in memory as a source."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from askless.arrays import Array, Indices
from askless.errors import AsklessError
from askless.sources.base import Source
from askless.sources.parts import consecutive
from askless.sources.spelling import parse_numbers

MOST_COLUMNS = 50_000
VALUES_IN_A_PART = 1 << 24


class TableSource(Source):
    def __init__(
        self, frame: pl.DataFrame, name: str = "The table", decimal_mark: str | None = "."
    ) -> None:
        """`decimal_mark` is None where a file shows none."""
        self.name = name
        self.decimal_mark = decimal_mark
        self._frame = _flatten(frame, name)
        self.columns = self._frame.columns
        self._parsed: dict[str, tuple[pl.Series, int]] = {}

    def __len__(self) -> int:
        return self._frame.height

    def _take(self, rows: Indices) -> Source:
        if len(rows) == len(self):
            return self
        return TableSource(self._frame[consecutive(rows) or rows], self.name, self.decimal_mark)

    def column(self, column: str) -> pl.Series:
        return self._frame[column]

    def frame(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        if columns is None:
            return self._frame
        return self._frame[:, list(columns)] if columns else pl.DataFrame()

    def numbers(self, columns: Sequence[str]) -> Array:
        return pl.DataFrame([self._parse(name)[0] for name in columns]).to_numpy(order="c")

    def non_numbers(self, column: str) -> int:
        return self._parse(column)[1]

    def _parse(self, name: str) -> tuple[pl.Series, int]:
        if name not in self._parsed:
            self._parsed[name] = parse_numbers(self._frame[name], self.decimal_mark)
        return self._parsed[name]


def column_of(name: str, values: Sequence[Any]) -> pl.Series:
    """Values of one plain type keep it; anything else becomes text."""
    if set(map(type, values)) - {type(None)} in ({int}, {bool}, {float}, {str}, {list}):
        return pl.Series(name, values, strict=False)
    return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)


def _flatten(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    """Records and lists of numbers become a column for each part, and odd types become text."""
    if all(kind.is_numeric() or kind in (pl.String, pl.Boolean) for kind in frame.dtypes):
        columns = frame.get_columns()
    else:
        columns = [flat for series in frame for flat in _flat_columns(series)]
        frame = pl.DataFrame(columns)
    if len(columns) > MOST_COLUMNS:
        raise AsklessError(f"{name} has over {MOST_COLUMNS:,} columns; save it as a .npy array.")
    return frame


def _flat_columns(series: pl.Series) -> list[pl.Series]:
    kind = series.dtype
    if isinstance(kind, pl.Struct):
        fields = (field.alias(f"{series.name}.{field.name}") for field in series.struct.unnest())
        return [flat for field in fields for flat in _flat_columns(field)]
    if isinstance(kind, pl.Array):
        return _flat_columns(series.arr.to_list())
    if isinstance(kind, pl.List):
        lengths = series.list.len().drop_nulls().unique()
        if kind.inner.is_numeric() and len(lengths) == 1 and lengths[0] <= MOST_COLUMNS:
            return [series.list.get(at).alias(f"{series.name}_{at}") for at in range(lengths[0])]
    if kind.is_nested() or kind in (pl.Object, pl.Binary):
        return [
            pl.Series(
                series.name, [None if c is None else str(c) for c in series.to_list()], pl.String
            )
        ]
    if kind == pl.Duration:
        return [series.dt.total_milliseconds() / 1000]
    return [series if kind.is_numeric() or kind == pl.Boolean else series.cast(pl.String)]
