"""Helpers for data that is taken, or held, in parts."""

from collections.abc import Sequence

import polars as pl

from askless.arrays import Indices


def consecutive(rows: Indices) -> slice | None:
    """Rising rows as a slice, if they have no gap."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return slice(int(rows[0]), int(rows[-1]) + 1)
    return None


def join_parts(parts: Sequence[pl.Series]) -> pl.Series:
    """One column from several parts, which may disagree on its type."""
    kinds = {part.dtype for part in parts} - {pl.Null}
    if len(kinds) > 1 and not all(kind.is_numeric() for kind in kinds):
        parts = [part.cast(pl.String) for part in parts]
    return pl.concat([part.to_frame() for part in parts], how="vertical_relaxed").to_series()
