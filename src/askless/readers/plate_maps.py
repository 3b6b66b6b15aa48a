"""A plate map's file, as a table."""

import csv
import io
from pathlib import Path

import polars as pl

from askless.readers.decoding import encoding_of
from askless.readers.tables.files import whole_table
from askless.readers.tables.workbook import WORKBOOK_ENDINGS, rows_of_sheets
from askless.screen import column_for
from askless.screen.grids import Rows, table_of_grids


def read_plate_map(file: Path, encoding: str | None) -> pl.DataFrame:
    sheets: dict[str, Rows] = {}
    if file.suffix.lower() in WORKBOOK_ENDINGS:
        for name, cells in rows_of_sheets(file).items():
            sheets[name] = [list(map(str, row)) for row in cells]
    elif file.suffix.lower() in (".csv", ".tsv", ".tab", ".txt"):
        content = file.read_bytes()
        text = content.decode(encoding or encoding_of(content, file.name), "replace")
        text = text.lstrip("\ufeff")
        separator = max("\t;,", key=text.count)
        sheets = {"": list(csv.reader(io.StringIO(text, newline=None), delimiter=separator))}
    is_a_list = any(
        column_for("well", row) and not row[-1].isdecimal()
        for rows in sheets.values()
        for row in rows[:5]
    )
    grids = None if is_a_list else table_of_grids(sheets, file.name)
    return whole_table(file, encoding=encoding) if grids is None else grids
