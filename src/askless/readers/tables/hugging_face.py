"""What a Hugging Face dataset's description says of its columns: class names, and images."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from askless.sources.images import EMBEDDED
from askless.sources.table import TableSource
from askless.sources.unused import Unused


def features_beside(file: Path) -> dict[str, Any]:
    """The description of the columns that `save_to_disk` writes beside a file, if there is one."""
    about = file.with_name("dataset_info.json")
    return json.loads(about.read_bytes()).get("features", {}) if about.is_file() else {}


def as_described(frame: pl.DataFrame, features: dict[str, Any], name: str) -> TableSource:
    reserved = {}
    for column, kind in frame.schema.items():
        described = features.get(column)
        if isinstance(described, dict) and described.get("_type") == "ClassLabel":
            names = dict(enumerate(described["names"]))  # An item with no label has -1.
            named = pl.col(column).replace_strict(names, default=None, return_dtype=pl.String)
            frame = frame.with_columns(named)
            reserved[column] = Unused.LIKE_ANSWERS
        elif _holds_images(kind, described) and EMBEDDED not in reserved:
            held = pl.col(column).struct
            content = held.field("bytes").cast(pl.Binary).bin.encode("base64").alias(EMBEDDED)
            frame = frame.with_columns(content, held.field("path").cast(pl.String).alias(column))
            reserved |= {EMBEDDED: Unused.ABOUT_THE_IMAGE, column: Unused.PATH}
    source = TableSource(frame, name)
    source.reserved = reserved
    return source


def _holds_images(kind: pl.DataType, described: Any) -> bool:
    is_file = isinstance(kind, pl.Struct) and {f.name for f in kind.fields} == {"bytes", "path"}
    return is_file and (described is None or described.get("_type") == "Image")
