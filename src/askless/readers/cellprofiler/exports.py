"""Finding and reading CellProfiler's exports: spreadsheets, SQLite, and cytominer-database's."""

import gzip
import re
import sqlite3
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from askless.errors import AsklessError, counted
from askless.readers.cellprofiler.properties import database_of, read_properties
from askless.readers.tables.files import whole_table
from askless.readers.tables.sqlite import SQLITE, sqlite_columns, sqlite_tables
from askless.sources.spelling import parse_numbers

TABLE, IMAGE, OBJECT = "TableNumber", "ImageNumber", "ObjectNumber"
IMAGE_FILE = re.compile(r"(.*)Image(\.csv|\.txt|\.csv\.gz)", re.IGNORECASE)
TEXT_COLUMN = re.compile(r"(^|_)(Metadata|FileName|PathName|URL)_|^TableNumber$")
MAIN_OBJECTS = ("cells", "cell", "nuclei")


@dataclass
class Export:
    file: Path
    images: pl.DataFrame
    objects: dict[str, pl.DataFrame]
    """Each with its `keys` and OBJECT, then its measurements without the object's name."""
    files: list[Path]
    """All the files that it was read from."""
    properties: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=lambda: [IMAGE])
    """What tells its images apart. Where runs were merged, each numbers its own from 1."""

    def __post_init__(self) -> None:
        tables = [self.images, *self.objects.values()]
        if all(TABLE in table.columns for table in tables) and self.images[TABLE].n_unique() > 1:
            self.keys = [TABLE, IMAGE]
        self.images = self._each_once(self.images, self.keys, "images")
        for name, table in self.objects.items():
            self.objects[name] = self._each_once(table, [*self.keys, OBJECT], name)
            self._compare_counts(name)

    def _compare_counts(self, name: str) -> None:
        column = self.images.get_column(f"Count_{name}", default=None)
        if column is None:
            return
        count = int(parse_numbers(column)[0].sum())
        rows = len(self.objects[name])
        if count > rows:
            self.notes.append(
                f"The table of {name} has {counted(rows, 'row')}, but the Image table counts"
                f" {count:,}; unless you filtered it, it is cut short."
            )

    def _each_once(self, table: pl.DataFrame, keys: list[str], name: str) -> pl.DataFrame:
        if not table.select(keys).is_duplicated().any():
            return table
        distinct = table.unique(maintain_order=True)
        twice = distinct.filter(distinct.select(keys).is_duplicated())
        if twice.height:
            key = " and ".join(f"{key} {twice[key][0]}" for key in keys)
            raise AsklessError(
                f"{self.file.name} has different rows of {name} with {key}, as in joined runs;"
                " keep each run in a folder of its own, or add a TableNumber to every table."
            )
        self.notes.append(
            f"Read once: {counted(len(table) - len(distinct), 'repeated row')} of {name}."
        )
        return distinct


def find_exports(files: list[Path], wanted: str | None = None) -> dict[Path, list[Path]]:
    """The file that stands for each export among `files`, with any others that describe it.
    CellProfiler writes a .properties file for each object of one database."""
    described: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        if file.suffix.lower() == ".properties" and (database := database_of(file)):
            described[database.resolve()].append(file)

    def rank(file: Path) -> int:
        own = read_properties(file).get("object_table", "").rpartition("Per_")[2].casefold()
        order = [(wanted or "").casefold(), *MAIN_OBJECTS]
        return order.index(own) if own in order else len(order)

    found = {min(each, key=rank): each for each in described.values()}
    for file in files:
        if file.suffix.lower() in SQLITE and file.resolve() not in described:
            with suppress(sqlite3.Error):
                if _image_table(file):
                    found[file] = []
        elif IMAGE_FILE.fullmatch(file.name) and _object_files(file):
            found[file] = []
    return found


def export_of_object_file(file: Path) -> tuple[Path, str] | None:
    """For one object's spreadsheet, the export that it belongs to and the object's name."""
    if file.suffix.lower() in (".csv", ".txt"):
        for sibling in sorted(file.parent.glob(f"*[Ii]mage{file.suffix}")):
            for name, each in _object_files(sibling).items():
                if each == file:
                    return sibling, name
    return None


