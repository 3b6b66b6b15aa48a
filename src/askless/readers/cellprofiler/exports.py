"""Finding and reading CellProfiler's exports: spreadsheets, SQLite, and Analyst's properties."""

import gzip
import re
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import polars as pl

from askless.errors import AsklessError
from askless.readers.tables.formats import SQLITE, sqlite_tables, whole_table
from askless.sources.spelling import parse_numbers

IMAGE, OBJECT = "ImageNumber", "ObjectNumber"
IMAGE_FILE = re.compile(r"(.*)Image(\.csv|\.txt|\.csv\.gz)")
TEXT_COLUMN = re.compile(r"(^|_)(Metadata|FileName|PathName|URL)_")


@dataclass
class Export:
    file: Path
    images: pl.DataFrame
    objects: dict[str, pl.DataFrame]
    """Each with the columns IMAGE and OBJECT, then its measurements without the object's name."""
    properties: dict[str, str] = field(default_factory=dict)
    tables: list[Path] = field(default_factory=list)
    """The spreadsheets that it was read from."""


def find_exports(files: list[Path]) -> list[Path]:
    """The file that stands for each export among `files`."""
    found = [file for file in files if file.suffix == ".properties"]
    described = {_database_of(file, read_properties(file)) for file in found}
    for file in files:
        if file.suffix.lower() in SQLITE and file not in described:
            with suppress(sqlite3.Error):
                found += [file] * any(name.endswith("Per_Image") for name in sqlite_tables(file))
        elif IMAGE_FILE.fullmatch(file.name) and _object_files(file):
            found.append(file)
    return found


def export_of_object_file(file: Path) -> tuple[Path, str] | None:
    """For one object's spreadsheet, the export that it belongs to and the object's name."""
    if file.suffix in (".csv", ".txt"):
        for sibling in file.parent.glob(f"*Image{file.suffix}"):
            for name, each in _object_files(sibling).items():
                if each == file:
                    return sibling, name
    return None


def read_export(file: Path) -> Export:
    if IMAGE_FILE.fullmatch(file.name):
        sheets = _object_files(file)
        tables = {name: _keyed(whole_table(each), "") for name, each in sheets.items()}
        return Export(file, _numeric(whole_table(file)), tables, tables=[file, *sheets.values()])
    properties = read_properties(file) if file.suffix == ".properties" else {}
    database = _database_of(file, properties) if properties else file
    if not database.is_file():
        raise AsklessError(
            f"{file.name} names no SQLite database beside it; put the database there."
        )
    names = sqlite_tables(database)
    image_table = properties.get("image_table") or next(n for n in names if n.endswith("Per_Image"))
    keys = {
        properties.get("image_id") or IMAGE: IMAGE,
        properties.get("object_id") or OBJECT: OBJECT,
    }
    prefix, objects = image_table.removesuffix("Image"), {}
    for name in names:
        match = name.startswith(prefix) and not re.search(
            "Image|Experiment|Relationship|Well", name[len(prefix) :]
        )
        if match or name == properties.get("object_table"):
            table = whole_table(database, name).rename(keys, strict=False)
            if IMAGE in table.columns:
                kind = name.removeprefix(prefix)
                objects[kind] = _keyed(table, f"{kind}_")
    if len(objects) > 1:
        objects.pop("Object", None)  # A view that joins the others by equal numbers.
    if not objects:
        raise AsklessError(f"{database.name} has no table of objects; export one.")
    images = whole_table(database, image_table).rename(keys, strict=False)
    return Export(
        file, _numeric(images.rename(lambda n: n.removeprefix("Image_"))), objects, properties
    )


def read_properties(file: Path) -> dict[str, str]:
    """Plain settings only. Filters and gates are Python, and are never run."""
    lines = file.read_text(errors="replace").splitlines()
    pairs = (line.partition("=") for line in lines if not line.lstrip().startswith("#"))
    return {name.strip(): value.strip() for name, _, value in pairs if value.strip()}


def _database_of(file: Path, properties: dict[str, str]) -> Path:
    recorded = properties.get("db_sqlite_file", "")
    beside = file.parent / PureWindowsPath(recorded).name
    return beside if beside.is_file() else file.parent / recorded


def _object_files(image_file: Path) -> dict[str, Path]:
    match = IMAGE_FILE.fullmatch(image_file.name)
    prefix, ending = match.groups() if match else ("", "")
    found = {}
    for file in sorted(image_file.parent.iterdir()):
        if file.name.startswith(prefix) and file.name.endswith(ending) and file != image_file:
            with (
                suppress(OSError),
                (gzip.open if ending.endswith("gz") else open)(file, "rb") as stream,
            ):
                head = stream.read(1 << 20).replace(b"\0", b"").splitlines()[:2]
                if any(re.search(rb"ImageNumber\W+ObjectNumber", line) for line in head):
                    found[file.name[len(prefix) : -len(ending)]] = file
    return found


def _keyed(table: pl.DataFrame, prefix: str) -> pl.DataFrame:
    table = table.rename(lambda name: name.removeprefix(prefix))
    for key, ending in ((IMAGE, IMAGE), (OBJECT, OBJECT), (OBJECT, "Number_Object_Number")):
        name = next((name for name in table.columns if name.endswith(ending)), None)
        if key not in table.columns and name:
            table = table.with_columns(pl.col(name).alias(key))
    table = _numeric(table).drop_nulls([IMAGE, OBJECT])
    return table.with_columns(pl.col(OBJECT).cast(pl.Int64))


def _numeric(table: pl.DataFrame) -> pl.DataFrame:
    """Measurements as numbers; metadata and file names as written."""

    def convert(cells: pl.Series) -> pl.Series:
        if TEXT_COLUMN.search(cells.name):
            return cells.cast(pl.String)
        return parse_numbers(cells)[0].fill_nan(None)

    table = pl.DataFrame([convert(cells) for cells in table])
    if IMAGE not in table.columns:
        raise AsklessError(f"The export has a table with no {IMAGE}; export that column too.")
    return table.with_columns(pl.col(IMAGE).cast(pl.Int64))
