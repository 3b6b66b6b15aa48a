"""The subfolder that each item is in, which is often its class."""

import polars as pl


def with_folders(items: pl.DataFrame, paths: pl.Series) -> pl.DataFrame:
    folders = paths.str.extract(r"([^/]*)/[^/]*$").alias("folder")
    return items.with_columns(folders) if folders.n_unique() > 1 else items
