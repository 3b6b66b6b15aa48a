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
    """One rule serves every source: the `column` that the user named, or else the data's own
    index, or else a column that is plainly ids, or else the rows' numbers."""
    if column is not None:
        column = source.column_named(column)
        if fault := _unfit(source.column(column)):
            raise AsklessError(f"Column {column!r} {fault}; choose another id column, or none.")
        return _ids_in(source, column)
    named = _named_like_ids(source)
    if source.index is not None:
        if named and source.own_types and source.index.values is None:
            why = f"and not its column {named[0]}"
            source.account.assume("ids are the table's index", why, "--id")
        return source.index
    column = next((name for name in named if not _unfit(source.column(name))), None)
    if column is None:
        if named:
            why = f"as {named[0]} {_unfit(source.column(named[0]))}"
            source.account.assume("ids are row numbers from 0", why, "--id")
        return Ids(len(source))
    if column != "id":
        source.account.assume(f"ids come from {column}", "which has one for each row", "--id")
    return _ids_in(source, column)


def id_columns(source: Source, chosen: str | None = None) -> dict[str, Ids]:
    """Each column that could hold the ids, with the one `chosen` first if the source has it."""
    names = [name for name in source.columns if chosen and name.casefold() == chosen.casefold()]
    names += _named_like_ids(source)
    return {name: _ids_in(source, name) for name in names if not _unfit(source.column(name))}


def _named_like_ids(source: Source) -> list[str]:
    return sorted(filter(ID_NAME.fullmatch, source.columns), key=lambda name: name.lower() != "id")


def _ids_in(source: Source, column: str) -> Ids:
    series = source.column(column)
    if source.holds_text(column):  # A program's own texts stay texts, though they are digits.
        return Ids(len(source), series.cast(pl.String).alias("id"), column)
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
