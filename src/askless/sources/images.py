"""How an item's row refers to its image. The pixels are read only when they are needed."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.sources.outlines import Outline

CHECKSUM = "checksum"
# Columns that only askless reads. They are in no export, sheet or list of columns.
STAMP = "askless:stamp"
REFERENCES = "askless:references"
BODY = "askless:body"
NUCLEUS = "askless:nucleus"
EMBEDDED = "askless:picture"
# True for a cell at a field's border, where those are left out of questions and counts.
UNCOUNTED = "askless:uncounted"
INTERNAL_COLUMNS = (STAMP, REFERENCES, BODY, NUCLEUS, EMBEDDED, UNCOUNTED)

IMAGES_WORTH_PROCESSES = 400

type Item = Mapping[str, Any]
"""The cells of one row, by the names of `Images.columns`."""
Stack = Literal["depth", "time", "channels"]


class BadImage(AsklessError):
    """A file that is there, but can't be decoded."""


class Reference(NamedTuple):
    path: str
    scene: int = 0
    """One of the file's positions, or series."""
    time: int | None = None
    plane: int | None = None
    """With no time or plane, the brightest projection over them is meant."""
    channel: int | None = None
    """With no channel, all of them are meant."""


type Layer = tuple[Reference, ...]
"""Depth planes whose brightest projection gives one channel of an image, or several."""


@dataclass
class Images(ABC):
    root: Path
    files: list[str]
    """Columns of paths from the root. The channels of an item's files are stacked."""
    names: list[str] = field(default_factory=list)
    """The channels' names, where they have any."""
    centre: list[str] = field(default_factory=list)
    """For a cell within a field, the columns of its x and y."""
    side: int = 0
    """The width of a cell's crop."""
    learn: bool = True
    """Whether the pixels are features, or only shown."""
    checked: bool = False
    """Whether a column holds the checksum of each item's files."""
    internal: list[str] = field(default_factory=list)
    """Those of INTERNAL_COLUMNS that the items have."""
    nuclei: int | None = None
    """The channel with the nuclear stain, where that is known."""
    stack: Stack = "depth"
    """What the pages of a file are, where the file does not say."""
    is_file_a_stain: bool = False
    """Whether each file is one channel, even if it was saved in a colour."""
    is_grey: bool = False
    """Whether an image with three equal channels is read as one channel."""

    decoding: ClassVar[int] = 2
    """Numbers the way in which files are decoded, so that a project can keep to its own."""

    def __post_init__(self) -> None:
        self.root = self.root.absolute()  # A worker has a working folder of its own.

    @abstractmethod
    def field(self, item: Item) -> Floats:
        """The whole image that the item is, or lies in, of shape (height, width, channels)."""

    @abstractmethod
    def has_changed(self, item: Item, since: int) -> bool:
        """Whether its files are there, and differ from those that were read at the time `since`."""

    @property
    def columns(self) -> list[str]:
        checksum = [CHECKSUM] if self.checked else []
        return [*self.files, *self.centre, *checksum, *self.internal]

    def layers(self, item: Item) -> tuple[Layer, ...]:
        if REFERENCES in self.internal and item[REFERENCES]:
            saved = json.loads(item[REFERENCES])
            return tuple(tuple(Reference(*each) for each in layer) for layer in saved)
        if not all(item[name] for name in self.files):
            raise AsklessError("This item's image was not found; name its folder with --images.")
        return tuple((Reference(item[name].strip().replace("\\", "/")),) for name in self.files)

    def load(self, item: Item) -> Floats:
        """The item's own image: for a cell, the crop around it."""
        whole = self.field(item)
        if not self.centre:
            return whole
        top, left = self.corner(item)
        # Beyond the field's edge the crop is black, so that the cell stays in its middle.
        crop = np.zeros((self.side, self.side, whole.shape[2]), "f4")
        inside = whole[
            max(top, 0) : max(top + self.side, 0), max(left, 0) : max(left + self.side, 0)
        ]
        crop[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
        return crop

    def position(self, item: Item) -> tuple[int, int]:
        x, y = (round(np.nan_to_num(float(item[name] or 0))) for name in self.centre)
        return x, y

    def corner(self, item: Item) -> tuple[int, int]:
        """The top and left of a cell's crop within its field."""
        x, y = self.position(item)
        return y - self.side // 2, x - self.side // 2

    def outlines(self, item: Item) -> dict[str, Outline]:
        """The outlines of a cell's `body` and its `nucleus`, as far as they are known."""
        parts = {"body": BODY, "nucleus": NUCLEUS}
        return {part: Outline.from_text(item[n]) for part, n in parts.items() if n in self.internal}


def references_text(layers: Sequence[Sequence[Reference]]) -> str | None:
    """The text for the column REFERENCES, or None if each layer is simply one whole file."""
    is_plain = all(len(layer) == 1 and layer[0] == Reference(layer[0].path) for layer in layers)
    return None if is_plain else json.dumps(layers)


def with_channels(pixels: Floats, count: int) -> Floats:
    """Grey fills every channel, colour turns grey, and else channels are dropped or left black."""
    if pixels.shape[2] == count:
        return pixels
    if 1 in (count, pixels.shape[2]):
        return pixels.mean(axis=2, keepdims=True).repeat(count, axis=2)
    return np.pad(pixels[:, :, :count], [(0, 0), (0, 0), (0, max(count - pixels.shape[2], 0))])
