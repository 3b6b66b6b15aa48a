"""Fields as a table of items, with a row for each of them. `cells/items.py` builds on this."""

import math
from collections.abc import Callable, Sequence
from itertools import chain

import polars as pl

from askless.errors import AsklessError, MissingExtra, listing
from askless.execution import map_in_processes, run_tasks, spans
from askless.readers.folders import with_folders
from askless.readers.images.fields import Field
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
from askless.sources.unused import Unused

Layers = tuple[Layer, ...]

# In a larger folder, a file that can't be decoded is found when its features are made.
MOST_DECODED_AT_ONCE = 20_000
IMAGES_IN_A_TASK = 5000
JOBS_IN_A_TASK = 48


def as_whole_images(
    fields: list[Field], images: FileImages, request: Request
) -> tuple[TableSource, list[Field]]:
    """The images as items, and the fields that could be read."""
    decodes = sum(len(field.paths) for field in fields) <= MOST_DECODED_AT_ONCE
    decodes = decodes and not request.context.wants_fields

    def check(layers: Layers) -> tuple[tuple[int, int], int]:
        marks = images.stamp_and_checksum(layers)
        channels = images.read(layers).shape[2] if decodes else 0
        return marks, channels

    is_long = len(fields) >= IMAGES_WORTH_PROCESSES
    kept, found = on_each_field(check, fields, IMAGES_IN_A_TASK, request, in_processes=is_long)
    counts = sorted({channels for _, channels in found})
    if len(counts) > 1:
        note = f"The images differ in their number of channels: {listing(counts)}."
        request.account.notes.append(note)
    items = table_of_fields(kept, [marks for marks, _ in found], images)
    paths = items[images.files[0]] if len(images.files) == 1 else items["id"]
    items, joined = with_tables(with_folders(items, paths), request)
    nuclear = (at for at, name in enumerate(images.names) if NUCLEAR_STAIN.search(name))
    images.nuclei = next(nuclear, None)
    source = source_of(items, images, [], request)
    source.inputs = [request.root / path for path in joined]
    return source, kept


def no_image(request: Request, trouble: str | None = None) -> AsklessError:
    """The error for a folder in which no image can be read, with the first file's trouble."""
    unreadable = (f.detail for f in request.account.left_out if f.reason is Reason.UNREADABLE)
    return AsklessError(f"No image can be used: {trouble or next(unreadable, 'check the files.')}")


def on_each_field[T](
    function: Callable[[Layers], T],
    fields: Sequence[Field],
    fields_in_a_task: int,
    request: Request,
    in_processes: bool = False,
) -> tuple[list[Field], list[T]]:
    """Run `function` on every core. Gives the fields that could be read, and their results."""

    def attempt(layers: Layers) -> T | AsklessError:
        try:
            return function(layers)
        except MissingExtra:
            raise
        except AsklessError as error:
            return error.with_traceback(None)

    def task(span: slice) -> list[T | AsklessError]:
        own = [field.layers for field in fields[span]]
        jobs = (own[job] for job in spans(len(own), math.ceil(len(own) / JOBS_IN_A_TASK)))
        done = map_in_processes(lambda job: list(map(attempt, job)), jobs, in_processes)
        return list(chain.from_iterable(done))

    tasks = run_tasks(task, spans(len(fields), fields_in_a_task), "Reading images")
    kept, results = [], []
    for field, outcome in zip(fields, chain.from_iterable(tasks), strict=True):
        if isinstance(outcome, AsklessError):
            _leave_out(field, outcome, request)
        else:
            kept.append(field)
            results.append(outcome)
    if not kept:
        raise no_image(request)
    return kept, results


def _leave_out(field: Field, error: AsklessError, request: Request) -> None:
    request.account.leave_out(field.paths, Reason.UNREADABLE, str(error))
    # A file that holds other fields too may still count as read, so this one needs a note.
    if field.scene and (field.scene.times > 1 or field.layers[0][0].scene):
        note = f"{field.id} is left out: {error}"
        if note not in request.account.notes:
            request.account.notes.append(note)


def table_of_fields(
    fields: list[Field], marks: list[tuple[int, int]], images: FileImages
) -> pl.DataFrame:
    """Each field's id, files and place. `marks` has the stamp and checksum of each one's files."""

    def text(name: str, values: Sequence[str | None]) -> pl.Series:
        return pl.Series(name, values, pl.String)

    columns = [text("id", [field.id for field in fields])]
    for at, name in enumerate(images.files):
        columns.append(text(name, [field.layers[at][0].path for field in fields]))
    has_wells = any(field.well for field in fields)
    for name in ("plate", "well", "site", "time"):
        place = text(name, [getattr(field, name) for field in fields])
        if place.count() and (place.n_unique() > 1 or (has_wells and name != "time")):
            columns.append(place)
    stamps, checksums = zip(*marks, strict=True)
    columns += [pl.Series(CHECKSUM, checksums, pl.Int64), pl.Series(STAMP, stamps, pl.Int64)]
    references = text(REFERENCES, [references_text(field.layers) for field in fields])
    if references.count():
        columns.append(references)
    return pl.DataFrame(columns)


def source_of(
    items: pl.DataFrame, images: FileImages, measured: list[str], request: Request
) -> TableSource:
    """The items with their images. Of their columns, only the `measured` ones can be features."""
    if items["id"].is_duplicated().any():
        twice = items.filter(items["id"].is_duplicated())[images.files[0]].unique().sort()
        raise AsklessError(f"{listing(twice, 2)} would have the same id; rename one.")
    images.checked = True
    images.internal = [name for name in INTERNAL_COLUMNS if name in items.columns]
    source = TableSource(items, request.root.resolve().name)
    source.index = Ids(len(items), items["id"])
    source.images = images
    source.reserved = {
        name: Unused.ABOUT_THE_IMAGE for name in items.columns if name not in measured
    }
    return source
