"""Parquet."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from askless.execution import spans
from askless.sources.table import VALUES_IN_A_PART, TableSource


def read_parquet(file: Path, table: str | None) -> Iterator[TableSource]:
    scan = pl.scan_parquet(file, glob=False, hive_partitioning=False)
    rows = scan.select(pl.len()).collect().item()
    width = len(TableSource(scan.head(1).collect(), file.name).columns)
    for span in spans(max(rows, 1), VALUES_IN_A_PART // max(width, 1)):
        yield TableSource(scan[span].collect(), file.name)
