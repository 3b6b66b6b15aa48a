"""From whatever the user hands over to a source."""

import os
import sqlite3
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from charset_normalizer import from_path

from askless.errors import AsklessError, listing
from askless.execution import run_tasks
from askless.readers.cellprofiler.exports import export_of_object_file, find_exports
from askless.readers.cellprofiler.objects import read_cells
from askless.readers.images.folder import read_images
from askless.readers.images.plates import join_plate_map
from askless.readers.tables.formats import READERS, read_table
from askless.sources.base import Source
from askless.sources.ids import Ids
from askless.sources.matrix import from_array, read_npy, read_npz
from askless.sources.pictures import Pictures
from askless.sources.pixels import IMAGE_ENDINGS
from askless.sources.stacked import Shelf, Stacked, shelve, unshelve
from askless.sources.table import TableSource, from_pandas

TABLE_ENDINGS = (*READERS, ".npy", ".npz")
TEXT_ENDINGS = (".txt", ".md", ".rst", ".eml")
LARGEST_TEXT_FILE = 1 << 24


@dataclass
class Reading:
    """How to read the data. Everything here is optional."""

    table: str | None = None
    """The sheet, SQLite table, array or CellProfiler object to read."""
    images: Path | None = None
    """Where the pictures are that a table or an export names."""
    masks: Path | None = None
    cells: bool | None = None
    """Whether to cut images into cells."""
    plate_map: Path | None = None

    def __post_init__(self) -> None:
        for name in ("images", "masks", "plate_map"):
            setattr(self, name, getattr(self, name) and Path(getattr(self, name)))


def open_source(data: Any, reading: Reading | None = None, shelf: Shelf | None = None) -> Source:
    """With a `shelf`, tables stay on disk."""
    if isinstance(data, Source):
        return data
    reading = reading or Reading()
    for place in filter(None, (reading.images, reading.masks, reading.plate_map)):
        _check_exists(place)
    source = _open(data, reading, shelf)
    if not len(source) or not source.columns:
        raise AsklessError(f"{source.name} has no rows of data; give it at least one.")
    if source.pictures is None and source.named:
        source.pictures = _pictures_named_in(source, reading.images)
    if reading.plate_map:
        with _explaining(reading.plate_map):
            mapped = TableSource(join_plate_map(source.frame(), reading.plate_map), source.name)
        added = dict.fromkeys(mapped.columns[len(source.columns) :], "from the plate map")
        mapped.index, mapped.pictures, mapped.notes = source.index, source.pictures, source.notes
        mapped.inputs = [*source.files, *source.inputs, reading.plate_map]
        source, mapped.reserved = mapped, {**source.reserved, **added}
    return source


def open_files(files: Sequence[Path], table: str | None, shelf: Shelf | None = None) -> Source:
    """Table and array files, one after another."""

    def parts_of(file: Path) -> list[Source]:
        with _explaining(file):
            if file.suffix.lower() == ".npy":
                return [read_npy(file)]
            if file.suffix.lower() == ".npz":
                return [read_npz(file, table)]
            if shelf:
                return unshelve(shelf(file, partial(shelve, read_table(file, table))), file.name)
            return list(read_table(file, table))

    parts = [part for each in run_tasks(parts_of, files, "Reading") for part in each]
    name = files[0].name if len(files) == 1 else files[0].resolve().parent.name
    parts = parts or [TableSource(pl.DataFrame(), name)]
    source = parts[0] if len(parts) == 1 else Stacked(parts, name)
    source.files, source.reserved = files, parts[0].reserved
    return source


def files_in(folder: Path) -> list[Path]:
    """In name order, without hidden files, spreadsheets' locks, or askless's own projects."""
    found = []
    for root, folders, names in os.walk(folder):
        is_project = "project.sqlite" in names or "unfinished" in names
        folders[:] = [n for n in folders if not (is_project or n.startswith((".", "__MACOSX")))]
        found += [f"{root}/{n}" for n in names if not (is_project or n.startswith((".", "~$")))]
    return [Path(name) for name in sorted(found)]


def paths_in(data: Any) -> list[Path]:
    """The paths that `data` is, if any. Strings in a list are texts unless all name data files."""
    if isinstance(data, str | os.PathLike):
        return [Path(data)]
    endings = (*TABLE_ENDINGS, *IMAGE_ENDINGS, *TEXT_ENDINGS)
    if isinstance(data, list | tuple) and all(
        isinstance(each, os.PathLike) or (isinstance(each, str) and each.lower().endswith(endings))
        for each in data
    ):
        return list(map(Path, data))
    return []