def read_export(file: Path) -> Export:
    if IMAGE_FILE.fullmatch(file.name):
        sheets = _object_files(file)
        tables = {name: _keyed(whole_table(each), name) for name, each in sheets.items()}
        return Export(file, _images(whole_table(file)), tables, [file, *sheets.values()])
    properties = read_properties(file) if file.suffix.lower() == ".properties" else {}
    database = (database_of(file) if properties else None) or file
    image_table = database.is_file() and (properties.get("image_table") or _image_table(database))
    if not image_table:
        raise AsklessError(
            f"{file.name} names no SQLite database beside it; put the database there."
        )
    keys = {
        properties.get(f"{role}_id") or key: key
        for role, key in (("table", TABLE), ("image", IMAGE), ("object", OBJECT))
    }
    prefix = image_table[: -len("Image")]
    objects = {}
    for name in sqlite_tables(database):
        columns = [keys.get(column, column) for column in sqlite_columns(database, name)]
        is_own = name.startswith(prefix) or name == properties.get("object_table")
        if is_own and name != image_table and _holds_objects(columns):
            kind = name.removeprefix(prefix)
            kind = _capitalised(kind) if image_table.islower() else kind
            objects[kind] = _keyed(whole_table(database, name).rename(keys, strict=False), kind)
    if len(objects) > 1:
        objects.pop("Object", None)  # A view that joins the others by equal numbers.
    if not objects:
        raise AsklessError(f"{database.name} has no table of objects; export one.")
    images = _images(whole_table(database, image_table).rename(keys, strict=False))
    return Export(file, images, objects, [file, database], properties)


def _image_table(database: Path) -> str | None:
    names = sqlite_tables(database)
    own = next((name for name in names if name.lower().endswith("per_image")), None)
    plain = [name for name in names if name.lower() == "image"]
    if own or not plain:
        return own
    has_objects = any(_holds_objects(sqlite_columns(database, name)) for name in names)
    return plain[0] if has_objects and IMAGE in sqlite_columns(database, plain[0]) else None


def _holds_objects(columns: list[str]) -> bool:
    """Whether a table has the keys of objects. Its name says nothing: an object may be called
    Swelling, or WellEdge."""
    is_numbered = OBJECT in columns or any(n.endswith("Number_Object_Number") for n in columns)
    # Analyst writes the classes that it found into a table with the same keys.
    return IMAGE in columns and is_numbered and "class_number" not in columns


def _capitalised(name: str) -> str:
    """cytominer-database writes cells.csv for the object that columns call Cells."""
    return name.capitalize() if name.islower() and name in (*MAIN_OBJECTS, "cytoplasm") else name


def _object_files(image_file: Path) -> dict[str, Path]:
    match = IMAGE_FILE.fullmatch(image_file.name)
    prefix, ending = match.groups() if match else ("", "")
    found = {}
    for file in sorted(image_file.parent.iterdir()):
        if file.name.startswith(prefix) and file.name.endswith(ending) and file != image_file:
            opener = gzip.open if ending.lower().endswith("gz") else open
            with suppress(OSError), opener(file, "rb") as stream:
                head = stream.read(1 << 20).replace(b"\0", b"").splitlines()[:2]
                if any(re.search(rb"ImageNumber\W+ObjectNumber", line) for line in head):
                    found[file.name[len(prefix) : -len(ending)]] = file
    # Only where the image table's own name is in lower case has the objects' been changed too.
    return {_capitalised(n): f for n, f in found.items()} if image_file.name.islower() else found


def _images(table: pl.DataFrame) -> pl.DataFrame:
    return _numeric(_without_prefix(table, "Image")).drop_nulls(IMAGE)


def _keyed(table: pl.DataFrame, name: str) -> pl.DataFrame:
    table = _without_prefix(table, name)
    for key, ending in ((IMAGE, IMAGE), (OBJECT, OBJECT), (OBJECT, "Number_Object_Number")):
        found = (
            n for n in table.columns if n.endswith(ending) and not re.search("Closest|Parent", n)
        )
        if key not in table.columns and (column := next(found, None)):
            table = table.with_columns(pl.col(column).alias(key))
    table = _numeric(table).drop_nulls([IMAGE, OBJECT])
    return table.with_columns(pl.col(OBJECT).cast(pl.Int64))


def _without_prefix(table: pl.DataFrame, name: str) -> pl.DataFrame:
    taken = set(table.columns)

    def shortened(column: str) -> str:
        bare = column.removeprefix(f"{name}_")
        return column if bare in taken else bare

    return table.rename(shortened)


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
