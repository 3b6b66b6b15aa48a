"""Fields as a table of items: a row for each of them, or for each of their cells."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.errors import AsklessError, MissingExtra, counted, listing
from askless.execution import map_in_processes, run_tasks, spans
from askless.readers.folders import with_folders
from askless.readers.images.cells.finding import (
    NOT_MEASUREMENTS,
    ByMasks,
    ByNuclei,
    Cutter,
    crop_side,
)
from askless.readers.images.cells.masks import assign_masks
from askless.readers.images.cells.nuclei import (
    check_diameter,
    check_nuclei,
    choose_nuclei,
    middle_of,
    usual_diameter,
)
from askless.readers.images.channels import Channels, with_every_channel
from askless.readers.images.fields import Field
from askless.readers.images.format_1 import Format1Cutter
from askless.readers.images.formats import files
from askless.readers.images.loading import FileImages
from askless.readers.images.names.stains import NUCLEAR_STAIN
from askless.readers.images.tables import with_tables
from askless.readers.request import Request
from askless.sources import Ids, TableSource
from askless.sources.account import Reason
from askless.sources.images import (
    CHECKSUM,
    IMAGES_WORTH_PROCESSES,
    INTERNAL_COLUMNS,
    REFERENCES,
    STAMP,
    Layer,
    references_text,
)
from askless.sources.settings import ImageSettings
from askless.sources.unused import Unused

Layers = tuple[Layer, ...]

# In a larger folder, a file that can't be decoded is found when its features are made.
MOST_DECODED_AT_ONCE = 20_000
IMAGES_IN_A_TASK, FIELDS_IN_A_TASK, JOBS_IN_A_TASK = 5000, 24, 48
FIELDS_JUDGED = 6
USUAL_DIAMETER = 20
LARGEST_RATIO_OF_BRIGHTNESS = 8
PLACE = ("plate", "well", "site", "time")
MOST_PIXELS_CUT_FOR_A_PREVIEW = 50_000_000


def as_whole_images(
    fields: list[Field], images: FileImages, channels: Channels, request: Request
) -> tuple[TableSource, list[Field]]:
    """Also gives the fields that are in it."""
    decodes = sum(len(field.paths) for field in fields) <= MOST_DECODED_AT_ONCE

    def check(layers: Layers) -> tuple[tuple[int, int], int]:
        return _marks(layers, images), images.read(layers).shape[2] if decodes else 0

    is_long = len(fields) >= IMAGES_WORTH_PROCESSES
    kept, found = _on_each(check, fields, IMAGES_IN_A_TASK, request, in_processes=is_long)
    if len(counts := sorted({count for _, count in found})) > 1:
        note = f"The pictures differ in their number of channels: {listing(counts)}."
        request.account.notes.append(note)
    items = _table(kept, [marks for marks, _ in found], images)
    items, joined = with_tables(
        with_folders(items, items[images.files[0]] if len(images.files) == 1 else items["id"]),
        request,
    )
    named = [at for at, name in enumerate(images.names) if NUCLEAR_STAIN.search(name)]
    images.nuclei = next(iter(named), None)
    source = _source(items, images, [], request)
    source.inputs = [request.root / path for path in joined]
    return source, kept


def as_cells(
    fields: list[Field],
    images: FileImages,
    channels: Channels,
    masks: dict[Path, str],
    settings: ImageSettings,
    request: Request,
) -> tuple[TableSource, list[Field]]:
    """Also gives the fields that were read, and fills in the `settings` that cutting settles."""
    account, earlier = request.account, request.context.earlier
    fields = with_every_channel(fields, channels, request)
    mask_of = _masks_by_field(fields, masks, request) if masks else {}
    fields = [field for field in fields if field.layers in mask_of] if masks else fields
    cutter: Cutter = ByMasks(channels.names)
    if earlier and earlier.is_format_1:
        cutter = Format1Cutter(channels.names, channels.are_files)
    elif not masks:
        cutter = _by_nuclei(fields, images, channels, request)
        images.nuclei, settings.diameter = cutter.nuclei, cutter.diameter
        settings.nuclei = channels.names[cutter.nuclei]
        unsaid = [name for name in ("nuclei", "diameter") if not getattr(request.options, name)]
        settings.judged = earlier.judged if earlier else unsaid

    def cut(layers: Layers) -> tuple[tuple[int, int], pl.DataFrame]:
        return _marks(layers, images), cutter(images.read(layers), mask_of.get(layers))

    some = _for_a_preview(fields, images) if request.context.is_preview else fields
    read, results = _on_each(cut, some, FIELDS_IN_A_TASK, request)
    if not any(len(cells) for _, cells in results):
        raise AsklessError("No cell was found in any field; check --nuclei, or give --masks.")
    table = _table(read, [marks for marks, _ in results], images).rename({"id": "field"})
    counts = [len(cells) for _, cells in results]
    cells = pl.concat([cells for _, cells in results if len(cells)], how="diagonal_relaxed")
    measured = [name for name in cells.columns if name not in NOT_MEASUREMENTS]
    items = cells.hstack(table[np.repeat(np.arange(len(table)), counts)])
    items = items.select(pl.format("{}#{}", "field", "object").alias("id"), pl.all())
    images.centre = ["x", "y"]
    images.side = settings.side = (earlier and earlier.side) or crop_side(cells, bool(masks))
    if empty := [field.id for field, count in zip(read, counts, strict=True) if not count]:
        account.notes.append(
            f"No cell was found in {counted(len(empty), 'field')}: {listing(empty)}."
        )
    if settings.nuclei:
        account.notes += _on_brightness(items, f"{settings.nuclei}_intensity_mean")
    failed = {id(field) for field in some} - {id(field) for field in read}
    fields = [field for field in fields if id(field) not in failed]
    request.use(mask_of[field.layers] for field in fields if masks)
    whole = f"Cut {counted(len(read), 'field')} into {counted(len(items), 'cell')}"
    guess = f", as a sample; all of them will give about {len(items) * len(fields) // len(read):,}"
    account.notes.insert(0, f"{whole}{guess * (len(read) < len(fields))}.")
    return _source(items, images, measured, request), fields


def _on_brightness(cells: pl.DataFrame, column: str) -> list[str]:
    """Brightness is learnt from, so the user should know of fields that differ in it throughout."""
    if column not in cells.columns:
        return []
    fields = cells.group_by("field").agg(pl.col(column).median(), pl.len()).sort(column)
    levels = fields.filter(pl.col("len") >= 10).select("field", column).rows()
    if not levels or not 0 < LARGEST_RATIO_OF_BRIGHTNESS * levels[0][1] < levels[-1][1]:
        return []
    (dim, low), (bright, high) = levels[0], levels[-1]
    return [
        f"Nuclei are {high / low:.0f} times as bright in {bright} as in {dim}; check that all the"
        " files have one bit depth and one exposure."
    ]


def no_image(request: Request, trouble: str | None = None) -> AsklessError:
    unreadable = (f.detail for f in request.account.left_out if f.reason is Reason.UNREADABLE)
    return AsklessError(f"No image can be used: {trouble or next(unreadable, 'check the files.')}")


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


def _by_nuclei(
    fields: list[Field], images: FileImages, channels: Channels, request: Request
) -> ByNuclei:
    options, account, earlier = request.options, request.account, request.context.earlier

    @cache
    def sample() -> list[Floats]:
        # An odd step, so that the fields do not all come from one column of the plate.
        some = (
            fields[:: (len(fields) // FIELDS_JUDGED + 1) | 1]
            if len(fields) > FIELDS_JUDGED
            else fields
        )
        found = _on_each(lambda own: middle_of(images.read(own)), some, len(some), request)[1]
        return [pixels for pixels in found if pixels.shape[2] == len(channels.names)]

    if given := options.nuclei or (earlier and earlier.nuclei):
        nuclei, why = channels.find(given), "as asked" if options.nuclei else "as in the project"
        account.assume(f"nuclei from {channels.names[nuclei]}", why, "--nuclei", is_headline=True)
    else:
        nuclei = choose_nuclei(channels, sample, account)
    if earlier and earlier.nuclei and nuclei != channels.find(earlier.nuclei):
        raise AsklessError(
            f"The project's nuclei are in {earlier.nuclei}; in place of --nuclei, give these"
            " channels the project's names, in order, with --channels."
        )
    if earlier and "nuclei" in earlier.judged and not options.nuclei and len(channels.names) > 1:
        check_nuclei(channels, sample(), nuclei)
    if earlier and earlier.diameter and "diameter" in earlier.judged and not options.diameter:
        check_diameter(sample(), nuclei, earlier.diameter)
    diameter = options.diameter or (earlier and earlier.diameter)
    if not diameter:
        diameter = usual_diameter(sample(), nuclei) or USUAL_DIAMETER
        reading = f"nuclei are about {diameter} pixels across"
        account.assume(reading, f"judged on {counted(len(sample()), 'field')}", "--diameter")
    return ByNuclei(channels.names, nuclei, diameter)


def _for_a_preview(fields: list[Field], images: FileImages) -> list[Field]:
    area = next((f.scene.height * f.scene.width for f in fields if f.scene), 1_000_000)
    count = max(MOST_PIXELS_CUT_FOR_A_PREVIEW // area, FIELDS_JUDGED)
    return fields if len(fields) <= count else fields[:: (len(fields) // count + 1) | 1]


def _on_each[T](
    function: Callable[[Layers], T],
    fields: Sequence[Field],
    step: int,
    request: Request,
    in_processes: bool = False,
) -> tuple[list[Field], list[T]]:
    """On every core. Gives the fields that could be read, and their results."""

    def attempt(layers: Layers) -> T | AsklessError:
        try:
            return function(layers)
        except MissingExtra:
            raise
        except AsklessError as error:
            return error.with_traceback(None)

    def task(span: slice) -> list[T | AsklessError]:
        own = [field.layers for field in fields[span]]
        jobs = (own[job] for job in spans(len(own), -(-len(own) // JOBS_IN_A_TASK)))
        done = map_in_processes(lambda job: list(map(attempt, job)), jobs, in_processes)
        return [each for job in done for each in job]

    kept, results = [], []
    outcomes = (
        e for done in run_tasks(task, spans(len(fields), step), "Reading images") for e in done
    )
    for field, outcome in zip(fields, outcomes, strict=True):
        if not isinstance(outcome, AsklessError):
            kept.append(field)
            results.append(outcome)
            continue
        request.account.leave_out(field.paths, Reason.UNREADABLE, str(outcome))
        if field.scene and (field.scene.times > 1 or field.layers[0][0].scene):
            note = f"{field.id} is left out: {outcome}"  # Its file may still count as read.
            request.account.notes += [note] * (note not in request.account.notes)
    if not kept:
        raise no_image(request)
    return kept, results


def _marks(layers: Layers, images: FileImages) -> tuple[int, int]:
    """By which a change to its files will be noticed."""
    return files.stamp_and_checksum(images.files_of(layers))


def _table(fields: list[Field], marks: list[tuple[int, int]], images: FileImages) -> pl.DataFrame:
    def text(name: str, values: Sequence[str | None]) -> pl.Series:
        return pl.Series(name, values, pl.String)

    columns = [text("id", [field.id for field in fields])]
    for at, name in enumerate(images.files):
        columns.append(text(name, [field.layers[at][0].path for field in fields]))
    has_wells = any(field.well for field in fields)
    for name, values in zip(
        PLACE, zip(*(field.place for field in fields), strict=True), strict=True
    ):
        place = text(name, values)
        if place.count() and (place.n_unique() > 1 or (has_wells and name != "time")):
            columns.append(place)
    stamps, checksums = zip(*marks, strict=True)
    columns += [pl.Series(CHECKSUM, checksums, pl.Int64), pl.Series(STAMP, stamps, pl.Int64)]
    references = text(REFERENCES, [references_text(field.layers) for field in fields])
    return pl.DataFrame([*columns, references] if references.count() else columns)


def _source(
    items: pl.DataFrame, images: FileImages, measured: list[str], request: Request
) -> TableSource:
    if items["id"].is_duplicated().any():
        twice = items.filter(items["id"].is_duplicated())[images.files[0]].unique().sort()
        raise AsklessError(f"{listing(twice, 2)} would have the same id; rename one.")
    images.checked = True
    images.internal = [name for name in INTERNAL_COLUMNS if name in items.columns]
    source = TableSource(items, request.root.resolve().name)
    source.index, source.images = Ids(len(items), items["id"]), images
    source.reserved = {
        name: Unused.ABOUT_THE_IMAGE for name in items.columns if name not in measured
    }
    return source
