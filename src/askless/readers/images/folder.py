"""A folder of images as items: each file, each set of channels, or each cell of each field."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import TypeVar

import numpy as np
import polars as pl

from askless.errors import AsklessError, listing
from askless.execution import map_chunks, run_tasks, spans
from askless.execution.local import CHUNK_NUMBERS
from askless.readers.images.plates import group_channels, places
from askless.readers.images.segmenting import find_nuclei, measure
from askless.readers.tables.formats import whole_table
from askless.sources.ids import Ids
from askless.sources.pictures import CHECKSUM, Pictures
from askless.sources.pixels import IMAGE_ENDINGS, read_pixels
from askless.sources.table import TableSource

T = TypeVar("T")

SMALLEST_FIELD = 300
# In a larger folder, a file that can't be decoded is found when its features are made.
MOST_DECODED_AT_ONCE = 20_000
FIELDS_IN_A_TASK = 16
MASK_WORDS = re.compile(r"[_ -]?(cp[_ -])?(masks?|labels?|seg|objects)$", re.IGNORECASE)


def read_images(
    root: Path, paths: list[str], tables: list[Path], cut: bool | None, masks: Path | None
) -> TableSource:
    """`cut` says whether to cut into cells; by default, large sets of channel files are."""
    channels, fields = group_channels(paths)
    grouped = {path for files in fields.values() for path in files}
    notes = []
    if fields and len(grouped) < len(paths):
        notes.append(f"In no whole field, so left out: {listing(sorted(set(paths) - grouped))}.")
    fields = fields or {path: [path] for path in paths}
    columns = [f"{name} file" for name in channels] or ["file"]
    items = pl.DataFrame(list(fields.values()), columns, orient="row")
    items = items.insert_column(0, pl.Series("id", list(fields)))
    items = items.hstack(places(items[columns[0]].to_list(), root.resolve().name))
    pictures = Pictures(root, columns, channels)
    if cut is None:
        cut = masks is not None or (bool(channels) and _are_fields(pictures, items))
    unreadable: dict[str, str] = {}
    if cut:
        measured, items = _cut_into_cells(pictures, items, masks, unreadable)
        fields_read = items[columns[0]].n_unique()
        notes.append(
            f"Cut {fields_read:,} field{'s' * (fields_read != 1)} into {items.height:,} cells."
        )
    else:
        measured, items = [], _with_tables(_readable(pictures, items, unreadable), tables, notes)
    if unreadable:
        notes.append(f"Can't be read, so left out: {listing(sorted(unreadable), 50)}.")
    source, pictures.checked = TableSource(items, root.name), True
    source.inputs = tables
    source.index, source.pictures, source.notes = Ids(len(items), items["id"]), pictures, notes
    source.reserved = {name: "about the image" for name in items.columns if name not in measured}
    return source


def _are_fields(pictures: Pictures, items: pl.DataFrame) -> bool:
    for item in items.head(5).iter_rows(named=True):
        try:
            return bool(min(pictures.load(item).shape[:2]) >= SMALLEST_FIELD)
        except AsklessError:
            continue
    return False


def _each(
    function: Callable[[dict[str, str]], T], items: pl.DataFrame, step: int, failed: dict[str, str]
) -> list[T | None]:
    """On every core, with None and an entry in `failed` for each item that can't be read."""

    def attempt(item: dict[str, str]) -> T | None:
        try:
            return function(item)
        except AsklessError as error:
            failed[item["id"]] = str(error)
            return None

    def task(span: slice) -> list[T | None]:
        rows = items[span].rows(named=True)
        chunks = map_chunks(lambda some: list(map(attempt, rows[some])), len(rows), CHUNK_NUMBERS)
        return [result for chunk in chunks for result in chunk]

    results = [
        r for done in run_tasks(task, spans(len(items), step), "Reading images") for r in done
    ]
    if len(failed) == len(items):
        raise AsklessError(f"No image can be used: {next(iter(failed.values()))}")
    return results


def _readable(pictures: Pictures, items: pl.DataFrame, failed: dict[str, str]) -> pl.DataFrame:
    def checksum(item: dict[str, str]) -> int:
        if len(items) <= MOST_DECODED_AT_ONCE:
            pictures.load(item)
        return pictures.checksum(item)

    items = items.with_columns(pl.Series(CHECKSUM, _each(checksum, items, 2000, failed), pl.Int64))
    folders = items["id"].str.extract(r"([^/]*)/[^/]*$").alias("folder")
    if folders.n_unique() > 1:
        items = items.with_columns(folders)
    return items.filter(pl.col(CHECKSUM).is_not_null())


