"""Excel and ODS."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from askless.errors import check_choice
from askless.readers.options import ReadOptions
from askless.readers.tables.delimited import read_blocks
from askless.sources.table import TableSource

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")


def rows_of_sheets(file: Path) -> dict[str, list[list[Any]]]:
    """Every cell of a small workbook."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(file) as book:
            merges = file.suffix.lower() != ".ods"  # The library can't read them from that format.
            sheets = {
                name: _unmerged(book.get_sheet_by_name(name, load_merged_cells=merges), merges)
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise ValueError(error) from error
    return {name: [list(map(_as_typed, row)) for row in rows] for name, rows in sheets.items()}


def _unmerged(sheet: Any, merges: bool) -> list[list[Any]]:
    """Of merged cells, only the first holds the value that they all show."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        value = rows[top][left] if top < len(rows) and left < len(rows[top]) else ""
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [value] * (right + 1 - left)
    return rows


def read_workbook(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    """By way of CSV text, so that titles, units and totals are found as they are there. Its
    separator and its quotes are known, and so never assumed."""
    from python_calamine import CalamineError, CalamineWorkbook

    table = options.table
    try:
        with CalamineWorkbook.from_path(file) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
            if table is None:
                table = max(sheets, key=lambda name: sheets[name].height * sheets[name].width)
            check_choice("sheet", table, sheets)
            rows = sheets[table].to_python()
    except CalamineError as error:
        raise ValueError(error) from error
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([_as_typed(cell) for cell in row] for row in rows)
    if options.rules.splits_sheets_like_text:
        as_written = options
    else:
        as_written = ReadOptions(separator=",", header=options.header)
    for part in read_blocks([text.getvalue()], file, as_written):
        if options.table is None and sum(sheet.height > 0 for sheet in sheets.values()) > 1:
            part.account.assume(f"read the sheet {table!r}", "which is the largest", "--table")
        yield part


def _as_typed(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
