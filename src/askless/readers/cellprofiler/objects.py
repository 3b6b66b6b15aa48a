"""CellProfiler's exports as one table, with a row for each cell and the way to its image."""

from pathlib import Path

import polars as pl

from askless.errors import check_choice, listing
from askless.readers.cellprofiler import image_files
from askless.readers.cellprofiler.exports import (
    IMAGE,
    IMAGE_FILE,
    MAIN_OBJECTS,
    OBJECT,
    TABLE,
    Export,
    find_exports,
    read_export,
)
from askless.readers.cellprofiler.joining import join_objects
from askless.readers.cellprofiler.properties import ignored_columns
from askless.readers.request import Request
from askless.readers.scanning import scan
from askless.screen import Well, column_for
from askless.sources import Ids, Source, TableSource
from askless.sources.account import Account, Assumption
from askless.sources.images import REFERENCES
from askless.sources.unused import Unused

ENDINGS = (".properties", ".sqlite", ".sqlite3", ".db", "image.csv", "image.txt", "image.csv.gz")


def claim(request: Request) -> list[str]:
    files = {request.root / path: path for path in request.ending_with(ENDINGS)}
    exports = find_exports(list(files), request.options.table)
    return [files[file] for export, others in exports.items() for file in {export, *others}]


def read(request: Request, paths: list[str]) -> Source:
    root, account = request.root, request.account
    folder = request.options.images or root
    candidates = [root / path for path in sorted(paths, key=_properties_first)]
    files = list(find_exports(candidates, request.options.table))
    finder = image_files.ImageFinder(folder, scan(folder, [""], Account()))
    tables, inputs = [], []
    located: dict[str, None] = {}
    for file in files:
        export = read_export(file)
        name = _main_object(export, request)
        cells, unlinked = join_objects(export, name)
        found = finder.columns(
            export.images, image_files.channels_of(export.images.columns, export.properties), file
        )
        about = _metadata(export).hstack(found.get_columns())
        about = about.drop(set(cells.columns) - set(export.keys), strict=False)
        cells = cells.join(about, export.keys, "left", maintain_order="left")
        ids = pl.concat_str(*export.keys, OBJECT, separator="_")
        if len(files) > 1:  # Each export numbers its images from 1.
            label = _label(file, files, root)
            ids = pl.lit(f"{label}/") + ids
            cells = cells.with_columns(Metadata_Export=pl.lit(label))
        tables.append(cells.select(ids.alias("id"), pl.all()))
        inputs += export.files
        located |= dict.fromkeys(found.columns)
        if unlinked:
            export.notes.append(
                f"No Parent column links {listing(unlinked)} to {name}, so they are left out."
            )
        account.include(Account(notes=export.notes))
    items = pl.concat(tables, how="diagonal_relaxed")
    source = TableSource(items, root.resolve().name)
    source.index = Ids(len(items), items["id"])
    source.inputs = inputs
    source.analysts_keys = _analysts_keys(export, name)
    ignored = dict.fromkeys(
        ignored_columns(export.properties, items.columns), Unused.IGNORED_BY_ANALYST
    )
    source.reserved = ignored | dict.fromkeys(["id", *located], Unused.ABOUT_THE_IMAGE)
    centre = image_files.centre_columns(items.columns, name, export.properties)
    side = image_files.crop_side(
        items.get_column(f"{name}_AreaShape_Area", default=None), export.properties
    )
    source.images = image_files.images_of(items.select(*located), folder, centre, side, account)
    shown = [items[column].drop_nulls().unique() for column in located if column != REFERENCES]
    request.use([*paths, *inputs, *(folder / path for cells in shown for path in cells)])
    account.counts = _counts(items, export)
    return source


def _properties_first(path: str) -> tuple[bool, str]:
    return not path.lower().endswith(".properties"), path


def _main_object(export: Export, request: Request) -> str:
    names = {name.casefold(): name for name in export.objects}
    if wanted := request.options.table:
        name = names.get(wanted.casefold(), wanted)
        check_choice("object", name, export.objects)
        return name
    own = export.properties.get("object_table", "").rpartition("Per_")[2].casefold()
    usual = next((names[name] for name in (own, *MAIN_OBJECTS) if name in names), None)
    name = usual or max(export.objects, key=lambda name: export.objects[name].width)
    if own in names:
        why = "which the properties name"
    elif usual:
        why = "the usual object"
    else:
        why = "which has most measurements"
    assumption = Assumption(f"an item is a row of {name}", why, "--table", is_headline=True)
    request.account.include(Account(assumptions=[assumption]))  # Once, however many exports.
    return name


def _analysts_keys(export: Export, main: str) -> dict[str, str]:
    """In a database with a table for each object, CellProfiler gives each its own key."""
    is_database = not IMAGE_FILE.fullmatch(export.file.name)
    is_apart = is_database and main != "Object" and "Number_Object_Number" in export.objects[main]
    usual = {
        TABLE: TABLE,
        IMAGE: IMAGE,
        OBJECT: f"{main}_Number_Object_Number" if is_apart else OBJECT,
    }
    keys = {}
    for key, role in ((TABLE, "table"), (IMAGE, "image"), (OBJECT, "object")):
        if named := export.properties.get(f"{role}_id"):
            keys[key] = named
        elif key != TABLE or key in export.keys:
            keys[key] = usual[key]
    return keys


def _metadata(export: Export) -> pl.DataFrame:
    """What the Image table says of each image, with a well wherever it has what makes one."""
    images, properties = export.images, export.properties
    names = [name for name in images.columns if name.startswith("Metadata_")]
    named = {r: properties.get(f"{r}_id", "").removeprefix("Image_") for r in ("plate", "well")}
    wanted = [name for name in (*names, *named.values()) if name in images.columns]
    about = images.select(*export.keys, *dict.fromkeys(wanted))
    lower = {
        name.lower().removeprefix("metadata_").removeprefix("well").strip("_"): name
        for name in names
    }
    row, column = lower.get("row"), lower.get("column") or lower.get("col")
    if row and column and not column_for("well", about.columns):
        wells = [
            Well.at(*(part or "" for part in pair)) for pair in images.select(row, column).rows()
        ]
        about = about.with_columns(
            pl.Series("Metadata_Well", [str(well) if well else None for well in wells], pl.String)
        )
    return about


def _label(file: Path, files: list[Path], root: Path) -> str:
    place = file.relative_to(root)
    is_alone = place.parent != Path() and sum(each.parent == file.parent for each in files) == 1
    return (place.parent if is_alone else place.with_suffix("")).as_posix()


def _counts(items: pl.DataFrame, export: Export) -> dict[str, int]:
    plate, well = (column_for(role, items.columns) for role in ("plate", "well"))
    run = [name for name in ["Metadata_Export"] if name in items.columns]
    counts = {"plate": items[plate].n_unique()} if plate else {}
    if well:
        counts["well"] = items.select(*([plate] if plate else run), well).n_unique()
    return counts | {"field": items.select(*run, *export.keys).n_unique(), "cell": len(items)}
