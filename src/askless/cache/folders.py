"""Named groups of files, one folder a group."""

import hashlib
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from shutil import rmtree

import numpy as np

from askless.arrays import Arrays
from askless.cache.atomic import replacing, stamp_of
from askless.errors import StorageError

# Raise this when the code behind any cached file changes what it computes.
RECIPE_VERSION = 1
CONTENTS = "contents.json"


@dataclass(frozen=True)
class Cache:
    root: Path
    origin: str = ""
    """Names the data, so that a cache copied from another project is never used."""
    must_keep: bool = False
    """Whether a disk that can't be written is an error. If not, results stay in memory."""

    def holds(self, key: str) -> bool:
        """Whether the group is there, and every file of it as it was written."""
        place = self.place(key)
        with suppress(OSError, ValueError, TypeError, AttributeError):
            contents = json.loads((place / CONTENTS).read_text())
            moved = False
            for name, (stamp, checksum) in contents.items():
                now = stamp_of(place / name)
                if now != stamp:
                    if _checksum(place / name) != checksum:
                        return False
                    contents[name] = [now, checksum]
                    moved = True
            if moved:  # A copied project is read through once, and not at every start.
                with suppress(OSError), replacing(place / CONTENTS) as draft:
                    draft.write_text(json.dumps(contents))
            return bool(contents)
        return False

    def place(self, key: str) -> Path:
        digest = hashlib.sha256(f"{RECIPE_VERSION} {self.origin} {key}".encode()).hexdigest()
        return self.root / f"{key.split()[0]}-{digest[:16]}"

    def folder(self, key: str, fill: Callable[[Path], object]) -> Path | None:
        """The folder kept under `key`; filled first if it is missing or damaged. None, if it can't
        be written."""
        place = self.place(key)
        if self.holds(key):
            return place
        try:
            rmtree(place, ignore_errors=True)
            self.root.mkdir(parents=True, exist_ok=True)
            with replacing(place) as draft:
                draft.mkdir()
                fill(draft)
                contents = {
                    file.name: [stamp_of(file), _checksum(file)] for file in draft.iterdir()
                }
                (draft / CONTENTS).write_text(json.dumps(contents))
        except OSError as error:
            if self.holds(key):  # Another process got there first.
                return place
            if self.must_keep:
                raise StorageError(
                    f"{self.root} can't be written ({error.strerror or error}); check the disk's"
                    " space and your permission to write, and try again."
                ) from error
            return None
        return place

    def arrays(self, key: str, build: Callable[[], Arrays]) -> Arrays:
        """The arrays kept under `key`, mapped from disk and read-only."""
        built = cache(build)

        def fill(folder: Path) -> None:
            for name, array in built().items():
                np.save(
                    folder / f"{name}.npy", np.require(array, requirements="C"), allow_pickle=False
                )

        folder = self.folder(key, fill)
        if folder is None:
            return built()
        return {file.stem: np.asarray(np.load(file, "r")) for file in folder.glob("*.npy")}


def _checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            total = zlib.crc32(block, total)
    return total
