"""JSON Lines, and a JSON list of records."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from askless.readers.options import ReadOptions
from askless.sources.table import TableSource

BYTES_IN_A_PART = 1 << 25


def read_json_lines(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    with file.open(encoding="utf-8-sig") as stream:
        blocks = iter(lambda: "".join(stream.readlines(BYTES_IN_A_PART)).strip(), "")
        columns: dict[str, None] = {}
        for block in blocks:
            part = TableSource(pl.read_ndjson(block.encode(), infer_schema_length=None), file.name)
            columns = columns or dict.fromkeys(part.columns)
            absent = [pl.lit(None, pl.String).alias(n) for n in columns if n not in part.columns]
            yield TableSource(part.frame().with_columns(absent), file.name)


def read_json(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    text = file.read_text("utf-8-sig")
    if not text.lstrip().startswith("["):
        yield from read_json_lines(file, options)
    else:
        yield TableSource(pl.read_json(text.encode(), infer_schema_length=None), file.name)
