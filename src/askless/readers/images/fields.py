"""A field: one image, in all its channels, of one place at one time."""

from dataclasses import dataclass

from askless.readers.images.formats import Scene
from askless.readers.images.names.name import Name
from askless.sources.images import Layer


@dataclass(slots=True)
class Field:
    id: str
    name: Name
    """The name of its first file."""
    layers: tuple[Layer, ...]
    scene: Scene | None = None
    """What its first file says of it, where that has been read."""
    plate: str | None = None
    well: str | None = None
    site: str | None = None
    time: str | None = None

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(part.path for layer in self.layers for part in layer))

    @property
    def place(self) -> tuple[str | None, ...]:
        return self.plate, self.well, self.site, self.time
