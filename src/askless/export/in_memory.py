"""The export as a table in memory, for Polars or for pandas."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from askless.errors import AsklessError, check_choice, warn
from askless.export.pool import PoolTable
from askless.export.predictions import Columns
from askless.labels import Label
from askless.labels.task import JOINER
from askless.project import OpenProject
from askless.project.data.items import Items
from askless.sources.own_types import PandasTypes
from askless.sources.table import column_of

COLUMNS_OF_LABELS = ("label", "guess", "predicted")


def results(project: OpenProject, library: str, columns: Columns, only_overruled: bool) -> Any:
    check_choice("kind of table", library, ("polars", "pandas"))
    pool = PoolTable(project, columns, only_overruled, with_types=True)
    table = pl.concat(pool.parts(), how="diagonal_relaxed")
    warn(pool.warnings())
    classes = list(project.state.classes.values())
    labelled = [name for name in COLUMNS_OF_LABELS if name != "guess" or project.state.guesses]
    if project.task.is_multi_label:
        table = table.with_columns(_as_lists(table[name], classes) for name in labelled)
    if library == "polars":
        return table
    frame = _as_pandas(table, project.items)
    if not project.task.is_multi_label and len(set(map(type, classes))) > 1:
        by_name = {str(label): label for label in classes}  # Polars had to make them all text.
        for name in labelled:
            frame[name] = frame[name].astype(object).map(by_name.get)
    index = _index_of(project.items)
    return frame.set_axis(index if pool.rows is None else index[pool.rows])


def _as_lists(joined: pl.Series, classes: Sequence[Label]) -> pl.Series:
    names, labels = list(map(str, classes)), column_of("", classes)
    own = pl.element().filter(pl.element() != "").replace_strict(names, labels)
    return joined.str.split(JOINER).list.eval(own)


def _pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise AsklessError("pandas is not installed; run pip install pandas.") from error
    return pandas


def _pandas_types(items: Items) -> list[PandasTypes | None]:
    """Each dataset's pandas types, or None for one that did not come from pandas."""
    return [each.record.types.pandas if each.record.types else None for each in items.datasets]


def _as_pandas(table: pl.DataFrame, items: Items) -> Any:
    pandas, types = _pandas(), _pandas_types(items)[0]
    columns = {}
    for cells in table:
        series, name = _as_series(cells), cells.name.removesuffix(" (data)")
        # A column of the data has that ending only where the export has one of the same name.
        is_the_exports = f"{cells.name} (data)" in table.columns or cells.name == "id"
        if types and name in types.columns and not is_the_exports:
            series = _in_own_type(series, name, types)
        columns[cells.name] = series
    return pandas.DataFrame(columns)


def _as_series(cells: pl.Series) -> Any:
    """A column as a pandas series. Polars' own conversion would need pyarrow."""
    pandas, kind = _pandas(), cells.dtype
    if isinstance(kind, pl.Datetime) and kind.time_zone:
        in_utc = pandas.Series(cells.to_numpy()).dt.tz_localize("UTC")
        return in_utc.dt.tz_convert(kind.time_zone)
    if isinstance(kind, pl.Categorical | pl.Enum):
        categories = kind.categories.to_list() if isinstance(kind, pl.Enum) else None
        return pandas.Series(pandas.Categorical(cells.to_list(), categories))
    if isinstance(kind, pl.List):
        return pandas.Series(cells.to_list(), dtype=object)
    if cells.has_nulls() and (kind.is_integer() or kind == pl.Boolean):
        return pandas.Series(cells.to_list(), dtype="boolean" if kind == pl.Boolean else "Int64")
    return pandas.Series(cells.to_numpy(writable=True))


def _in_own_type(series: Any, name: str, types: PandasTypes) -> Any:
    pandas = _pandas()
    if name in types.categories:
        by_text = {str(each): each for each in types.categories[name]}
        values = [None if pandas.isna(v) else by_text.get(str(v), v) for v in series]
        # Data that was added later may have brought more.
        categories = dict.fromkeys([*by_text.values(), *values])
        known = [each for each in categories if each is not None]
        return pandas.Series(pandas.Categorical(values, known, name in types.ordered))
    return _cast(series, types.columns[name])


def _cast(values: Any, dtype: str) -> Any:
    """A series or an index in its first type, as far as pandas can make that again from text."""
    if dtype.startswith("datetime64[") and "," in dtype and values.dtype.kind != "M":
        values = _pandas().to_datetime(values, utc=True)  # Its offsets change with the season.
    would_lose_fractions = values.dtype.kind == "f" and dtype.startswith(("int", "uint", "bool"))
    if dtype == "object" and values.dtype.kind == "M":  # It held Python's dates.
        return values.dt.date
    with suppress(TypeError, ValueError):
        return values if would_lose_fractions else values.astype(dtype)
    return values


def _index_of(items: Items) -> Any:
    """The index that the data had, or else the ids."""
    pandas, every = _pandas(), _pandas_types(items)
    first = every[0]
    if not first or not all(every):
        if items.ids.values is None:
            return pandas.RangeIndex(len(items))
        return pandas.Index(items.ids.series(slice(None)).to_numpy())
    if not any(each and (each.index or each.ids_are_the_index) for each in every):
        return pandas.RangeIndex(len(items), name=first.index_names[0])
    values = items.pandas_index() or []
    if len(first.index_types) == 1:
        index = pandas.Index(values, name=first.index_names[0], tupleize_cols=False)
        return _cast(index, first.index_types[0])
    levels = zip(zip(*values, strict=True), first.index_types, strict=True)
    arrays = [_cast(pandas.Index(level), dtype) for level, dtype in levels]
    return pandas.MultiIndex.from_arrays(arrays, names=first.index_names)
