"""CellProfiler's objects as one table, with a row for each cell and the way to its picture."""

from collections import defaultdict
from itertools import takewhile
from pathlib import Path, PureWindowsPath

import numpy as np
import polars as pl

from askless.errors import check_choice, listing
from askless.readers.cellprofiler.exports import IMAGE, OBJECT, TEXT_COLUMN, Export, read_export
from askless.readers.images.plates import NUCLEAR_STAIN
from askless.sources.ids import Ids
from askless.sources.pictures import Pictures
from askless.sources.pixels import IMAGE_ENDINGS
from askless.sources.table import TableSource

USUAL_SIDE = 64


def read_cells(
    root: Path, files: list[Path], wanted: str | None, images: Path | None
) -> TableSource:
    """`files` stand for the exports, and `wanted` names the object that is an item."""
    on_disk: dict[str, list[Path]] = defaultdict(list)
    for file in (images or root).rglob("*"):
        if file.suffix.lower() in IMAGE_ENDINGS:
            on_disk[file.name].append(file)
    tables, notes, inputs = [], [], []
    for file in files:
        export = read_export(file)
        inputs += export.tables
        name = _main_object(export, wanted)
        cells, unlinked = _join_objects(export.objects, name)
        channels = _channels(export)
        metadata = [n for n in export.images.columns if n.startswith("Metadata_")]
        metadata += [
            export.properties.get(f"{r}_id", "").removeprefix("Image_") for r in ("plate", "well")
        ]
        about = export.images.select(IMAGE, *{n: 0 for n in metadata if n in export.images.columns})
        about = about.hstack([_locate(export, c, on_disk, images or root) for c in channels])
        cells = cells.join(about, IMAGE, "left", maintain_order="left")
        ids = pl.format("{}_{}", IMAGE, OBJECT)
        if len(files) > 1:  # Each export numbers its images from 1.
            place = file.relative_to(root)
            shares_folder = sum(each.parent == file.parent for each in files) > 1
            plate = (
                place.with_suffix("") if shares_folder or place.parent == Path() else place.parent
            ).as_posix()
            ids, cells = (
                pl.lit(f"{plate}/") + ids,
                cells.with_columns(Metadata_Export=pl.lit(plate)),
            )
        tables.append(cells.select(ids.alias("id"), pl.all()))
        if unlinked:
            notes.append(
                f"No Parent column links {listing(unlinked)} to {name}, so they are left out."
            )
    items = pl.concat(tables, how="diagonal_relaxed")
    source = TableSource(items, root.resolve().name)
    source.index, columns = Ids(len(items), items["id"]), [f"{c} file" for c in channels]
    source.inputs = inputs
    source.reserved = dict.fromkeys(["id", *columns], "about the image")
    centre = _centre_columns(items.columns, name, export.properties)
    if columns and centre and all(items[column].count() for column in columns):
        side = _crop_side(items, name, export.properties)
        source.pictures = Pictures(images or root, columns, channels, centre, side, learn=False)
    else:
        notes.append(
            "No pictures were found, so cells show as numbers; --images names their folder."
        )
    source.notes = [f"An item is a row of {name}.", *dict.fromkeys(notes)]
    return source


def _main_object(export: Export, wanted: str | None) -> str:
    if wanted:
        check_choice("object", wanted, export.objects)
        return wanted
    named = export.properties.get("object_table", "").rpartition("Per_")[2]
    usual = [
        n for n in (named, "Cells", "cells", "Cell", "Nuclei", "nuclei") if n in export.objects
    ]
    return usual[0] if usual else max(export.objects, key=lambda name: export.objects[name].width)


