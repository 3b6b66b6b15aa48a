"""The features that a network adds to a transform."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, TypedDict

import numpy as np

from askless.arrays import Arrays, Floats
from askless.execution import Progress
from askless.families import Family
from askless.features.base import load_steps, save_steps
from askless.features.network.distilling import Distilled
from askless.features.network.kept import KeptVectors
from askless.features.network.vectors import NetworkVectors
from askless.features.normalising import Normaliser
from askless.features.to_controls import ToControls
from askless.sources import Source

# In finding neighbours, the network counts a little more than all the measures together.
WEIGHT = 10.0
WEIGHT_WHEN_DISTILLED = 5.0
WHITENING = 0.35


class SavedNetwork(TypedDict):
    steps: list[Any]
    pictures: int


@dataclass
class Joined:
    vectors: NetworkVectors
    centres: Floats
    axes: Floats
    """Shape (passes, the network's width, features): what a pass's vector is projected on."""
    images: int
    """How many the network was to run on."""
    distilled: Distilled | None = None
    """If set, it stands in for the network on every image."""
    normaliser: Normaliser | None = None
    kept: KeptVectors = field(default_factory=KeptVectors)

    @property
    def families(self) -> list[Family]:
        passes, _, width = self.axes.shape
        weight = (WEIGHT_WHEN_DISTILLED if self.distilled else WEIGHT) / passes
        return [Family(width, one_unit=True, whitening=WHITENING, weight=weight)] * passes

    def __call__(self, source: Source, cheap: Floats, progress: Progress | None = None) -> Floats:
        """The `cheap` features of `source`, and the network's beside them."""
        own = self.distilled(cheap) if self.distilled else self.encode(source, progress)
        if self.normaliser:
            own = self.normaliser(source, own)
        # Adding zero turns -0.0 into 0.0, so that equal rows have equal bits.
        return np.hstack([cheap, own + 0])

    def encode(self, source: Source, progress: Progress | None = None) -> Floats:
        return self.projected(self.vectors.encode(source, self.kept, progress))

    def projected(self, vectors: Floats) -> Floats:
        """An image that can't be decoded counts as an average one."""
        centred = np.nan_to_num(vectors - self.centres).astype(float)
        return np.hstack(centred.swapaxes(0, 1) @ self.axes, dtype="f4")

    def adapted_to(self, source: Source) -> Self:
        normaliser = self.normaliser.adapted_to(source, self.encode) if self.normaliser else None
        return replace(self, normaliser=normaliser)

    def to_parts(self) -> tuple[SavedNetwork, Arrays]:
        steps, arrays = save_steps([self.vectors, self.distilled or self.normaliser])
        own = {"centres": self.centres, "axes": self.axes}
        return {"steps": steps, "pictures": self.images}, arrays | own

    @classmethod
    def from_parts(cls, saved: SavedNetwork, arrays: Arrays) -> Self:
        vectors, *rest = load_steps(
            saved["steps"], arrays, [NetworkVectors, Distilled, Normaliser, ToControls]
        )
        joined = cls(vectors, arrays["centres"], arrays["axes"], images=saved["pictures"])
        for step in rest:
            if isinstance(step, Distilled):
                joined.distilled = step
            else:
                joined.normaliser = step
        return joined
