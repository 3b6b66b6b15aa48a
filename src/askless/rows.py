"""Arrays that stay on disk. Rows are read when asked for, and take no memory in between."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from askless.arrays import Array, Indices

MOST_BYTES_MAPPED = 1 << 27


class DiskRows:
    """The rows of some .npy files, one file after another, indexed as an array's rows are.

    They are read, not mapped: mapped pages count as resident memory until they are unmapped.
    """

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = [file.absolute() for file in files]
        self._offsets = []
        lengths = []
        for file in files:
            mapped = np.load(file, "r")
            self._offsets.append(mapped.offset)
            lengths.append(len(mapped))
        self._starts = np.cumsum([0, *lengths])
        self.shape: tuple[int, ...] = (int(self._starts[-1]), *mapped.shape[1:])
        self.dtype = mapped.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def __getitem__(self, rows: Any) -> Array:
        if isinstance(rows, slice):
            rows = range(*rows.indices(len(self)))
            if rows and rows.step == 1:
                firsts = np.unique(self._starts[:-1].clip(rows.start, rows.stop))
                firsts = firsts[firsts < rows.stop]
                return self._read(firsts, np.diff(firsts, append=rows.stop))
        rows = np.asarray(rows, int)
        order = np.argsort(rows, axis=None, kind="stable")
        wanted = rows.ravel()[order]
        # A run of consecutive rows is read at once. One opens after a gap, or where a file starts.
        opens = np.diff(wanted, prepend=-2) != 1
        if not opens.all():
            opens |= np.isin(wanted, self._starts)
        runs = np.flatnonzero(opens)
        found = self._read(wanted[runs], np.diff(runs, append=len(wanted)))
        if (np.diff(order) < 0).any():
            found[order] = found.copy()
        return found.reshape(*rows.shape, *self.shape[1:])

    def _read(self, firsts: Indices, lengths: Indices) -> Array:
        """Read rising runs of rows, each of which lies within one file."""
        found = np.empty((lengths.sum(), *self.shape[1:]), self.dtype)
        raw = found.reshape(-1).view(np.uint8).data
        row_bytes = found[:1].nbytes
        bounds = [0, *(lengths.cumsum() * row_bytes).tolist()]
        first_runs = firsts.searchsorted(self._starts)
        for file in np.flatnonzero(np.diff(first_runs)):
            rows_in_file = firsts[first_runs[file] : first_runs[file + 1]] - self._starts[file]
            places = self._offsets[file] + rows_in_file * row_bytes
            with io.BufferedReader(io.FileIO(self._files[file]), buffer_size=64) as stream:
                for run, place in enumerate(places.tolist(), first_runs[file]):
                    start, stop = bounds[run], bounds[run + 1]
                    stream.seek(place)
                    if stream.readinto(raw[start:stop]) < stop - start:
                        raise OSError(0, "it was cut short", str(self._files[file]))
        return found


type Rows = Array | DiskRows


def open_rows(files: Sequence[Path]) -> Rows:
    """One small file is mapped, which is quicker to read."""
    if len(files) == 1 and files[0].stat().st_size < MOST_BYTES_MAPPED:
        return np.asarray(np.load(files[0], "r"))
    return DiskRows(files)
