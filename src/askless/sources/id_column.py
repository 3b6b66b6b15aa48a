"""Which column of some data holds its ids."""

import re

import polars as pl

from askless.errors import AsklessError
from askless.sources.base import Source
from askless.sources.ids import Ids

# "id", "cell_id", "Sample ID", "cellId", and the index column that pandas or R writes.
ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|index|idx|unnamed: 0|__index_level_0__)|.*[a-z](Id|ID)"
)


def find_ids(source: Source, column: str | None) -> Ids:
    """Ids from `column`, or else the source's own, or a column that is plainly ids, or rows."""
    if column is None and source.index is not None:
        return source.index
    if column is None:
        named = sorted(filter(ID_NAME.fullmatch, source.columns), key=lambda n: n.lower() != "id")
        column = next((name for name in named if not _unfit(source.column(name))), None)
        if column and column != "id":
            source.account.assume(f"ids come from {column}", "which has one for each row", "--id")
        elif named and not column:
            why = f"as {named[0]} {_unfit(source.column(named[0]))}"
            source.account.assume("ids are row numbers from 0", why, "--id")
    if column is None:
        return Ids(len(source))
    series = source.column(column := source.column_named(column))
    if fault := _unfit(series):
        raise AsklessError(f"Column {column!r} {fault}; choose another id column, or none.")
    if not series.dtype.is_integer() or series.dtype == pl.UInt64:
        series = series.cast(pl.String)
    numbers = series.cast(pl.Int64, strict=False)
    whole = numbers.cast(series.dtype).equals(series)  # Not so for 007, which must stay as written.
    return Ids(len(source), (numbers if whole else series).alias("id"), column)


def _unfit(series: pl.Series) -> str | None:
    if series.has_nulls():
        return f"is empty in data row {series.is_null().arg_true()[0] + 1}"
    if series.n_unique() < len(series):
        return f"has {series.filter(series.is_duplicated())[0]!r} more than once"
    return None
