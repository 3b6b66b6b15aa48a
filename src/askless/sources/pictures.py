"""How to get from an item's row to its picture."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.sources.pixels import read_content, read_pixels

CHECKSUM = "checksum"


@dataclass
class Pictures:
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

    def __post_init__(self) -> None:
        self.root = self.root.absolute()  # A worker has a working folder of its own.

    @property
    def columns(self) -> list[str]:
        return [*self.files, *self.centre, *[CHECKSUM] * self.checked]

    def load(self, item: Mapping[str, Any]) -> Floats:
        if not self.centre:
            return _stack(self._paths(item), item[CHECKSUM] if self.checked else None)
        whole, (x, y) = self.field(item), self.position(item)
        top, left = y - self.side // 2, x - self.side // 2
        # Beyond the field's edge the crop is black, so that the cell stays in its middle.
        crop = np.zeros((self.side, self.side, whole.shape[2]), "f4")
        inside = whole[
            max(top, 0) : max(top + self.side, 0), max(left, 0) : max(left + self.side, 0)
        ]
        crop[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
        return crop

    def field(self, item: Mapping[str, Any]) -> Floats:
        return _recent_field(self._paths(item), item[CHECKSUM] if self.checked else None)

    def checksum(self, item: Mapping[str, Any]) -> int:
        return zlib.crc32(b"".join(map(read_content, self._paths(item))))

    def position(self, item: Mapping[str, Any]) -> tuple[int, int]:
        x, y = (round(np.nan_to_num(float(item[name] or 0))) for name in self.centre)
        return x, y

    def _paths(self, item: Mapping[str, Any]) -> tuple[Path, ...]:
        if not all(item[name] for name in self.files):
            raise AsklessError("This item's picture was not found; name its folder with --images.")
        return tuple(self.root / item[name].strip().replace("\\", "/") for name in self.files)


def _stack(paths: tuple[Path, ...], checksum: int | None = None) -> Floats:
    contents = list(map(read_content, paths))
    if checksum is not None and zlib.crc32(b"".join(contents)) != checksum:
        raise AsklessError(f"{paths[0]} has changed since the project was made; put it back.")
    layers = list(map(read_pixels, paths, contents))
    if len({layer.shape[:2] for layer in layers}) > 1:
        raise AsklessError(f"{paths[0].name} and its other channels differ in size; match them.")
    return layers[0] if len(layers) == 1 else np.concatenate(layers, axis=2)


_recent_field = lru_cache(maxsize=4)(_stack)
