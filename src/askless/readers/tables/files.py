"""Files of tables and arrays. A new format is a function in a file here, and a line in FORMATS."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from askless.errors import AsklessError
from askless.execution import run_tasks
from askless.readers.explaining import explaining
from askless.readers.options import ReadOptions
from askless.readers.request import Request
from askless.readers.tables.anndata import read_h5ad, read_h5ad_matrix
from askless.readers.tables.arrays import read_npy, read_npz
from askless.readers.tables.delimited import read_delimited
from askless.readers.tables.fcs import read_fcs
from askless.readers.tables.json_lines import read_json, read_json_lines
from askless.readers.tables.parquet import read_arrow, read_parquet
from askless.readers.tables.plugins import plugin_endings, plugin_for, read_by_plugin
from askless.readers.tables.qupath import is_qupath_file
from askless.readers.tables.sqlite import SQLITE, read_sqlite
from askless.readers.tables.workbook import WORKBOOK_ENDINGS, read_workbook
from askless.sources import Shelf, Source, Stacked, TableSource
from askless.sources.extended import Extended, extend
from askless.sources.stacked import shelve, unshelve
from askless.sources.unused import Unused


class Format(NamedTuple):
    """Each function takes a file and the options for reading it."""

    endings: tuple[str, ...]
    parts: Callable[[Path, ReadOptions], Iterator[TableSource]] | None
    """The table, in parts that fit in memory."""
    matrix: Callable[[Path, ReadOptions], Source | None] = lambda file, options: None
    """The file as one array of numbers, if that is what it is."""
    is_a_sample: bool = False
    """Whether a column `file` says which file each row is from."""


CSV = Format((".csv", ".tsv", ".tab", ".gz"), read_delimited)
FORMATS = (
    CSV,
    Format((".parquet", ".pq"), read_parquet),
    Format((".arrow", ".feather"), read_arrow),
    Format((".jsonl", ".ndjson"), read_json_lines),
    Format((".json",), read_json),
    Format(WORKBOOK_ENDINGS, read_workbook),
    Format(SQLITE, read_sqlite),
    Format((".fcs",), read_fcs, is_a_sample=True),
    Format((".h5ad",), read_h5ad, read_h5ad_matrix),
    Format((".npy",), None, read_npy),
    Format((".npz",), None, read_npz),
)
# In a folder, a .json file is far more often settings than a table.
TABLE_ENDINGS = tuple(ending for each in FORMATS for ending in each.endings if ending != ".json")
EMPTY_PARTITION = "__HIVE_DEFAULT_PARTITION__"
NOT_TABLES = re.compile(r"_seg\.npy$|(^|/)cache-\w+\.arrow$|\.(nii|tar)\.gz$", re.IGNORECASE)


BY_PLUGIN = Format((), read_by_plugin)


def table_endings() -> tuple[str, ...]:
    """Those of the files in a folder that count as tables, with those of plug-ins."""
    return (*TABLE_ENDINGS, *plugin_endings())


def claim(request: Request) -> list[str]:
    tables = [path for path in request.ending_with(table_endings()) if not NOT_TABLES.search(path)]
    texts = request.ending_with((".txt",))
    if texts and any(is_qupath_file(request.root / path) for path in (texts[0], texts[-1])):
        tables += [path for path in texts if is_qupath_file(request.root / path)]
    return sorted(tables)


def read(request: Request, paths: list[str]) -> Source:
    request.use(paths)
    files = [request.root / path for path in paths]
    return open_files(files, request.options, request.context.shelf)


def open_files(files: Sequence[Path], options: ReadOptions, shelf: Shelf | None = None) -> Source:
    """Table and array files, one after another. With a `shelf`, tables stay on disk."""

    def parts_of(file: Path) -> list[Source]:
        with explaining(file):
            if (matrix := _format_of(file).matrix(file, options)) is not None:
                return [matrix]
            folder = shelf(file, partial(shelve, read_table(file, options))) if shelf else None
            parts: list[Source]
            parts = unshelve(folder, file.name) if folder else list(read_table(file, options))
            if _format_of(file).is_a_sample:
                return list(map(_with_its_name, parts))
            is_partitioned = len(files) > 1 and options.rules.reads_partitions
            return [_with_its_partition(p, file) for p in parts] if is_partitioned else parts

    parts = [part for each in run_tasks(parts_of, files, "Reading") for part in each]
    name = files[0].name if len(files) == 1 else files[0].resolve().parent.name
    parts = parts or [TableSource(pl.DataFrame(), name)]
    if len(parts) == 1 and not _format_of(files[0]).is_a_sample:
        source = parts[0]
    else:
        source = Stacked(parts, name)
        for part in parts:
            source.account.include(part.account)
    source.files = files
    source.reserved = parts[0].reserved
    return source


def _with_its_name(part: Source) -> Source:
    names = pl.repeat(part.name, len(part), eager=True).to_frame("file")
    return extend(part, names, Unused.BOOKKEEPING)


def _with_its_partition(part: Source, file: Path) -> Source:
    """Spark and Arrow keep some columns only in the names of folders, as in plate=3/well=B02."""
    innermost_first = takewhile(lambda folder: "=" in folder, reversed(file.parts[:-1]))
    values = {}
    for folder in reversed(list(innermost_first)):
        name, _, value = folder.partition("=")
        if name not in part.columns:
            values[unquote(name)] = None if value == EMPTY_PARTITION else unquote(value)
    if not values:
        return part
    columns = (pl.repeat(v, len(part), dtype=pl.String).alias(n) for n, v in values.items())
    extended = Extended(part, pl.select(columns))
    extended.account = part.account
    extended.reserved = part.reserved
    return extended


def read_table(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    if (parts := _format_of(file).parts) is None:
        raise AsklessError(f"{file.name} is an array; give a table with named columns.")
    return parts(file, options)


def whole_table(file: Path, table: str | None = None, encoding: str | None = None) -> pl.DataFrame:
    frames = [
        part.frame() for part in read_table(file, ReadOptions(table=table, encoding=encoding))
    ]
    return pl.concat(frames, how="vertical_relaxed") if frames else pl.DataFrame()


def _format_of(file: Path) -> Format:
    """A file whose ending neither askless nor a plug-in knows is read as CSV."""
    for each in FORMATS:
        if file.suffix.lower() in each.endings:
            return each
    return BY_PLUGIN if plugin_for(file) else CSV
