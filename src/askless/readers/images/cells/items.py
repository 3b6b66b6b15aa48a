"""Fields as a table of items with a row for each of their cells."""

from pathlib import Path

import numpy as np
import polars as pl

from askless.errors import AsklessError, counted, listing
from askless.readers.images.cells.finding import ByMasks, BySegmenter
from askless.readers.images.cells.masks import assign_masks
from askless.readers.images.cells.measuring import NOT_MEASUREMENTS
from askless.readers.images.cells.segmenter import (
    FIELDS_JUDGED,
    settle_segmentation,
    spread_over_the_plate,
)
from askless.readers.images.channels import Channels, with_every_channel
from askless.readers.images.fields import Field
from askless.readers.images.items import Layers, on_each_field, source_of, table_of_fields
from askless.readers.images.loading import FileImages
from askless.readers.request import Request
from askless.readers.rules import CellFinder
from askless.sources import TableSource
from askless.sources.account import Reason
from askless.sources.settings import ImageSettings

FIELDS_IN_A_TASK = 24
MOST_PIXELS_IN_A_PREVIEW = 50_000_000
USUAL_PIXELS_IN_A_FIELD = 1_000_000
# A crop is this many times as wide as a long object. Around a nucleus, it must show the cell too.
CROP_FOR_MASKS = 2
CROP_FOR_NUCLEI = 2.8
SMALLEST_CROP = 16
LARGEST_RATIO_OF_BRIGHTNESS = 8
FEWEST_CELLS_FOR_BRIGHTNESS = 10


def as_cells(
    fields: list[Field],
    images: FileImages,
    channels: Channels,
    masks: dict[Path, str],
    settings: ImageSettings,
    request: Request,
) -> tuple[TableSource, list[Field]]:
    """The cells, and the fields that could be read. It also fills in those parts of `images` and
    `settings` that depend on the cells."""
    account, context = request.account, request.context
    fields = with_every_channel(fields, channels, request)
    mask_of: dict[Layers, Path] = {}
    if masks:
        mask_of = _masks_by_field(fields, masks, request)
        fields = [field for field in fields if field.layers in mask_of]

    find_cells: CellFinder
    segmentation = None
    if context.rules.cell_finder:
        find_cells = context.rules.cell_finder(channels.names, channels.are_files)
    elif masks:
        find_cells = ByMasks(channels.names)
    else:
        segmentation = settle_segmentation(fields, images, channels, settings, request)
        find_cells = BySegmenter(segmentation, channels.names, images.nuclei)

    def read_field(layers: Layers) -> tuple[tuple[int, int], pl.DataFrame]:
        marks = images.stamp_and_checksum(layers)
        return marks, find_cells(images.read(layers), mask_of.get(layers))

    tried = _for_a_preview(fields) if context.is_preview else fields
    read, results = on_each_field(read_field, tried, FIELDS_IN_A_TASK, request)
    of_fields = table_of_fields(read, [marks for marks, _ in results], images)
    items, measured = _joined([cells for _, cells in results], of_fields)
    images.centre = ["x", "y"]
    if context.earlier and context.earlier.side:
        images.side = context.earlier.side
    else:
        are_whole_cells = masks or (segmentation and not segmentation.seeks_nuclei)
        images.side = _crop_side(items, CROP_FOR_MASKS if are_whole_cells else CROP_FOR_NUCLEI)
    settings.side = images.side

    empty = [field.id for field, (_, cells) in zip(read, results, strict=True) if not len(cells)]
    if empty:
        account.notes.append(
            f"No cell was found in {counted(len(empty), 'field')}: {listing(empty)}."
        )
    if settings.nuclei:
        account.notes += _notes_on_brightness(items, f"{settings.nuclei}_intensity_mean")
    failed = {id(field) for field in tried} - {id(field) for field in read}
    fields = [field for field in fields if id(field) not in failed]
    if masks:
        request.use(mask_of[field.layers] for field in fields)
    account.notes.insert(0, _note_on_counts(len(items), len(read), len(fields)))
    source = source_of(items, images, measured, request)
    source.segmentation = segmentation
    return source, fields


def _masks_by_field(
    fields: list[Field], masks: dict[Path, str], request: Request
) -> dict[Layers, Path]:
    found = {}
    for field, mask in zip(fields, assign_masks(fields, masks), strict=True):
        if mask is None:
            request.account.leave_out(field.paths, Reason.NO_MASK)
        else:
            found[field.layers] = mask
    if not found:
        raise AsklessError(f"There is no mask named after {fields[0].id}; add one to --masks.")
    return found


def _for_a_preview(fields: list[Field]) -> list[Field]:
    areas = (field.scene.height * field.scene.width for field in fields if field.scene)
    area = next(areas, USUAL_PIXELS_IN_A_FIELD)
    return spread_over_the_plate(fields, max(MOST_PIXELS_IN_A_PREVIEW // area, FIELDS_JUDGED))


def _joined(tables: list[pl.DataFrame], fields: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """From each field's table of cells: one table, with the fields' columns beside the cells', and
    the names of its measurements."""
    filled = [table for table in tables if len(table)]
    if not filled:
        raise AsklessError(
            "No cell was found in any field; check --nuclei, give --masks, or teach a --segmenter."
        )
    cells = pl.concat(filled, how="diagonal_relaxed")
    field_of_cell = np.repeat(np.arange(len(fields)), [len(table) for table in tables])
    items = cells.hstack(fields.rename({"id": "field"})[field_of_cell])
    items = items.select(pl.format("{}#{}", "field", "object").alias("id"), pl.all())
    return items, [name for name in cells.columns if name not in NOT_MEASUREMENTS]


def _crop_side(cells: pl.DataFrame, lengths: float) -> int:
    length = float(np.quantile(cells["axis_major_length"], 0.9))
    return max(round(length * lengths), SMALLEST_CROP)


def _note_on_counts(cells: int, fields_read: int, all_fields: int) -> str:
    note = f"Segmented {counted(fields_read, 'field')} into {counted(cells, 'cell')}"
    if fields_read < all_fields:
        note += f", as a sample; all of them will give about {cells * all_fields // fields_read:,}"
    return f"{note}."


def _notes_on_brightness(cells: pl.DataFrame, column: str) -> list[str]:
    """Brightness is learnt from, so the user should know of fields that differ in it throughout."""
    if column not in cells.columns:
        return []
    fields = cells.group_by("field").agg(pl.col(column).median(), pl.len()).sort(column)
    fields = fields.filter(pl.col("len") >= FEWEST_CELLS_FOR_BRIGHTNESS).select("field", column)
    if fields.is_empty():
        return []
    dim, low = fields.row(0)
    bright, high = fields.row(-1)
    if not 0 < LARGEST_RATIO_OF_BRIGHTNESS * low < high:
        return []
    return [
        f"Nuclei are {high / low:.0f} times as bright in {bright} as in {dim}; check that all the"
        " files have one bit depth and one exposure."
    ]
