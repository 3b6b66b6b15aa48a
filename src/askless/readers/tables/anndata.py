"""AnnData's .h5ad: a matrix of cells by variables, with annotations of the cells beside it."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless.errors import AsklessError, check_choice, require
from askless.execution import spans
from askless.readers.explaining import explaining
from askless.readers.options import ReadOptions
from askless.readers.pandas_tables import from_pandas
from askless.sources import MatrixSource, Source, SparseSource, TableSource
from askless.sources.table import VALUES_IN_A_PART
from askless.sources.unused import Unused

# Up to this many variables, as in imaging and cytometry, are columns with names of their own.
MOST_NAMED_VARIABLES = 5000


def read_h5ad_matrix(file: Path, options: ReadOptions) -> Source | None:
    """Thousands of genes as one matrix; or None, if the file is read as a table."""
    with explaining(file, KeyError), require("microscopy", "h5py", file.name).File(file) as store:
        name = _matrix_name(store, file, options.table)
        if _shape(store[name])[1] <= MOST_NAMED_VARIABLES:
            return None
        matrix = _element(store[name])
        variables = _variables(store, name)
        beside = _cells(store)
    # In name order, so that the same genes in another order are the same columns.
    order = np.argsort(variables, kind="stable")
    kind = MatrixSource
    if hasattr(matrix, "tocsr"):
        kind = SparseSource
        matrix = matrix.tocsr()
    beside = beside.rename(lambda n: f"{n} (obs)" if n[:1] == "x" and n[1:].isdecimal() else n)
    source = kind(matrix[:, order], file.name, beside, [variables[at] for at in order])
    _say_which(source, name, options.table)
    return source


def read_h5ad(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    with explaining(file, KeyError), require("microscopy", "h5py", file.name).File(file) as store:
        name = _matrix_name(store, file, options.table)
        matrix = store[name]
        variables = _variables(store, name)
        beside = _cells(store)
        variables = [f"{each} (var)" if each == "id" else each for each in variables]
        beside = beside.rename(lambda n: f"{n} (obs)" if n in variables else n)
        matrix = matrix if hasattr(matrix, "shape") else _element(matrix).tocsr()
        for span in spans(len(beside), VALUES_IN_A_PART // max(len(variables), 1)):
            block = matrix[span]
            block = block.toarray() if hasattr(block, "toarray") else block
            numbers = pl.DataFrame(block, variables, orient="row")
            part = TableSource(beside[span].hstack(numbers), file.name)
            part.reserved = dict.fromkeys(beside.columns, Unused.ANNOTATIONS)
            _say_which(part, name, options.table)
            yield part


def _matrix_name(store: Any, file: Path, wanted: str | None) -> str:
    """X, or the layer or embedding that `wanted` names."""
    names = {"X": "X"} if "X" in store and _shape(store["X"]) else {}
    for group in ("layers", "obsm"):
        names |= {n: f"{group}/{n}" for n in store.get(group, ()) if _shape(store[group][n])}
    if not names:
        raise AsklessError(f"{file.name} holds no matrix; save it with its X.")
    wanted = wanted or next(iter(names))
    check_choice("matrix", wanted, names)
    return names[wanted]


def _shape(element: Any) -> tuple[int, ...]:
    shape = tuple(element.attrs.get("shape", getattr(element, "shape", None) or ()))
    return shape if len(shape) == 2 else ()


def _element(stored: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):  # Of older files, and of pandas' future.
        return require("microscopy", "anndata.io", "AnnData").read_elem(stored)


def _variables(store: Any, name: str) -> list[str]:
    if name.startswith("obsm/"):
        return [f"{name.removeprefix('obsm/')}_{at}" for at in range(_shape(store[name])[1])]
    names = pl.Series("name", list(map(str, _element(store["var"]).index)), pl.String).to_frame()
    copy = pl.int_range(pl.len()).over("name")  # A repeated name is numbered as scanpy does.
    return (
        names.select(pl.when(copy > 0).then(pl.format("{}-{}", "name", copy)).otherwise("name"))
        .to_series()
        .to_list()
    )


def _cells(store: Any) -> pl.DataFrame:
    """The column `id`, and then the annotations."""
    cells = _element(store["obs"])
    about = from_pandas(cells).frame().rename({"id": "id (obs)"}, strict=False)
    return pl.DataFrame([pl.Series("id", list(map(str, cells.index)), pl.String), *about])


def _say_which(source: Source, name: str, wanted: str | None) -> None:
    if wanted is None:
        source.account.assume(f"learning from {name}", "the file's main matrix", "--table")
