"""Masks as files, which `--masks` and other tools can read."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from askless.arrays import Array
from askless.cache import replacing
from askless.errors import AsklessError, counted, listing
from askless.execution import run_tasks
from askless.project.starting import split_options
from askless.readers.field_list import FieldList
from askless.readers.images.cells.segmenter import alerts_on
from askless.readers.images.formats import IMAGE_ENDINGS
from askless.readers.images.names.name import stem_of
from askless.segmentation.choice import Segmentation
from askless.sources.account import Reason
from askless.sources.images import BadImage
from askless.teaching.drawings import Drawing


def each_mask(fields: FieldList, segmentation: Segmentation) -> Iterator[tuple[str, Array]]:
    """Each field's id and mask. One that can't be decoded is noted in the fields' account."""

    def segment(at: int) -> Array | BadImage:
        try:
            return segmentation(fields[at]).cells
        except BadImage as error:
            return error

    masks = run_tasks(segment, range(len(fields)), "Segmenting")
    for image, mask in zip(fields.ids, masks, strict=True):
        if isinstance(mask, BadImage):
            fields.account.leave_out([image], Reason.UNREADABLE, str(mask))
        else:
            yield image, mask


def segment_to_files(
    data: Any, options: Mapping[str, Any], target: Path, where_to_teach: str
) -> list[str]:
    """Write a mask for each field, in a new folder. Gives notices."""
    fields = FieldList(data, split_options(options, choosing=False)[0])
    segmentation, names = fields.segmentation, _file_names(fields.ids)
    cells, written = 0, 0
    with _new_folder(target) as draft:
        for image, mask in each_mask(fields, segmentation):
            _write(draft / f"{names[image]}_mask.tif", mask)
            cells, written = cells + int(mask.max()), written + 1
    fields.account.alerts += alerts_on(segmentation.quality(fields), where_to_teach)
    found = f"Segmented {counted(written, 'field')} into {counted(cells, 'cell')}."
    return [*fields.account.sentences(), found]


def write_drawings(fields: FieldList, drawings: list[Drawing], target: Path) -> None:
    """Each patch's pixels and its mask, named as Cellpose names the pairs that it trains on."""
    from tifffile import imwrite

    names = _file_names(fields.ids)
    with _new_folder(target) as draft:
        for drawing in drawings:
            rows, columns = drawing.box
            name = (
                f"{names[drawing.image]}_y{rows.start}-{rows.stop}_x{columns.start}-{columns.stop}"
            )
            _write(draft / f"{name}_masks.tif", drawing.mask)
            planes = np.moveaxis(fields[fields.place_of(drawing.image)][drawing.box], 2, 0)
            imwrite(draft / f"{name}.tif", planes, imagej=True, metadata={"axes": "CYX"})


def _file_names(ids: list[str]) -> dict[str, str]:
    """For each field, the name by which `--masks` looks for its mask, without an ending."""
    names = {}
    for image in ids:
        file, *marks = image.split(":")
        stem = stem_of(file) if file.lower().endswith(IMAGE_ENDINGS) else file
        names[image] = "_".join([stem, *marks])
    counts = Counter(name.casefold() for name in names.values())
    if alike := [image for image, name in names.items() if counts[name.casefold()] > 1]:
        raise AsklessError(f"The masks of {listing(alike)} would have one name; rename one.")
    return names


def check_is_free(target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise AsklessError(f"{target} is in use; choose a new or empty folder for the masks.")


@contextmanager
def _new_folder(target: Path) -> Iterator[Path]:
    """It appears whole or not at all."""
    check_is_free(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        draft.mkdir()
        yield draft
        if target.exists():
            target.rmdir()


def _write(file: Path, mask: Array) -> None:
    from tifffile import imwrite

    file.parent.mkdir(parents=True, exist_ok=True)
    imwrite(file, mask.astype("u2" if mask.max() < 1 << 16 else "u4"), compression="zlib")