def _with_tables(items: pl.DataFrame, tables: Sequence[Path], notes: list[str]) -> pl.DataFrame:
    """Join any table in the folder that has a row for each of some images, such as their labels."""
    spellings = {"id": items["id"], "name": items["id"].str.extract(r"([^/]*)$")}
    for file in tables:
        try:
            table = whole_table(file)
        except AsklessError:
            continue
        for cells in table.select(pl.col(pl.String)):
            named = (
                cells.str.replace_all("\\", "/", literal=True).str.strip_prefix("./").alias(" key")
            )
            fitting = (
                s
                for s in spellings.values()
                if 2 * named.is_in(s.implode()).arg_true().len() > len(named)
            )
            ours = next(fitting, None)
            if ours is not None and ours.is_unique().all() and named.is_unique().all():
                new = table.drop(items.columns, cells.name, strict=False).with_columns(named)
                keyed = items.with_columns(ours.alias(" key"))
                items = keyed.join(new, " key", "left", maintain_order="left").drop(" key")
                notes.append(f"Joined {file.name}; its columns are never features.")
                break
    return items


def _cut_into_cells(
    pictures: Pictures, fields: pl.DataFrame, masks: Path | None, failed: dict[str, str]
) -> tuple[list[str], pl.DataFrame]:
    """The measured columns, and a row for each cell."""
    mask_files: dict[str, Path] = {}
    if masks is not None:
        for file in sorted(masks.rglob("*")):
            if file.suffix.lower() in IMAGE_ENDINGS:
                stem = MASK_WORDS.sub("", file.relative_to(masks).with_suffix("").as_posix())
                mask_files |= {stem: file, PurePosixPath(stem).name: file}

    def cells_of(field: dict[str, str]) -> pl.DataFrame:
        pixels = pictures.load(field)
        names = pictures.names
        if len(names) != pixels.shape[2]:
            names = [f"channel{at + 1}" for at in range(pixels.shape[2])]
        if masks is None:
            # Nuclear stains come first among channel files, and are blue in a colour picture.
            mask = find_nuclei(
                pixels[:, :, 2 if pixels.shape[2] == 3 and not pictures.names else 0]
            )
        else:
            mask = _read_mask(mask_files, [field[n] for n in ("id", *pictures.files)], pixels.shape)
        return measure(mask, pixels, names).with_columns(
            pl.lit(field["id"]).alias("field"),
            pl.lit(pictures.checksum(field), pl.Int64).alias(CHECKSUM),
        )

    tables = [
        t for t in _each(cells_of, fields, FIELDS_IN_A_TASK, failed) if t is not None and len(t)
    ]
    if not tables:
        raise AsklessError("No cell was found in any field; give masks with --masks.")
    cells = pl.concat(tables, how="diagonal_relaxed")
    length = float(np.quantile(cells["axis_major_length"], 0.9))
    # Around a nucleus there is still its cell to show.
    pictures.centre, pictures.side = ["x", "y"], max(round(length * (2 if masks else 2.8)), 16)
    measured = [
        name for name in cells.columns if name not in ("object", "x", "y", "field", CHECKSUM)
    ]
    items = cells.join(fields.rename({"id": "field"}), "field", maintain_order="left")
    return measured, items.select(pl.format("{}#{}", "field", "object").alias("id"), pl.all())


def _read_mask(files: dict[str, Path], names: list[str], shape: tuple[int, ...]) -> np.ndarray:
    from skimage.measure import label

    stems = [names[0], *(str(PurePosixPath(name).with_suffix("")) for name in names[1:])]
    stems += [PurePosixPath(stem).name for stem in stems]
    file = next((files[stem] for stem in stems if stem in files), None)
    if file is None:
        raise AsklessError(f"There is no mask named after {names[0]}; add one.")
    values = read_pixels(file)
    if values.shape[:2] != shape[:2]:
        raise AsklessError(f"{file.name} is not the size of its field; match them.")
    flat = values @ np.pi ** np.arange(values.shape[2])  # A colour for each object will do too.
    codes = np.unique(np.append(flat, 0), return_inverse=True)[1][:-1].reshape(flat.shape)
    return label(codes) if codes.max() == 1 else codes
