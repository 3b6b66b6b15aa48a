"""From a source's images to a network's own vectors, with the network kept busy."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from askless.arrays import Array, Floats
from askless.execution import Progress
from askless.features.base import Choices
from askless.features.images import Batch, ImageEncoder, map_batches
from askless.features.network import running
from askless.features.network.inputs import Inputs, as_inputs, passes, turned
from askless.features.network.kept import KeptVectors
from askless.features.pretrained import ModelFiles
from askless.sources import Source

PASSES_IN_A_BATCH = 64


@dataclass
class NetworkVectors(ImageEncoder):
    """Unlike other encoders', its result has the shape (images, passes, the network's width)."""

    model: str
    version: str | None
    is_colour: bool
    side: int
    """The side of the images as they are sent. The runner enlarges them."""
    patches: int | None = None
    """How many of an image's patches the network looks at, if not all."""

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        return []

    @property
    def passes(self) -> int:
        return 1 if self.is_colour else len(self.white)

    def encode(
        self,
        source: Source,
        kept: KeptVectors | None = None,
        progress: Progress | None = None,
        turn: bool = False,
    ) -> Floats:
        """`progress` counts the passes that had to be made. With `turn`, each image is turned."""
        files = ModelFiles(self.model, self.version, "images")
        files.check()
        store = kept or KeptVectors()
        keys: list[bytes] = []
        is_readable: list[bool] = []
        vectors: dict[bytes, Floats] = {}

        def not_kept() -> Iterator[tuple[bytes, Array]]:
            size = max(PASSES_IN_A_BATCH // self.passes, 1)
            for inputs in map_batches(partial(self._inputs, turn), source, size):
                keys.extend(inputs.keys)
                is_readable.extend(inputs.is_readable)
                vectors.update(store.find(inputs.keys))
                pairs = zip(inputs.keys, inputs.pixels, strict=True)
                yield from ((key, pixels) for key, pixels in pairs if key not in vectors)

        for made in _run(files, not_kept(), self.patches):
            store.keep(made)
            vectors.update(made)
            if progress:
                progress.advance(len(made))
        result = np.array([vectors[key] for key in keys], "f4").reshape(
            len(source), self.passes, -1
        )
        result[~np.array(is_readable)] = np.nan
        return result

    def _inputs(self, turn: bool, batch: Batch) -> Inputs:
        squares, sizes = self.squares(batch, self.side, keeps_proportions=True)
        planes = passes(turned(squares) if turn else squares, self.is_colour)
        recipe = f"{self.version or self.model} {self.patches} {planes.shape[1:]}"
        return as_inputs(planes, np.isfinite(sizes[:, 0]), recipe.encode())


def _run(
    files: ModelFiles, waiting: Iterable[tuple[bytes, Array]], patches: int | None
) -> Iterator[dict[bytes, Floats]]:
    """A batch is started before the one before it is waited for, so that a GPU is never idle. The
    network is not even loaded if nothing waits."""
    started: list[tuple[list[bytes], Callable[[], Floats]]] = []
    gathered: dict[bytes, Array] = {}

    def start() -> None:
        finish = running.load_runner(files).start(np.stack(list(gathered.values())), patches)
        started.append((list(gathered), finish))
        gathered.clear()

    for key, pixels in waiting:
        gathered[key] = pixels
        if len(gathered) == running.load_runner(files).at_once:
            start()
        if len(started) > 1:
            keys, finish = started.pop(0)
            yield dict(zip(keys, finish(), strict=True))
    if gathered:
        start()
    yield from (dict(zip(keys, finish(), strict=True)) for keys, finish in started)
