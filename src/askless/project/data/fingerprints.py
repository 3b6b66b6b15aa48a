"""A few numbers that stand for an item's content, by which it is known again in edited data.

An item's columns are dealt into groups, and each group is hashed by itself. So the others still
match when one column has been changed or deleted throughout. After them comes a hash of the columns
that are not learnt from, which tells equal items apart, and then a few of its numbers as they are,
by which it is known once they have been rounded. Fingerprints are stored, so this never changes.
"""

import zlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from askless.arrays import Array, thinned
from askless.features import ColumnRoles
from askless.sources import MatrixSource, Source, SparseSource
from askless.sources.images import CHECKSUM
from askless.sources.unused import Unused

MOST_GROUPS, NUMBERS_KEPT = 32, 12
# Where the three parts of a fingerprint lie.
HASHES = slice(-NUMBERS_KEPT - 1)
CONTEXT = -NUMBERS_KEPT - 1
NUMBERS = slice(-NUMBERS_KEPT, None)
NO_CONTEXT = (Unused.IDS, Unused.LIKE_AN_ID, Unused.ANSWERS, Unused.LIKE_ANSWERS, Unused.PLATE_MAP)
MISSING = np.uint32(0)
"""Stands for a group of which the data lacks a column."""
# A fraction is hashed to about six digits, so that it is the same in 32 bits and in 64.
KEPT_BITS = np.uint32(0xFFFFFFF0)
MIXER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(source: Source, roles: ColumnRoles) -> Array:
    """A row of 32-bit numbers for each item. An image is known by its checksum, a cell also by
    its place, and anything else by its features."""
    context = np.full((len(source), 1), MISSING)
    numbers = np.zeros((len(source), NUMBERS_KEPT), "f4")
    if source.images and source.images.checked:
        hashes = _hashes(source, [CHECKSUM, *source.images.centre])
        return np.hstack([hashes, context, numbers.view(np.uint32)])
    present, numeric = set(source.columns), roles.kinds.get("numbers", [])
    numeric = thinned(numeric, NUMBERS_KEPT)
    if kept := {name: at for at, name in enumerate(numeric) if name in present}:
        with np.errstate(over="ignore"):
            numbers[:, list(kept.values())] = source.numbers(list(kept))
    beside = [name for name, why in roles.left_out.items() if why not in NO_CONTEXT]
    if (
        beside
        and present.issuperset(beside)
        and not isinstance(source, MatrixSource | SparseSource)
    ):
        context = np.bitwise_xor.reduce(_hashes(source, beside), axis=1, keepdims=True)
    numbers = np.nan_to_num(numbers, posinf=0, neginf=0)
    return np.hstack([_hashes(source, roles.features), context, numbers.view(np.uint32)])


def _hashes(source: Source, columns: Sequence[str]) -> Array:
    """A hash of each group of these columns, in the shape (rows, groups)."""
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
