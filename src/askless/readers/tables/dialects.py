"""Tables whose columns mean more than their values show. A new kind is a line in DIALECTS."""

from pathlib import Path

import polars as pl

from askless.readers.cellprofiler.merged import as_merged_objects
from askless.readers.images.embedded import EmbeddedImages
from askless.readers.images.formats import IMAGE_ENDINGS
from askless.readers.images.formats.files import locate
from askless.readers.images.loading import FileImages
from askless.readers.options import ReadOptions
from askless.readers.tables.labelling_tools import about_the_labelling
from askless.readers.tables.qupath import as_qupath
from askless.sources import Source
from askless.sources.images import EMBEDDED
from askless.sources.unused import Unused

ROWS_LOOKED_AT = 20


def with_embedded_images(source: Source, options: ReadOptions) -> Source | None:
    if (
        EMBEDDED not in source.columns
        or not source.take(slice(ROWS_LOOKED_AT)).column(EMBEDDED).count()
    ):
        return None
    source.images = EmbeddedImages(source.files[0].parent, [EMBEDDED])
    return source


def as_labelling_tool(source: Source, options: ReadOptions) -> None:
    """What askless, Prodigy or Label Studio wrote about the labelling says nothing of an item."""
    own = dict.fromkeys(about_the_labelling(source), Unused.ABOUT_THE_LABELS)
    source.reserved = {**source.reserved, **own}


def with_image_paths(source: Source, options: ReadOptions) -> Source | None:
    """The source with images from the first column of image paths whose files are there."""
    beside = [file.parent for file in source.files[:1]]
    for series in source.take(slice(ROWS_LOOKED_AT)).frame().select(pl.col(pl.String)):
        paths = [cell.strip().replace("\\", "/") for cell in series.drop_nulls()]
        if paths and all(path.lower().endswith(IMAGE_ENDINGS) for path in paths):
            for root in [options.images] if options.images else [*beside, Path()]:
                if any(_exists(root, path) for path in paths):
                    source.images = FileImages(root, [series.name], learn=False)
                    return source
            source.account.notes.append(
                f"The images in {series.name} were not found; --images names their folder."
            )
    return None


def _exists(root: Path, path: str) -> bool:
    try:
        return locate(root, path).exists()
    except OSError, ValueError:
        return False


DIALECTS = (
    as_labelling_tool,
    with_embedded_images,
    as_merged_objects,
    as_qupath,
    with_image_paths,
)


def recognise(source: Source, options: ReadOptions) -> Source:
    """The source as the first dialect to return one sees it. A dialect that returns None may still
    have marked some columns."""
    found = (dialect(source, options) for dialect in DIALECTS)
    return next((each for each in found if each is not None), source)
