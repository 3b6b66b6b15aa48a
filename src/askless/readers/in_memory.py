"""Data that Python already holds: DataFrames, arrays and lists."""

from typing import Any

import numpy as np
import polars as pl

from askless.errors import AsklessError
from askless.sources import Ids, MatrixSource, Source, SparseSource, TableSource
from askless.sources.table import column_of


def from_memory(data: Any) -> Source:
    if isinstance(data, dict):
        raise AsklessError("askless does not read a dict; give polars.DataFrame(data) instead.")
    if isinstance(data, pl.DataFrame):
        source = TableSource(data)
        source.index = Ids(data.height)
        return source
    if hasattr(data, "iloc"):
        return from_pandas(data if data.ndim == 2 else data.to_frame())
    if isinstance(data, np.ndarray) and data.dtype.kind in "UOT" and data.ndim == 1:
        data = data.tolist()
    if isinstance(data, list | tuple) and data and isinstance(data[0], str):
        return TableSource(pl.DataFrame([pl.Series("text", data, pl.String, strict=False)]))
    return from_array(data)


def from_pandas(frame: Any) -> TableSource:
    # Column by column, because Polars' own conversion needs pyarrow.
    columns = []
    for name, series in frame.items():
        if series.dtype.kind not in "biuf":
            values = series.astype(str).to_numpy(object, na_value=None).tolist()
            # Each cell may hold an embedding, or several labels.
            if isinstance(next(iter(series.dropna()), None), np.ndarray | list | tuple | set):
                cells = zip(series, values, strict=True)
                values = [None if text is None else _as_list(cell) for cell, text in cells]
            columns.append(column_of(str(name), values))
        elif series.hasnans:
            columns.append(pl.Series(str(name), series.to_numpy(float, copy=True, na_value=np.nan)))
        else:
            columns.append(pl.Series(str(name), series.to_numpy(copy=True)))
    if len({column.name for column in columns}) < len(columns):
        raise AsklessError("Two of the table's columns have the same name; rename one.")
    source, index = TableSource(pl.DataFrame(columns)), frame.index
    numbered = not index.is_unique or np.array_equal(index, np.arange(len(frame)))
    source.index = Ids(len(frame)) if numbered else Ids.of_index(index.tolist())
    return source


def _as_list(cell: Any) -> list[Any]:
    return np.ravel(list(cell) if isinstance(cell, set) else cell).tolist()


def from_array(data: Any) -> MatrixSource:
    if hasattr(data, "tocsr"):
        return SparseSource(data.tocsr(), "The matrix")
    try:
        array = np.asarray(data)
        if array.dtype == object:
            array = array.astype(float)
        if np.ma.is_masked(data):
            array = np.where(data.mask, np.nan, array)
    except TypeError, ValueError:
        array = np.array(None)
    return MatrixSource(array, "The array")
