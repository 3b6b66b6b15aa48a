"""pandas' tables and series. askless does not need pandas, so nothing here imports it."""

from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.errors import AsklessError
from askless.sources import Ids, TableSource
from askless.sources.ids import plain_value
from askless.sources.own_types import TEXT, Kind, OwnTypes, PandasTypes
from askless.sources.table import column_of


def from_pandas(frame: Any) -> TableSource:
    # Column by column, because Polars' own conversion needs pyarrow.
    columns = [_as_polars(str(name), series) for name, series in frame.items()]
    if len({column.name for column in columns}) < len(columns):
        raise AsklessError("Two of the table's columns have the same name; rename one.")
    source, index = TableSource(pl.DataFrame(columns)), frame.index
    if counts_rows(index):
        source.index = Ids(len(frame))
    elif index.is_unique:
        source.index = Ids.of_index(index.tolist())
    source.own_types = _own_types(frame)
    return source


def is_series(given: Any) -> bool:
    return hasattr(given, "iloc") and given.ndim == 1


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN, or one of pandas' own marks for a gap."""
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return bool(value is None or is_nan or type(value).__name__ in ("NAType", "NaTType"))


def counts_rows(index: Any) -> bool:
    return bool(np.array_equal(index, np.arange(len(index))))


def rows_of_series(series: Any, ids: Ids, start: int = 0) -> Indices:
    """A series goes by its index, unless that only counts all the rows from `start` on."""
    if len(series) == ids.count - start and counts_rows(series.index):
        return np.arange(start, ids.count)
    return ids.rows(series.index)


def _as_polars(name: str, series: Any) -> pl.Series:
    if series.dtype.kind in "biuf":
        if series.hasnans:
            return pl.Series(name, series.to_numpy(float, copy=True, na_value=np.nan))
        return pl.Series(name, series.to_numpy(copy=True))
    values = series.astype(str).to_numpy(object, na_value=None).tolist()
    # Each cell may hold an embedding, or several labels.
    if isinstance(_first_value(series), np.ndarray | list | tuple | set):
        cells = zip(series, values, strict=True)
        values = [None if text is None else _as_list(cell) for cell, text in cells]
    return column_of(name, values)


def _first_value(series: Any) -> Any:
    return next(iter(series.dropna()), None)


def _as_list(cell: Any) -> list[Any]:
    return np.ravel(list(cell) if isinstance(cell, set) else cell).tolist()


def _own_types(frame: Any) -> OwnTypes:
    columns, index = {str(name): series for name, series in frame.items()}, frame.index
    categorical = {name: own.cat for name, own in columns.items() if own.dtype.name == "category"}
    for_pandas = PandasTypes(
        columns={name: str(series.dtype) for name, series in columns.items()},
        categories={n: list(map(plain_value, own.categories)) for n, own in categorical.items()},
        ordered=[name for name, own in categorical.items() if own.ordered],
        index_names=[None if name is None else plain_value(name) for name in index.names],
        index_types=[str(index.get_level_values(at).dtype) for at in range(index.nlevels)],
        index=None if counts_rows(index) else list(map(plain_value, index)),
    )
    kinds = {name: kind for name, series in columns.items() if (kind := _kind_of(series))}
    return OwnTypes(kinds, for_pandas)


def _kind_of(series: Any) -> Kind | None:
    own = series.dtype
    if own.kind == "M" and hasattr(series.dt, "tz"):
        unit = "ms" if series.dt.unit == "s" else series.dt.unit
        return ["datetime", unit, None if series.dt.tz is None else str(series.dt.tz)]
    if own.kind in "biu" and series.hasnans:
        return ["boolean" if own.kind == "b" else "integer"]
    if own.kind in "OU" and isinstance(_first_value(series), str):
        return ["category"] if own.name == "category" else TEXT
    return None
