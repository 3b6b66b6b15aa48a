"""Plate maps that list their wells, turned into a row for each well."""

from itertools import starmap

import polars as pl

from askless.screen.columns import column_for, columns_for
from askless.screen.wells import Well


def with_a_row_for_each_well(layout: pl.DataFrame) -> pl.DataFrame:
    """The map with a column of wells, made from its rows and columns if it has none."""
    # Of merged cells, only the first holds the plate's name.
    for name in columns_for("plate", layout.columns):
        text = layout[name].cast(pl.String).str.strip_chars().replace("", None)
        layout = layout.with_columns(text.forward_fill()) if text.has_nulls() else layout
    if column_for("well", layout.columns):
        return layout
    headed = {name.strip().casefold(): name for name in layout.columns}
    row, column = headed.get("row"), headed.get("column") or headed.get("col")
    if not (row and column):
        return layout
    places = layout.select(pl.col(row, column).cast(pl.String).fill_null("").str.strip_chars())
    wells = [str(well) if well else None for well in starmap(Well.at, places.rows())]
    return layout.drop(row, column).with_columns(well=pl.Series(wells, dtype=pl.String))
