"""Fields as a table of items with a row for each of their cells."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from askless.errors import AsklessError, counted, listing
from askless.readers.images.cells.border import leaves_out_border_cells
from askless.readers.images.cells.faults import Look, flag_fields, look_at
from askless.readers.images.cells.finding import ByMasks, BySegmenter
from askless.readers.images.cells.further import TOUCHES_BORDER, is_learnt_from, with_micrometres
from askless.readers.images.cells.mask_names import assign_masks
from askless.readers.images.cells.mask_stacks import MaskPages
from askless.readers.images.cells.measuring import NOT_MEASUREMENTS
from askless.readers.images.cells.pixel_size import note_pixel_sizes, pixel_size_of
from askless.readers.images.cells.segmenter import (
    FIELDS_JUDGED,
    settle_segmentation,
    spread_over_the_plate,
)
from askless.readers.images.channels import Channels, with_every_channel
from askless.readers.images.fields import Field
from askless.readers.images.formats.files import scenes_of
from askless.readers.images.items import Layers, on_each_field, source_of, table_of_fields
from askless.readers.images.loading import FileImages
from askless.readers.request import Request
from askless.readers.rules import CellFinder
from askless.sources import TableSource
from askless.sources.account import Reason
from askless.sources.images import UNCOUNTED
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


class Found(NamedTuple):
    """What one field gave."""

    marks: tuple[int, int]
    """The stamp and the checksum of its files."""
    cells: pl.DataFrame
    look: Look | None = None
    pixel_size: float | None = None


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
    if request.options.is_about_measuring and not context.rules.measures_further:
        raise AsklessError(
            "An earlier release made this project or model, and its cells have neither micrometres"
            " nor marks for the border; leave out --pixel-size and --border-cells."
        )
    fields = with_every_channel(fields, channels, request)
    mask_of: dict[Layers, MaskPages] = {}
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

    def read_field(layers: Layers) -> Found:
        marks = images.stamp_and_checksum(layers)
        if not context.rules.measures_further:
            return Found(marks, find_cells(images.read(layers), mask_of.get(layers), None))
        pixels, scales = images.read_with_scales(layers)
        cells = find_cells(pixels, mask_of.get(layers), scales)
        pixel_size = pixel_size_of(layers, request)
        if pixel_size and len(cells):
            cells = with_micrometres(cells, pixel_size)
        return Found(marks, cells, look_at(pixels, cells, images.nuclei), pixel_size)

    tried = _for_a_preview(fields) if context.is_preview else fields
    read, results = on_each_field(read_field, tried, FIELDS_IN_A_TASK, request)
    of_fields = table_of_fields(read, [found.marks for found in results], images)
    if looks := [found.look for found in results if found.look]:
        of_fields = of_fields.with_columns(
            flag_fields([field.id for field in read], looks, account)
        )
    items, measured = _joined([found.cells for found in results], of_fields)
    if context.rules.measures_further:
        note_pixel_sizes([found.pixel_size for found in results], request)
        settings.leaves_out_border_cells = leaves_out_border_cells(items, request)
    if settings.leaves_out_border_cells:
        items = items.with_columns(pl.col(TOUCHES_BORDER).alias(UNCOUNTED))
    if "voxels" in items.columns:
        account.notes.append(
            "Each object of a volume is a cell. It is measured on the projection, so its brightness"
            " includes that of any object above or below it."
        )
    images.centre = ["x", "y"]
    if context.earlier and context.earlier.side:
        images.side = context.earlier.side
    else:
        are_whole_cells = masks or (segmentation and not segmentation.seeks_nuclei)
        images.side = _crop_side(items, CROP_FOR_MASKS if are_whole_cells else CROP_FOR_NUCLEI)
    settings.side = images.side

    empty = [field.id for field, found in zip(read, results, strict=True) if found.cells.is_empty()]
    if empty:
        account.notes.append(
            f"No cell was found in {counted(len(empty), 'field')}: {listing(empty)}."
        )
    if settings.nuclei:
        account.notes += _notes_on_brightness(items, f"{settings.nuclei}_intensity_mean")
    failed = {id(field) for field in tried} - {id(field) for field in read}
    fields = [field for field in fields if id(field) not in failed]
    if masks:
        request.use(mask_of[field.layers].file for field in fields)
    account.notes.insert(0, _note_on_counts(len(items), len(read), len(fields)))
    source = source_of(items, images, measured, request)
    source.segmentation = segmentation
    return source, fields


def _masks_by_field(
    fields: list[Field], masks: dict[Path, str], request: Request
) -> dict[Layers, MaskPages]:
    found = {}
    for field, mask in zip(fields, assign_masks(fields, masks, request.account), strict=True):
        if mask is None:
            request.account.leave_out(field.paths, Reason.NO_MASK)
        elif _takes_first_page(field, mask, request):
            found[field.layers] = mask._replace(is_first_only=True)
        else:
            found[field.layers] = mask
    firsts = [mask.file for mask in found.values() if mask.is_first_only]
    with suppress(AsklessError):
        if firsts and scenes_of(firsts[0])[0].planes > 1:
            request.account.notes.append("Only the first page of each mask is used (--stack).")
    if not found:
        raise AsklessError(f"There is no mask named after {fields[0].id}; add one to --masks.")
    return found


def _takes_first_page(field: Field, mask: MaskPages, request: Request) -> bool:
    """Whether only the first page of the mask counts. Where the image's pages are channels, the
    mask's can't be planes or time points."""
    if mask.time is not None:
        return False
    scene = field.scene
    has_pages_for_channels = scene and scene.is_plain_stack and scene.planes == scene.times == 1
    return bool(has_pages_for_channels) or not request.context.rules.reads_stacks_of_masks


def _for_a_preview(fields: list[Field]) -> list[Field]:
    areas = (field.scene.height * field.scene.width for field in fields if field.scene)
    area = next(areas, USUAL_PIXELS_IN_A_FIELD)
    return spread_over_the_plate(fields, max(MOST_PIXELS_IN_A_PREVIEW // area, FIELDS_JUDGED))


def _joined(tables: list[pl.DataFrame], fields: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """From each field's table of cells: one table, with the fields' columns beside the cells', and
    the names of the measurements that are learnt from."""
    filled = [table for table in tables if len(table)]
    if not filled:
        raise AsklessError(
            "No cell was found in any field; check --nuclei, give --masks, or teach a --segmenter."
        )
    cells = pl.concat(filled, how="diagonal_relaxed")
    field_of_cell = np.repeat(np.arange(len(fields)), [len(table) for table in tables])
    items = cells.hstack(fields.rename({"id": "field"})[field_of_cell])
    items = items.select(pl.format("{}#{}", "field", "object").alias("id"), pl.all())
    measured = (name for name in cells.columns if name not in NOT_MEASUREMENTS)
    return items, list(filter(is_learnt_from, measured))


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
