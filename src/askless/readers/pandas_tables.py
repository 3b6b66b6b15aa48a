"""pandas' tables and series. askless does not need pandas, so nothing here imports it."""

import datetime
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.errors import AsklessError, warn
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


def rows_by_index(given: Any, ids: Ids, data_index: list[Any] | None, start: int = 0) -> Indices:
    """The rows that a series or a table from pandas is about, among those from `start` on.

    Its index may hold ids. If the items came from pandas too, it may hold values of their
    `data_index` instead. Failing both, one that counts all the rows means them in order.
    """
    labels = [plain_value(each) for each in given.index]
    in_order = np.arange(start, ids.count)
    only_counts = len(labels) == len(in_order) and counts_rows(given.index)
    if data_index is None or (ids.column and given.index.name == ids.column):
        return in_order if only_counts and data_index is None else ids.rows(labels)
    if labels == data_index[start:] or (only_counts and set(labels) != set(data_index[start:])):
        return in_order
    row_of = {label: row for row, label in enumerate(data_index)}
    if not all(label in row_of for label in labels):
        return ids.rows(labels)
    rows, by_id = [row_of[label] for label in labels], ids.find(labels)
    if only_counts:
        warn(["Matched by index, as pandas would; to match by position, give an array."])
    elif len(row_of) < len(data_index) or (None not in by_id and by_id != rows):
        raise AsklessError(
            "This index could hold the items' ids, or values of the data's own index, and those"
            " are different items; give a dict from id to value."
        )
    return np.array(rows, int)


def index_of(types: PandasTypes, rows: slice, ids: Ids) -> list[Any]:
    """The index that the table had which became these rows."""
    if types.ids_are_the_index:
        return ids.tolist(rows)
    if types.index is None:
        return list(range(rows.start, rows.stop))
    return [tuple(each) if isinstance(each, list) else each for each in types.index]


def _as_polars(name: str, series: Any) -> pl.Series:
    if series.dtype.kind in "biuf":
        if series.hasnans:
            return pl.Series(name, series.to_numpy(float, copy=True, na_value=np.nan))
        return pl.Series(name, series.to_numpy(copy=True))
    if isinstance(_first_value(series), bytes):  # pandas would try to decode them.
        series = series.map(repr, na_action="ignore")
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
    if own.kind == "O" and type(_first_value(series)) is datetime.date:
        return ["date"]
    if own.kind in "OU" and isinstance(_first_value(series), str):
        return ["category"] if own.name == "category" else TEXT
    return None
