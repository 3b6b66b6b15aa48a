"""A reader for each kind of table file. Each gives the table in parts that fit in memory."""

import csv
import io
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from askless.errors import AsklessError, check_choice, listing
from askless.execution import spans
from askless.readers.tables.delimited import read_blocks, read_delimited
from askless.sources.table import TableSource, column_of

CELLS_IN_A_PART = 1 << 24
SQLITE = (".sqlite", ".sqlite3", ".db")


def read_parquet(file: Path, table: str | None) -> Iterator[TableSource]:
    scan = pl.scan_parquet(file, glob=False, hive_partitioning=False)
    rows = scan.select(pl.len()).collect().item()
    width = len(TableSource(scan.head(1).collect(), file.name).columns)
    for span in spans(max(rows, 1), CELLS_IN_A_PART // max(width, 1)):
        yield TableSource(scan[span].collect(), file.name)


def read_json_lines(file: Path, table: str | None) -> Iterator[TableSource]:
    with file.open(encoding="utf-8-sig") as stream:
        blocks = iter(lambda: "".join(stream.readlines(1 << 25)).strip(), "")
        columns: dict[str, None] = {}
        for block in blocks:
            part = TableSource(pl.read_ndjson(block.encode(), infer_schema_length=None), file.name)
            columns = columns or dict.fromkeys(part.columns)
            absent = [pl.lit(None, pl.String).alias(n) for n in columns if n not in part.columns]
            yield TableSource(part.frame().with_columns(absent), file.name)


def read_json(file: Path, table: str | None) -> Iterator[TableSource]:
    text = file.read_text("utf-8-sig")
    if not text.lstrip().startswith("["):
        yield from read_json_lines(file, table)
    else:
        yield TableSource(pl.read_json(text.encode(), infer_schema_length=None), file.name)


def read_workbook(file: Path, table: str | None) -> Iterator[TableSource]:
    """By way of CSV text, so that titles, units and totals are found as they are there."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(file) as book:
            sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
            if table is None:
                table = max(sheets, key=lambda name: sheets[name].height * sheets[name].width)
            check_choice("sheet", table, sheets)
            rows = sheets[table].to_python()
    except CalamineError as error:
        raise ValueError(error) from error
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([_as_typed(cell) for cell in row] for row in rows)
    for part in read_blocks([text.getvalue()], file):
        if sum(sheet.height > 0 for sheet in sheets.values()) > 1:
            part.notes = [*part.notes, f"Read the sheet {table!r}; --table names another."]
        yield part


def _as_typed(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def connect(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True))


def sqlite_tables(file: Path) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"
    with connect(file) as database:
        return [name for (name,) in database.execute(query) if not name.startswith("sqlite_")]


def read_sqlite(file: Path, table: str | None) -> Iterator[TableSource]:
    tables = sqlite_tables(file)
    if table is None and len(tables) != 1:
        raise AsklessError(f"{file.name} has the tables {listing(tables)}; name one with --table.")
    check_choice("table", table := table or tables[0], tables)
    with connect(file) as database:
        quoted = table.replace('"', '""')
        cursor = database.execute(f'SELECT * FROM "{quoted}"')
        names = [column[0] for column in cursor.description]
        while rows := cursor.fetchmany(CELLS_IN_A_PART // 8 // len(names)):
            columns = map(column_of, names, zip(*rows, strict=True))
            yield TableSource(pl.DataFrame(list(columns)), file.name)


READERS: dict[str, Callable[[Path, str | None], Iterator[TableSource]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".gz"), lambda file, _: read_delimited(file)),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys(SQLITE, read_sqlite),
}


def read_table(file: Path, table: str | None = None) -> Iterator[TableSource]:
    """`table` names a sheet or a table. A file with an unknown ending is read as CSV."""
    readers = READERS | {".json": read_json}
    return readers.get(file.suffix.lower(), READERS[".csv"])(file, table)


def whole_table(file: Path, table: str | None = None) -> pl.DataFrame:
    frames = [part.frame() for part in read_table(file, table)]
    return pl.concat(frames, how="vertical_relaxed") if frames else pl.DataFrame()
