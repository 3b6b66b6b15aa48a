"""Named groups of files, one folder a group."""

import hashlib
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree

import numpy as np

from askless.arrays import Arrays
from askless.cache.atomic import replacing
from askless.errors import AsklessError

# Raise this when the code behind any cached file changes what it computes.
RECIPE_VERSION = 1
CONTENTS = "contents.json"


@dataclass(frozen=True)
class Cache:
    root: Path
    origin: str = ""
    """Names the data, so that a cache copied from another project is never used."""

    def holds(self, key: str) -> bool:
        """Whether the group is there, and every file of it as it was written."""
        place = self.place(key)
        with suppress(OSError, ValueError, TypeError, AttributeError):
            contents, moved = json.loads((place / CONTENTS).read_text()), False
            for name, (stamp, checksum) in contents.items():
                if (now := _stamp(place / name)) != stamp:
                    if _checksum(place / name) != checksum:
                        return False
                    contents[name], moved = [now, checksum], True
            if moved:  # A copied project is read through once, and not at every start.
                with suppress(OSError), replacing(place / CONTENTS) as draft:
                    draft.write_text(json.dumps(contents))
            return bool(contents)
        return False

    def place(self, key: str) -> Path:
        digest = hashlib.sha256(f"{RECIPE_VERSION} {self.origin} {key}".encode()).hexdigest()
        return self.root / f"{key.split()[0]}-{digest[:16]}"

    def folder(self, key: str, fill: Callable[[Path], object]) -> Path:
        """The folder kept under `key`; filled first if it is missing or damaged."""
        place = self.place(key)
        if self.holds(key):
            return place
        try:
            rmtree(place, ignore_errors=True)
            self.root.mkdir(parents=True, exist_ok=True)
            with replacing(place) as draft:
                draft.mkdir()
                fill(draft)
                contents = {file.name: [_stamp(file), _checksum(file)] for file in draft.iterdir()}
                (draft / CONTENTS).write_text(json.dumps(contents))
        except OSError as error:
            if not self.holds(key):  # Else another process got there first.
                raise AsklessError(
                    f"{self.root} can't be written ({error.strerror or error}); check the disk's"
                    " space and your permission to write, and try again."
                ) from error
        return place

    def arrays(self, key: str, build: Callable[[], Arrays]) -> Arrays:
        """The arrays kept under `key`, mapped from disk and read-only."""

        def fill(folder: Path) -> None:
            for name, array in build().items():
                np.save(folder / f"{name}.npy", np.require(array, requirements="C"), False)

        files = self.folder(key, fill).glob("*.npy")
        return {file.stem: np.asarray(np.load(file, "r")) for file in files}


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]


def _checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            total = zlib.crc32(block, total)
    return total
