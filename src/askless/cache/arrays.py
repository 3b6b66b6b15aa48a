"""Named groups of arrays, one folder a group."""

import hashlib
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from askless.arrays import Arrays
from askless.cache.atomic import replacing

# Raise this when the code behind any cached array changes what it computes.
RECIPE_VERSION = 1


class ArrayCache:
    def __init__(self, folder: Path, origin: str) -> None:
        """`origin` names the data, so that a cache copied from another project is never used."""
        self._folder = folder
        self._origin = origin

    def __call__(self, key: str, build: Callable[[], Arrays]) -> Arrays:
        """The arrays saved under `key`; built and saved first if they are missing or damaged."""
        digest = hashlib.sha256(f"{RECIPE_VERSION} {self._origin} {key}".encode()).hexdigest()
        place = self._folder / f"{key.split()[0]}-{digest[:16]}"
        with suppress(OSError, ValueError, EOFError):
            names = json.loads((place / "names.json").read_text())
            return {name: np.asarray(np.load(place / f"{name}.npy", "r")) for name in names}
        arrays = build()
        # A read-only or full disk, or a process that got there first, only costs the saving.
        with suppress(OSError):
            shutil.rmtree(place, ignore_errors=True)
            self._folder.mkdir(exist_ok=True)
            with replacing(place) as draft:
                draft.mkdir()
                for name, array in arrays.items():
                    np.save(draft / f"{name}.npy", array, allow_pickle=False)
                (draft / "names.json").write_text(json.dumps(list(arrays)))
        return arrays
