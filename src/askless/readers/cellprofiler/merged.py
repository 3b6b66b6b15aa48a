"""One table with a row for each cell and its images' names beside it, as CytoTable writes."""

import re
from pathlib import Path

import polars as pl

from askless.readers.cellprofiler import image_files
from askless.readers.options import ReadOptions
from askless.readers.scanning import scan
from askless.sources import Source
from askless.sources.account import Account
from askless.sources.extended import extend
from askless.sources.unused import Unused

ABOUT_THE_IMAGE = re.compile(
    r"(?:Metadata_)?(?:Image_)?((?:FileName|PathName|Frame|Series|MD5Digest)_.+)"
    r"|(?:Image_)?(Metadata_(?:Frame|Series))"
)


def as_merged_objects(source: Source, options: ReadOptions) -> Source | None:
    # The columns about images, by the names that an Image table would give them.
    matches = filter(None, map(ABOUT_THE_IMAGE.fullmatch, source.columns))
    about = {match[1] or match[2]: match[0] for match in matches}
    channels = image_files.channels_of(list(about), {})
    centre = image_files.centre_columns(source.columns, "Cells", {})
    if not (channels and centre):
        return None
    rows = pl.DataFrame([source.column(own).cast(pl.String).alias(n) for n, own in about.items()])
    images = rows.unique(maintain_order=True)
    file = next(iter(source.files), Path("table"))
    root = options.images or file.parent
    # A table may lie anywhere, so only the folders right beside it are searched unasked.
    near = (
        each.relative_to(root).as_posix() for depth in ("*", "*/*") for each in root.glob(depth)
    )
    finder = image_files.ImageFinder(root, scan(root, [""], Account()) if options.images else near)
    found = finder.columns(images, channels, file)
    located = rows.join(
        images.hstack(found), images.columns, "left", nulls_equal=True, maintain_order="left"
    ).select(found.columns)
    area = next(
        (n for n in ("Cells_AreaShape_Area", "AreaShape_Area") if n in source.columns), None
    )
    side = image_files.crop_side(source.column(area) if area else None, {})
    source.account.assume("read as CellProfiler's objects", "by the names of its columns", "--use")
    of_images = [name for name in source.columns if name.startswith("Image_")]
    source.reserved = {**source.reserved, **dict.fromkeys(of_images, Unused.BOOKKEEPING)}
    if shown := image_files.images_of(located, root, centre, side, source.account):
        source = extend(source, located.drop(source.columns, strict=False), Unused.ABOUT_THE_IMAGE)
        source.images = shown
    return source
