"""The user's own masks: finding them, and reading their numbers."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from askless.arrays import Array, Mask, thinned
from askless.errors import AsklessError
from askless.readers.images.cells.further import border_of
from askless.readers.images.cells.mask_names import MASK_FOLDER, MASK_WORDS
from askless.readers.images.cells.mask_stacks import MaskPages, numbers_continue
from askless.readers.images.evidence import Evidence
from askless.readers.images.formats import IMAGE_ENDINGS
from askless.readers.images.names.name import stem_of
from askless.readers.request import Request
from askless.readers.scanning import scan
from askless.sources.account import Account, Reason

CELLPOSE_MASK = "_cp_masks"
MASKS_CHECKED = 3
MOST_CLASSES_OF_PIXELS = 4


def find_masks(paths: Sequence[str], request: Request) -> tuple[list[str], dict[Path, str]]:
    """The paths that are not masks, and the masks to use, each with its path from its folder."""
    root, options, earlier = request.root, request.options, request.context.earlier
    place = options.masks
    beside = _masks_among(paths, Evidence(root))
    masks = {root / path: path for path in beside if stem_of(path).endswith(CELLPOSE_MASK)}
    if place is not None:
        inside = Path(os.path.relpath(place.resolve(), root.resolve())).as_posix()
        holds_images = root.resolve().is_relative_to(place.resolve())
        masks = {root / path: path for path in beside} if holds_images else {}
        if inside != "." and not masks:
            masks = _masks_in(place, root)
            beside += [path for path in paths if f"{path}/".startswith(f"{inside}/")]
        if not masks:
            _refuse_for_no_masks(place)
        request.account.assume(f"cells come from the masks in {place.name}", "as asked", "--masks")
    elif (
        options.cells is False
        or options.nuclei
        or options.diameter
        or _asks_for_a_segmenter(request)
    ):
        masks = {}
    elif earlier:
        masks = masks if earlier.has_masks else {}
    elif masks:
        reading = "cells come from the masks beside the images"
        request.account.assume(
            reading, "which are named as Cellpose names them", "--masks, --nuclei"
        )
    request.account.leave_out(beside, Reason.MASK, "" if masks else "--masks uses them")
    taken = set(beside)
    return [path for path in paths if path not in taken], masks


def _asks_for_a_segmenter(request: Request) -> bool:
    context = request.context
    return request.options.segmenter is not None or context.wants_fields or bool(context.segmenter)


def _masks_in(place: Path, root: Path) -> dict[Path, str]:
    """The masks at `place`, without the images, whose folder may lie within it."""
    folder, starts = (place, [""]) if place.is_dir() else (place.parent, [place.name])
    paths = [p for p in scan(folder, starts, Account()) if p.lower().endswith(IMAGE_ENDINGS)]
    if root.resolve().is_relative_to(folder.resolve()) and place.is_dir():
        own = root.resolve().relative_to(folder.resolve()).as_posix()
        paths = [path for path in paths if not path.startswith(f"{own}/")]
    return {folder / path: path for path in paths}


def _refuse_for_no_masks(place: Path) -> None:
    if place.name.endswith("_seg.npy") or any(place.rglob("*_seg.npy")):
        raise AsklessError(
            f"{place} has Cellpose's _seg.npy files, which are pickles and so never loaded; run"
            " Cellpose with --save_png."
        )
    raise AsklessError(f"{place} holds no masks; name them after the images, as in A01_mask.png.")


def _masks_among(paths: Sequence[str], evidence: Evidence) -> list[str]:
    """Files that are named as the mask of another, and look like one."""
    hinted = [path for path in paths if re.search("mask|label|seg|object", path, re.IGNORECASE)]
    if not hinted:
        return []

    def is_marked(path: str) -> bool:
        name = PurePosixPath(stem_of(path))
        return bool(
            MASK_WORDS.search(name.name) or any(map(MASK_FOLDER.fullmatch, name.parts[:-1]))
        )

    marked = set(filter(is_marked, hinted))
    others = [PurePosixPath(stem_of(path)).name for path in paths if path not in marked]
    # A mask may be named after a field, whose files' names go on with their channels.
    starts = set(others)
    for name in others:
        starts.update(name[: match.start()] for match in re.finditer(r"[_ .-]", name))
    found = [
        path
        for path in hinted
        if path in marked and MASK_WORDS.sub("", PurePosixPath(stem_of(path)).name) in starts
    ]
    some = thinned(found, MASKS_CHECKED)
    return found if 2 * sum(map(evidence.is_mask, some)) > len(some) else []


def read_mask(pages: MaskPages, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """A mask that numbers the objects from 1 with no gaps, and the user's number for each. The mask
    of a volume has its planes as a first axis."""
    from scipy import ndimage

    file, values = pages.file, pages.read()
    if values.shape[1:3] != shape[:2]:
        raise AsklessError(f"{file.name} is not the size of its field; match them.")
    if len(values) == 1:
        values = values[0]
    is_numbered = values.shape[-1] == 1 or not np.ptp(values.astype(float), axis=-1).any()
    # Otherwise each object has a colour. With powers of pi as weights, each has its own sum.
    flat = values[..., 0] if is_numbered else values @ np.pi ** np.arange(values.shape[-1])
    inside = _foreground(flat)
    mask = np.zeros(flat.shape, "i4")
    numbers, codes = np.unique(flat[inside], return_inverse=True)
    mask[inside] = codes + 1
    if len(numbers) == 1:  # Foreground and background, unless that is one object with its number.
        parts, count = ndimage.label(inside, np.ones((3,) * flat.ndim))
        if count > 1 or numbers[0] in (255, 65535):
            return parts, np.arange(1, count + 1)
    if mask.ndim == 3 and not numbers_continue(mask):
        raise AsklessError(
            f"{file.name} numbers the objects of each page afresh; keep one number for each object,"
            " or give --stack time if the pages are time points."
        )
    if len(numbers) <= MOST_CLASSES_OF_PIXELS and _count_patches(mask) > 10 * len(numbers):
        raise AsklessError(
            f"{file.name} has {len(numbers)} classes of pixels; save a number for each object."
        )
    are_whole = is_numbered and (numbers == np.round(numbers.astype(float))).all()
    return mask, numbers.astype(int) if are_whole else np.arange(1, len(numbers) + 1)


def _foreground(flat: Array) -> Mask:
    """The background is 0, unless another value runs round the edge and between the objects, as in
    ilastik's masks and inverted ones."""
    edge = border_of(flat)
    values, counts = np.unique(edge, return_counts=True)
    usual = values[counts.argmax()]
    if usual > 0 and 2 * counts.max() > len(edge):
        rest = flat != usual
        if rest.any() and (flat.min() > 0 or _count_patches(rest) > MOST_CLASSES_OF_PIXELS):
            return rest
    return flat > 0


def _count_patches(mask: Array) -> int:
    from skimage.measure import label

    return int(label(mask).max())
