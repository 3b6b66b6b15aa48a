"""What the pixels of a few files say about assumptions that were made from their names."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from askless.arrays import Floats
from askless.readers.images.formats.files import read_numbers, read_pixels, scenes_of
from askless.sources.images import BadImage
from askless.sources.resizing import shrunk

SIDE_COMPARED = 64
SIDE_SAMPLED = 256
# Files of one field correlate by this much more than those of different fields.
LEAST_EXCESS_CORRELATION = 0.1
# In a mask, more than this share of the pixels equal their neighbour.
LEAST_FLAT_SHARE = 0.6
# A stain that was saved in a colour has nearly all its variation along that one colour.
LEAST_SHARE_IN_ONE_TINT = 0.98
# A photograph varies mostly along grey too, so a pale tint must be purer.
LEAST_SHARE_IN_A_PALE_TINT = 0.9995
LARGEST_SHARE_OF_A_SCALE_BAR = 0.03


@dataclass
class Evidence:
    root: Path

    def are_single_stains(self, fields: list[list[str]], needs_dark: bool) -> bool:
        """Whether in most of these fields, the files are of one size and each is grey or tinted."""
        votes = []
        for paths in fields:
            with suppress(BadImage):
                scenes = [scenes_of(self.root / path)[0] for path in paths]
                votes.append(
                    len({scene[:2] for scene in scenes}) == 1
                    and all(
                        scene.channels == 1 or _is_tinted(self._pixels(path), needs_dark)
                        for scene, path in zip(scenes, paths, strict=True)
                    )
                )
        return 2 * sum(votes) >= len(votes)

    def show_the_same_things(self, fields: list[list[str]]) -> bool:
        """Whether the files of a field are more alike than those of different fields."""
        try:
            maps = np.array([[_standardised(self._pixels(p)) for p in each] for each in fields])
        except BadImage, ValueError:
            return False
        pairs = list(combinations(range(maps.shape[1]), 2))
        alike = np.mean([maps[:, one] @ maps[:, other].T for one, other in pairs], axis=0)
        across = alike[~np.eye(len(alike), dtype=bool)]
        return bool(
            np.diag(alike).mean() > (across.mean() if len(across) else 0) + LEAST_EXCESS_CORRELATION
        )

    def is_mask(self, path: str) -> bool:
        """Whether it is made of flat patches, as no photograph is."""
        with suppress(BadImage):
            values = read_numbers(self.root / path, [0])[0]
            return bool((values[:, 1:] == values[:, :-1]).all(axis=2).mean() > LEAST_FLAT_SHARE)
        return True

    def is_smaller(self, path: str, other: str) -> bool:
        with suppress(BadImage):
            return scenes_of(self.root / path)[0].width < scenes_of(self.root / other)[0].width
        return False

    def do_pages_change_slowly(self, path: str) -> bool:
        """Whether each page is much like the next, as planes in depth are and channels are not."""
        pages = np.moveaxis(read_pixels(self.root / path, stack="channels"), 2, 0)
        maps = np.array([_standardised(page[:, :, None]) for page in pages])
        near = (maps[1:] * maps[:-1]).sum(axis=1)
        gap = min(3, len(maps) - 1)
        far = (maps[gap:] * maps[:-gap]).sum(axis=1)
        return bool(np.quantile(near, 0.2) > 0.8 and near.mean() >= far.mean() - 0.005)

    def _pixels(self, path: str) -> Floats:
        pixels = read_pixels(self.root / path)
        step = max(min(pixels.shape[:2]) // SIDE_SAMPLED, 1)
        return pixels[::step, ::step].copy()


def _is_tinted(pixels: Floats, needs_dark: bool) -> bool:
    """Whether a colour image shows one stain, in grey or in a single colour. With `needs_dark`, a
    coloured one must also have a dark background."""
    if pixels.shape[2] != 3:
        return False
    colours = pixels.reshape(-1, 3).astype(float)
    if not np.ptp(colours, axis=1).any():
        return True  # Grey, saved as colour.
    is_white = colours.min(axis=1) > 0.8
    if is_white.mean() < LARGEST_SHARE_OF_A_SCALE_BAR:
        colours = colours[~is_white]
    strengths, axes = np.linalg.eigh(colours.T @ colours)
    tint = np.abs(axes[:, -1])
    level = colours.max(axis=1)
    is_dark = np.quantile(level, 0.1) < 0.35 * level.max()
    share = strengths[-1] / strengths.sum()
    is_vivid = tint.min() < 0.3 * tint.max()
    is_one_colour = share > (LEAST_SHARE_IN_ONE_TINT if is_vivid else LEAST_SHARE_IN_A_PALE_TINT)
    return bool(is_one_colour and (is_dark or not needs_dark))


def _standardised(pixels: Floats) -> Floats:
    """A small grey copy as a vector, whose product with another is their correlation."""
    grey = pixels.mean(axis=2, keepdims=True)
    values = shrunk(grey, max(max(grey.shape) / SIDE_COMPARED, 1)).ravel()
    values = values - values.mean()
    return values / (np.linalg.norm(values) or 1)