def _open(data: Any, reading: Reading, shelf: Shelf | None) -> Source:
    if isinstance(data, pl.DataFrame):
        source = TableSource(data)
        source.index = Ids(data.height)
        return source
    if hasattr(data, "iloc"):
        return from_pandas(data if data.ndim == 2 else data.to_frame())
    if isinstance(data, np.ndarray) and data.dtype.kind in "UOT" and data.ndim == 1:
        data = data.tolist()
    if not (paths := paths_in(data)):
        if isinstance(data, list | tuple) and data and isinstance(data[0], str):
            return TableSource(pl.DataFrame([pl.Series("text", data, pl.String, strict=False)]))
        return from_array(data)
    for path in paths:
        _check_exists(path)
    with _explaining(paths[0]):
        if len(paths) == 1 and paths[0].is_dir():
            return _open_many(paths[0], files_in(paths[0]), reading, shelf)
        if len(paths) == 1 and (found := export_of_object_file(paths[0])):
            return read_cells(
                paths[0].parent, [found[0]], reading.table or found[1], reading.images
            )
        if (
            len(paths) == 1
            and paths[0].suffix.lower() not in IMAGE_ENDINGS
            and not find_exports(paths)
        ):
            return open_files(paths, reading.table, shelf)
        files = sorted(f.absolute() for p in paths for f in (files_in(p) if p.is_dir() else [p]))
        root = Path(os.path.commonpath([file.parent for file in files] or paths))
        return _open_many(root, files, reading, shelf)


def _open_many(root: Path, files: list[Path], reading: Reading, shelf: Shelf | None) -> Source:
    """Read the kind of file that there is most of."""
    if exports := find_exports(files):
        return read_cells(root, exports, reading.table, reading.images)
    for other in filter(None, (reading.masks, reading.plate_map)):
        inside = root / os.path.relpath(other, root)
        files = [file for file in files if not file.is_relative_to(inside)]
    names = [str(file).lower() for file in files]
    tables, images, texts = (
        [file for file, name in zip(files, names, strict=True) if name.endswith(endings)]
        for endings in (TABLE_ENDINGS, IMAGE_ENDINGS, TEXT_ENDINGS)
    )
    texts = [file for file in texts if file.stem.upper() not in ("README", "LICENSE", "LICENCE")]
    if not (tables or images or texts):
        raise AsklessError(
            f"{root} holds no tables, images or text files; name a folder with some."
        )
    most = max(tables, images, texts, key=len)
    if most is tables:
        return open_files(tables, reading.table, shelf)
    skipped = 0 if root == Path() else len(str(root).rstrip(os.sep)) + 1
    paths = [str(file)[skipped:].replace(os.sep, "/") for file in most]
    if most is images:
        return read_images(root, paths, tables, reading.cells, reading.masks)
    return _read_texts(root, paths)


def _read_texts(root: Path, paths: list[str]) -> Source:
    def read(path: str) -> str | None:
        if (root / path).stat().st_size > LARGEST_TEXT_FILE:
            return None
        found = from_path(root / path).best()
        return None if found is None else str(found).removeprefix("\ufeff").replace("\r\n", "\n")

    texts = pl.Series(list(run_tasks(read, paths, "Reading")), dtype=pl.String)
    items = pl.DataFrame({"id": paths, "text": texts})
    unreadable, items = items.filter(texts.is_null())["id"], items.drop_nulls()
    folders = items["id"].str.extract(r"([^/]*)/[^/]*$").alias("folder")
    source = TableSource(
        items.with_columns(folders) if folders.n_unique() > 1 else items, root.name
    )
    source.index, source.reserved = (
        Ids(len(items), items["id"]),
        {"id": "the ids", "folder": "a path"},
    )
    if len(unreadable):
        source.notes = [f"Not text, or over 16 MB, so left out: {listing(unreadable, 50)}."]
    return source


def _pictures_named_in(source: Source, images: Path | None) -> Pictures | None:
    """The first column of image paths whose files are there."""
    head = source.take(slice(20))
    roots = [images] if images else [*(file.parent for file in source.files[:1]), Path()]
    for cells in head.frame().select(pl.col(pl.String)):
        paths = [cell.strip().replace("\\", "/") for cell in cells.drop_nulls()]
        if paths and all(path.lower().endswith(IMAGE_ENDINGS) for path in paths):
            for root in roots:
                if any(os.path.isfile(root / path) for path in paths):  # noqa: PTH113
                    return Pictures(root, [cells.name], learn=False)
    return None


def _check_exists(path: Path) -> None:
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise AsklessError(f"There is no file {str(path)[:200]}; check the path.")


@contextmanager
def _explaining(file: Path) -> Iterator[None]:
    try:
        yield
    except AsklessError:
        raise
    except OSError as error:
        reason = error.strerror or error
        raise AsklessError(f"{file} can't be read ({reason}); check the file.") from error
    except (
        ValueError,
        EOFError,
        zipfile.BadZipFile,
        sqlite3.Error,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
    ) as error:
        raise AsklessError(
            f"{file.name} is not a whole {file.suffix} file of plain values; save it again."
        ) from error
