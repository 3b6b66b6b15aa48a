"""NumPy's .npy and .npz, and SciPy's sparse .npz."""

from pathlib import Path

import numpy as np
import polars as pl

from askless.errors import AsklessError, check_choice, listing
from askless.readers.options import ReadOptions
from askless.rows import DiskRows
from askless.sources import MatrixSource, SparseSource

USUAL_NAMES = ("X", "x", "data", "features", "embeddings", "images", "arr_0")


def read_npy(file: Path, options: ReadOptions) -> MatrixSource:
    mapped = np.load(file, "r")
    by_rows = mapped.ndim > 0 and mapped.flags.c_contiguous
    return MatrixSource(DiskRows([file]) if by_rows else mapped, file.name)


def read_npz(file: Path, options: ReadOptions) -> MatrixSource:
    """A sparse matrix; or one of the arrays, with those that have a value for each of its rows."""
    wanted = options.table
    with np.load(file) as archive:
        if "format" in archive and "shape" in archive:
            from scipy.sparse import load_npz

            matrix = load_npz(file).tocsr()
            matrix.check_format()
            return SparseSource(matrix, file.name)
        arrays = dict(archive)
    candidates = [name for name, array in arrays.items() if array.ndim > 1] or list(arrays)
    if wanted is None:
        usual = [name for name in USUAL_NAMES if name in candidates] or candidates
        if len(usual) != 1:
            raise AsklessError(f"{file.name} holds {listing(arrays)}; name one with --table.")
        wanted = usual[0]
    check_choice("array", wanted, arrays)
    main = arrays.pop(wanted)
    beside = {name: array for name, array in arrays.items() if array.shape == main.shape[:1]}
    return MatrixSource(main, file.name, pl.DataFrame(beside))
