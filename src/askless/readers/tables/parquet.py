"""Parquet and Arrow."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from askless.execution import spans
from askless.readers.options import ReadOptions
from askless.readers.tables.hugging_face import as_described, features_beside
from askless.sources.table import VALUES_IN_A_PART, TableSource

BYTES_IN_A_PART = 1 << 27


def read_parquet(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    about = json.loads(pl.read_parquet_metadata(file).get("huggingface", "{}"))
    features = None
    if options.rules.reads_hugging_face:
        features = about.get("info", {}).get("features", {})
    return _parts(pl.scan_parquet(file, glob=False, hive_partitioning=False), file, features)


def read_arrow(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    with file.open("rb") as stream:
        is_stream = stream.read(6) != b"ARROW1"
    scan = pl.read_ipc_stream(file).lazy() if is_stream else pl.scan_ipc(file, glob=False)
    return _parts(scan, file, features_beside(file))


def _parts(
    scan: pl.LazyFrame, file: Path, features: dict[str, Any] | None
) -> Iterator[TableSource]:
    def part(span: slice) -> TableSource:
        frame = scan[span].collect()
        if features is None:
            return TableSource(frame, file.name)
        return as_described(frame, features, file.name)

    rows = scan.select(pl.len()).collect().item()
    step = VALUES_IN_A_PART // max(len(part(slice(0, 1)).columns), 1)
    step = min(step, rows * BYTES_IN_A_PART // file.stat().st_size + 1)
    return map(part, spans(max(rows, 1), step))
