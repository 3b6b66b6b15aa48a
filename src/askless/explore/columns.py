"""The data's columns as the page offers them: in a filter, and to count by."""

import math
from typing import TypedDict

import numpy as np
import polars as pl

from askless.arrays import Floats, Indices
from askless.project import OpenProject
from askless.sources.images import CHECKSUM
from askless.sources.spelling import parse_numbers
from askless.sources.unused import Unused

MOST_ROWS, MOST_VALUES, LONGEST_VALUE = 20_000, 100, 200
# With no more different numbers than this, they are listed like any other values.
FEW_NUMBERS = 12
BARS = 30
LARGEST_WHOLE = 2**50
MOST_TO_COUNT_BY, ROWS_FOR_GROUPS = 200, 5000


class ColumnSummary(TypedDict, total=False):
    """A column's commonest `values`, or else the `counts` and `edges` of its histogram."""

    rows: int
    empty: int
    values: list[tuple[str, int]]
    others: int
    counts: list[int]
    edges: list[float]
    is_whole: bool


def numbers_in(cells: pl.Series) -> pl.Series | None:
    """A column's cells as numbers, or None unless nearly all of them are numbers."""
    numbers, odd = parse_numbers(cells)
    return None if 10 * odd > cells.count() or not numbers.count() else numbers.fill_nan(None)


def sample_of(project: OpenProject, column: str, count: int = MOST_ROWS) -> pl.Series:
    return project.items.frame(_some_rows(project, count), [column]).to_series()


def _some_rows(project: OpenProject, count: int) -> Indices:
    size = len(project.items)
    return np.sort(np.random.default_rng(0).choice(size, min(count, size), replace=False))


def columns_to_count_by(project: OpenProject) -> list[str]:
    """The columns that are not learnt from as numbers or texts, and whose values recur."""
    roles, columns = project.items.fit.roles, project.items.datasets[0].shown.user_columns
    learnt = {*roles.kinds.get("numbers", []), *roles.kinds.get("text", []), CHECKSUM}
    others = [name for name in columns if name not in learnt][:MOST_TO_COUNT_BY]
    others.sort(key=lambda name: roles.left_out.get(name) is not Unused.PLATE_MAP)
    table = project.items.frame(_some_rows(project, ROWS_FOR_GROUPS), others)
    return [cells.name for cells in table if 2 * cells.n_unique() <= len(cells)]


def column_summary(project: OpenProject, name: str) -> ColumnSummary:
    """Summarise a column. The counts are among so many `rows`, which in a large pool are a
    sample."""
    cells = sample_of(project, project.items.datasets[0].shown.column_named(name))
    numbers = numbers_in(cells)
    texts = cells.cast(pl.String).str.strip_chars().replace(["", "NaN"], None).rename("value")
    summary: ColumnSummary = {"rows": len(cells), "empty": texts.null_count()}
    if numbers is not None:
        finite = numbers.filter(numbers.is_finite())
        if finite.n_unique() > FEW_NUMBERS:
            return summary | _histogram(finite.cast(pl.Float64).to_numpy()) | {"values": []}
    found = texts.drop_nulls().value_counts().sort("count", "value", descending=[True, False])
    if numbers is not None:
        found = found.sort(pl.col("value").cast(pl.Float64, strict=False))
    listed = found.filter(pl.col("value").str.len_chars() <= LONGEST_VALUE).head(MOST_VALUES)
    return summary | {"counts": [], "values": listed.rows(), "others": len(found) - len(listed)}


def _histogram(values: Floats) -> ColumnSummary:
    """Each bar of whole numbers spans as many of them, or else the bars would rise and fall."""
    low, high = float(values.min()), float(values.max())
    is_whole = bool((values == values.round()).all()) and max(-low, high) < LARGEST_WHOLE
    if is_whole:
        step = math.ceil((high - low + 1) / BARS)
        edges = np.arange(low, high + step + 1, step)
    else:
        edges = np.linspace(low, high, BARS + 1)
    counts = np.histogram(values, edges)[0]
    return {"counts": counts.tolist(), "edges": edges.tolist(), "is_whole": is_whole}
