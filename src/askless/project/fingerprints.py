"""A few numbers that stand for an item's content, by which it is known again in edited data.

An item's columns are dealt into groups, and each group is hashed by itself. So the others still
match when one column has been changed or deleted throughout.
"""

import zlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from askless.arrays import Array
from askless.sources import MatrixSource, Source, SparseSource
from askless.sources.pictures import CHECKSUM

MOST_GROUPS = 32
MISSING = np.uint32(0)
"""Stands for a group of which the data lacks a column."""
# A fraction is compared to about six digits, as a spreadsheet may have rounded it.
KEPT_BITS = np.uint32(0xFFFFFFF0)
MIXER = np.uint64(0x9E3779B97F4A7C15)


def content_columns(source: Source, features: Sequence[str]) -> list[str]:
    """A picture is known by its checksum, a cell also by its place, and a row by its features."""
    if source.pictures and source.pictures.checked:
        return [CHECKSUM, *source.pictures.centre]
    return list(features)


def fingerprints(source: Source, columns: Sequence[str]) -> Array:
    """Shape (rows, groups). They are stored, so the way that they are made never changes."""
    if isinstance(source, SparseSource):
        return _of_sparse(source)
    if isinstance(source, MatrixSource):
        return _grouped(_codes_of_numbers(source.numbers(source.columns[: source.width])))
    present = set(source.columns)
    frame = source.frame([name for name in columns if name in present])
    codes = np.zeros((len(source), len(columns)), np.uint64)
    place = {name: at for at, name in enumerate(columns)}
    numeric = [name for name, kind in frame.schema.items() if kind.is_numeric()]
    if numeric:
        codes[:, [place[name] for name in numeric]] = _codes_of_numbers(
            frame[:, numeric].to_numpy()
        )
    if others := [series.cast(pl.String) for series in frame.drop(numeric)]:
        texts = _codes_of_texts(pl.concat([series.alias("") for series in others]))
        codes[:, [place[series.name] for series in others]] = texts.reshape(len(others), -1).T
    found = _grouped(codes)
    found[:, [at % found.shape[1] for name, at in place.items() if name not in present]] = MISSING
    return found


def _codes_of_numbers(values: Array) -> Array:
    exact = values.astype(float)
    with np.errstate(over="ignore"):
        rounded = (exact.astype("f4").view(np.uint32) & KEPT_BITS).view("f4")
    # Adding zero turns -0.0 into 0.0.
    codes = (np.where(exact == np.floor(exact), exact, rounded) + 0.0).view(np.uint64)
    return np.where(np.isnan(exact), np.uint64(1), codes)


def _codes_of_texts(texts: pl.Series) -> Array:
    """A number is the same number however it is spelt."""
    texts = texts.str.strip_chars()
    numbers = texts.cast(pl.Float64, strict=False)
    codes = _codes_of_numbers(numbers.to_numpy())
    is_word = (numbers.is_null() & (texts != "")).fill_null(False)
    if is_word.any():
        words = texts.filter(is_word)
        sums = {word: zlib.crc32(word.encode()) + 2 for word in words.unique()}
        codes[is_word.to_numpy()] = words.replace_strict(sums, return_dtype=pl.UInt64).to_numpy()
    return codes


def _mixed(codes: Array, columns: Array) -> Array:
    mixed = (codes ^ (codes >> np.uint64(31))) * MIXER + columns.astype(np.uint64)
    return (mixed ^ (mixed >> np.uint64(29))) * MIXER


def _folded(sums: Array) -> Array:
    return np.maximum((sums >> np.uint64(32)).astype(np.uint32), 1)


def _grouped(codes: Array) -> Array:
    mixed = _mixed(codes, np.arange(codes.shape[1]))
    groups = range(min(codes.shape[1], MOST_GROUPS))
    return _folded(np.column_stack([mixed[:, at::MOST_GROUPS].sum(axis=1) for at in groups]))


def _of_sparse(source: SparseSource) -> Array:
    entries = source.matrix.tocoo()
    entries.eliminate_zeros()
    sums = np.zeros((len(source), 1), np.uint64)
    np.add.at(sums[:, 0], entries.row, _mixed(_codes_of_numbers(entries.data), entries.col))
    return _folded(sums)