def _join_objects(objects: dict[str, pl.DataFrame], main: str) -> tuple[pl.DataFrame, list[str]]:
    """Follow Parent columns outwards from the main object. Also gives the objects not reached."""

    def prefixed(name: str) -> pl.DataFrame:
        prefix = "" if name == "Object" else f"{name}_"
        table = objects[name]
        if name != main:
            table = table.drop([column for column in table.columns if TEXT_COLUMN.search(column)])
        plain = (IMAGE, *filter(TEXT_COLUMN.search, table.columns))
        return table.rename(lambda column: column if column in plain else prefix + column)

    cells = prefixed(main).with_columns(objects[main][OBJECT]).sort(IMAGE, OBJECT)
    # Objects of which a cell has one, each with the column that holds its number.
    reached = {main: OBJECT}
    waiting = [name for name in objects if name != main]
    while step := _next_link(objects, reached, waiting):
        name, via, is_parent = step
        table = prefixed(name)
        waiting.remove(name)
        ours, theirs = reached[via], f"{name}_Parent_{via}"
        if is_parent:
            ours, theirs = f"{via}_Parent_{name}", f"{name}_{OBJECT}"
        table = table.with_columns(pl.col(theirs).cast(pl.Int64).alias(" key")).filter(
            pl.col(" key") > 0
        )
        count = []
        if table.select(IMAGE, " key").is_unique().all():
            reached[name] = f"{name}_{OBJECT}"
        else:
            table = table.group_by(IMAGE, " key").agg(
                pl.all().mean(), pl.len().alias(f"{name}_Count")
            )
            count = [pl.col(f"{name}_Count").fill_null(0)]
        keyed = cells.with_columns(pl.col(ours).cast(pl.Int64).alias(" key"))
        cells = keyed.join(table, [IMAGE, " key"], "left", maintain_order="left").drop(" key")
        cells = cells.with_columns(count)
    return cells, waiting


def _next_link(
    objects: dict[str, pl.DataFrame], reached: dict[str, str], waiting: list[str]
) -> tuple[str, str, bool] | None:
    """An object to join, the joined one that it is linked to, and whether it is its parent."""
    for via in reached:
        for name in waiting:
            if f"Parent_{name}" in objects[via].columns:
                return name, via, True
            if f"Parent_{via}" in objects[name].columns:
                return name, via, False
    return None


def _channels(export: Export) -> list[str]:
    """The channels' names, nuclei first. Overlays that the pipeline saved are left out."""
    columns, properties = export.images.columns, export.properties
    names = [name.removeprefix("FileName_") for name in columns if name.startswith("FileName_")]
    listed = [
        each.strip().partition("FileName_")[2]
        for each in properties.get("image_file_cols", "").split(",")
    ]
    loaded = [name for name in names if {f"MD5Digest_{name}", f"Frame_{name}"} & set(columns)]
    chosen = [name for name in listed if name in names] or loaded or names
    return sorted(chosen, key=lambda name: not NUCLEAR_STAIN.search(name))


def _locate(export: Export, name: str, on_disk: dict[str, list[Path]], root: Path) -> pl.Series:
    """Each image's file of one channel, from `root`: where it was, or the likeliest of its name."""
    images = export.images

    def locate(folder: str | None, file: str | None) -> str | None:
        if not file:
            return None
        recorded = PureWindowsPath(folder or "", file)

        def agreement(path: Path) -> tuple[int, int]:
            ending = _shared(path.parts[::-1], recorded.parts[::-1])
            return ending, _shared(path.absolute().parts, export.file.absolute().parts)

        found = sorted(on_disk.get(recorded.name, []), key=agreement, reverse=True)
        # Between two files of one name that fit equally well, a guess could show the wrong cell.
        if found and (len(found) == 1 or agreement(found[0]) > agreement(found[1])):
            return found[0].relative_to(root).as_posix()
        original = Path(folder or "", file)
        return str(original) if original.is_absolute() and original.is_file() else None

    folders = images.get_column(f"PathName_{name}", default=[None] * len(images))
    return pl.Series(
        f"{name} file", list(map(locate, folders, images[f"FileName_{name}"])), pl.String
    )


def _shared(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    """How many parts two paths start with alike."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _centre_columns(columns: list[str], name: str, properties: dict[str, str]) -> list[str]:
    pairs = [[properties.get("cell_x_loc", ""), properties.get("cell_y_loc", "")]]
    starts = [f"{name}_Location_Center_", f"{name}_AreaShape_Center_"]
    starts += [column[:-1] for column in columns if column.endswith("Location_Center_X")]
    pairs += [[f"{start}X", f"{start}Y"] for start in starts]
    return next((pair for pair in pairs if set(pair) <= set(columns)), [])


def _crop_side(items: pl.DataFrame, name: str, properties: dict[str, str]) -> int:
    if properties.get("image_tile_size", "").isdecimal():
        return int(np.clip(int(properties["image_tile_size"]), 16, 1024))
    areas = items.get_column(f"{name}_AreaShape_Area", default=pl.Series([], dtype=pl.Float64))
    return int(np.clip(2.4 * np.sqrt(areas.quantile(0.9) or USUAL_SIDE**2 / 6), 24, 1024))
