"""SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import polars as pl

from askless.errors import AsklessError, check_choice, listing
from askless.readers.options import ReadOptions
from askless.sources.table import VALUES_IN_A_PART, TableSource, column_of

SQLITE = (".sqlite", ".sqlite3", ".db")


def connect(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True))


def sqlite_tables(file: Path) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"
    with connect(file) as database:
        return [name for (name,) in database.execute(query) if not name.startswith("sqlite_")]


def sqlite_columns(file: Path, table: str) -> list[str]:
    with connect(file) as database:
        return [
            name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])
        ]


def read_sqlite(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    tables = sqlite_tables(file)
    if options.table is None and len(tables) != 1:
        raise AsklessError(f"{file.name} has the tables {listing(tables)}; name one with --table.")
    table = options.table or tables[0]
    check_choice("table", table, tables)
    with connect(file) as database:
        quoted = table.replace('"', '""')
        cursor = database.execute(f'SELECT * FROM "{quoted}"')
        names = [column[0] for column in cursor.description]
        while rows := cursor.fetchmany(VALUES_IN_A_PART // 8 // len(names)):
            columns = map(column_of, names, zip(*rows, strict=True), strict=True)
            yield TableSource(pl.DataFrame(list(columns)), file.name)
