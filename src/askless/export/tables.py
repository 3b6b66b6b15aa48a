"""Writing a table that comes in parts, as the file's ending says."""

import datetime
import gzip
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import polars as pl

from askless.errors import AsklessError
from askless.export.files import writing
from askless.sources.spelling import FORMULA_START, guard_formula

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
EXCEL_DATES = {datetime.date: "yyyy-mm-dd", datetime.datetime: "yyyy-mm-dd hh:mm:ss"}


def write_table(parts: Iterable[pl.DataFrame], rows: int, file: Path) -> None:
    """Write a table of `rows` rows that comes in parts, without holding it all."""
    name = file.name.lower()
    if name.endswith(".xlsx") and rows > EXCEL_ROWS:
        raise AsklessError(f"Excel holds {EXCEL_ROWS:,} rows; export to .csv or .parquet.")
    with writing(file) as stream:
        if name.endswith(".parquet"):
            _write_parquet(parts, stream, file.resolve().parent)
        elif name.endswith(".xlsx"):
            _write_excel(pl.concat(parts, how="diagonal_relaxed"), stream)
        else:
            for at, part in enumerate(parts):
                if name.endswith(".jsonl"):
                    text = part.write_ndjson()
                else:
                    text = write_csv(part, "\t" if name.endswith(".tsv") else ",", header=at == 0)
                stream.write(
                    gzip.compress(text.encode(), 6) if name.endswith(".gz") else text.encode()
                )


def _write_parquet(parts: Iterable[pl.DataFrame], stream: IO[bytes], near: Path) -> None:
    # Polars streams only from its own scans, so the parts wait on disk.
    with TemporaryDirectory(prefix=".", dir=near) as scratch:
        scans = []
        for at, part in enumerate(parts):
            file = Path(scratch, f"{at}.arrow")
            part.write_ipc(file)
            scans.append(pl.scan_ipc(file, glob=False))
        pl.concat(scans, how="diagonal_relaxed", parallel=False).sink_parquet(stream)


def write_csv(table: pl.DataFrame, separator: str = ",", header: bool = True) -> str:
    """CSV text in which no cell can run as a spreadsheet formula."""

    def guarded(values: pl.Series) -> pl.Series:
        if values.dtype == pl.String:
            risky = values.filter(values.str.head(1).is_in([*FORMULA_START, "'"])).unique()
            if len(risky):
                values = values.replace({text: guard_formula(text) for text in risky})
        elif values.dtype == pl.Boolean:
            values = values.cast(pl.String).str.to_titlecase()
        return values.alias(guard_formula(values.name))

    return pl.DataFrame([guarded(values) for values in table]).write_csv(
        separator=separator, include_header=header
    )


def _write_excel(table: pl.DataFrame, stream: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    if table.width > EXCEL_COLUMNS:
        raise AsklessError(f"Excel holds {EXCEL_COLUMNS:,} columns; export to .csv or .parquet.")
    for texts in table.select(pl.col(pl.String)):
        if (texts.str.len_chars() > EXCEL_CHARACTERS).any():
            raise AsklessError(
                f"Excel holds {EXCEL_CHARACTERS:,} characters in a cell, and {texts.name} has more;"
                " export to .csv or .parquet."
            )
    # Excel has no time zones, and would show a time or a duration as a part of a day.
    table = table.with_columns(
        pl.selectors.datetime(time_zone="*").cast(pl.String),
        pl.selectors.time().cast(pl.String),
        pl.selectors.duration().dt.total_milliseconds() / 1000,
    )
    with Workbook(stream, {"nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": own}) for kind, own in EXCEL_DATES.items()}
        for row, values in enumerate([table.columns, *table.iter_rows()]):
            for at, value in enumerate(values):
                # Excel rounds whole numbers of over 15 digits, which would change an id.
                if isinstance(value, str) or (isinstance(value, int) and abs(value) >= 10**15):
                    sheet.write_string(row, at, str(value))
                else:
                    sheet.write(row, at, value, formats.get(type(value)))
