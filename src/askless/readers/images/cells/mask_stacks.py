"""Masks of several pages, which are the frames of a film or the planes of a volume."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from askless.arrays import Array
from askless.errors import AsklessError, counted
from askless.readers.images.fields import Field
from askless.readers.images.formats.files import read_numbers, scenes_of

# Of the pixels that are in an object on two pages running, this share keep their number if the
# numbers follow the objects.
LEAST_SHARE_THAT_CONTINUES = 0.5
# An object of a volume has at most this share of its greatest area on its first and last pages.
LARGEST_END_OF_A_SOLID = 0.8
# The objects of a film cover at least this share of what they cover on the page before or after.
LEAST_STEADINESS_OF_A_FILM = 0.7


class MaskPages(NamedTuple):
    """The part of a mask's file that belongs to one field."""

    file: Path
    time: int | None = None
    """The field's time point, if the file is the mask of a whole film."""
    times: int = 1
    """How many time points that film has."""
    is_first_only: bool = False
    """Whether any pages after the first are passed over."""

    @classmethod
    def of_frame(cls, file: Path, field: Field) -> MaskPages:
        assert field.scene
        return cls(file, field.layers[0][0].time, field.scene.times)

    def read(self) -> Array:
        """The stored numbers, of shape (planes, height, width, channels)."""
        if self.is_first_only:
            return read_numbers(self.file, [0])
        scene = scenes_of(self.file)[0]
        pages = scene.times * scene.planes
        if self.time is None:
            if scene.times > 1 and scene.planes > 1:
                raise AsklessError(f"{self.file.name} has several time points; save one.")
            return read_numbers(self.file, range(pages))
        if pages % self.times or scene.times not in (1, self.times):
            raise AsklessError(
                f"{self.file.name} has {counted(pages, 'page')}, and its image"
                f" {self.times} time points; save a mask for each."
            )
        planes = pages // self.times
        return read_numbers(self.file, range(self.time * planes, (self.time + 1) * planes))


def pages_of(file: Path) -> Array:
    """A mask's first channel, of shape (pages, height, width)."""
    return MaskPages(file).read()[..., 0]


def numbers_continue(pages: Array) -> bool:
    """Whether an object keeps its number from one page to the next."""
    in_both = (pages[1:] > 0) & (pages[:-1] > 0)
    kept = np.count_nonzero(in_both & (pages[1:] == pages[:-1]))
    return bool(kept >= LEAST_SHARE_THAT_CONTINUES * np.count_nonzero(in_both))


def is_a_film(pages: Array) -> bool:
    """Whether the pages of a mask are time points. In a volume, objects swell and shrink again."""
    if not numbers_continue(pages):
        return True
    numbers = np.unique(pages[pages > 0])
    areas = np.array(
        [np.bincount(numbers.searchsorted(p[p > 0]), minlength=len(numbers)) for p in pages]
    )
    covered = areas.sum(axis=1)
    less, more = np.sort([covered[1:], covered[:-1]], axis=0)
    if (less <= LEAST_STEADINESS_OF_A_FILM * more).any():
        return False
    ends = [own[own > 0][[0, -1]].max() / own.max() for own in areas.T]
    return bool(np.median(ends) > LARGEST_END_OF_A_SOLID)


def flattened(volume: Array) -> list[tuple[Array, Array]]:
    """The objects as they are seen from above, shared among as few flat masks as keep them from
    hiding each other. Each mask numbers its objects from 1, and comes with their numbers in the
    volume."""
    from scipy.ndimage import find_objects

    masks: list[Array] = []
    numbers: list[list[int]] = []
    for number, box in enumerate(find_objects(volume), 1):
        shadow = (volume[box] == number).any(axis=0)
        with_room = (at for at, mask in enumerate(masks) if not mask[box[1:]][shadow].any())
        at = next(with_room, len(masks))
        if at == len(masks):
            masks.append(np.zeros(volume.shape[1:], "i4"))
            numbers.append([])
        numbers[at].append(number)
        masks[at][box[1:]][shadow] = len(numbers[at])
    return [(mask, np.array(own)) for mask, own in zip(masks, numbers, strict=True)]
