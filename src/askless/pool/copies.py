"""Rows that are exact copies of one another."""

import numpy as np

from askless.arrays import Arrays, Indices, find_sorted
from askless.execution import map_chunks, stack_chunks
from askless.pool.pool import Pool


class Copies:
    def __init__(self, pool: Pool) -> None:
        found = pool.remember("copies", lambda: _find(pool))
        self._rows, self._groups = found["rows"], found["groups"]
        self._by_group, self._starts = found["by_group"], found["starts"]

    def of(self, row: int) -> Indices:
        """The rows equal to `row`, itself included."""
        if not len(self._rows):  # This is the usual case, and is asked of every question.
            return np.array([row])
        at, has_copies = find_sorted(self._rows, row)
        if not has_copies:
            return np.array([row])
        group = self._groups[at]
        return self._by_group[self._starts[group] : self._starts[group + 1]]

    def first_of(self, rows: Indices) -> Indices:
        """For each row, the first row that equals it."""
        if not len(self._rows):
            return rows
        at, has_copies = find_sorted(self._rows, rows)
        starts = self._starts[self._groups[at]]
        return np.where(has_copies, self._by_group[starts], rows)


def _find(pool: Pool) -> Arrays:
    """Group the rows by a 64-bit hash, and keep the groups of two or more."""
    weights = np.random.default_rng(0).integers(2**63, size=pool.width, dtype=np.uint64) * 2 + 1

    def hash_rows(rows: slice) -> Indices:
        bits = pool.matrix[rows].view(np.uint32)
        # Round numbers differ only in their high bits: fold those down before multiplying.
        return (bits ^ (bits >> 16)).astype(np.uint64) @ weights

    def repeats(rows: slice) -> Indices:
        groups, is_repeated = find_sorted(repeated, hashes[rows])
        return np.array([rows.start + np.flatnonzero(is_repeated), groups[is_repeated]], int)

    hashes = pool.for_each_row("hashes", hash_rows, pool.width, pool.base)
    ordered = stack_chunks(hashes.__getitem__, len(pool), 1)
    ordered.sort()
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    del ordered
    rows, groups = np.hstack(map_chunks(repeats, len(pool), 1))
    return {
        "rows": rows,
        "groups": groups,
        "by_group": rows[np.argsort(groups, kind="stable")],
        "starts": np.r_[0, np.cumsum(np.bincount(groups))],
    }
