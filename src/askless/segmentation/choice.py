"""The ways to segment, by the names that users and projects give them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError
from askless.segmentation import network, others
from askless.segmentation.masks import Masks
from askless.segmentation.network.outlining import measured_diameter
from askless.segmentation.network.planes import Field
from askless.segmentation.network.viewing import view_of
from askless.segmentation.watershed import Watershed

# Projects store these names. Other weights for the default would need another name beside it.
DEFAULT, WATERSHED, TAUGHT, FUNCTION = "default", "watershed", "taught", "function"
# Fields are taken to have one magnification if their objects' sizes are no further apart than this.
MOST_SPREAD_OF_SIZES = 1.5


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A way to segment, with what has been settled for some fields. It is a `SegmentFunction`."""

    name: str = DEFAULT
    """One of the four names above, or else that of Cellpose or of a plug-in."""
    model: network.Model | None = None
    """The network of a saved or taught segmenter."""
    channels: tuple[str, ...] = ()
    """The names of the channels that it was taught on, where they had any."""
    function: Callable[[Floats], Any] | None = None
    nuclear_channel: int | None = None
    """The channel that shows nuclei, where others show the cells around them."""
    diameter: float | None = None
    """The objects' usual width in pixels. With none, each field's is worked out by itself."""

    @property
    def is_a_network(self) -> bool:
        return self.name in (DEFAULT, TAUGHT)

    @property
    def seeks_nuclei(self) -> bool:
        """Whether it starts from the nuclei, so that it needs to know their channel."""
        is_taught = self.model is not None and self.model.is_taught
        return self.name == WATERSHED or (self.is_a_network and not is_taught)

    def __call__(self, pixels: Floats) -> Masks:
        if self.name == WATERSHED:
            assert self.diameter
            return Watershed(self.nuclear_channel or 0, self.diameter)(pixels)
        if self.is_a_network:
            found = network.outline(
                pixels, self.model, nuclear=self.nuclear_channel, diameter=self.diameter
            )
            # All the fields must give the same measurements.
            return Masks(found.cells, None if self.nuclear_channel is None else found.nuclei)
        return Masks(others.checked_mask(self._by_another(pixels), pixels))

    def usual_diameter(self, sample: Sequence[Floats]) -> float | None:
        """The size that a network finds in these fields, unless they differ in magnification."""
        if len({pixels.shape for pixels in sample}) != 1:
            return None
        model = self.model or network.default_model()
        views = (view_of(Field(pixels), model, self.nuclear_channel, None) for pixels in sample)
        sizes = np.sort([measured_diameter(view) for view in views])
        # One field at either end may be empty, or full of debris.
        inner = sizes[1:-1] if len(sizes) > 4 else sizes
        is_one_size = inner[-1] <= MOST_SPREAD_OF_SIZES * inner[0]
        return round(float(np.median(sizes))) if is_one_size else None

    def quality(self, fields: Sequence[Array]) -> float | None:
        """Its own estimate of its F1 on these fields. Only a network has one."""
        if not self.is_a_network:
            return None
        return network.quality(
            fields, self.model, nuclear=self.nuclear_channel, diameter=self.diameter
        )

    def for_channels(self, names: Sequence[str]) -> Segmentation:
        """A taught network finds its channels by their names, in whatever order they come."""
        own, wanted = ([name.casefold() for name in each] for each in (self.channels, names))
        if not self.model or self.model.mixing is None or own == wanted:
            return self
        if sorted(own) != sorted(wanted):
            return self
        mixing = self.model.mixing[[own.index(name) for name in wanted]]
        return replace(self, model=replace(self.model, mixing=mixing), channels=tuple(names))

    def _by_another(self, pixels: Floats) -> Any:
        if self.function:
            return self.function(pixels)
        return others.segment_by(self.name, pixels, self.diameter)


def segmentation_named(name: str) -> Segmentation:
    """For a name that a user gave, or that a project or a saved model has stored."""
    if name == FUNCTION:
        raise AsklessError(
            "The project's cells were found by a function of your own, which can't be saved; give"
            " it again with --segmenter, in Python."
        )
    if name not in (DEFAULT, WATERSHED):
        others.check_is_there(name, [DEFAULT, WATERSHED])
    return Segmentation(name)
