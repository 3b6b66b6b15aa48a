"""Data that Python already holds: DataFrames, arrays and lists."""

import os
from typing import Any

import numpy as np
import polars as pl

from askless.errors import AsklessError
from askless.readers.pandas_tables import from_pandas, is_missing
from askless.sources import MatrixSource, Source, SparseSource, TableSource
from askless.sources.own_types import OwnTypes

TEXT_COLUMN = "text"


def from_memory(data: Any) -> Source:
    if isinstance(data, dict):
        raise AsklessError("askless does not read a dict; give polars.DataFrame(data) instead.")
    if hasattr(data, "iloc"):
        return from_pandas(data if data.ndim == 2 else data.to_frame())
    data = _as_numpy(data)
    if isinstance(data, np.ndarray) and data.dtype.kind in "UOT" and data.ndim == 1:
        data = data.tolist()
    if isinstance(data, list | tuple):
        first = next((each for each in data if not is_missing(each)), None)
        if isinstance(first, str):
            data = as_texts(data)
    if hasattr(data, "__arrow_c_stream__"):  # Polars' tables and columns, and Arrow's.
        table = data if isinstance(data, pl.DataFrame) else pl.DataFrame(data)
        source = TableSource(table)
        source.own_types = OwnTypes.of_schema(table.schema)
        return source
    return from_array(data)


def as_texts(data: Any) -> Any:
    """For a model of texts. A list is then texts, though one may look like a file's name or be
    missing. Any other data, and a list of `Path`s, is given back as it is."""
    if hasattr(data, "iloc") and data.ndim == 1:
        return data.to_frame(TEXT_COLUMN)
    data = _as_numpy(data)
    if isinstance(data, np.ndarray) and data.dtype.kind in "UOT" and data.shape[1:] in ((), (1,)):
        data = data.ravel().tolist()
    if not isinstance(data, list | tuple | pl.Series):
        return data
    if any(isinstance(each, os.PathLike | list | tuple | np.ndarray) for each in data):
        return data
    texts = [None if is_missing(each) else _as_text(each) for each in data]
    return pl.DataFrame([pl.Series(TEXT_COLUMN, texts, pl.String, strict=False)])


def _as_text(value: Any) -> str:
    return str(value).encode(errors="replace").decode()  # Polars refuses half a surrogate pair.


def _as_numpy(data: Any) -> Any:
    """What `series.values` gives is one of pandas' own arrays, where the series holds texts."""
    is_pandas_array = type(data).__module__.startswith("pandas.") and not hasattr(data, "iloc")
    return data.to_numpy() if is_pandas_array and hasattr(data, "to_numpy") else data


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
