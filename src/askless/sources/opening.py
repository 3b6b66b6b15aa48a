"""From whatever the user hands over to a source."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless.errors import AsklessError
from askless.sources.base import Source
from askless.sources.delimited import read_delimited
from askless.sources.ids import Ids, plain
from askless.sources.matrix import MatrixSource
from askless.sources.table import TableSource


def open_source(data: Any) -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike):
        return _open_file(Path(data))
    if isinstance(data, pl.DataFrame):
        return TableSource(data, index=Ids(data.height))
    if hasattr(data, "iloc"):
        return _from_pandas(data if data.ndim == 2 else data.to_frame())
    return MatrixSource(data)


def _open_file(file: Path) -> Source:
    if file.is_dir():
        raise AsklessError(f"{file} is a folder; name a CSV or .npy file with a row for each item.")
    if not file.exists():
        raise AsklessError(f"There is no file {file}; check the path.")
    try:
        if file.suffix.lower() == ".npy":
            return MatrixSource(np.load(file, mmap_mode="r"), file)
        if file.suffix.lower() == ".parquet":
            return TableSource(pl.read_parquet(file, glob=False), file)
        return read_delimited(file)
    except AsklessError:
        raise
    except OSError as error:
        raise AsklessError(f"{file} can't be read ({error.strerror}); check the file.") from error
    except (ValueError, EOFError, pl.exceptions.PolarsError) as error:
        raise AsklessError(
            f"{file.name} is not a whole {file.suffix} file of plain values; save it again."
        ) from error


def _from_pandas(frame: Any) -> TableSource:
    # Column by column, because Polars' own conversion needs pyarrow.
    columns = []
    for name, cells in frame.items():
        if cells.dtype.kind not in "biuf":
            values = cells.astype(str).to_numpy(object, na_value=None).tolist()
            columns.append(pl.Series(str(name), values, pl.String))
        elif cells.hasnans:
            columns.append(pl.Series(str(name), cells.to_numpy(float, copy=True, na_value=np.nan)))
        else:
            columns.append(pl.Series(str(name), cells.to_numpy(copy=True)))
    if len({column.name for column in columns}) < len(columns):
        raise AsklessError("Two of the table's columns have the same name; rename one.")
    index = frame.index
    numbered = not index.is_unique or np.array_equal(index, np.arange(len(frame)))
    ids = Ids(len(frame), None if numbered else [plain(value) for value in index.tolist()])
    return TableSource(pl.DataFrame(columns), index=ids)
